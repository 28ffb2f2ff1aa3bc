"""The search box in the top bar of every page, and the line that stands above what it has opened."""

import streamlit as st

from lincore.cards.opening import opening_of_match
from lincore.catalogue.panels import PANELS
from lincore.catalogue.resolve import resolve
from lincore.catalogue.search import Match
from lincore.catalogue.usual_names import usual_name
from lincore.hosts.server import addresses, search_route
from lincore.hosts.streamlit import state
from lincore.hosts.streamlit.text import as_typed
from lincore.hosts.streamlit.waiting import showing_progress
from lincore.lessons.finding import lesson_on
from lincore.runtime.files import read_beside

OUTLINE = "#8a63d2"  # round the card that was found, on a light or a dark page
SCRIPT = addresses.LOAD_PLOTLY + read_beside(__file__, "box.js")
HTML = """<search class="lincore-search">
<input type="search" role="combobox" aria-label="Find a method" placeholder="Find a method: PDP, SHAP…"
  aria-controls="lincore-matches" aria-expanded="false" autocomplete="off" spellcheck="false">
<div id="lincore-matches" role="listbox" aria-label="Panels" hidden></div>
</search>"""


def _picked() -> None:
    picked = state.reported("search", "picked")
    if picked and picked["panel"] in PANELS:
        state.visit().kept["picked"] = Match(PANELS[picked["panel"]], picked["name"])


def _open(match: Match) -> None:
    now = state.visit()
    with showing_progress():  # a need may ask for the trained model
        found = opening_of_match(match, now.chosen, now.own)
    state.start_over(found.chosen)
    now.settings = resolve(found.chosen, now.own)[0]
    now.place = {"tab": found.tab} if found.tab else {}
    now.page = found.page  # or the change of page would close the tab
    now.kept["found"] = (_whereabouts(found.page), match.panel, found.reason)
    now.kept["card to reveal"] = match.panel.name
    del now.kept["picked"]
    st.switch_page(addresses.page_file(found.page))


def _whereabouts(page: str) -> tuple[str | None, ...]:
    now = state.visit()
    return page, now.place.get("tab"), now.chosen.get("dataset"), now.chosen.get("model")


def _introduce(page: str) -> None:
    """Name the panel that was found, with its lesson, until the visitor moves on."""
    now = state.visit()
    whereabouts, panel, reason = now.kept.get("found", (None, None, ""))
    if whereabouts != _whereabouts(page):
        now.kept.pop("found", None)
        return
    words = f"**{as_typed(usual_name(panel.name) or panel.title)}**"
    if reason:
        words += f" has opened with other settings. {as_typed(reason)}"
    with st.container(horizontal=True, vertical_alignment="center", key="found"):
        st.markdown(words, width="content")
        if taught := lesson_on(panel, now.room.lessons.values()):
            lesson, step = taught
            place = {"lesson": lesson.name, "step": str(step)}
            label = f"Lesson: {as_typed(lesson.title)}, step {step} →"
            st.page_link(addresses.page_file("lessons"), label=label, query_params=place)
    st.html(f"<style>.st-key-card-{panel.name} {{ border-color: {OUTLINE}; }}</style>")


def draw(page: str) -> None:
    """Call it before the page is drawn, since a pick leads to another."""
    data = {"route": search_route.PATH, "reveal": state.visit().kept.pop("card to reveal", None)}
    with st.container(key="search-box"):
        state.mount("search", HTML, SCRIPT, "search", data, on_picked_change=_picked)
    with st.container(key="status-search"):  # always there, so that the line does not shift the panels' identities
        if match := state.visit().kept.get("picked"):
            _open(match)
        _introduce(page)
