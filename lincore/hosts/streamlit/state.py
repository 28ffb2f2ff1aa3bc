"""One visitor's state. The settings are kept as text, as in a link; widgets and the address bar only mirror them."""

import uuid
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NoReturn

import streamlit as st

from lincore.cards.release import moves_only_cards
from lincore.catalogue.links import Link
from lincore.catalogue.panels import PAGES, PANELS, panels_of
from lincore.catalogue.resolve import resolve, with_changes
from lincore.catalogue.settings import SETTINGS
from lincore.data.dataset import Dataset
from lincore.data.files.options import OWN_DATA
from lincore.domains import Place
from lincore.hosts import classroom
from lincore.hosts.streamlit.text import as_typed
from lincore.hosts.streamlit.waiting import showing_progress
from lincore.models.catalogue import model_menu
from lincore.panels.named_samples import picked_sample, with_row_number
from lincore.panels.panel import settled
from lincore.settings.shared import Settings

DRAG = "drag"  # the key of the component through which sliders report


@dataclass
class Visit:
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    chosen: dict[str, str] = field(default_factory=dict)  # what differs from the defaults
    place: dict[str, str] = field(default_factory=dict)  # the open tab, or the lesson's step
    page: str = ""
    settings: Settings = field(default_factory=lambda: resolve({})[0])
    address_bar: dict[str, str] | None = None  # as last written
    acted: bool = False  # a widget has changed something since then
    follows_link: bool = False  # this run took its settings from the address
    notices: list[str] = field(default_factory=list)
    news: list[str] = field(default_factory=list)  # shown once, as toasts
    drawn: set[str] = field(default_factory=set)  # the panels of this run
    owed: set[str] = field(default_factory=set)  # the panels still to be redrawn: a newer move can cut a redraw short
    controls: set[str] = field(default_factory=set)  # the settings that have a widget in this run
    sliders: set[str] = field(default_factory=set)  # those of them whose widget is a live slider
    heard: int = 0  # the turn of the last slider move that has arrived
    later: list[Callable[[], None]] = field(default_factory=list)  # what is filled in once the page is laid out
    has_sidebar: bool = True  # the Lessons page has none
    is_drawn: bool = False  # the last run reached its end
    room: classroom.Classroom = field(default_factory=lambda: classroom.of(st.context.headers))
    upload: Dataset | None = None
    waiting: Link | None = None  # a link whose file has not been uploaded yet
    kept: dict[Any, Any] = field(default_factory=dict)  # what a page remembers between runs

    @property
    def own(self) -> Dataset | None:
        return self.upload or self.room.own

    @property
    def is_plain(self) -> bool:
        """Whether this is a page of panels with no notice, on which a slider may move nothing but cards."""
        return self.page in PAGES and not self.notices


def visit() -> Visit:
    if "visit" not in st.session_state:
        st.session_state["visit"] = Visit()
    return st.session_state["visit"]


def settings() -> Settings:
    return visit().settings


def mount(name: str, html: str, script: str, key: str, data: Mapping[str, Any], **callbacks: Any) -> None:
    """Draw `html`, for a script of ours to fill from `data`."""
    # Registered on each draw, because a registration belongs to one runtime and AppTest starts many.
    component = st.components.v2.component(f"lincore_{name}", html=html, js=script, isolate_styles=False)
    component(key=key, data=data, **callbacks)


def reported(key: str, event: str) -> Any:
    """What a component has sent. It is None if the component left the page while its report was on the way."""
    return (st.session_state.get(key) or {}).get(event)


def act() -> None:
    """Note that a widget has acted, so that a stale address sent along with its click does not undo the click."""
    visit().acted = True


def change(changes: Mapping[str, str]) -> None:
    now = visit()
    if moves := _unheard_moves(now):  # they were made first, though their callback may come second
        change(moves)
    if now.waiting and "projector" not in changes:  # a move from before a restart counts once the file is back
        now.waiting = replace(now.waiting, settings=with_changes(now.waiting.settings, changes))
    else:
        now.chosen = with_changes(now.chosen, changes)
    now.notices = []
    now.acted = True


def _settle(now: Visit, settings: Settings) -> None:
    """Apply the defaults of this page's panels. A sample that a rule picks stays, until the visitor picks another."""
    if "lesson" in now.place:
        panels = list(now.room.step(now.place).panels)
    else:
        panels = panels_of(now.page) if now.page in PAGES else []
    now.settings = with_row_number(settled(settings, panels))
    now.chosen |= picked_sample(now.settings)


def apply(changes: Mapping[str, str], already_shown: Collection[str] = ()) -> NoReturn:
    """Change the settings and redraw. If no widget must show the change, only the cards that read it are redrawn."""
    now = visit()
    is_shown = all(name in already_shown or isinstance(now.settings.domains[name], Place) for name in changes)
    can_narrow = is_shown and now.is_drawn and now.is_plain
    change(changes)
    if can_narrow:
        after, problems = resolve(now.chosen, now.own)
        now.owed |= {name for name in now.drawn if set(changes) & set(PANELS[name].setting_names(after))}
        if now.owed and not problems and moves_only_cards(now.settings, after, now.controls):
            _settle(now, after)
            st.rerun([name for name in PANELS if name in now.owed])
    st.rerun()


def _unheard_moves(now: Visit) -> dict[str, str]:
    """The browser sends all its moves each time, each with its turn, so that none is lost with a run cut short."""
    report = reported(DRAG, "moves") or {}
    if report.get("visit") != now.id:  # made for an earlier session: the browser sends again what that one missed
        return {}
    moves = {name: move for name, move in report["moves"].items() if move["turn"] > now.heard and name in SETTINGS}
    now.heard = max((move["turn"] for move in moves.values()), default=now.heard)
    return {name: str(move["text"]) for name, move in moves.items()}


def follow_drag() -> None:
    """The callback for the moves of sliders and dragged points. chart.js says when it sends them."""
    now = visit()
    if not (moves := _unheard_moves(now)):
        return
    if st.session_state[DRAG]["moves"].get("isBeforeAction"):
        change(moves)  # the click may have arrived in this same run, and a rerun of some cards would drop it
    else:
        apply(moves, already_shown=now.sliders)


def _presentation(now: Visit) -> dict[str, str]:
    return {name: text for name, text in now.chosen.items() if name == "projector"}


def start_over(chosen: Mapping[str, str]) -> None:
    """Replace all the settings, but for how the page is presented."""
    now = visit()
    now.chosen = _presentation(now) | dict(chosen)
    now.waiting = None
    now.notices = []
    now.acted = True


def _has_file(link: Link, now: Visit) -> bool:
    """Whether this visitor has the file that the link was made from."""
    if now.own is None:
        return False
    origin = dict(now.own.origin)
    return all(origin.get(name) == link.file[name] for name in ("digest", "target") if name in link.file)


def _follow(link: Link, now: Visit, page: str) -> None:
    start = now.room.defaults
    now.place = link.place
    now.waiting = None
    now.notices = []
    if "lesson" in link.place:
        try:
            start = now.room.step(link.place).settings
        except ValueError as error:
            now.place = {}
            now.notices = [str(error)]
    presentation = _presentation(now) if page != now.page else {}  # a link to another page leaves the projector on
    now.chosen = presentation | with_changes(start, link.settings)
    lacks_data = now.chosen.get("dataset") == OWN_DATA and not _has_file(link, now)
    if lacks_data and list(link.file) == ["digest"]:
        now.chosen = dict(now.room.defaults)
        now.notices.append("This link was made from another study, so its settings are not used.")
    elif lacks_data:
        now.waiting = link
        now.chosen = _presentation(now)


def _request(link: Link) -> str:
    file = link.file.get("file", "that it was made from")[:80]
    if "case" in link.file:
        return f"This link needs {file}. Open it under Class, Cases. Your verdict and pins stay in this browser."
    return f"This link needs the file {file}. Upload it under Class, Your data."


def _check(now: Visit) -> None:
    """Drop the values that cannot be used. A link gets a warning for each, while a control just moves."""
    now.settings, problems = resolve(now.chosen, now.own)
    for problem in problems:
        del now.chosen[problem.name]
        if now.follows_link:
            now.notices.append(str(problem))
        elif problem.name == "model":
            label = model_menu(now.settings.source)[now.settings.model]
            now.news.append(f"The model is now {label}, which suits this dataset.")
        elif problem.name == "edits":
            now.news.append("The edits are undone, since the features have changed.")


def begin(page: str) -> None:
    """Settle this run's settings."""
    classroom.use_one_thread()
    now = visit()
    if moves := _unheard_moves(now):
        change(moves)
    parameters = st.query_params.to_dict()
    is_first = now.address_bar is None
    # A settled address always names its dataset. So an empty one is the first, or comes from the page menu.
    now.follows_link = bool(parameters) and (is_first or (parameters != now.address_bar and not now.acted))
    if now.follows_link or is_first:
        _follow(Link.of(parameters, page), now, page)
    elif page != now.page:
        now.place = {}
    _check(now)
    now.page = page
    now.drawn = set()
    now.owed = set()
    now.controls = set()
    now.sliders = set()
    now.later = []
    now.has_sidebar = True
    now.is_drawn = False
    write_address()
    with st.container(key="notices"):  # always there, so that a notice does not shift the panels' identities
        for notice in [_request(now.waiting), *now.notices] if now.waiting else now.notices:
            st.warning(as_typed(notice))
        with showing_progress():  # a named sample needs the trained model
            _settle(now, now.settings)
    write_address()
    tell_news()


def tell_news() -> None:
    while news := visit().news:
        st.toast(as_typed(news.pop(0)))


def write_address() -> None:
    now = visit()
    parameters = {"dataset": now.settings.dataset} | now.chosen | dict(now.settings.source.origin) | now.place
    if now.waiting:  # so that a reload still asks for the file
        parameters = now.waiting.settings | now.waiting.file | now.place
    if parameters != st.query_params.to_dict():
        st.query_params.from_dict(parameters)
    now.address_bar, now.acted = parameters, False
