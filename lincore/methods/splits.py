"""Ways to split training rows into rows that fit and rows that validate."""

import numpy as np
from sklearn import model_selection

from lincore.base import Array, NotApplicable, generator

SCHEMES = {
    "hold-out": "Hold-out",
    "k-fold": "K-fold, rows in their order",
    "shuffled-k-fold": "K-fold, shuffled",
    "stratified": "Stratified K-fold",
    "shuffle-split": "Shuffle split",
    "bootstrap": "Leave-one-out bootstrap",
    "time-series": "Time-series split",
}

Split = tuple[Array, Array]


def make_splits(scheme: str, y: Array, folds: int, regression: bool, random_state: int = 0) -> list[Split]:
    if len(y) < 2 * (folds + 1):
        raise NotApplicable(f"{len(y)} training rows are too few for {folds} folds.")
    if scheme == "bootstrap":  # each row is scored only by the models that did not draw it
        draws = generator(random_state, "bootstrap").integers(len(y), size=(folds, len(y)))
        return [(drawn, left) for drawn in draws if len(left := np.setdiff1d(np.arange(len(y)), drawn))]
    if scheme == "stratified" and regression:
        raise NotApplicable("Stratifying keeps the classes' shares, and a regression has no classes.", scheme="k-fold")
    if scheme == "stratified" and np.unique(y, return_counts=True)[1].min() < folds:
        raise NotApplicable(f"A class has fewer than {folds} training rows, so not every fold can hold one.")
    splitter = {
        "hold-out": model_selection.ShuffleSplit(1, test_size=0.25, random_state=random_state),
        "k-fold": model_selection.KFold(folds),
        "shuffled-k-fold": model_selection.KFold(folds, shuffle=True, random_state=random_state),
        "stratified": model_selection.StratifiedKFold(folds, shuffle=True, random_state=random_state),
        "shuffle-split": model_selection.ShuffleSplit(folds, test_size=0.25, random_state=random_state),
        "time-series": model_selection.TimeSeriesSplit(folds),
    }[scheme]
    return list(splitter.split(y, y))


def sound_splits(y: Array, folds: int, regression: bool, in_time_order: bool, random_state: int) -> list[Split]:
    """The scheme that suits the data, for searches and feature selection."""
    can_stratify = not regression and np.unique(y, return_counts=True)[1].min() >= folds
    scheme = "time-series" if in_time_order else "stratified" if can_stratify else "shuffled-k-fold"
    return make_splits(scheme, y, folds, regression, random_state)
