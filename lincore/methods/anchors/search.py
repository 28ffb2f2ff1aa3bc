"""The search behind anchors: for the widest short rule that is precise enough.

1. Grow rules one condition at a time. Some go for precision, and some for the most precision at the least cost.
2. Drop the conditions that a rule does not need, and loosen the others while the precision lasts.
3. Keep the rule with the lowest cost: few conditions, and many rows covered.
"""

import math
from bisect import bisect_left
from dataclasses import dataclass, replace

import numpy as np

from lincore.base import Array
from lincore.methods.anchors.rules import Condition, Draws, Rule, candidates, edges
from lincore.methods.batches import chunks
from lincore.methods.outputs import Outputs
from lincore.methods.tables import Columns

MOST_FEATURES = 8  # in a rule
MOST_TRIED = 50  # features that conditions are tried on
TRIAL_DRAWS = 20  # for each feature, to pick those of a wider table
CANDIDATES = 40  # conditions that stay in the running after the first round
BEAM = 2  # rules of each kind that a round goes on from
ROUGH_DRAWS = 80  # draws for every candidate
DRAWS = 1000  # for the best of them
COVERAGE_PER_CONDITION = 1.25  # a rule with one more condition must cover this many times the rows

Scores = dict[Rule, Array]  # each rule's precision, and its mean output for the decision


@dataclass(frozen=True, eq=False)
class RuleScorer:
    outputs: Outputs
    decision: int
    draws: Draws

    def outcomes(self, rules: list[Rule], chosen: Array) -> Array:
        """For each rule and chosen draw: whether the decision is kept, and its output, which breaks ties."""
        found = []
        for part in chunks(len(rules), len(self.draws.x), len(chosen)):
            outputs = self.outputs(np.vstack([self.draws.meeting(rule, chosen) for rule in rules[part]]))
            both = np.column_stack([outputs.argmax(axis=1) == self.decision, outputs[:, self.decision]])
            found.append(both.reshape(-1, len(chosen), 2))
        return np.vstack(found)

    def scores(self, rules: list[Rule], count: int) -> Array:
        """For each rule: its precision, and the mean output for the decision."""
        return self.outcomes(rules, np.arange(count)).mean(axis=1)

    def rough_scores(self, rule: Rule, longer: list[Rule]) -> Array:
        """Estimate the scores of rules that extend `rule`, from a few draws.

        Half are draws on which `rule` fails, since a few random ones would miss a rare cause of failure.
        """
        is_kept = self.outcomes([rule], np.arange(DRAWS))[0, :, 0] == 1
        scores = np.zeros((len(longer), 2))
        for group in (is_kept, ~is_kept):
            if group.any():
                scores += group.mean() * self.outcomes(longer, np.flatnonzero(group)[: ROUGH_DRAWS // 2]).mean(axis=1)
        return scores

    def precision(self, rule: Rule, count: int = DRAWS) -> float:
        return float(self.scores([rule], count)[0, 0])

    def cost(self, rule: Rule) -> float:
        """The negative logarithm of a rule's coverage, plus a fixed amount for each condition."""
        coverage = (self.draws.covered(rule) + 1) / (len(self.draws.background) + 1)  # the sample counts too
        return len(rule) * math.log(COVERAGE_PER_CONDITION) - math.log(coverage)


def best_rule(scorer: RuleScorer, columns: Columns, precision: float, bar: float) -> tuple[Rule, bool, int]:
    """The rule, its strongest condition first; whether it cleared the bar; and the length of the longest one tried."""
    tried = _influential(scorer)
    conditions = candidates(columns, scorer.draws.x, scorer.draws.background)
    finalists, longest = _beam_search(scorer, [found for found in conditions if found.feature in tried], bar)
    if not finalists:
        return (), False, 0
    reached = max(finalists.values())
    # A rule that falls short gives up a standard error, to be rid of conditions that gain no more than luck does.
    slack = math.sqrt(reached * (1 - reached) / DRAWS) if reached < precision else 0
    kept = min(bar, reached - slack)
    rule = min((_widened(scorer, _pruned(scorer, rule, kept), columns, kept) for rule in finalists), key=scorer.cost)
    alone: list[Rule] = [(condition,) for condition in rule]
    strongest = _most_precise(dict(zip(alone, scorer.scores(alone, DRAWS // 2), strict=True)))
    return tuple(condition for (condition,) in strongest), reached >= bar, longest


def _influential(scorer: RuleScorer) -> set[int]:
    """The features worth a condition. In a wide table, they are those that move the output most when exchanged."""
    x = scorer.draws.x
    if len(x) <= MOST_TRIED:
        return set(range(len(x)))
    # A feature goes from x into random rows, and from those into x, which finds features that act only together.
    others = scorer.draws.rows[: TRIAL_DRAWS // 2]
    copies = np.broadcast_to(x, others.shape)
    takers = np.vstack([others, copies])
    givers = np.vstack([copies, others])
    before = scorer.outputs(takers)[:, scorer.decision]
    changes = []
    for part in chunks(len(x), len(x), len(takers)):
        is_exchanged = np.arange(len(x))[part, None, None] == np.arange(len(x))  # [feature, row, column]
        after = scorer.outputs(np.where(is_exchanged, givers, takers).reshape(-1, len(x)))[:, scorer.decision]
        changes.extend(np.abs(after.reshape(-1, len(takers)) - before).mean(axis=1))
    return set(np.argsort(np.negative(changes), kind="stable")[:MOST_TRIED].tolist())


def _beam_search(scorer: RuleScorer, conditions: list[Condition], bar: float) -> tuple[dict[Rule, float], int]:
    """Find the first and the cheapest rule that reach `bar` or, if none does, the most precise rule."""
    start = scorer.precision(())
    beam: list[Rule] = [()]
    precise: list[Rule] = []  # the cheapest of each round
    scores: Scores = {}
    for length in range(MOST_FEATURES):
        to_beat = min(map(scorer.cost, precise), default=math.inf)
        rough = _extensions(scorer, beam, conditions, to_beat)
        if not rough:
            break
        if length == 0:
            conditions = [condition for (condition,) in _best_rules(scorer, rough, start, bar, CANDIDATES // 2)]
        rules = _best_rules(scorer, rough, start, bar, BEAM + 1)
        latest = dict(zip(rules, scorer.scores(rules, DRAWS), strict=True))
        scores |= latest
        if cleared := [rule for rule in latest if latest[rule][0] >= bar]:
            precise.append(min(cleared, key=scorer.cost))
        beam = _best_rules(scorer, {rule: latest[rule] for rule in latest if rule not in cleared}, start, bar, BEAM)
    finalists = [precise[0], precise[-1]] if precise else _most_precise(scores)[:1]
    return {rule: float(scores[rule][0]) for rule in finalists}, max(map(len, scores), default=0)


def _extensions(scorer: RuleScorer, rules: list[Rule], conditions: list[Condition], to_beat: float) -> Scores:
    """Roughly score the rules with one more condition. Those that cost more than `to_beat` are skipped."""
    scores: Scores = {}
    for rule in rules:
        used = {condition.feature for condition in rule}
        seen = set(map(frozenset, scores))
        longer = [(*rule, condition) for condition in conditions if condition.feature not in used]
        longer = [other for other in longer if frozenset(other) not in seen and scorer.cost(other) < to_beat]
        if longer:
            scores.update(zip(longer, scorer.rough_scores(rule, longer), strict=True))
    return scores


def _most_precise(scores: Scores) -> list[Rule]:
    return sorted(scores, key=lambda rule: tuple(scores[rule]), reverse=True)


def _best_rules(scorer: RuleScorer, scores: Scores, start: float, bar: float, count: int) -> list[Rule]:
    """The `count` most precise rules, and the `count` that remove the most failures for their cost."""

    def value(rule: Rule) -> float:
        failures = 1 - min(scores[rule][0], bar) + 1 / DRAWS  # precision beyond the bar is worth nothing
        return math.log((1 - start + 1 / DRAWS) / failures) / scorer.cost(rule)

    by_precision = _most_precise(scores)
    by_value = sorted(by_precision, key=value, reverse=True)
    return list(dict.fromkeys([*by_precision[:count], *by_value[:count]]))


def _pruned(scorer: RuleScorer, rule: Rule, bar: float) -> Rule:
    """Drop each condition that the rule does not need to reach `bar`."""
    for condition in rule:
        shorter = tuple(other for other in rule if other != condition)
        if shorter and scorer.precision(shorter) >= bar:
            rule = shorter
    return rule


def _widened(scorer: RuleScorer, rule: Rule, columns: Columns, bar: float) -> Rule:
    """Move each end of each interval outwards. The first pass goes halfway, to leave room for the others."""
    ends = [
        (place, side)
        for place, condition in enumerate(rule)
        for side in ("low", "high")
        if columns.numeric[condition.feature] and math.isfinite(getattr(condition, side))
    ]
    for place, side in ends[:-1]:
        wider = _wider_rules(scorer.draws, rule, place, side)
        halfway = wider[_last_precise(scorer, wider, bar, DRAWS // 4) // 2]
        if halfway != rule and scorer.precision(halfway) >= bar:
            rule = halfway
    for place, side in reversed(ends):
        wider = _wider_rules(scorer.draws, rule, place, side)
        rule = wider[_last_precise(scorer, wider, bar, DRAWS)]
    return rule


def _wider_rules(draws: Draws, rule: Rule, place: int, side: str) -> list[Rule]:
    """The rule itself, and then with one end of one condition at each cut further out."""
    now = rule[place]
    lows, highs = edges(draws.background[:, now.feature], draws.x[now.feature])
    if side == "low":
        conditions = [replace(now, low=low) for low in lows[lows <= now.low]]
    else:
        conditions = [replace(now, high=high) for high in highs[highs >= now.high]]
    return [(*rule[:place], condition, *rule[place + 1 :]) for condition in conditions]


def _last_precise(scorer: RuleScorer, rules: list[Rule], bar: float, count: int) -> int:
    """Find the last rule that reaches `bar`, by bisection. The first rule is known to reach it."""
    widest_first = rules[:0:-1]
    too_wide = bisect_left(widest_first, True, key=lambda rule: scorer.precision(rule, count) >= bar)
    return len(widest_first) - too_wide
