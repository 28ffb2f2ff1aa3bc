"""Guided lessons: look at the set-up, commit to an answer, and see the result."""

from collections.abc import Sequence
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from lincore.base import NotApplicable
from lincore.cards.controls import Control
from lincore.cards.layout import Card, Row
from lincore.catalogue.resolve import resolve, with_changes
from lincore.hosts.streamlit import chart, controls, course, page, render, sample, sharing, state
from lincore.hosts.streamlit.text import as_typed
from lincore.hosts.streamlit.waiting import showing_progress
from lincore.lessons.lesson import Lesson, SetUp, Step
from lincore.panels.panel import Panel


def _steps_as_left() -> dict[tuple[str, int], Any]:
    """The place and the settings that each step had when the student left it."""
    return state.visit().kept.setdefault("lesson steps", {})


def go_to(name: str, number: int) -> None:
    """Open a step as it was left."""
    now = state.visit()
    place = {"lesson": name, "step": str(number)}
    now.place, chosen = _steps_as_left().get((name, number), (place, now.room.step(place).settings))
    state.start_over({name: text for name, text in chosen.items() if name != "projector"})


def open_lesson(event: dict[str, Any]) -> None:
    if event["afresh"]:
        for place in [place for place in _steps_as_left() if place[0] == event["lesson"]]:
            del _steps_as_left()[place]
    go_to(event["lesson"], event["step"])


def move(steps: int) -> None:
    now = state.visit()
    if "lesson" not in now.place:  # a key was pressed just as the lesson closed
        return
    number = int(now.place.get("step", "1")) + steps
    if 1 <= number <= len(now.room.lessons[now.place["lesson"]].steps):
        go_to(now.place["lesson"], number)


def set_place(place: dict[str, str]) -> None:
    state.visit().place = place
    state.act()


def reveal() -> None:
    set_place(state.visit().place | {"reveal": "on"})


def hear(event: dict[str, Any]) -> None:
    if "move" in event:
        move(1 if event["move"] > 0 else -1)
    else:
        reveal()


def show_heading(title: str, about: str) -> DeltaGenerator:
    """The heading ends in the tools that the sidebar holds on other pages. Returns their box."""
    line = render.heading(title, about)
    tools = line.container(horizontal=True, vertical_alignment="center", width="content", key="step-buttons")
    with tools:
        controls.control("projector")
        sharing.buttons()
    return tools


def show_setup_figure(panel: Panel, setup: SetUp) -> None:
    """The figure follows no control and takes no click."""
    now = state.visit()
    settings, _ = resolve(with_changes(now.chosen, setup.changes), now.own)
    try:
        with st.container(key=f"status-setup-{panel.name}"), showing_progress():
            view = panel.draw(settings)
    except NotApplicable as reason:
        st.info(as_typed(str(reason)))
        return
    chart.chart(f"setup-{panel.name}", view.spec, setup.caption or view.caption)
    if not setup.caption:
        st.text(view.caption)


def show_setup(setup: SetUp) -> None:
    """The figures are filled in once the page is laid out, as a card's are."""
    box = st.container(border=True, key="card-setup", gap="xsmall")
    box.markdown("##### The set-up")
    row = box.container(horizontal=True, key="cards-setup-in-a-row" if len(setup.panels) > 1 else "cards-setup")
    if setup.caption:
        box.text(setup.caption)

    def fill() -> None:
        for panel in setup.panels:
            with row.container(gap=None):
                show_setup_figure(panel, setup)

    state.visit().later.append(fill)


def _read_by(step: Step, names: Sequence[str]) -> list[str]:
    read = {name for panel in step.panels for name in panel.setting_names(state.settings())}
    return [name for name in names if name in read]


def show_extra_controls(step: Step) -> None:
    """There may be dozens, so they scroll in a box beside the figures."""
    names = _read_by(step, step.extra_controls)
    if "sample" in names:
        sample.picker()
    with st.container(height=360):
        controls.column(name for name in names if name != "logit_class" or state.settings().scale == "logit")


def show_result(step: Step) -> None:
    names = _read_by(step, step.controls)
    if names:
        with st.container(horizontal=True, vertical_alignment="bottom", key="step-controls"):
            lists = [name for name in names if Control(name, state.settings()).kind in ("subset", "sentence")]
            controls.bar(*(name for name in names if name not in lists))
            controls.column(lists)  # in a bar, a list's names would stand under each other
            if "edits" in names:
                sample.editor()
    look = "under-controls" if names else "result"
    with st.container(key=f"{look}-in-a-row" if len(step.panels) > 1 else look):
        page.draw(Row(*(Card(panel.name) for panel in step.panels)))


def offer_to_restore(step: Step) -> None:
    if step.differs_from(state.settings()):
        st.caption("You have changed this step's settings, so its text may no longer match. The captions always do.")
        st.button("Restore the step's settings", on_click=state.start_over, args=[step.settings])


def show_step(lesson: Lesson, number: int) -> None:
    now = state.visit()
    step = lesson.steps[number - 1]
    is_revealed = now.place.get("reveal") == "on" or not step.predict
    _steps_as_left()[lesson.name, number] = (dict(now.place), dict(now.chosen))
    now.drawn.update(panel.name for panel in step.panels)
    with show_heading(step.title, f"{lesson.title}: step {number} of {len(lesson.steps)}"):
        st.button("All lessons", type="tertiary", on_click=set_place, args=[{}])
        st.button("Back", on_click=move, args=[-1], disabled=number == 1, help="← or Page Up")
        st.button("Next", on_click=move, args=[1], disabled=number == len(lesson.steps), help="→ or Page Down")
    with st.container(key="step" if step.panels or step.setup.panels else "step-alone"):
        with st.container(key="step-words"):
            course.step(lesson, number, is_revealed, hear)
            if is_revealed:
                offer_to_restore(step)
                if step.extra_controls:
                    show_extra_controls(step)
            elif step.choices:
                st.button("Reveal without answering", type="tertiary", on_click=reveal, help="The full stop key")
        with st.container(key="step-figures"):
            if is_revealed and step.panels:
                show_result(step)
            elif step.setup.panels:
                show_setup(step.setup)


def show() -> None:
    now = state.visit()
    now.has_sidebar = False
    st.container(key="course-style").markdown(f"<style>{course.STYLE}</style>", unsafe_allow_html=True)
    if "lesson" in now.place:
        show_step(now.room.lessons[now.place["lesson"]], int(now.place.get("step", "1")))
    else:
        show_heading("Lessons", "About ten minutes each. Your progress and answers stay in this browser.")
        course.catalogue(now.room.lessons, open_lesson)
