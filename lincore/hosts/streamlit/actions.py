"""Draw the row under every figure, which offers its table, downloads, theory and code, and a pin."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from lincore.export.tables import flat_table
from lincore.hosts.streamlit import downloads, pin_store, state
from lincore.panels.code import script
from lincore.panels.panel import Panel, View
from lincore.settings.shared import Settings


def show_table(table: pd.DataFrame) -> None:
    flat = flat_table(table)
    repeats = flat.columns.to_series().groupby(level=0).cumcount()
    flat.columns = [name + "′" * repeat for name, repeat in repeats.items()]  # a feature may be called "L"
    digits = {name: st.column_config.NumberColumn(format="%.3g") for name in flat.select_dtypes("float")}
    st.dataframe(flat, hide_index=True, column_config=digits, width=min(700, 60 + 130 * flat.shape[1]))


def row(panel: Panel, view: View, settings: Settings) -> None:
    """One widget opens all the folds: the browser renders every widget of the page again at each slider move."""
    folds: dict[str, Callable[[], object]] = {
        "Table": lambda: show_table(view.table),
        "Download": lambda: downloads.show(panel, view, settings),
        "Theory": lambda: st.markdown(panel.theory),
        "Show the code": lambda: st.code(script(panel, settings)),
    }
    if view.details:
        folds = {"Details": lambda: st.text(view.details)} | folds
    with st.container(horizontal=True, vertical_alignment="center", key=f"actions-{panel.name}"):
        opened = st.pills("More on this figure", list(folds), key=f"fold-{panel.name}", label_visibility="collapsed")
        if st.button("Pin", key=f"pin-{panel.name}", type="tertiary"):
            pin_store.pin([downloads.as_on_screen(panel, settings, state.visit())])
            state.act()
            st.rerun()  # the whole page, at whose foot the pin is handed to the browser
    if opened:
        folds[opened]()
