"""The rows on which a whole model is questioned. The answer depends on them, so they go with their name."""

from dataclasses import dataclass, replace

import numpy as np

from lincore.base import Array, NotApplicable
from lincore.data.dataset import Dataset, some_rows
from lincore.data.no_labels import NO_LABELS
from lincore.experiment import Experiment
from lincore.models.catalogue import NO_TRAINING_ROWS
from lincore.words import listing, rows_note

LITTLE = 0.25  # of the training rows


@dataclass(frozen=True, eq=False)
class Rows:
    matrix: Array
    truth: Array
    kind: str  # such as "held-out rows"
    available: int  # how many of that kind there are

    def __len__(self) -> int:
        return len(self.matrix)

    def take(self, numbers: Array) -> "Rows":
        return replace(
            self, matrix=self.matrix[numbers], truth=self.truth if self.truth is NO_LABELS else self.truth[numbers]
        )

    def some(self, most: int) -> "Rows":
        return self.take(some_rows(len(self), most))

    @property
    def note(self) -> str:
        return rows_note(len(self), self.available, self.kind)


def held_out_rows(data: Dataset) -> Rows:
    return Rows(data.test, data.y_test, f"held-out {data.modality.sample_noun}s", len(data.test))


def training_rows(data: Dataset) -> Rows:
    return Rows(data.train, data.y_train, f"training {data.modality.sample_noun}s", len(data.train))


def chosen_rows(run: Experiment, choice: str) -> Rows:
    """`choice` is the setting `rows`. Training rows are those that the model was really fitted on."""
    if choice == "held-out":
        return held_out_rows(run.data)
    if not run.data.has_training_rows:
        raise NotApplicable(NO_TRAINING_ROWS, rows="held-out")
    return training_rows(run.data).take(run.seen_rows(most=len(run.data.train)))


def poorly_covered(data: Dataset, rows: Rows) -> list[str]:
    """The features in which these rows span little of what the model learnt from, as the last weeks of a year do."""
    names = []
    for position, name in enumerate(data.table_features):
        learnt = _without_blanks(data.train[:, position])
        shown = _without_blanks(rows.matrix[:, position])
        if len(learnt) == 0 or len(shown) == 0:
            continue
        if data.columns.numeric[position]:
            is_covered = (shown.min() <= learnt) & (learnt <= shown.max())
        else:
            is_covered = np.isin(learnt, shown)
        if is_covered.mean() < LITTLE:
            names.append(name)
    return names


def coverage_warning(names: list[str]) -> str:
    if not names:
        return ""
    return f"These rows miss most training values of {listing(names, most=1)}, which can then look unused."


def _without_blanks(values: Array) -> Array:
    return values[~np.isnan(values)]
