"""The server's side of the exchange with the browser's store of pins and notes. pin_store.js is the other side."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from lincore.export.snapshot import Snapshot
from lincore.hosts.server import addresses
from lincore.hosts.streamlit import state
from lincore.hosts.streamlit.pins import Pins
from lincore.lessons import question
from lincore.runtime.files import read_beside

LONGEST_NOTE = 20_000  # characters

STORE = addresses.LOAD_PLOTLY + question.PROGRESS + read_beside(__file__, "store.js")
_EXCHANGE = STORE + read_beside(__file__, "pin_store.js")
_NOTE = STORE + read_beside(__file__, "note.js")


def pins() -> Pins:
    return state.visit().kept.setdefault("pins", Pins())


def clear() -> None:
    state.visit().kept["pins"] = Pins(to_clear=True)


def pin(snapshots: Sequence[Snapshot]) -> None:
    """The visitor is told once the browser has stored them."""
    try:
        pins().add(snapshots)
    except ValueError as cause:
        state.visit().news.append(f"Nothing was pinned. {cause}")


def note_box(name: str) -> None:
    html = f'<label class="lincore-note">Note<textarea rows="2" maxlength="{LONGEST_NOTE}"></textarea></label>'
    state.mount("note", html, _NOTE, f"note-{name}", {"name": name, "note": pins().notes.get(name, "")})


def _shows_pins() -> bool:
    """Cases shows none while it only asks for the file that a link needs."""
    now = state.visit()
    awaits_case = now.waiting is not None and "case" in now.waiting.file
    return now.page == "snapshots" or (now.page == "cases" and not awaits_case)


def _on_page(own: Pins) -> Any:
    """Return all that those pages show, so that a change can be noticed."""
    names = dict(own.stored), set(own.held), set(own.unreadable), own.only_here
    return names, own.is_loading, own.problem, own.drafts, own.lessons_begun


def _hear() -> None:
    now = state.visit()
    if not (report := state.reported("pin-store", "report")):
        return
    before = _on_page(pins())
    now.news += pins().hear(report)
    if _shows_pins() and _on_page(pins()) != before:
        st.rerun()


@st.fragment
def exchange() -> None:
    """Only the pages that show them ask for the stored pins. Elsewhere this costs nothing until Pin is pressed."""
    own = pins()
    shows_pins = _shows_pins()
    if not shows_pins:
        own.removed.clear()
    state.tell_news()
    if shows_pins or own.has_orders:
        wanted = {"except": sorted([*own.held, *own.unreadable])} if shows_pins else None
        data = {"orders": own.orders(), "wanted": wanted, "edits": own.edits_heard, "is_loading": own.is_loading}
        html = '<div class="lincore-pin-store"></div>'
        state.mount("pin_store", html, _EXCHANGE, "pin-store", data, on_report_change=_hear)
