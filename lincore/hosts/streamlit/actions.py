"""Draw the row under every figure, which offers its table, downloads, theory and code, and a pin."""

from collections.abc import Callable, Mapping
from functools import partial

import pandas as pd
import streamlit as st

from lincore.catalogue.settings import SETTINGS
from lincore.export.chrome import NO_CHROME, find_chrome
from lincore.export.formats import FORMATS, IMAGE_FORMATS, SWEEP_FORMATS
from lincore.export.snapshot import Snapshot
from lincore.export.sweep import Sweep, sweepable
from lincore.export.tables import flat_table
from lincore.hosts.classroom import use_one_thread
from lincore.hosts.streamlit import pin_store, state
from lincore.panels.code import script
from lincore.panels.panel import Panel, View
from lincore.runtime.files import read_beside
from lincore.settings.shared import Settings


def _show_table(table: pd.DataFrame) -> None:
    flat = flat_table(table)
    repeats = flat.columns.to_series().groupby(level=0).cumcount()
    flat.columns = [name + "′" * repeat for name, repeat in repeats.items()]  # a feature may be called "L"
    digits = {name: st.column_config.NumberColumn(format="%.3g") for name in flat.select_dtypes("float")}
    st.dataframe(flat, hide_index=True, column_config=digits, width=min(700, 60 + 130 * flat.shape[1]))


def _as_on_screen(panel: Panel, settings: Settings, visit: state.Visit) -> Snapshot:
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


def _show_downloads(panel: Panel, view: View, settings: Settings) -> None:
    """The figure as it stands, for a slide, or with one setting run through its range."""
    visit = state.visit()  # `make` runs outside the page's script, and cannot ask for it
    slide = st.toggle("For a slide", key=f"slide-{panel.name}", help="16:9 with large text, and no title or footer.")
    zoom = _zoom(panel)

    def make(file_format: str) -> bytes:
        return _as_on_screen(panel, settings, visit).zoomed(zoom).to_bytes(file_format, slide=slide)

    with st.container(horizontal=True):
        _buttons(FORMATS, make, panel.name, panel.name)
    if zoom:
        st.caption("The figure is saved as it is zoomed. A table or a sweep is saved whole.")
    if '"frames":[' not in view.spec:  # that one is an animation already
        _sweeps(panel, settings, slide)
    if not find_chrome():
        st.caption(NO_CHROME)


def row(panel: Panel, view: View, settings: Settings) -> None:
    """One widget opens all the folds: the browser renders every widget of the page again at each slider move."""
    folds: dict[str, Callable[[], object]] = {
        "Table": lambda: _show_table(view.table),
        "Download": lambda: _show_downloads(panel, view, settings),
        "Theory": lambda: st.markdown(panel.theory),
        "Show the code": lambda: st.code(script(panel, settings)),
    }
    if view.details:
        folds = {"Details": lambda: st.text(view.details)} | folds
    with st.container(horizontal=True, vertical_alignment="center", key=f"actions-{panel.name}"):
        opened = st.pills("More on this figure", list(folds), key=f"fold-{panel.name}", label_visibility="collapsed")
        if st.button("Pin", key=f"pin-{panel.name}", type="tertiary"):
            pin_store.pin([_as_on_screen(panel, settings, state.visit())])
            state.act()
            st.rerun()  # the whole page, at whose foot the pin is handed to the browser
    if opened:
        folds[opened]()
