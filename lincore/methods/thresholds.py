"""A threshold for each group, chosen by fairlearn so that error rates are equal."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from lincore.base import Array
from lincore.methods.fairness import group_labels


class _Scores(BaseEstimator):
    """Lets fairlearn, which expects a model, work on scores that are already known."""

    def fit(self, X: Array, y: Array) -> Self:
        self.fitted_ = True
        return self

    def predict(self, X: Array) -> Array:
        return X[:, 0]


def _names(groups: Any) -> Array:
    return np.asarray(group_labels(groups)).astype(str)


@dataclass(frozen=True, eq=False)
class GroupThresholds:
    optimiser: Any
    groups: frozenset[str]

    def predict(self, scores: Any, groups: Any, *, random_state: int = 0) -> Array:
        """Decisions, 0 or 1. Equal rates can need a lottery between two thresholds, hence the seed."""
        names = _names(groups)
        if unseen := sorted(set(names.tolist()) - self.groups):
            raise ValueError(f"The group {unseen[0]!r} was not seen when the thresholds were fitted.")
        column = np.asarray(scores, dtype=float)[:, None]
        return self.optimiser.predict(column, sensitive_features=names, random_state=random_state)


def fit_thresholds(
    scores: Any, is_positive: Any, groups: Any, *, constraint: str = "equalized_odds"
) -> GroupThresholds:
    """`constraint` is one of fairlearn's, such as "equalized_odds" or "demographic_parity"."""
    from fairlearn.postprocessing import ThresholdOptimizer  # slow to import, and few pages need it

    names, truth = _names(groups), np.asarray(is_positive).astype(int)
    outcomes = pd.Series(truth).groupby(names).nunique()
    if (outcomes < 2).any():
        raise ValueError(f"The group {str(outcomes.idxmin())!r} has only one outcome, so no threshold can be chosen.")
    optimiser = ThresholdOptimizer(estimator=_Scores(), constraints=constraint, predict_method="predict")
    optimiser.fit(np.asarray(scores, dtype=float)[:, None], truth, sensitive_features=names)
    return GroupThresholds(optimiser, frozenset(names.tolist()))
