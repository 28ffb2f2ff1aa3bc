"""A Streamlit widget for any control that lincore/cards/controls.py describes."""

from collections.abc import Callable, Iterable
from typing import Any

import streamlit as st

from lincore.base import NotApplicable
from lincore.cards.controls import Control
from lincore.catalogue.panels import PANELS
from lincore.domains import Typed
from lincore.hosts.server import unofficial
from lincore.hosts.streamlit import chart, state

BUTTON_ROWS = ("agg", "method", "norm", "look")
LONG_OPTION = 22  # characters
SHORT_TEXT = 40


def mirror(key: str, value: Any, shape: object, on_change: Callable[[Any], None]) -> dict[str, Any]:
    """Arguments that make a widget show `value` and report changes. Streamlit starts afresh if `shape` changes.

    Give the widget `value` as its default too: one that the browser mounts late misses what is set here.
    """
    now = state.visit()
    identity = (now.page, shape)
    slot = ("widget", key)  # a setting may have the name of anything else that a visit keeps

    def catch_up() -> None:
        now.kept[slot] = identity
        if st.session_state[key] != value:
            on_change(st.session_state[key])
            st.rerun()

    # An earlier session drew this widget, and may have missed its last change. A slider's move since then is newer.
    if slot not in now.kept and not now.heard and unofficial.browser_has_widget(key):
        now.later.append(catch_up)
    elif key not in st.session_state or st.session_state[key] != value or now.kept.get(slot) != identity:
        st.session_state[key] = value  # only when needed: on every run, it would undo what is being typed
        now.kept[slot] = identity
    return {"key": key, "on_change": lambda: on_change(st.session_state[key])}


def _has_widget(about: Control) -> bool:
    """Some settings are made by clicks on a figure, or by the What-if fields."""
    if about.kind == "choice":
        return bool(about.options)
    if isinstance(about.domain, Typed):
        return True
    return about.name == "colour_max" or about.kind in ("slider", "number", "subset", "switch", "sentence")


def control(name: str, **look: Any) -> None:
    """`look` goes to Streamlit's widget. A setting that has no effect now is disabled, and says why."""
    about = Control(name, state.settings())
    state.visit().controls.add(name)
    if name == "colour_max":
        _hold_colours(about)
        return
    if about.kind == "slider":
        chart.slider(about)
        return
    if about.kind == "sentence":
        chart.sentence(about)
        return
    domain = about.domain
    choices = list(about.options)
    value: Any = list(about.value) if about.kind == "subset" else about.value
    widget = mirror(name, value, domain, lambda new: state.change({name: domain.write(new)}))
    widget |= {"label": about.label, "help": f"{about.help} {about.idle}".strip(), "disabled": bool(about.idle)} | look
    words = about.options.__getitem__
    match about.kind:
        case "choice" if name in BUTTON_ROWS:
            st.segmented_control(options=choices, default=value, format_func=words, required=True, **widget)
        case "choice":
            st.selectbox(options=choices, index=choices.index(value) if choices else None, format_func=words, **widget)
        case "number":
            st.number_input(value=value, min_value=domain.low, max_value=domain.high, step=domain.step, **widget)
        case "subset":
            st.multiselect(options=choices, default=value, **widget)
        case "switch":
            st.toggle(value=value, **widget)
        case "text":
            st.text_input(value=value, **widget)
    if about.idle:
        st.caption(about.idle)


def _width(about: Control) -> Any:
    if about.kind == "sentence":
        return "stretch"
    if isinstance(about.domain, Typed):
        return 110 if about.domain.longest <= SHORT_TEXT else min(400, 180 + 4 * len(about.domain.default))
    if about.kind == "slider":
        return max(190, 80 + 6 * len(about.label))
    if about.kind == "choice" and about.name not in BUTTON_ROWS:
        return 250 if max(map(len, about.options.values())) > LONG_OPTION else 180
    return 170 if about.kind in ("number", "subset") else "content"


def acting(names: Iterable[str]) -> list[Control]:
    """The controls of `names` that have a widget and an effect, and are not on the page yet."""
    now = state.visit()
    wanted = (Control(name, now.settings) for name in dict.fromkeys(names) if name not in now.controls)
    return [about for about in wanted if _has_widget(about) and not about.idle]


def column(names: Iterable[str]) -> None:
    """Controls at their full width. One that would move nothing is left out."""
    for about in acting(names):
        control(about.name)


def bar(*names: str) -> None:
    """Controls in a row that wraps. One that would move nothing is left out."""
    shown = acting(names)
    if not shown:
        return
    grow = 1.33 if state.settings().projector else 1
    with st.container(horizontal=True, vertical_alignment="bottom", gap="small"):
        for about in shown:
            width = _width(about)
            with st.container(width=width if width in ("content", "stretch") else round(width * grow), gap=None):
                control(about.name)


def _hold_colours(about: Control) -> None:
    """The switch stores the top of the colour bar, so that a link can reproduce it."""
    now = state.visit()

    def switch(hold: bool) -> None:
        source = PANELS["model-maps" if "model-maps" in now.drawn else "linearity-map"]
        try:
            top = source.draw(now.settings).facts["largest"] if hold else None
        except NotApplicable:
            top = 0
        if top == 0:
            now.news.append("There is no colour scale to hold: L is 0 everywhere.")
        state.change({"colour_max": now.settings.domains["colour_max"].write(top or None)})

    is_held = now.settings.colour_max is not None
    st.toggle(about.label, is_held, help=about.help, **mirror("colour_max", is_held, None, switch))
