"""Where the search opens a panel: on which page and tab, and with which dataset and model."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from lincore.cards.layout import Tab, unmet_need
from lincore.cards.pages import tabs_with
from lincore.catalogue.resolve import resolve, with_changes
from lincore.catalogue.search import Match
from lincore.catalogue.usual_names import HOME_OF_MODEL, MODEL_OF_NAME
from lincore.data.dataset import Dataset
from lincore.panels.panel import Panel
from lincore.settings.shared import Settings

MOST_SWITCHES = 4  # each unmet need offers settings, under which another need may be unmet


@dataclass(frozen=True)
class Opening:
    page: str
    tab: str  # empty for the page's first tab, at whose foot stands any panel that no tab names
    chosen: dict[str, str]
    reason: str  # why the visitor's settings were changed, if they were


def _where_it_applies(panel: Panel, chosen: dict[str, str], own: Dataset | None) -> dict[str, str] | None:
    """Follow what the panel's unmet needs offer. Values that no longer exist are dropped on the way."""
    for _ in range(MOST_SWITCHES):
        settings, problems = resolve(chosen, own)
        unusable = {problem.name for problem in problems}
        chosen = {name: text for name, text in chosen.items() if name not in unusable}
        objection = unmet_need(panel, settings)
        if objection is None:
            return chosen
        chosen = with_changes(chosen, objection.offer)
    return None


def _best_tab(panel: Panel, settings: Settings) -> tuple[str, str]:
    """Of the tabs that show the panel, the one that is most about it."""

    def rank(place: tuple[str, Tab]) -> tuple[bool, bool, bool]:
        page, tab = place
        return tab.name == panel.name, tab.panels(settings)[0] is panel, page == panel.page

    places = [
        (page, tab) for page, tab in tabs_with(panel.name) if tab.when(settings) and panel in tab.panels(settings)
    ]
    best = max(places, key=rank, default=None)
    if best is None or not any(rank(best)):  # with Projector on, the map has no tab of its own
        return panel.page, ""
    page, tab = best
    return page, tab.name


def opening(panel: Panel, chosen: Mapping[str, str], own: Dataset | None = None) -> Opening:
    """The visitor's settings stay if the panel applies to them. Otherwise as few as possible change."""
    objection = unmet_need(panel, resolve(chosen, own)[0])
    found = _where_it_applies(panel, dict(chosen), own)
    if found is None:  # nothing was offered, as for a model of the visitor's own that lacks something
        found = _where_it_applies(panel, with_changes(chosen, {"dataset": "iris", "model": "svm"}), own)
    if found is None:  # the card will say why it does not apply
        found, objection = dict(chosen), None
    page, tab = _best_tab(panel, resolve(found, own)[0])
    return Opening(page, tab, found, str(objection or ""))


def opening_of_match(match: Match, chosen: Mapping[str, str], own: Dataset | None = None) -> Opening:
    """As `opening`, with the settings or the model that the matched name stands for."""
    chosen = {**chosen, **match.settings}
    model = MODEL_OF_NAME.get(match.name)
    if model is None:
        return opening(match.panel, chosen, own)
    if resolve(chosen | {"model": model}, own)[0].model == model:
        return opening(match.panel, chosen | {"model": model}, own)
    home, reason = HOME_OF_MODEL[model]
    return replace(opening(match.panel, with_changes(chosen, home | {"model": model}), own), reason=reason)
