"""The first layer of every table model: fill blanks, standardise numbers, and one-hot encode text."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from lincore.base import Array
from lincore.methods.tables import Columns, column_median, column_spread, commonest

MOST_LEVELS = 40
MOST_DUMMIES = 1000


@dataclass(frozen=True, eq=False)
class Encoder:
    """The encoder is a layer, not a scikit-learn transformer, so that gradients can pass through it."""

    numbers: Array  # positions of the numeric columns
    fill: Array
    mean: Array
    spread: Array
    dummy_columns: Array  # for each one-hot input, its column…
    dummy_codes: Array  # …and the level that turns it on; a blank or a rare level turns none on
    name: str = "encoding"

    @classmethod
    def fit(cls, columns: Columns, rows: Array) -> "Encoder":
        numbers = np.flatnonzero(columns.numeric)
        fill = column_median(rows[:, numbers])
        filled = np.where(np.isnan(rows[:, numbers]), fill, rows[:, numbers])
        spread = column_spread(filled)

        texts = np.flatnonzero(~columns.numeric)
        dummies = []
        for column in texts:
            most = min(MOST_LEVELS, MOST_DUMMIES // len(texts))
            dummies += [(column, code) for code in _common_codes(rows[:, column], columns.levels[column], most)]
        dummy_columns, dummy_codes = np.array(dummies, dtype=int).reshape(-1, 2).T
        return cls(numbers, fill, filled.mean(axis=0), np.where(spread > 0, spread, 1), dummy_columns, dummy_codes)

    @property
    def sources(self) -> Array:
        """The column that each output comes from."""
        return np.concatenate([self.numbers, self.dummy_columns])

    def forward(self, rows: Array) -> Array:
        encoded = rows.take(self.sources, axis=1)
        numbers, dummies = np.hsplit(encoded, [len(self.numbers)])
        np.copyto(numbers, self.fill, where=np.isnan(numbers))
        numbers -= self.mean
        numbers /= self.spread
        dummies[:] = dummies == self.dummy_codes
        return encoded

    def backward(self, rows: Array, gradient: Array) -> Array:
        result = np.zeros_like(rows)
        result[:, self.numbers] = gradient[:, : len(self.numbers)] / self.spread
        return np.where(np.isnan(rows), 0.0, result)

    def labels(self, columns: Columns) -> list[str]:
        """A name for each output, such as "age" or "sex = female"."""
        labels = [str(columns.names[column]) for column in self.numbers]
        for column, code in zip(self.dummy_columns, self.dummy_codes, strict=True):
            level = columns.values(column, np.array([code]))[0]
            labels.append(f"{columns.names[column]} = {level}")
        return labels


def _common_codes(values: Array, levels: pd.Index, most: int) -> list[int]:
    """The commonest levels' codes, sorted by name, so that the order in which levels are shown changes no model."""
    common = commonest(values, most).astype(int)
    return sorted(common, key=lambda code: str(levels[code]))
