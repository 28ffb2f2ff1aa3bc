"""What a slider's release changes on a page, beside the cards' frames."""

from collections.abc import Collection

from lincore.cards.controls import Control
from lincore.catalogue.settings import SETTINGS
from lincore.experiment import Experiment
from lincore.settings.shared import Settings


def moves_only_cards(before: Settings, after: Settings, controls: Collection[str]) -> bool:
    """Whether the page's heading and these controls would be drawn as they are, but for the sliders' stops."""
    if Experiment.of(after).key != Experiment.of(before).key:
        return False
    for name in controls:
        setting = SETTINGS[name]
        if after.domains[name] != before.domains[name] or setting.idle(after) != setting.idle(before):
            return False
    return (after.point is None) == (before.point is None)  # a moved point has a button that takes it back


def stops_of(sliders: Collection[str], settings: Settings) -> dict[str, list[str]]:
    """The stops of the sliders that skip some by another's value, as epsilon does by the resolution."""
    return {name: Control(name, settings).stops() for name in sliders if SETTINGS[name].acts_as}
