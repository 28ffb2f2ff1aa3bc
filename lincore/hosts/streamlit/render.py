"""Draw a page's heading, and a panel's card."""

from collections.abc import Mapping, Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from lincore.base import NotApplicable
from lincore.cards import frame_service
from lincore.cards.controls import Control
from lincore.catalogue.panels import PANELS
from lincore.catalogue.usual_names import usual_name
from lincore.hosts.classroom import use_one_thread
from lincore.hosts.server import load
from lincore.hosts.streamlit import actions, chart, controls, state
from lincore.hosts.streamlit.rough import showing_rough
from lincore.hosts.streamlit.text import as_typed
from lincore.hosts.streamlit.waiting import showing_progress
from lincore.models.catalogue import MODELS
from lincore.panels.map.map import slow_exact_seconds
from lincore.panels.panel import Panel, View
from lincore.settings.map import DEFAULT_SAMPLES
from lincore.words import listing


def heading(title: str, about: str) -> DeltaGenerator:
    """Returns the heading's line, for anything that should stand at its end."""
    line = st.container(horizontal=True, vertical_alignment="center", key="top")
    with line.container(horizontal=True, vertical_alignment="center", key="title"):
        st.subheader(as_typed(title), anchor=False, width="content")
        st.caption(as_typed(about), width="content")
    return line


def offer_in_words(offer: Mapping[str, str]) -> str:
    """A button's label, in the words that the controls use."""
    switches = []
    changes = []
    for name, text in offer.items():
        control = Control(name, state.settings())
        value = MODELS[text].label if name == "model" else control.options.get(text, text)
        if name in ("dataset", "model"):
            switches.append(value)
        else:
            changes.append(f"set “{control.label}” to {value.strip('()')}")
    label = listing([f"switch to {listing(switches)}", *changes] if switches else changes)
    return label[0].upper() + label[1:]


def not_applicable(reason: str, offer: Mapping[str, str], key: str) -> None:
    st.info(as_typed(reason))
    if offer:
        st.button(as_typed(offer_in_words(offer)), key=f"offer-{key}", on_click=state.apply, args=[offer])


def _draw(panel: Panel) -> View | None:
    settings = state.settings()
    with st.container(key=f"status-{panel.name}"):
        if panel.draws_map and (seconds := slow_exact_seconds(settings)):
            slow = f"An exact map of this size takes about {seconds:.0f} s. Sampling is much quicker."
            not_applicable(slow, {"nb_samples": str(DEFAULT_SAMPLES)}, f"sampling-{panel.name}")
        try:
            with showing_progress(), showing_rough(panel) as show_rough:
                return frame_service.draw(panel, settings, show_rough)
        except NotApplicable as reason:
            not_applicable(str(reason), reason.offer, panel.name)
        except frame_service.PanelFailed as failure:
            st.error(as_typed(str(failure)))
    return None


def _fill_card(name: str) -> None:
    use_one_thread()  # a fragment runs in a thread of its own
    state.write_address()  # first, so that the browser deals with it while the figure is computed
    panel = PANELS[name]
    with load.working():
        if view := _draw(panel):
            chart.card(panel, view)
            actions.row(panel, view, state.settings())
    state.visit().owed.discard(name)


def card(panel: Panel, own_controls: Sequence[str], height: int | None) -> None:
    """The title and the controls are drawn now, and the figure once the page is laid out."""
    name = panel.name
    look = f"h{height}" if height else ""  # a word for style.css
    now = state.visit()
    now.drawn.add(name)
    with st.container(border=True, key=f"card-{name}", gap="xsmall", height="stretch"):
        method = usual_name(name)
        st.markdown(f"##### {as_typed(panel.title)}" + (f" :small[{as_typed(method)}]" if method else ""))
        with st.container(key=f"controls-{name}"):
            controls.bar(*own_controls)
        body = st.container(key=f"body-{look}-{name}")

    def fill() -> None:
        with body:
            st.fragment(_fill_card, key=name)(name)  # a fragment can be redrawn while the rest of the page stands

    now.later.append(fill)
