"""Check a figure that comes from outside. A zip may come from a student: it must not make a browser fetch anything."""

import json
import re

from lincore.figures.spec import as_plotly, nested_parts

# Plotly's geographic maps are missing because they fetch their outlines.
_KINDS = {"scatter", "bar", "heatmap", "box", "surface", "contour", "histogram", "histogram2d", "image", "pie"}
_KINDS |= {"sankey", "scatter3d", "scattergl", "table", "treemap", "violin", "waterfall"}
_OTHER_MARKUP = re.compile(r"<(?!br>|/?(extra|b|i|sub|sup)>)")


def require_harmless(spec: str) -> None:
    figure = json.loads(spec)
    for key, part in nested_parts(figure):
        if isinstance(part, str):
            _require_plain_text(key, part)
        elif key == "data" and part.get("type", "scatter") not in _KINDS:
            raise ValueError(f"its figure is of a kind that lincore does not draw ({str(part['type'])[:30]})")
    as_plotly(figure)
    for name in ("height", "legend", "margin", "template"):
        if name not in figure.get("layout", {}):
            raise ValueError(f"its figure has no layout.{name}")


def _require_plain_text(key: str, text: str) -> None:
    if key.endswith("source") and not text.startswith("data:image/png;base64,"):
        raise ValueError("its figure holds an outside image")
    if _OTHER_MARKUP.search(text):
        raise ValueError("its figure holds markup")
    if key == "method" and text != "animate":
        raise ValueError("its figure holds a button that does more than play frames")
