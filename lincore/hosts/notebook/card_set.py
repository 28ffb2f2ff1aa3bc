"""The cards of one notebook cell, and the answers to their browser's requests. The browser holds all the state."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from lincore.cards import frame_service
from lincore.cards.layout import computed_on
from lincore.cards.pages import overview_in_one_list
from lincore.catalogue.panels import find_panel
from lincore.catalogue.resolve import resolve, resolve_strictly, with_changes
from lincore.catalogue.usual_names import with_usual_name
from lincore.data.dataset import Dataset
from lincore.experiment import Experiment
from lincore.hosts.notebook import controls
from lincore.panels.named_samples import picked_sample
from lincore.panels.panel import Click, Panel, settled
from lincore.settings.shared import Settings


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
            place: [controls.control(name, settings) for name in names]
            for place, names in controls.placed(panels, settings).items()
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
        return {
            "chosen": texts,
            "about": _about(panels, settings),
            "top": places[controls.TOP],
            "fold": places[controls.FOLD],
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


def _about(panels: list[Panel], settings: Settings) -> str:
    source = computed_on(panels, settings)
    notes = settings.source.notes if source and settings.own else ()
    return " ".join([source, *notes])
