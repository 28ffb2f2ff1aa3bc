"""Turn figures into PNG, SVG or PDF. Kaleido does it in a headless Chrome."""

import asyncio
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lincore.figures.theme import Figure

NO_CHROME = (
    "PNG, SVG, PDF and GIF need Chrome or Chromium. Install either, or run `plotly_get_chrome`. HTML and CSV work "
    "without it."
)
Draw = Callable[[Figure, str, float], bytes]  # from a figure, a format and a scale to the file
_one_browser = threading.Lock()  # each takes some hundreds of megabytes


def find_chrome() -> str | None:
    from choreographer.browsers.chromium import Chromium  # comes with Kaleido, and is what Kaleido asks

    path = Chromium.find_browser(skip_local=False)
    return path if path and Path(path).is_file() else None


@contextmanager
def drawing() -> Iterator[Draw]:
    """Start one browser for many figures, since it takes seconds to start."""
    import kaleido

    async def start() -> Any:
        return kaleido.Kaleido(mathjax=False)  # MathJax would be fetched from the internet

    def draw(figure: Figure, file_format: str, scale: float) -> bytes:
        size = {name: figure["layout"][name] for name in ("width", "height")}
        options: Any = {"format": file_format, "scale": scale} | size
        return loop.run(browser.calc_fig(figure, options))

    with _one_browser, asyncio.Runner() as loop:
        browser = loop.run(start())
        try:
            loop.run(browser.open())
            yield draw
        except Exception as error:  # Kaleido and its driver have a dozen kinds, with no common base
            raise ValueError(f"Chrome could not draw the image: {str(error)[:200] or type(error).__name__}") from error
        finally:
            loop.run(browser.close())
