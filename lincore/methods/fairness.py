"""A classifier's rates in each group, with the counts behind them and how sure they are."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lincore.base import Array

BLANK = "(blank)"
# Each rate is one set of cells of the confusion matrix, out of another.
RATES = {
    "selection_rate": (["tp", "fp"], ["tp", "fp", "fn", "tn"]),
    "tpr": (["tp"], ["tp", "fn"]),
    "fpr": (["fp"], ["fp", "tn"]),
    "fnr": (["fn"], ["tp", "fn"]),
    "precision": (["tp"], ["tp", "fp"]),
    "accuracy": (["tp", "tn"], ["tp", "fp", "fn", "tn"]),
    "base_rate": (["tp", "fn"], ["tp", "fp", "fn", "tn"]),
}


@dataclass(frozen=True, eq=False)
class GroupRates:
    counts: pd.DataFrame  # tn, fp, fn and tp for each group

    def _fractions(self) -> tuple[Array, Array]:
        counted = np.array([[np.isin(self.counts.columns, cells) for cells in sides] for sides in RATES.values()])
        hits, totals = (counted @ self.counts.to_numpy(dtype=float).T).transpose(1, 2, 0)
        return hits, np.where(totals > 0, totals, np.nan)  # a rate out of nothing is undefined, not 0

    def _table(self, rates: Array) -> pd.DataFrame:
        return pd.DataFrame(rates, self.counts.index, list(RATES))

    @property
    def by_group(self) -> pd.DataFrame:
        hits, totals = self._fractions()
        return pd.concat([self.counts.sum(axis=1).rename("count"), self._table(hits / totals)], axis=1)

    @property
    def gaps(self) -> pd.Series:
        """Largest minus smallest of each rate. NaN where fewer than two groups have the rate."""
        rates = self.by_group.drop(columns="count")
        return (rates.max() - rates.min()).where(rates.count() > 1)

    @property
    def accuracy(self) -> float:
        """Over all groups together."""
        return float(self.counts[["tp", "tn"]].to_numpy().sum() / self.counts.to_numpy().sum())

    @property
    def intervals(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The lower and upper ends of each rate's 95% interval."""
        low, high = wilson_interval(*self._fractions())
        return self._table(low), self._table(high)

    def to_frame(self) -> pd.DataFrame:
        low, high = self.intervals
        return pd.concat([self.by_group, self.counts, low.add_suffix("_low"), high.add_suffix("_high")], axis=1)


def wilson_interval(hits: Any, totals: Any) -> tuple[Any, Any]:
    """Unlike the textbook ± 2 standard errors, it stays wide for 0 out of 5."""
    z = 1.959963984540054
    centre = (hits + z**2 / 2) / (totals + z**2)
    half = z * np.sqrt(hits * (totals - hits) / totals + z**2 / 4) / (totals + z**2)
    return np.clip(centre - half, 0, hits / totals), np.clip(centre + half, hits / totals, 1)


def _column(values: Any, name: str) -> pd.Series:
    table = pd.DataFrame(values if np.ndim(values) else [[]])
    if table.shape[1] != 1:
        raise ValueError(f"{name} must hold one value for each row, not shape {np.shape(values)}.")
    return table.iloc[:, 0].reset_index(drop=True)


def group_labels(groups: Any) -> pd.Categorical:
    """Groups in their order, with blanks as a group of their own."""
    labels = pd.Categorical(_column(groups, "groups"))
    blank = labels.isna() | np.asarray(labels == "")
    if blank.any():
        labels = labels if BLANK in labels.categories else labels.add_categories(BLANK)
        labels = labels.copy()
        labels[blank] = BLANK
    return labels.remove_unused_categories()


def group_rates(y_true: Any, y_pred: Any, groups: Any, *, positive: Any = 1) -> GroupRates:
    """Rates for the class `positive` against the rest."""
    truth, predicted, labels = _column(y_true, "y_true"), _column(y_pred, "y_pred"), group_labels(groups)
    if not len(truth) == len(predicted) == len(labels) > 0:
        raise ValueError(
            f"y_true, y_pred and groups must be equally long, not {len(truth)}, {len(predicted)} and {len(labels)}."
        )
    if truth.isna().any() or predicted.isna().any():
        raise ValueError("y_true and y_pred must have no blanks.")
    seen = set(truth) | set(predicted)
    are_scores = predicted.dtype.kind == "f" and not set(predicted[predicted % 1 != 0]) <= set(truth)
    if are_scores or isinstance(truth[0], str) != isinstance(predicted[0], str):
        raise ValueError("y_pred must hold labels like y_true's, not scores or another kind of label.")
    if positive not in seen and not seen | {positive} <= {0, 1}:
        raise ValueError(f"positive={positive!r} is none of the labels: {', '.join(sorted(map(str, seen))[:20])}.")
    cells = 4 * labels.codes.astype(int) + 2 * (truth == positive).to_numpy() + (predicted == positive).to_numpy()
    counts = np.bincount(cells, minlength=4 * len(labels.categories)).reshape(-1, 4)
    return GroupRates(pd.DataFrame(counts, labels.categories.rename("group"), ["tn", "fp", "fn", "tp"]))


def calibration(is_positive: Array, scores: Array, groups: Any, bins: int = 5) -> pd.DataFrame:
    """For each group and band of scores: the count, the mean score, and the share that really is positive."""
    rows = pd.DataFrame({"group": group_labels(groups), "score": scores, "positive": is_positive})
    rows["band"] = np.minimum((scores * bins).astype(int), bins - 1) + 1
    return rows.groupby(["group", "band"]).agg(
        count=("score", "size"), score=("score", "mean"), observed=("positive", "mean")
    )
