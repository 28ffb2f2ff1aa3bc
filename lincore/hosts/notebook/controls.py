"""Where a notebook puts each control: at the top, in the fold, or on the one card that it moves."""

from collections.abc import Sequence
from typing import Any

from lincore.cards.controls import Control
from lincore.domains import Edits
from lincore.experiment import Experiment
from lincore.models.catalogue import KNOBS
from lincore.panels.panel import Panel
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
