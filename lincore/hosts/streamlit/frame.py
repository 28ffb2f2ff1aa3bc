"""What surrounds every page, and the order in which it is drawn: all controls first, and then the slow figures."""

from collections.abc import Callable

import streamlit as st

from lincore.catalogue.panels import PAGES
from lincore.hosts.streamlit import cases, chart, sharing, sidebar, state, upload_restore
from lincore.runtime.files import read_beside

SIDEBAR_WIDTH = 260
PROJECTOR = read_beside(__file__, "projector.css")


def show(name: str, run_page: Callable[[], None]) -> None:
    st.set_page_config(initial_sidebar_state=SIDEBAR_WIDTH)
    unseen = st.container(key="unseen")
    state.begin(name)
    now = state.visit()
    with unseen:
        st.markdown(f"<style>{PROJECTOR if now.settings.projector else ''}</style>", unsafe_allow_html=True)
        chart.drag_listener()
    if now.waiting and name in PAGES:
        upload_restore.ask_for_file(now.waiting)
    else:
        run_page()
    if now.has_sidebar:
        cases.way_back()
        if not now.waiting:
            sidebar.draw()
        with st.sidebar.container(horizontal=True):
            sharing.buttons()  # after the page, when it is known which settings its panels read
    for fill in now.later:
        fill()
    now.is_drawn = True
