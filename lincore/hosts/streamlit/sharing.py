"""The link that reproduces the page, its QR code, and Reset."""

from urllib.parse import urljoin, urlsplit

import segno
import streamlit as st

from lincore.cases.case import CaseData
from lincore.catalogue.links import share_link, spell_out
from lincore.catalogue.panels import PANELS
from lincore.hosts import classroom
from lincore.hosts.server import addresses, unofficial
from lincore.hosts.streamlit import cases, state
from lincore.hosts.streamlit.sidebar import ALWAYS_IN_SIGHT

LONGEST_QR = 1200  # characters; a phone cannot read a denser code from a screen


def _reset() -> None:
    now = state.visit()
    if isinstance(now.settings.source, CaseData):
        cases.return_to(now.settings.source.case)
        return
    state.start_over(now.room.step(now.place).settings if "lesson" in now.place else now.room.defaults)


def _root() -> str:
    """Return the dashboard's address in this browser, with any prefix. A local one gives way to the room's."""
    seen = urljoin(unofficial.address_in_browser() or "http://localhost:8501/", ".")  # without the page's name
    if urlsplit(seen).hostname in classroom.LOCAL:
        return addresses.room_address() or seen
    return seen


def link() -> str:
    now = state.visit()
    panels = [panel for panel in PANELS.values() if panel.page == now.page or panel.name in now.drawn]
    names = [*ALWAYS_IN_SIGHT, *(name for panel in panels for name in panel.setting_names(now.settings))]
    page = "" if now.page == "overview" else now.page
    return share_link(_root(), page, spell_out(now.settings, names) | now.place)


def buttons() -> None:
    sharing = st.popover("Copy link", key="share", on_change=state.act)
    st.button("Reset", on_click=_reset, help="Return every setting to its default.")
    if not sharing.open:
        return
    with sharing:
        url = link()
        st.container(key="link-to-copy").code(url, language=None, wrap_lines=True, width=420)
        source = state.settings().source
        if isinstance(source, CaseData) and source.answer:
            st.text("Whoever opens the link can deal this same practice case.")
        elif file := dict(source.origin).get("file"):
            st.text(f"The link holds no data. Whoever opens it needs the file {file}.")
        if classroom.is_guest:
            st.caption("Only this machine can open it, and only while the study is served.")
        elif urlsplit(url).hostname in classroom.LOCAL:
            st.caption(
                "Only this machine can open it. Start with `lincore --host 0.0.0.0` to get a QR code for the room."
            )
        elif len(url) > LONGEST_QR:
            st.caption("This link is too long for a QR code.")
        else:
            st.image(segno.make(url, error="l").png_data_uri(scale=6), width=420)
