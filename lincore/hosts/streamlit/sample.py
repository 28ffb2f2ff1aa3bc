"""Choosing the test sample, and editing it."""

from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st

from lincore.base import NotApplicable
from lincore.experiment import Experiment
from lincore.hosts.streamlit import controls, state
from lincore.hosts.streamlit.text import as_typed
from lincore.hosts.streamlit.waiting import showing_progress
from lincore.panels.mistakes import mistake_note
from lincore.panels.samples import edit_step, least_linear, next_mistake
from lincore.words import number

MOST_EDITORS = 16


def _select_mistake() -> None:
    found = next_mistake(state.settings())
    if found is None:
        state.visit().news.append("The model makes no mistake on the test rows.")
    else:
        state.change({"sample": str(found)})


def _select_least_linear() -> None:
    try:
        with st.spinner("Scoring every test row…"):
            found, value, neighbours = least_linear(state.settings())
    except NotApplicable as reason:
        state.visit().news.append(str(reason))
    else:
        state.change({"sample": str(found)})
        news = (
            f"Sample {found} has the largest L, {number(value)}, with {neighbours} neighbours a row in the full "
            "input space."
        )
        state.visit().news.append(news if value else "L is 0 at every test row.")
    st.rerun()


def picker() -> None:
    settings = state.settings()
    with st.container(horizontal=True, vertical_alignment="center", width="content", gap="xsmall", key="picker"):
        if settings.is_edited or settings.point:
            label = "Undo the edits" if settings.is_edited else "Back to the sample"
            undo = {"edits": "{}", "greyed": "", "sentence": "", "point": "sample"}
            st.button(label, type="primary", key="undo", on_click=state.change, args=[undo])
        else:  # only the test row itself has a true class
            _say_if_mistaken()  # before the buttons, so that they stay under the pointer
        controls.control("sample")
        mistake = "Go to the next test sample that the model gets wrong."
        if settings.source.has_labels:
            st.button("A mistake", key="mistake", on_click=_select_mistake, help=mistake)
        least = "Score L at every test row and go to the largest."
        can_nudge = not settings.source.is_text
        if can_nudge and st.button("The least linear", key="least-linear", on_click=state.act, help=least):
            _select_least_linear()


def _say_if_mistaken() -> None:
    settings = state.settings()
    note = ""
    with suppress(NotApplicable), showing_progress():  # if the model cannot be trained, the cards say why
        note = mistake_note(Experiment.of(settings), settings.sample)
    if note:
        st.badge(as_typed(note.removesuffix(".")), icon=":material/close:", color="red")


def _edit(name: str, value: Any) -> None:
    settings = state.settings()
    data = settings.data
    domain: Any = settings.domains["edits"]
    edits = dict(settings.edits) | {name: value}
    if value == domain.value_of(name, data.test[settings.sample, data.columns.position(name)]):  # the sample's own
        del edits[name]
    text = domain.write(edits.items())
    try:
        domain.parse(text)
    except ValueError:
        state.visit().news.append(f"{name} cannot be {value:g}: that is too large. The other edits stand.")
        return
    state.change({"edits": text})


def _warn_of_extrapolation() -> None:
    settings = state.settings()
    data = settings.data
    for name, value in settings.edits:
        low, high = data.ranges[data.columns.position(name)]
        if isinstance(value, float) and not low <= value <= high:
            seen = f"the training rows run from {number(low)} to {number(high)}"
            st.warning(as_typed(f"{name} is {number(value)}, but {seen}. The model has seen nothing like it."))


def editor() -> None:
    """A field for each of the sample's values. An empty field is a blank."""
    settings = state.settings()
    data = settings.data
    if data.is_text:
        controls.column(["sentence"])
        return
    row = Experiment.of(settings).edited_row(settings)
    domain: Any = settings.domains["edits"]
    names = data.table_features
    if len(names) > MOST_EDITORS:
        controls.bar("feature")
        names = (settings.feature,)
    with st.container(horizontal=True, key="editor"):
        for name in names:
            position = data.columns.position(name)
            levels = domain.levels[name]
            value = domain.value_of(name, row[position])
            field = controls.mirror(f"edit-{position}", value, data.key, partial(_edit, name))
            field |= {"label": as_typed(name), "placeholder": "blank", "width": "stretch"}
            if levels is None:
                st.number_input(value=None, step=edit_step(data, position), format="%g", **field)
            else:
                st.selectbox(options=levels, index=None, **field)
    with st.container():
        _warn_of_extrapolation()
