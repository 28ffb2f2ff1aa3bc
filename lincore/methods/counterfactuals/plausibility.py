"""Which pairs of values the data supports, so that a counterfactual can keep to them.

Two values clash if they are met together far less often than two unrelated features would be, as "Male" and "Wife" are.
Features with such clashes are linked, as a degree is to the years of schooling. Any pair of their values that is never
met clashes too, however rare the two values are.
"""

from dataclasses import dataclass

import numpy as np

from lincore.base import Array
from lincore.methods.tables import column_spread, commonest
from lincore.runtime.progress import track

FEW_VALUES = 20  # a number with more than these is cut into bins
BIN_WIDTH = 0.5  # standard deviations
MOST_BINS = 200  # of a feature. Its rarer values clash with nothing.
EXPECTED = 20  # rows. Chance alone leaves so full a cell empty once in 500 million times.
FEW_EXPECTED = 5  # rows. One such empty cell may be chance, but several show that two features are linked.
RARE = 0.02  # of the expected rows. A few slips of the pen do not make a pair possible.


@dataclass(frozen=True)
class Clash:
    changed: int  # the two features
    other: int
    rows: int  # of the background, with both values


class Support:
    """The background's values in bins, and for each pair of bins whether they clash."""

    def __init__(self, background: Array, numeric: Array) -> None:
        self.background = background
        self.is_exact = ~numeric | np.array([len(np.unique(column)) <= FEW_VALUES for column in background.T])
        self._widths = np.where(self.is_exact, 1, BIN_WIDTH * column_spread(background))
        self._known = [np.sort(commonest(column, MOST_BINS)) for column in self._coarse(background).T]
        # The bins of all features are numbered in one run. Each feature's last is for blanks and unknown values.
        self._sizes = np.array([len(known) + 1 for known in self._known])
        self._starts = np.cumsum(self._sizes) - self._sizes
        self._unknown = self._starts + self._sizes - 1
        self._bins = self.bins(background)
        self._counts = np.bincount(self._bins.ravel(), minlength=self._sizes.sum())
        self._counts[self._unknown] = 0
        self._tables: dict[int, Array] = {}
        self._is_linked = np.zeros(len(numeric), dtype=bool)  # known once a feature's table is
        self._orders: dict[int, Array] = {}  # the background's rows, by their bin of each feature

    def _coarse(self, rows: Array) -> Array:
        return np.where(self.is_exact, rows, np.round(rows / self._widths))

    def bins(self, rows: Array) -> Array:
        found = np.empty(rows.shape, dtype=int)
        for feature, (values, known) in enumerate(zip(self._coarse(rows).T, self._known, strict=True)):
            places = np.searchsorted(known, values)
            is_known = np.append(known, np.nan)[places] == values
            found[:, feature] = np.where(is_known, self._starts[feature] + places, self._unknown[feature])
        return found

    def _clash_table(self, feature: int) -> Array:
        """For each bin of this feature, and each bin of any feature: whether the two clash."""
        if feature not in self._tables:
            start, size, total = self._starts[feature], self._sizes[feature], len(self._counts)
            cells = (self._bins[:, [feature]] - start) * total + self._bins
            together = np.bincount(cells.ravel(), minlength=size * total).reshape(size, total)
            together[-1] = 0
            together[:, self._unknown] = 0
            expected = np.outer(self._counts[start : start + size], self._counts) / len(self._bins)
            is_missing = (expected >= FEW_EXPECTED) & (together < RARE * expected)
            missing_rows = np.add.reduceat((expected * is_missing).sum(axis=0), self._starts)
            is_linked = (missing_rows >= EXPECTED) & self.is_exact & self.is_exact[feature]
            is_never_met = (expected > 0) & (together == 0) & is_linked.repeat(self._sizes)
            self._is_linked[feature] = np.delete(is_linked, feature).any()
            self._tables[feature] = (is_missing & (expected >= EXPECTED)) | is_never_met
        return self._tables[feature]

    def is_linked(self, feature: int) -> bool:
        """Whether it is linked to another feature. A value that no row has would then have no partner at all."""
        if self.is_exact[feature]:
            self._clash_table(feature)
        return bool(self._is_linked[feature])

    def clashes(self, x: Array, rows: Array) -> Array:
        """For each row, a changed feature and one that it clashes with, or (−1, −1). Clashes within x are ignored."""
        bins = self.bins(rows)
        is_changed = bins != self.bins(x[None])
        found = np.full((len(rows), 2), -1)
        for feature in track(np.flatnonzero(is_changed.any(axis=0)).tolist()):
            if not self._clash_table(feature).any():
                continue
            open_rows = np.flatnonzero(is_changed[:, feature] & (found[:, 0] < 0))
            own_bins = bins[open_rows, feature] - self._starts[feature]
            is_clash = self._clash_table(feature)[own_bins[:, None], bins[open_rows]]
            is_clash[:, feature] = False
            has_clash = is_clash.any(axis=1)
            found[open_rows[has_clash], 0] = feature
            found[open_rows[has_clash], 1] = is_clash[has_clash].argmax(axis=1)
        return found

    def clash(self, x: Array, row: Array) -> Clash | None:
        pair = self.clashes(x, row[None])[0]
        if pair[0] < 0:
            return None
        has_both = (self._bins[:, pair] == self.bins(row[None])[:, pair]).all(axis=1)
        return Clash(int(pair[0]), int(pair[1]), int(has_both.sum()))

    def donors(self, rows: Array, features: Array, rng: np.random.Generator) -> Array:
        """For each row, a random row of the background that is like it in the given feature."""
        wanted = self.bins(rows)[np.arange(len(rows)), features]
        chosen = np.empty(len(rows), dtype=int)
        for feature in np.unique(features):
            asking = features == feature
            if feature not in self._orders:
                self._orders[feature] = np.argsort(self._bins[:, feature], kind="stable")
            order = self._orders[feature]
            firsts = np.searchsorted(self._bins[:, feature], wanted[asking], sorter=order)
            chosen[asking] = order[firsts + rng.integers(self._counts[wanted[asking]])]
        return self.background[chosen]
