"""The Download fold of a card: the figure as it stands, for a slide, or with one setting run through its range."""

from collections.abc import Callable, Mapping
from functools import partial

import streamlit as st

from lincore.catalogue.settings import SETTINGS
from lincore.export.chrome import NO_CHROME, find_chrome
from lincore.export.formats import FORMATS, IMAGE_FORMATS, SWEEP_FORMATS
from lincore.export.snapshot import Snapshot
from lincore.export.sweep import Sweep, sweepable
from lincore.hosts.classroom import use_one_thread
from lincore.hosts.streamlit import state
from lincore.panels.panel import Panel, View
from lincore.runtime.files import read_beside
from lincore.settings.shared import Settings


def as_on_screen(panel: Panel, settings: Settings, visit: state.Visit) -> Snapshot:
    return Snapshot.take(panel, settings, visit.kept.get(("frame", panel.name)))


def _zoom(panel: Panel) -> dict[str, list[float]]:
    """The ranges of the axes that the reader has zoomed, which only the browser knows."""
    key = f"zoom-{panel.name}"
    known = state.reported(key, "ranges") or {}
    script = read_beside(__file__, "zoom.js")
    state.mount("zoom", "<span></span>", script, key, {"known": known}, on_ranges_change=lambda: None)
    return known


def _buttons(formats: Mapping[str, str], make: Callable[[str], bytes], stem: str, key: str, label: str = "{}") -> None:
    """`make` runs when a button is pressed and not before, in a thread of its own."""

    def make_in_thread(file_format: str) -> bytes:
        use_one_thread()
        return make(file_format)

    for file_format, media_type in formats.items():
        st.download_button(
            label.format(file_format.upper()),
            partial(make_in_thread, file_format),
            f"{stem}.{file_format}",
            media_type,
            key=f"{file_format}-{key}",
            on_click="ignore",
            disabled=file_format in IMAGE_FORMATS and not find_chrome(),
        )


def _sweeps(panel: Panel, settings: Settings, slide: bool) -> None:
    names = sweepable(panel, settings)
    if not names:
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox(
            "Sweep a setting through its range",
            names,
            format_func=lambda name: SETTINGS[name].label,
            key=f"sweep-{panel.name}",
            help="Up to 30 frames, on fixed axes and colours. The HTML file has a slider. A GIF can take a minute.",
            width=240,
        )

        def make(file_format: str) -> bytes:
            return Sweep.take(panel, settings, name).to_bytes(file_format, slide=slide)

        _buttons(SWEEP_FORMATS, make, f"{panel.name}-{name}", f"sweep-{panel.name}", "Sweep as {}")


def show(panel: Panel, view: View, settings: Settings) -> None:
    visit = state.visit()  # `make` runs outside the page's script, and cannot ask for it
    slide = st.toggle("For a slide", key=f"slide-{panel.name}", help="16:9 with large text, and no title or footer.")
    zoom = _zoom(panel)

    def make(file_format: str) -> bytes:
        return as_on_screen(panel, settings, visit).zoomed(zoom).to_bytes(file_format, slide=slide)

    with st.container(horizontal=True):
        _buttons(FORMATS, make, panel.name, panel.name)
    if zoom:
        st.caption("The figure is saved as it is zoomed. A table or a sweep is saved whole.")
    if '"frames":[' not in view.spec:  # that one is an animation already
        _sweeps(panel, settings, slide)
    if not find_chrome():
        st.caption(NO_CHROME)
