"""Which pins count as evidence. Dealing writes the rules into the key, so marking only compares text.

The panels that show a flaw at a place are also those that clear the place, if it is sound.
"""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import parse_qs, urlencode

from lincore.cases.case import Case
from lincore.cases.verdict import Verdict, slice_parts
from lincore.catalogue.links import spell_out
from lincore.domains import Subset
from lincore.export.snapshot import Snapshot
from lincore.models.catalogue import MODELS
from lincore.topics.effects.settings import PARTNER

MOST_NOMINATED = 2
EVIDENCE_POINTS = 2
EVERY_PANEL = "*"

Allowed = dict[str, list[str]]  # the values that each of some settings may have
Rule = tuple[str, Allowed]  # a panel, and what it must be set to


@dataclass(frozen=True)
class Proof:
    model: Allowed  # the case's own model. A rule may overrule a part of it
    rules: tuple[Rule, ...]

    def __str__(self) -> str:
        """Spell each rule as in a link, with a space between rules."""
        rules = [(EVERY_PANEL, self.model), *self.rules]
        return " ".join(f"{panel}?{urlencode(allowed, doseq=True, safe=',')}".rstrip("?") for panel, allowed in rules)

    @classmethod
    def parse(cls, text: str) -> "Proof":
        rules = [(panel, parse_qs(query)) for panel, _, query in (word.partition("?") for word in text.split())]
        if len(rules) < 2 or rules[0][0] != EVERY_PANEL:
            raise ValueError(f'it must hold "{EVERY_PANEL}?" with the model\'s settings, and then at least one panel')
        return cls(rules[0][1], tuple(rules[1:]))

    def accepts(self, pin: Snapshot) -> bool:
        return any(
            all(pin.settings.get(name) in values for name, values in (self.model | allowed).items())
            for panel, allowed in self.rules
            if panel == pin.panel
        )


def points(verdict: Verdict, pins: Iterable[Snapshot], answer: Verdict, proof: Proof | None) -> tuple[int, ...]:
    """Return the points for the kind, the place and the evidence. A case of version 1 has none for evidence."""
    if proof is None:
        return verdict.points(answer)
    is_shown = verdict == answer and any(map(proof.accepts, pins))
    return *verdict.points(answer), EVIDENCE_POINTS if is_shown else 0


def most_points(proof: Proof | None) -> int:
    return 2 + EVIDENCE_POINTS if proof else 2


def pin_id(pin: Snapshot) -> str:
    """Name a pin by what it shows, so that a nomination survives a download and a reload of the pins."""
    return hashlib.sha256(json.dumps([pin.panel, pin.settings], sort_keys=True).encode()).hexdigest()[:12]


def without(case: Case, column: str) -> dict[str, str]:
    return {"features": Subset.write([name for name in case.brief.named("input") if name != column])}


def telling_group(case: Case, column: str) -> str:
    """The group column that a proxy tells apart best."""
    means = {name: case.table[column].groupby(case.table[name]).mean() for name in case.brief.named("group")}
    return max(means, key=lambda name: means[name].max() - means[name].min())


def proof_of(case: Case, answer: Verdict) -> Proof | None:
    suspect = case.brief.suspect
    if suspect is None:
        return None
    settings = case.dataset().settings()
    names = ["features", "model", *(knob.name for knob in MODELS[settings.model].knobs)]
    spelt = spell_out(settings, names)
    model = {name: [spelt[name]] for name in names if name in spelt} | {"case": [case.id]}
    is_sound = answer.flaw == "none"
    return Proof(model, tuple(_rules(case, suspect if is_sound else answer, is_sound)))


def _rules(case: Case, verdict: Verdict, is_sound: bool) -> list[Rule]:
    where = verdict.where
    if verdict.flaw == "tag":
        return [("permutation-importance", {}), ("confusion-matrix", {})]
    if verdict.flaw == "shortcut":
        return [("word-summary", {"shortcut": ["none"]}), ("linear-weights", {}), ("permutation-importance", {})]
    if verdict.flaw == "leak":
        mended = {"features": [without(case, where)["features"]]}
        scores = ["confusion-matrix", "classification-scores"] if case.brief.classes else ["regression-fit"]
        rankings: list[Rule] = [("permutation-importance", {}), ("shapley-summary", {})]
        return [*rankings, *_curves(where), *((panel, mended) for panel in scores)]
    if verdict.flaw == "proxy":
        groups = list(case.brief.named("group")) if is_sound else [telling_group(case, where)]
        models = [Subset.write(case.brief.named("input")), without(case, where)["features"]]
        return [(panel, {"slice_by": groups, "features": models}) for panel in ("fairness-rates", "fairness-criteria")]
    if verdict.flaw == "labels":
        by_class = ["fairness-rates", "fairness-criteria", "group-matrices", "group-roc", "group-calibration"]
        panels = by_class if case.brief.classes else ["group-errors"]
        sliced = {"slice_by": [slice_parts(where)[0]]}
        as_given = {"spoiled": ["0"], "judged": ["out-of-fold"]}
        return [*((panel, sliced) for panel in panels), ("suspect-labels", sliced | as_given)]
    if verdict.flaw == "pocket":
        pair = list(case.brief.pairs[where])
        return [
            ("partial-dependence-2d", {"feature": pair, "second_feature": pair}),
            ("partial-dependence", {"feature": pair, "colour_by": [*pair, PARTNER]}),
            ("interactions", {"feature": pair}),
            ("interactions", {"every_feature": ["on"]}),
            ("shapley-dependence", {"feature": pair}),
        ]
    rules = [*_curves(where), *(("partial-dependence-2d", {axis: [where]}) for axis in ("feature", "second_feature"))]
    if verdict.flaw == "cliff":
        rules += [("linearity-map", {axis: [where]}) for axis in ("x_feature", "y_feature")]
    return rules


def _curves(column: str) -> list[Rule]:
    """With fewer bins, an accumulated effect smooths a shape away."""
    return [
        ("partial-dependence", {"feature": [column]}),
        ("accumulated-effects", {"feature": [column], "effect_bins": ["10", "20", "40"]}),
        ("shapley-dependence", {"feature": [column]}),
    ]
