"""Fit copies of a user's estimator on other rows, or with other hyperparameters. The original is never touched."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.utils.validation import has_fit_parameter

from lincore.base import Array, generator, refusing
from lincore.data.dataset import Dataset
from lincore.data.inputs import ArrayInputs, FrameInputs, Inputs, TextInputs
from lincore.domains import Ladder
from lincore.methods.tables import Columns
from lincore.models.catalogue import MODELS, OWN_MODEL, Knob, ModelKind
from lincore.models.fitted import Fitted
from lincore.models.own import entrance
from lincore.models.own.adapter import comes_from
from lincore.models.own.fitted import as_model_sees, with_own_threshold, wrapper_for
from lincore.models.own.labels import Meaning
from lincore.models.own.libraries.scikit_learn import last_step
from lincore.models.training import fixed_effort
from lincore.networks.layout import Layout

# The hyperparameters that panels vary, in order of choice, with the values that they try. A model gets two at most.
SWEEPS: dict[str, tuple[float, ...]] = {
    "n_neighbors": (1, 2, 5, 10, 20, 50),
    "C": (0.01, 0.1, 1, 10, 100),
    "n_estimators": (5, 10, 25, 50, 100, 150),
    "max_iter": (5, 10, 25, 50, 100, 150),
    "learning_rate": (0.03, 0.1, 0.3),
    "max_depth": (1, 2, 3, 5, 8, 12, 20),
    "alpha": (0.0001, 0.001, 0.01, 0.1, 1, 10, 100),
}


def own_kind(data: Dataset) -> ModelKind:
    """The catalogue's entry for a user's model, with whatever its estimator allows."""
    title = data.own_model.title or MODELS[OWN_MODEL].title
    estimator = data.own_model.estimator
    if not data.has_training_rows or not can_be_refitted(estimator):
        return ModelKind(title)
    return ModelKind(title, knobs=_knobs(estimator, len(data.train)), refit=partial(_refit, data))


def can_be_refitted(estimator: Any) -> bool:
    """A frozen part would keep what it learnt from the rows that a copy is then scored on."""
    if not hasattr(estimator, "get_params") or not hasattr(estimator, "fit"):
        return False
    parts = [estimator, *estimator.get_params().values()]
    return not any(isinstance(part, FrozenEstimator) or (isinstance(part, str) and part == "prefit") for part in parts)


def _learner(estimator: Any) -> tuple[str, Any]:
    """The model at the end of any pipelines and wrappers, and the prefix of its parameters."""
    if hasattr(estimator, "steps"):
        name, inner = estimator.steps[-1]
    else:
        own = estimator.get_params(deep=False)
        name = next((name for name in ("estimator", "regressor") if own.get(name) is not None), "")
        if not name or "n_estimators" in own:  # an ensemble is a model in its own right
            return "", estimator
        inner = own[name]
    prefix, learner = _learner(inner)
    return f"{name}__{prefix}", learner


def _knobs(estimator: Any, row_count: int) -> tuple[Knob, ...]:
    learner = _learner(estimator)[1]
    own = learner.get_params(deep=False)
    names = [name for name in SWEEPS if name in own and not isinstance(own[name], str)]
    if "learning_rate" not in names:  # then more iterations only finish a fit, and more trees only average
        names = [name for name in names if name != "max_iter"]
        names.sort(key=lambda name: name == "n_estimators")
    if "n_estimators" in names or "max_iter" in names:  # here alpha is a quantile
        names = [name for name in names if name != "alpha"]
    knobs = []
    for name in names[:2]:
        sweep = tuple(value for value in SWEEPS[name] if name != "n_neighbors" or value <= max(1, row_count // 3))
        is_set = isinstance(own[name], int | float) and own[name] > 0
        knobs.append(Knob(name, name, "", Ladder(sweep, own[name] if is_set else np.nan), sweep))
    return tuple(knobs)


def _refit(
    source: Dataset, knobs: Mapping[str, Any], columns: Columns, rows: Array, y: Array, seed: int, weights: Array | None
) -> Fitted:
    original = source.own_model.adapter
    estimator, inputs = _for_columns(source, columns)
    estimator = fresh_copy(estimator, knobs, seed)
    count = len(source.classes)
    labels = np.asarray(original.classes)[y] if count else y
    options = {}
    if weights is not None:
        prefix, last = last_step(estimator)
        if has_fit_parameter(last, "sample_weight"):
            options[f"{prefix}sample_weight"] = weights
        else:
            drawn = generator(seed, "weighted rows").choice(len(y), len(y), p=weights / weights.sum())
            rows, y, labels = rows[drawn], y[drawn], labels[drawn]
    with refusing("A copy of your model cannot be fitted for this"), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # they would be about a fit that the user never asked for
        with fixed_effort():
            estimator.fit(original.prepare(inputs.samples(rows)), labels, **options)
    copy = entrance.adapter_for(estimator, None, Meaning())
    # It is given its batches just as the original is.
    adapter = replace(original, call=copy.call, decide=copy.decide, classes=copy.classes, estimator=estimator)
    known = np.unique(y) if count else np.empty(0)
    model = wrapper_for(inputs)(columns, count, known, len(rows), adapter, inputs)
    return with_own_threshold(model, rows[:500])


def _for_columns(source: Dataset, columns: Columns) -> tuple[Any, Any]:
    """The estimator and its inputs, where a panel has added a column, dropped one or encoded them all."""
    estimator = source.own_model.estimator
    if source.is_text:  # a panel may have edited the texts
        return estimator, TextInputs(columns)
    own = as_model_sees(source)
    inputs = own.own_model.inputs
    names = own.columns.names
    if columns.names == names:
        return estimator, inputs
    if columns.names[: len(names)] == names:
        framed = inputs if isinstance(inputs, FrameInputs) else FrameInputs(own.columns, ())
        return estimator, framed.with_column(columns)
    if set(columns.names) <= set(names):
        kept = [names.index(name) for name in columns.names]
        return estimator, _WithConstants(inputs, own.train[np.isnan(own.train).sum(axis=1).argmin()], kept)
    return last_step(estimator)[1], ArrayInputs(Layout(columns.shape))


@dataclass(frozen=True, eq=False)
class _WithConstants:
    """A pipeline may ask for a dropped column by name. It gets a constant, from which nothing can be learnt."""

    inputs: Inputs
    constants: Array
    kept: list[int]

    def samples(self, rows: Array) -> Any:
        full = np.tile(self.constants, (len(rows), 1))
        full[:, self.kept] = rows
        return self.inputs.samples(full)


def fresh_copy(estimator: Any, knobs: Mapping[str, Any], seed: int) -> Any:
    """An unfitted copy that is seeded, silent, and needs no validation rows."""
    with refusing("Your model cannot be copied"):
        copy = clone(estimator)
    prefix, learner = _learner(copy)
    changes: dict[str, Any] = {prefix + name: type(SWEEPS[name][0])(value) for name, value in knobs.items()}
    for name, value in copy.get_params().items():
        own_name = name.rpartition("__")[2]
        if own_name == "random_state" and value is None:
            changes[name] = seed
        elif own_name in ("early_stopping_rounds", "early_stopping_round"):
            changes[name] = None
        elif own_name == "verbose":
            changes[name] = False
    if comes_from(learner, "lightgbm"):
        changes[prefix + ("verbosity" if "verbosity" in learner.get_params() else "verbose")] = -1
    return copy.set_params(**changes)
