"""Make a table with one flaw, or none.

Whatever the flaw, the same sorts of column are added, with the same spread of values, and the outcome has the same
spread too. Only how they go together differs, and that is what the dashboard shows.
"""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.stats import zscore

from lincore.base import Array
from lincore.cases.case import Column
from lincore.cases.making.shapes import with_steady_effects
from lincore.cases.making.story import Story, Words, some
from lincore.cases.verdict import SHAPES, SOUND, Verdict, slice_name
from lincore.data.dataset import Dataset

ROWS = (3600, 4400)
# The outcome's noise, against a signal of spread 1. A leak lifts a score and wrong labels lower it. These ranges make
# up for that, so that a score alone says little.
NOISE = {"leak": (0.9, 1.4), "proxy": (0.15, 0.5), "labels": (0.05, 0.25), "none": (0.15, 0.5)}
NOISE |= dict.fromkeys(SHAPES, NOISE["none"])
MIXED_UP = 0.7  # the share of a slice's labels that land on other rows of it
FEW_ROWS = 20  # the mean of fewer rows is pulled well towards the mean of all


@dataclass
class _Draft:
    rng: np.random.Generator
    count: int
    values: dict[str, Array] = field(default_factory=dict)
    columns: list[Column] = field(default_factory=list)

    def add(self, name: str, role: str, about: str, values: Array) -> None:
        self.values[name] = values
        self.columns.append(Column(name, role, about))

    def noise(self) -> Array:
        return self.rng.standard_normal(self.count)

    def numbers(self, words: Words) -> Array:
        low, high = words["range"]
        return np.round(low + (high - low) * self.rng.beta(2, 3, self.count)).astype(int)

    def drawn_from(self, pool: pd.DataFrame) -> pd.DataFrame:
        return pool.sample(self.count, replace=True, random_state=self.rng)

    def add_number(self, words: Words, about: str, order: Array) -> None:
        """Add whole numbers that rise with `order`. Their spread does not depend on it."""
        self.add(words["name"], "input", about, _in_order(self.numbers(words), order))

    def add_text(self, words: Words, role: str) -> Array:
        values = self.rng.choice(words["values"], self.count)
        self.add(words["name"], role, words["about"], values)
        return values


def _in_order(values: Array, order: Array) -> Array:
    """Arrange `values` so that the smallest stands where `order` is smallest."""
    return np.sort(values)[order.argsort().argsort()]


def _add_base(draft: _Draft, story: Story, source: Dataset) -> Array:
    """Add the dataset's own columns, and return their effect on the outcome.

    Each bundle comes from rows of its own, so no row of a case can be looked up in the dataset.
    """
    frame = source.X_train[[name for bundle in story.base for name in bundle]].dropna()
    outcome = pd.Series(zscore(source.y_train))[frame.index]
    signal = np.zeros(draft.count)
    for bundle in story.base:
        alike = outcome.groupby([frame[name] for name in bundle])
        effects = alike.transform("sum") / (alike.transform("size") + FEW_ROWS)
        rows = draft.rng.choice(frame.index, draft.count)
        signal += effects[rows].to_numpy()
        for name, about in bundle.items():
            draft.add(name, "input", about, frame[name][rows].to_numpy())
    return zscore(signal)


def _add_own(draft: _Draft, story: Story) -> Array:
    """Add a lecturer's columns, and return their effect. Each is drawn by itself, so no real row is put together."""
    signal = np.zeros(draft.count)
    for words in story.own:
        drawn = draft.drawn_from(story.pools[words["name"]])
        draft.add(words["name"], "input", words["about"], drawn["value"].to_numpy())
        signal += drawn["effect"].to_numpy()
    return zscore(signal) if np.ptp(signal) else signal


def _add_steady(draft: _Draft, story: Story) -> dict[str, Array]:
    """Add the steady columns, and return them with the sign under which the outcome should rise."""
    classes = story.outcome.get("classes")
    output = f"The chance that {story.outcome['name']} is “{classes[-1]}”" if classes else "The prediction"
    signed = {}
    for words in story.steady:
        name = words["name"]
        is_own = name in story.pools
        values = draft.drawn_from(story.pools[name])["value"].to_numpy() if is_own else draft.numbers(words)
        promise = f"{output} should {words['way']} gradually with it, whatever the other columns hold."
        draft.add(name, "input", f"{words['about']} {promise}", values)
        signed[name] = values if words["way"] == "rise" else -values
    return signed


def _add_early(draft: _Draft, entries: list[Words]) -> Array:
    """Add columns that are known in time, and return their effect. So the top column need not be a leak."""
    strong, weak = draft.noise(), draft.noise()
    for words, order in zip(entries, (strong, weak), strict=True):
        draft.add_number(words, words["before"], order)
    return draft.rng.uniform(0.8, 2.2) * strong + draft.rng.uniform(0, 0.6) * weak


def _add_people(draft: _Draft, story: Story, is_biased: bool) -> tuple[Array, str]:
    """Add groups and personal columns. Return their effect, and the name of the column that tells groups apart.

    Every case has such a column. It is a proxy only if past decisions favoured a group, so that the model needs it.
    """
    rng = draft.rng
    is_favoured = [draft.add_text(words, "group") == words["values"][-1] for words in story.groups]
    group = zscore(is_favoured[rng.integers(len(is_favoured))].astype(float))
    telling, useful, idle = some(story.personal, 3, rng)
    habit = draft.noise()
    draft.add_number(telling, telling["about"], rng.choice([-1, 1]) * group + 0.4 * draft.noise())
    draft.add_number(useful, useful["about"], rng.choice([-1, 1]) * habit)
    draft.add_number(idle, idle["about"], draft.noise())
    bias = rng.uniform(1.2, 1.6) if is_biased else 0
    if story.steady:  # they will take over half of the signal
        bias *= 2
    return rng.uniform(0, 1.2) * habit + bias * group, telling["name"]


def _outcome(draft: _Draft, story: Story, source: Dataset | None, merit: Array) -> Array:
    if "classes" not in story.outcome:
        amounts = source.y_train.astype(int) if source else story.pools[story.outcome["name"]]["value"].to_numpy()
        return _in_order(draft.rng.choice(amounts, draft.count), merit)
    is_positive = merit > np.quantile(merit, draft.rng.uniform(0.5, 0.6))
    return np.array(story.outcome["classes"])[is_positive.astype(int)]


def _mix_up(draft: _Draft, outcome: Array, words: Words) -> Verdict:
    """Shuffle most of one slice's outcomes among themselves, which leaves every count as it was."""
    value = str(draft.rng.choice(words["values"]))
    rows = np.flatnonzero((draft.values[words["name"]] == value) & (draft.rng.random(draft.count) < MIXED_UP))
    outcome[rows] = outcome[draft.rng.permutation(rows)]
    return Verdict("labels", slice_name(words["name"], value))


def make_table(
    story: Story, source: Dataset | None, flaw: str, rng: np.random.Generator
) -> tuple[pd.DataFrame, list[Column], Verdict]:
    """`source` is None for a lecturer's own table, whose values the story holds."""
    draft = _Draft(rng, int(rng.integers(*ROWS)))
    answer = SOUND
    *early, suspect, bystander = some(story.timed, 4, rng)

    signal = _add_base(draft, story, source) if source else _add_own(draft, story)
    signal += _add_early(draft, early)
    if story.groups:
        effect, telling = _add_people(draft, story, is_biased=flaw == "proxy")
        signal += effect
        if flaw == "proxy":
            answer = Verdict("proxy", telling)
    signal = zscore(signal)
    if story.steady:
        signal, bent = with_steady_effects(signal, _add_steady(draft, story), flaw, rng)
        if flaw in SHAPES:
            answer = bent
    luck = rng.uniform(*NOISE[flaw]) * draft.noise()  # the part of the outcome that nothing could foretell
    outcome = _outcome(draft, story, source, signal + luck)

    # Two columns are filled in too late. They do harm only if the outcome has left its trace in one.
    trace = draft.noise()
    if flaw == "leak":
        trace = luck + rng.uniform(0.1, 0.6) * signal + rng.uniform(0.15, 0.35) * trace
        answer = Verdict("leak", suspect["name"])
    draft.add_number(suspect, suspect["after"], trace)
    draft.add_number(bystander, bystander["after"], draft.noise())

    records = some(story.records, 3, rng)
    for words in records:
        draft.add_text(words, "record")
    if flaw == "labels":
        answer = _mix_up(draft, outcome, records[0])

    draft.add(story.outcome["name"], "outcome", story.outcome["about"], outcome)
    return *_in_neutral_order(draft), answer


def _in_neutral_order(draft: _Draft) -> tuple[pd.DataFrame, list[Column]]:
    """Sort the columns by role and name, since the order of their making would tell what each is for."""
    roles = ["input", "group", "record", "outcome"]
    columns = sorted(draft.columns, key=lambda column: (roles.index(column.role), column.name))
    return pd.DataFrame({column.name: draft.values[column.name] for column in columns}), columns
