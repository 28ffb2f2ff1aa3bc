"""What a hand feels: from release, or from starting the server, to a new picture in Chromium."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from functools import partial

import numpy as np
from playwright.sync_api import Browser, Page, ViewportSize
from playwright.sync_api import TimeoutError as PlaywrightTimeout

from benchmarks.harness import ROOT, STREAMLIT, Server, chromium, click_at, drag_slider, open_page, server, settle
from benchmarks.report import Row, duration, within

MOVES = 31
SCREEN: ViewportSize = {"width": 1920, "height": 1080}
# Starts at the pointer's release, and stops in the frame after the watched element has changed.
_STOPWATCH = """([selector, attribute]) => {
    const look = () => [...document.querySelectorAll(selector)].map(found => found.getAttribute(attribute)).join();
    const before = look();
    const turn = (window.turn = {});
    window.elapsed = null;
    addEventListener("pointerup", () => {
        const start = performance.now();
        const check = () => window.turn === turn && requestAnimationFrame(
            look() && look() !== before ? () => window.elapsed = performance.now() - start : check);
        check();
    }, { once: true, capture: true });
}"""
HEATMAP = (".hm image", "href")


def _bare(side: int) -> AbstractContextManager[Server]:
    options = ["--server.headless=true", "--server.address=127.0.0.1", "--browser.gatherUsageStats=false"]
    options += ["--runner.postScriptGC=false", "--server.fileWatcherType=none"]  # as lincore has them
    return server([*STREAMLIT, ROOT / "benchmarks" / "bare_page.py", side, *options])


def _time(page: Page, move: Callable[[], None], watched: tuple[str, str] = HEATMAP) -> float:
    """NaN if nothing changes: two epsilons can give the same reach, and so the same picture."""
    page.evaluate(_STOPWATCH, watched)
    move()
    elapsed = math.nan
    with suppress(PlaywrightTimeout):
        elapsed = page.wait_for_function("window.elapsed", polling=100, timeout=4000).json_value() / 1000
    page.wait_for_timeout(500)
    return elapsed


def _median(times: Sequence[float]) -> float:
    if np.isnan(times).mean() > 0.25:
        raise RuntimeError(f"{np.isnan(times).sum()} of {len(times)} moves did not change the picture.")
    return float(np.nanmedian(times))


def _slides(page: Page, keys: Sequence[str]) -> list[Callable[[], None]]:
    """Positions that no cache has seen, spread over the whole of each slider."""
    shares = np.random.default_rng(1).permutation(np.linspace(0.03, 0.99, MOVES))
    return [partial(drag_slider, page, keys[number % len(keys)], share) for number, share in enumerate(shares)]


def _first_picture(browser: Browser, start: Callable[[], AbstractContextManager[Server]]) -> float:
    page, began = browser.new_page(viewport=SCREEN), time.perf_counter()
    with start() as running:
        page.goto(running.url)
        page.wait_for_selector(HEATMAP[0])
        elapsed = time.perf_counter() - began
    page.close()
    return elapsed


def _against_bare(measure: str, most: float, ours: float, bare: float) -> Row:
    return Row(
        measure,
        f"≤ {most:g}× a bare page",
        f"{ours / bare:.2f}× ({duration(ours)} against {duration(bare)})",
        ours <= most * bare,
    )


def _slider_against_bare(chrome: Browser, query: str, side: int) -> tuple[float, float]:
    """The two pages take turns, so that a change in the machine's speed touches both."""
    with server() as running, _bare(side) as peer:
        ours, bare = open_page(chrome, f"{running.url}/?{query}"), chrome.new_page(viewport=SCREEN)
        bare.goto(peer.url)
        bare.wait_for_selector(HEATMAP[0])
        turns = zip(_slides(ours, ["epsilon", "nb_samples"]), _slides(bare, ["nb_samples"]), strict=True)
        our_times, bare_times = zip(*[(_time(ours, one), _time(bare, other)) for one, other in turns], strict=True)
        ours.close()
        bare.close()
    return _median(our_times), _median(bare_times)


def browser() -> Iterator[Row]:
    with chromium() as chrome:
        ours, bare = np.median(
            [[_first_picture(chrome, start) for start in (server, partial(_bare, 101))] for _ in range(3)], axis=0
        )
        yield _against_bare("Server start to first picture", 1.5, ours, bare)
        yield within("The same, in seconds", 5, ours)
        for title, query, side, most in [
            ("Iris", "", 101, 1.5),
            ("Fashion-MNIST MLP", "dataset=fashion-mnist&model=mlp", 51, 3),
        ]:
            measure = f"Slider release to new heatmap, {title}"
            yield _against_bare(measure, most, *_slider_against_bare(chrome, query, side))
        with server() as running:
            page = open_page(chrome, f"{running.url}/linearity")
            area = page.locator(".st-key-card-anatomy-map .nsewdrag")
            marks = (".st-key-card-anatomy .scatterlayer path", "transform")
            places = np.random.default_rng(0).uniform(0.1, 0.8, (9, 2))
            times = [_time(page, partial(click_at, page, area, *place), marks) for place in places]
            yield within("Click to anatomy", 0.5, _median(times))
            page.goto(f"{running.url}/performance?tab=threshold&dataset=adult&model=logistic")
            times = [_time(page, slide, (".shapelayer path", "d")) for slide in _slides(settle(page), ["threshold"])]
            yield within("Threshold slider to redraw, `adult`", 0.3, _median(times))
