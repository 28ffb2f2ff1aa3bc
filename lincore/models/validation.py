"""Score a model by refitting it on folds of the training rows, and search its hyperparameters that way."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import sklearn
from sklearn.model_selection import ParameterGrid, ParameterSampler

from lincore.base import Array
from lincore.data.dataset import Dataset
from lincore.methods.scores import headline_score
from lincore.methods.splits import Split
from lincore.models.catalogue import ModelSpec
from lincore.models.training import build, fit_front, fixed_effort
from lincore.progress import track


def fold_scores(data: Dataset, specs: Sequence[ModelSpec], splits: Sequence[Split], seed: int) -> Array:
    """Scores, shape (specs, splits), of one kind of model. Splits index the training rows; test rows are not read.

    It equals `GridSearchCV` on a pipeline, but scales each fold once and not once for every candidate.
    An SVM is scored by its own votes, without the step that turns them into probabilities.
    """
    scores = np.empty((len(specs), len(splits)))
    for column, (fitting, validating) in enumerate(track(splits)):
        front = fit_front(specs[0], data.columns, data.train[fitting])
        inputs, held = (data.train[rows] for rows in (fitting, validating))
        inputs, held = (inputs, held) if front is None else (front.forward(inputs), front.forward(held))
        y = data.y_train[fitting]
        mean, spread = (y.mean(), y.std() or 1.0) if data.is_regression else (0, 1)
        with fixed_effort(), sklearn.config_context(skip_parameter_validation=True, assume_finite=True):
            for row, spec in enumerate(track(specs)):
                if np.ptp(y) == 0:
                    predicted = np.full(len(held), y[0])
                else:
                    estimator = build(spec, data.columns, inputs, data.is_regression, seed)
                    predicted = estimator.fit(inputs, (y - mean) / spread if data.is_regression else y).predict(held)
                    predicted = predicted * spread + mean
                scores[row, column] = headline_score(data.y_train[validating], predicted, data.is_regression)
    return scores


def _scored(data: Dataset, spec: ModelSpec, tries: Any, splits: Sequence[Split], seed: int) -> pd.DataFrame:
    tries = list(tries)
    scores = fold_scores(data, [spec.changed(**values) for values in tries], splits, seed)
    return pd.DataFrame(tries).assign(score=scores.mean(axis=1))


def grid_search(
    data: Dataset, spec: ModelSpec, grid: Mapping[str, Sequence[float]], splits: Sequence[Split], seed: int
) -> pd.DataFrame:
    return _scored(data, spec, ParameterGrid(dict(grid)), splits, seed)


def random_search(
    data: Dataset,
    spec: ModelSpec,
    space: Mapping[str, Sequence[float]],
    budget: int,
    splits: Sequence[Split],
    seed: int,
) -> pd.DataFrame:
    budget = min(budget, len(ParameterGrid(dict(space))))
    return _scored(data, spec, ParameterSampler(dict(space), budget, random_state=seed), splits, seed)
