"""Pinned panels side by side, with notes, to download and load again."""

import json
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from lincore.export import archive, handout
from pages.shared import actions, controls, state
from pages.shared.chart import chart
from pages.shared.text import as_typed

now = state.visit()


def load() -> None:
    if file := st.session_state["snapshot-zip"]:
        try:
            actions.pin([found for found in archive.from_zip(file.getvalue()) if found not in now.pins.values()])
            now.notices = []
        except ValueError as problem:
            now.notices = [str(problem)]


def write_note(number: int, note: str) -> None:
    now.pins[number] = replace(now.pins[number], note=note)


def differing() -> list[str]:
    """The settings that two pins both have, with different values."""
    names = dict.fromkeys(name for pin in now.pins.values() for name in pin.settings)
    return [
        name for name in names if len({pin.settings[name] for pin in now.pins.values() if name in pin.settings}) > 1
    ]


st.subheader("Snapshots", anchor=False)
st.caption("Pins last as long as this tab. Download the zip to keep them, and load it here to go on.")
with st.container(horizontal=True):
    # These run when pressed and outside the script, so they see the newest notes only through `now`.
    look: dict[str, Any] = {"on_click": "ignore", "disabled": not now.pins}
    st.download_button(
        "Download zip", lambda: archive.to_zip(list(now.pins.values())), "snapshots.zip", "application/zip", **look
    )
    st.download_button(
        "Download handout", lambda: handout.of_snapshots(list(now.pins.values())), "handout.html", "text/html", **look
    )
    st.popover("Load a zip").file_uploader("Snapshots saved from here", "zip", key="snapshot-zip", on_change=load)
if not now.pins:
    st.info("Nothing is pinned yet. Press Pin under any figure, change a setting, and pin it again.")
names = differing()
with st.container(horizontal=True, key="cards-pins"):
    for number, pin in now.pins.items():
        with st.container(border=True, key=f"card-pin-{number}", gap="xsmall", height="stretch"):
            st.markdown(f"##### {as_typed(pin.title)}")
            apart = ", ".join(f"{name} = {pin.settings[name]}" for name in names if name in pin.settings)
            st.container(key=f"prompt-pin-{number}").text(apart or "No setting differs from the other pins.")
            chart(f"pin-{number}", pin.spec, json.loads(pin.spec)["layout"]["height"], pin.caption)
            st.text(pin.caption)
            st.caption(as_typed(pin.footer))
            st.text_area(
                "Note", height=80, **controls.mirror(f"note-{number}", pin.note, None, partial(write_note, number))
            )
            st.button("Remove", key=f"remove-{number}", type="tertiary", on_click=now.pins.__delitem__, args=[number])
