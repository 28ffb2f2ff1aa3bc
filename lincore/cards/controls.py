"""The one description of a setting's control. The dashboard, notebooks, handouts and sweeps all draw it."""

from functools import partial
from itertools import groupby
from typing import Any, Literal

from lincore.catalogue.settings import SETTINGS
from lincore.domains import Choice, Edits, Ladder, Place, Range, Sentence, Subset, Switch
from lincore.settings.shared import Settings

TYPED_NUMBERS = ("seed", "sample", "other")  # these numbers only name things, so a slider would not help

# controls.js and slider.js draw these in a browser. A "click" has no widget: it is set on a figure.
Kind = Literal["slider", "number", "choice", "switch", "subset", "edits", "sentence", "text", "click"]


class Control:
    """A setting's control, as it is under these settings. `idle` says why it has no effect now, if it has none."""

    def __init__(self, name: str, settings: Settings) -> None:
        setting = SETTINGS[name]
        self.name = name
        self.label = setting.label
        self.help = setting.help
        self.idle = setting.idle(settings)
        self.domain: Any = settings.domains[name]
        self.value = settings[name]
        self._settings = settings
        self._acts_as = setting.acts_as and partial(setting.acts_as, settings)

    def _distinct_rungs(self) -> list[float]:
        """One value for each different picture: the present value, or else the one that is rounded least."""
        if self._acts_as is None:
            return list(self.domain.rungs)
        return [
            min(alike, key=lambda value: (value != self.value, abs(value - rounded)))
            for rounded, alike in groupby(self.domain.rungs, self._acts_as)
        ]

    @property
    def kind(self) -> Kind:
        if isinstance(self.domain, Place) or self.name == "greyed":
            return "click"
        if isinstance(self.domain, Range) and (self.name in TYPED_NUMBERS or self.domain.low == self.domain.high):
            return "number"
        kinds: dict[type, Kind] = {Range: "slider", Ladder: "slider", Choice: "choice", Switch: "switch"}
        kinds |= {Subset: "subset", Edits: "edits", Sentence: "sentence"}
        return next((kind for domain, kind in kinds.items() if isinstance(self.domain, domain)), "text")

    @property
    def options(self) -> dict[str, str]:
        """From each name in a link to its words on screen."""
        if self.kind == "subset":
            return {option: option for option in self.domain.options}
        return dict(self.domain.labels) if self.kind == "choice" else {}

    def stops(self, most_numbers: int = 0, *, with_repeats: bool = False) -> list[str]:
        """The values in order, as a link spells them. A typed number has too many, so only its first are listed.

        A slider skips values that repeat another's picture, unless `with_repeats` is set. Links take them all.
        """
        match self.kind:
            case "slider":
                exact = [None] if isinstance(self.domain, Range) and self.domain.or_exact else []
                rungs = self.domain.rungs if with_repeats else self._distinct_rungs()
                return [self.domain.write(value) for value in (*rungs, *exact)]
            case "number":
                numbers = range(int(self.domain.low), int(self.domain.high) + 1)
                return [str(number) for number in numbers[:most_numbers]]
            case "switch":
                return ["off", "on"]
            case "choice":
                return list(self.options)
        return []

    def as_json(self) -> dict[str, Any]:
        """What a browser needs. A slider runs from `low` to `high`. Without a `high`, its stops are evenly spaced."""
        return {
            "kind": self.kind,
            "name": self.name,
            "label": self.label,
            "help": self.help,
            "idle": self.idle,
            "text": self.domain.write(self.value),
            "stops": self.stops(),
            "options": [list(option) for option in self.options.items()],
            "chosen": list(self.value) if self.kind == "subset" else [],
            "rules": list(getattr(self.domain, "names", ())),  # which pick a sample
            "low": getattr(self.domain, "low", 0),
            "high": getattr(self.domain, "high", None),
            "step": getattr(self.domain, "step", 1),
        } | self._about_the_sentence()

    def _about_the_sentence(self) -> dict[str, Any]:
        """The test sample's own text, and the most characters that may be typed in its place."""
        if self.kind != "sentence" or self.idle:
            return {}
        data = self._settings.source
        return {"own": data.modality.as_input(data.test[self._settings.sample]), "high": self.domain.longest}
