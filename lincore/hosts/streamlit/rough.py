"""A slow card's rough picture, which stands in its place until the full one comes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import streamlit as st

from lincore.hosts.streamlit import chart
from lincore.panels.panel import Panel, View

# Streamlit leaves the card's old picture on the page until the new one is sent.
_HIDE_OLD = "<style>[class*='st-key-body-'] div:has(> * > * > * > .st-key-rough-NAME) ~ * { display: none; }</style>"


@contextmanager
def showing_rough(panel: Panel) -> Iterator[Callable[[View, str], None]]:
    """Gives the function that shows a rough view with its note. Both go when the block ends."""
    slots = []

    def show(view: View, note: str) -> None:
        slots.append(st.empty())
        with slots[0].container(key=f"rough-{panel.name}"):
            st.html(_HIDE_OLD.replace("NAME", panel.name))
            chart.chart(f"rough-{panel.name}", view.spec, note)
            st.caption(f":material/hourglass_top: **{note}**")

    try:
        yield show
    finally:
        for slot in slots:
            slot.empty()
