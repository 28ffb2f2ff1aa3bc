"""Turn figures into PNG, SVG or PDF. Kaleido does it in a headless Chrome."""

import asyncio
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lincore.figures.theme import Figure

NO_CHROME = (
    "PNG, SVG and PDF need Chrome or Chromium. Install either, or run `plotly_get_chrome`. HTML and CSV work "
    "without it."
)
_one_browser = threading.Lock()  # each takes some hundreds of megabytes


def find_chrome() -> str | None:
    from choreographer.browsers.chromium import Chromium  # comes with Kaleido, and is what Kaleido asks

    path = Chromium.find_browser(skip_local=False)
    return path if path and Path(path).is_file() else None


def render_images(figures: Sequence[Figure], file_format: str) -> list[bytes]:
    import kaleido

    if not find_chrome():
        raise ValueError(NO_CHROME)

    def options(figure: Figure) -> Any:
        size = {name: figure["layout"][name] for name in ("width", "height")}
        return {"format": file_format, "scale": 2 if file_format == "png" else 1} | size

    async def render() -> list[bytes]:
        async with kaleido.Kaleido(mathjax=False) as browser:  # MathJax would be fetched from the internet
            return [await browser.calc_fig(figure, options(figure)) for figure in figures]

    with _one_browser:
        return asyncio.run(render())
