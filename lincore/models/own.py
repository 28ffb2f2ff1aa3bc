"""A user's fitted scikit-learn model. Loading one runs code, so only whoever starts the server can add it."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import joblib
import numpy as np
from sklearn.base import is_classifier

from lincore.base import Array
from lincore.data.dataset import Dataset
from lincore.data.reader import UserFile
from lincore.methods.tables import Columns
from lincore.models.fitted import Fitted
from lincore.networks.convert import as_network


@dataclass(frozen=True, eq=False)
class OwnModel:
    estimator: Any
    name: str
    key: str
    features: tuple[str, ...]  # empty if it was fitted on a plain array

    @classmethod
    def load(cls, path: str | Path) -> "OwnModel":
        try:
            estimator, digest = joblib.load(path), hashlib.sha256(Path(path).read_bytes()).hexdigest()
        except Exception as error:  # unpickling can raise anything
            raise ValueError(f"Cannot load the model in {path}: {type(error).__name__}: {error}") from None
        if not hasattr(estimator, "predict") or not hasattr(estimator, "n_features_in_"):
            raise ValueError(f"{path} does not hold a fitted scikit-learn model or pipeline.")
        if is_classifier(estimator) and not hasattr(estimator, "predict_proba"):
            raise ValueError(f"The classifier in {path} has no predict_proba. Wrap it in CalibratedClassifierCV.")
        return cls(estimator, Path(path).name, digest, tuple(getattr(estimator, "feature_names_in_", ())))

    def dataset(self, file: UserFile, target: str, group: str | None, leave_out: Sequence[str]) -> Dataset:
        """The user's table with the model's own features and class order."""
        task = "classification" if is_classifier(self.estimator) else "regression"
        named = replace(self, features=tuple(map(file.find, self.features)))
        data = file.dataset(target, task=task, group=group, leave_out=leave_out, own_model=named)
        features = named.features or data.default_features
        if absent := [name for name in features if name not in data.table_features]:
            raise ValueError(f'The model needs the column "{absent[0]}", which is left out or is the target.')
        if len(features) != self.estimator.n_features_in_:
            raise ValueError(
                f"The model takes {self.estimator.n_features_in_} features; the table has {len(features)}."
            )
        data = replace(data, default_features=features)
        if not data.is_regression:
            classes = tuple(map(_label, self.estimator.classes_))
            known = [name.casefold() for name in classes]
            if unknown := [name for name in data.classes if name.casefold() not in known]:
                raise ValueError(f'The table has the class "{unknown[0]}"; the model knows {", ".join(classes)}.')
            y = np.array([known.index(name.casefold()) for name in data.classes])[data.y_test]
            data = replace(data, classes=classes, y_train=y, y_test=y)
        try:
            fitted_own(data.select(features)).outputs(data.select(features).test[:1000])
        except Exception as error:  # a user's pipeline can raise anything
            raise ValueError(f"The model cannot predict this table: {error}") from None
        return data


def _label(value: Any) -> str:
    return f"{value:.15g}" if isinstance(value, float | np.floating) else str(value).strip()


@dataclass(frozen=True, eq=False)
class _OnMatrix:
    """Hands the user's model its rows as the DataFrame or array that it was fitted on."""

    estimator: Any
    columns: Columns

    def predict_proba(self, rows: Array) -> Array:
        return np.asarray(self.estimator.predict_proba(self.columns.decode(rows)), dtype=float)

    def predict(self, rows: Array) -> Array:
        return np.asarray(self.estimator.predict(self.columns.decode(rows)), dtype=float).reshape(len(rows))


def fitted_own(data: Dataset) -> Fitted:
    estimator, network = data.own_model.estimator, None
    names = tuple(getattr(estimator, "feature_names_in_", ()))
    columns = replace(data.columns, names=names or data.columns.names, named=bool(names))
    if data.columns.numeric.all() and not np.isnan(data.test).any():
        with suppress(ValueError):  # then it simply has no gradients
            network = as_network(estimator)
    count = len(data.classes)
    return Fitted(data.columns, count, np.arange(count), 0, None, _OnMatrix(estimator, columns), network)
