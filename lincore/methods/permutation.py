"""Permutation importance: how much the score falls when a feature's values are shuffled among the rows."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, is_regressor
from sklearn.metrics import r2_score

from lincore.base import Array, generator, require_count
from lincore.methods.batches import chunks, in_chunks
from lincore.methods.tables import as_matrix


@dataclass(frozen=True, eq=False)
class PermutationImportance:
    mean: pd.Series
    std: pd.Series
    baseline: float
    metric: str

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame({f"loss of {self.metric}": self.mean, "standard deviation": self.std})


def _regresses(model: Any, y: Array) -> bool:
    if hasattr(model, "classes_") or hasattr(model, "predict_proba"):
        return False
    says_so = is_regressor(model) if isinstance(model, BaseEstimator) else hasattr(model, "class_count")
    return says_so or y.dtype.kind == "f"


def permutation_importance(
    model: Any,
    X: Any,
    y: Any,
    *,
    n_repeats: int = 10,
    random_state: int = 0,
    groups: Mapping[Any, Sequence[Hashable]] | None = None,
) -> PermutationImportance:
    """The loss of accuracy, or of R² for a regressor. `groups` names sets of features to shuffle together."""
    require_count("n_repeats", n_repeats, 1)
    if not hasattr(model, "predict"):
        raise ValueError("model must be a fitted model with a predict method.")
    (columns, rows), truth = as_matrix(X, model), np.asarray(y)
    if len(truth) != len(rows):
        raise ValueError(f"X has {len(rows)} rows, but y has {len(truth)}.")
    if groups is None:
        groups = {name: [name] for name in columns.names}
    members = [[columns.position(feature) for feature in features] for features in groups.values()]
    regression, rng = _regresses(model, truth), generator(random_state, "permutation")

    if not regression and hasattr(model, "classes_") and truth.ndim == 1 and set(truth).isdisjoint(model.classes_):
        raise ValueError(f"y holds none of the model's classes: {', '.join(map(str, model.classes_[:20]))}.")

    def scores(copies: Array) -> list[float]:
        predicted = in_chunks(lambda part: np.asarray(model.predict(columns.decode(part))), np.concatenate(copies))
        runs = predicted.reshape(len(copies), *truth.shape)
        return [r2_score(truth, run) if regression else np.mean(run == truth) for run in runs]

    jobs = [[], *(positions for positions in members for _ in range(n_repeats))]  # the first shuffles nothing
    results = []
    for part in chunks(len(jobs), rows.shape[1], len(rows)):
        copies = np.repeat(rows[None], len(jobs[part]), axis=0)
        for copy, positions in zip(copies, jobs[part], strict=True):
            copy[:, positions] = rows[:, positions][rng.permutation(len(rows))]
        results += scores(copies)
    losses = results[0] - np.reshape(results[1:], (len(members), n_repeats))
    mean, std = (pd.Series(summary, index=list(groups)) for summary in (losses.mean(axis=1), losses.std(axis=1)))
    return PermutationImportance(mean, std, float(results[0]), "R²" if regression else "accuracy")


def image_patches(side: int = 28, patch: int = 4) -> dict[int, list[int]]:
    """The flat pixel positions of each square patch, row by row."""
    count = side // patch
    pixels = np.arange(side * side).reshape(count, patch, count, patch).swapaxes(1, 2)
    return dict(enumerate(pixels.reshape(count * count, -1).tolist()))
