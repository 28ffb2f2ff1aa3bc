"""Draw a page of panels, as lincore/cards/pages.py describes it: its heading, its tabs and the open tab's parts."""

import streamlit as st

from lincore.cards import layout
from lincore.cards.pages import TABS, tabs_with
from lincore.cards.tab_links import FORMER_FIRST_TAB, page_with_tab, tabs_named
from lincore.catalogue.panels import PAGES, panels_of
from lincore.hosts.server import addresses
from lincore.hosts.streamlit import controls, render, sample, sidebar, state
from lincore.hosts.streamlit.text import as_typed
from lincore.hosts.streamlit.waiting import showing_progress
from lincore.models.catalogue import KNOBS
from lincore.panels.samples import SAMPLE


def draw(*parts: layout.Part) -> None:
    settings = state.settings()
    for part in parts:
        match part:
            case layout.Card() if part.is_shown(settings):
                render.card(part.panel, list(part.bar.names(settings)), part.height)
            case layout.Bar():
                controls.bar(*part.names(settings))
            case layout.Note() if part.is_lead and part.when(settings):
                st.markdown(layout.text_of(part.text, settings))
            case layout.Note() if part.when(settings):
                st.caption(as_typed(layout.text_of(part.text, settings)), width=part.width)
            case layout.Preset() if part.when(settings):
                st.button(part.label, on_click=state.change, args=[part.changes])
            case layout.PageLink():
                label = layout.text_of(part.label, settings)
                st.page_link(addresses.page_file(part.page), label=label, query_params=dict(part.parameters))
            case layout.SampleEditor():
                sample.editor()
            case layout.Line():
                with st.container(horizontal=True, vertical_alignment="center", key=part.key or None):
                    draw(*part.parts)
            case layout.Column() if part.panels(settings):
                with st.container(height="stretch"):
                    draw(*part.parts)
            case layout.Row() if part.panels(settings):
                with st.container(horizontal=True, key=part.key or _row_key(part)):
                    draw(*part.parts)


def _row_key(row: layout.Row) -> str:
    """The key tells style.css which places in the row are wide."""
    shown = [card for card in row.cards() if card.is_shown(state.settings())]
    wide = "".join(f"wide{place}-" for place, card in enumerate(shown, 1) if card.wide)
    return f"cards-{wide}{next(row.cards()).panel.name}"


def _without_notes(tab: layout.Tab) -> list[layout.Part]:
    """For a tab that stands under another, which has given the same notes and buttons."""
    return [part for part in tab.parts if not isinstance(part, layout.Note | layout.Line)]


def _follow_moved_tab(page: str) -> None:
    now = state.visit()
    new_page = page_with_tab(now.place.get("tab", ""), page)
    if new_page != page:
        now.page = new_page  # or the change of page would close the tab
        st.switch_page(addresses.page_file(new_page))


def _linked_tabs(page: str) -> list[layout.Tab]:
    """The tab that the address names, or else the first. A released link may name several."""
    now = state.visit()
    offered = [tab for tab in TABS[page] if tab.when(now.settings)] or TABS[page][:1]  # which then says why not
    wanted = now.place.get("tab", FORMER_FIRST_TAB.get(page) if now.follows_link else None)
    found = [tab for tab in tabs_named(wanted or "", page) if tab in offered]
    is_whole_page = wanted == page  # as in tab=overview, whose place the Projector's tabs take
    is_linked = "tab" in now.place and now.follows_link  # else a change of dataset has taken it away
    if wanted and not found and not is_whole_page and is_linked:
        names = ", ".join(tab.name for tab in offered)
        st.warning(as_typed(f"tab={wanted[:60]} cannot be used: choose from {names}. Using {offered[0].name}."))
    if wanted and found:
        now.place = {"tab": wanted if len(found) > 1 else found[0].name}
    else:
        now.place = {"tab": offered[0].name} if page in FORMER_FIRST_TAB else {}
    state.write_address()
    return found or offered[:1]


def _draw_labels(page: str, open_tab: layout.Tab) -> None:
    """Draw the labels, if there are several, with the open tab's question. Only the open tab is computed."""
    now = state.visit()
    listed = {tab.label: tab for tab in TABS[page] if tab is open_tab or (tab.when(now.settings) and not tab.unlisted)}
    if len(listed) == 1:
        return

    def choose(label: str) -> None:
        now.place = {"tab": listed[label].name}
        state.act()

    with st.container(horizontal=True, vertical_alignment="center", key="tab-line"):
        st.tabs(list(listed), default=open_tab.label, **controls.mirror("tab", open_tab.label, tuple(listed), choose))
        if open_tab.asks:
            st.markdown(f"**{open_tab.asks}**", width="content")


def show(page: str) -> None:
    """A panel of this page that no tab names shows at its foot, so that a new panel is seen at once."""
    _follow_moved_tab(page)
    settings = state.settings()
    top = st.container()
    with st.container(key="status-tab"):  # always there, so that a warning does not shift the panels' identities
        first, *others = _linked_tabs(page)
    _draw_labels(page, first)
    tab = layout.Group(*first.parts, *(part for other in others for part in _without_notes(other)))
    unplaced = [panel for panel in panels_of(page) if not tabs_with(panel.name)]
    with st.container(key="status-page"), showing_progress():  # a need may ask for the trained model
        panels = tab.panels(settings)
        asked = panels or [card.panel for card in tab.cards()]
        none_applies = all(layout.unmet_need(panel, settings) for panel in asked)
        objection = layout.unmet_need(asked[0], settings) if asked and none_applies else None
    about = layout.text_of(first.about, settings) or layout.computed_on(asked, settings)
    with top, render.heading(PAGES[page], about or "This does not depend on the dataset or the model."):
        if not objection and any("sample" in panel.reads for panel in [*panels, *unplaced]):
            sample.picker()
    if objection:
        render.not_applicable(str(objection), objection.offer, "page")
    else:
        if any("sentence" in panel.reads for panel in panels):
            controls.column(["sentence"])
        draw(*tab.parts)
    elsewhere = (*sidebar.L_IN_SIGHT, *sidebar.L_FOLDED, *KNOBS, *SAMPLE)
    controls.bar(*(name for panel in unplaced for name in panel.reads if name not in elsewhere))
    draw(layout.Row(*(layout.Card(panel.name) for panel in unplaced)))
