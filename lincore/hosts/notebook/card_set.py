"""The cards of one notebook cell, and the answers to their browser's requests. The browser holds all the state."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from lincore.cards import frame_service
from lincore.cards.controls import Control
from lincore.cards.layout import computed_on
from lincore.cards.pages import overview_in_one_list
from lincore.catalogue.panels import find_panel
from lincore.catalogue.resolve import resolve, resolve_strictly, with_changes
from lincore.catalogue.usual_names import with_usual_name
from lincore.data.dataset import Dataset
from lincore.domains import Edits
from lincore.experiment import Experiment
from lincore.models.catalogue import KNOBS
from lincore.panels.named_samples import picked_sample
from lincore.panels.panel import Click, Panel, settled
from lincore.settings.shared import Settings

TOP = "(top)"
FOLD = "(fold)"
MOST_AT_TOP = 7
MOST_ON_A_CARD = 3

ALWAYS_AT_TOP = ("dataset", "model", "sample", "sentence")
SELDOM_MOVED = (
    *("features", "noise", "seed", "edits", "true_class", "predicted_class", "lime_samples", "ridge", "discretize"),
    *("res", "snap", "method", "agg", "scale", "logit_class", "colour_max", "log_colour"),
)


@dataclass(frozen=True)
class CardSet:
    names: tuple[str, ...]  # none means the Overview's
    own: Dataset | None

    def panels(self, settings: Settings) -> list[Panel]:
        return [find_panel(name) for name in dict.fromkeys(self.names or overview_in_one_list(settings))]

    def _usable(self, chosen: Mapping[str, str]) -> tuple[dict[str, str], Settings]:
        """The choices that can be used, and their settings. A sample's number stands in for the rule that picked it."""
        settings, _ = resolve(chosen, self.own)
        texts = {name: text for name, text in chosen.items() if name in settings.given}
        texts |= picked_sample(settled(settings, self.panels(settings)))
        settings = resolve_strictly(texts, self.own)
        return texts, settled(settings, self.panels(settings))

    def layout(self, chosen: Mapping[str, str]) -> dict[str, Any]:
        """The controls and each card's request."""
        texts, settings = self._usable(chosen)
        panels = self.panels(settings)
        places = {
            place: [control(name, settings) for name in names] for place, names in placed(panels, settings).items()
        }
        cards = [
            {
                "name": panel.name,
                "title": with_usual_name(panel.title, panel.name),
                "theory": panel.theory,
                "clickable": panel.on_click is not None,
                "settings": frame_service.request_for(panel, settings, texts),
                "controls": places[panel.name],
            }
            for panel in panels
        ]
        source = computed_on(panels, settings)
        notes = settings.source.notes if source and settings.own else ()
        return {
            "chosen": texts,
            "about": " ".join([source, *notes]),
            "top": places[TOP],
            "fold": places[FOLD],
            "isEdited": bool(settings.is_edited or settings.point),
            "cards": cards,
        }

    def changed(self, chosen: Mapping[str, str], changes: Mapping[str, str]) -> dict[str, Any]:
        """The layout after `changes`. Earlier choices that they make impossible are dropped."""
        after = with_changes(chosen, changes)
        for problem in resolve(after, self.own)[1]:
            if problem.name in changes:
                raise ValueError(problem.complaint)
        return self.layout(after)

    def clicked(self, chosen: Mapping[str, str], name: str, click: Mapping[str, Any]) -> dict[str, Any]:
        on_click = find_panel(name).on_click
        _, settings = self._usable(chosen)
        at = Click(float(click["x"]), float(click["y"]), click["sample"])
        return self.changed(chosen, on_click(Experiment.of(settings), settings, at) if on_click else {})

    def frame(self, name: str, request: Mapping[str, str]) -> frame_service.Frame:
        try:
            return frame_service.answer(name, request, self.own, with_details=True)
        except frame_service.PanelFailed as failure:
            return frame_service.refusal(str(failure))


def _has_control(name: str, settings: Settings) -> bool:
    control = Control(name, settings)
    if control.idle or control.kind == "click" or (name == "dataset" and settings.own):  # a study has one dataset
        return False
    return control.kind not in ("choice", "number") or len(control.stops(most_numbers=2)) > 1


def placed(panels: Sequence[Panel], settings: Settings) -> dict[str, list[str]]:
    """The settings under `TOP`, under `FOLD`, and under the name of the one card that each moves."""
    readers: dict[str, list[str]] = {}
    for panel in panels:
        for name in panel.setting_names(settings):
            readers.setdefault(name, []).append(panel.name)
    places: dict[str, list[str]] = {TOP: [], FOLD: []} | {panel.name: [] for panel in panels}
    for name, cards in readers.items():
        if not _has_control(name, settings):
            continue
        is_shared = name in ALWAYS_AT_TOP or len(cards) > 1 or len(panels) == 1
        place = TOP if is_shared else cards[0]
        is_full = len(places[place]) >= (MOST_AT_TOP if is_shared else MOST_ON_A_CARD)
        is_minor = name in SELDOM_MOVED or (name in KNOBS and "epsilon" in readers)
        places[FOLD if (is_full or is_minor) and name != "sentence" else place].append(name)
    return places


def control(name: str, settings: Settings) -> dict[str, Any]:
    about = Control(name, settings)
    return about.as_json() | ({"features": _features(about.domain, settings)} if about.kind == "edits" else {})


def _features(domain: Edits, settings: Settings) -> list[dict[str, Any]]:
    """Each feature with its value in the edited sample. None is a blank."""
    row = Experiment.of(settings).edited_row(settings)
    return [
        {"name": name, "levels": levels and list(levels), "value": domain.value_of(name, number)}
        for (name, levels), number in zip(domain.levels.items(), row, strict=True)
    ]
