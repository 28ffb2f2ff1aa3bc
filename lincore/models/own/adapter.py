"""What lincore knows about a user's model, in the same terms for every library."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from lincore.base import Array, NotApplicable, as_array, refusing
from lincore.data.containers import like, texts_like
from lincore.data.files.cells import tidy

Levels = dict[Any, Any]  # by column: the values that the model knows, or None if it keeps no list of them

SEVERAL_TARGETS = "Your model predicts {} targets at once. Choose one, as in model_output=0."
_NAME_ATTRIBUTES = ("feature_names_in_", "feature_names_", "feature_name_", "feature_names", "feature_name")


def no_levels(table: pd.DataFrame) -> Levels:
    return {}


@dataclass(frozen=True, eq=False)
class Adapter:
    call: Callable[[Any], Any]  # from a batch to the model's outputs
    gives: Literal["probabilities", "scores", "values", "labels", "unknown"] = "unknown"
    classes: tuple[Any, ...] = ()  # the label of each output
    titles: tuple[str, ...] = ()  # the name of each output, if the model has names beside its labels
    decide: Callable[[Any], Any] | None = None  # from a batch to labels, if the model has its own rule
    features: tuple[Any, ...] = ()  # the columns that it has recorded, in order
    width: int | None = None  # how many columns it takes
    find_codes: Callable[[pd.DataFrame], Levels] = no_levels  # the columns that it reads as labels
    find_categories: Callable[[pd.DataFrame], Levels] = no_levels  # those that must have pandas' `category` type
    estimator: Any = None  # the model, if scikit-learn can clone it and look into it
    results: Any = None  # the model, if statsmodels fitted it
    network: Any = None  # a `TorchNetwork`, if it has layers
    transformer: Any = None  # a `TextClassifier`, if it is a pipeline of transformers…
    pipeline: Any = None  # …and that pipeline
    precision: float = float(np.finfo(float).eps)  # of its own arithmetic, or of its inputs if they are coarser
    takes_any_type: bool = True  # whether it may be given polars, tensors or sparse matrices as they are
    why_no_outputs: str = ""  # for a model that gives only labels
    notes: tuple[str, ...] = ()
    # The entrance fills these in, once it has seen the user's data.
    categories: Mapping[Any, list[Any]] = field(default_factory=dict)
    template: Any = None  # an empty batch of the user's type, unless that is pandas' or NumPy's

    @property
    def is_classifier(self) -> bool:
        return self.gives in ("probabilities", "scores")

    def columns_of(self, names: Sequence[Hashable]) -> list[Any]:
        """A table's own names for the columns that the model takes, in the model's order."""
        if not self.features:
            if self.width not in (None, len(names)):
                raise ValueError(f"Your model takes {self.width} features, and X has {len(names)}.")
            return list(names)
        exact = set(names)
        recorded = set(self.features)
        loose = {name_key(name): name for name in names if name not in recorded}
        if missing := [name for name in self.features if name not in exact and name_key(name) not in loose]:
            raise ValueError(f"Your model needs the column {missing[0]!r}, which X lacks.")
        return [name if name in exact else loose[name_key(name)] for name in self.features]

    def for_table(self, table: pd.DataFrame) -> "Adapter":
        return replace(self, categories=self.find_categories(table))

    def label_columns(self, table: pd.DataFrame) -> Levels:
        """The columns that hold labels and not amounts, by their `name_key`."""
        return {name_key(name): levels for name, levels in (self.find_codes(table) | dict(self.categories)).items()}

    def prepare(self, batch: Any) -> Any:
        """Convert a list of texts, or a DataFrame or an array of the model's columns, to the type that it takes."""
        if isinstance(batch, list):
            return texts_like(self.template, batch)
        if isinstance(batch, pd.DataFrame):
            batch = self._with_categories(batch)
            was_fitted_on_array = self.width is not None and not self.features
            if was_fitted_on_array and not self.categories and isinstance(batch.columns[0], str):
                batch = batch.to_numpy()
        return like(self.template, batch)

    def _with_categories(self, frame: pd.DataFrame) -> pd.DataFrame:
        """A booster goes by the position of a value among the levels that it was fitted on."""
        if not self.categories:
            return frame
        known = {name_key(name): levels for name, levels in self.categories.items()}
        frame = frame.copy(deep=False)
        for name, column in frame.items():
            if (levels := known.get(name_key(name))) is not None:
                codes = pd.Index(levels).get_indexer(column.astype(object))
                frame[name] = pd.Categorical.from_codes(codes, levels, getattr(column.dtype, "ordered", False))
        return frame

    def ask(self, method: Callable[[Any], Any], batch: Any) -> Array:
        with refusing(), np.errstate(all="ignore"):
            return one_output(method(self.prepare(batch)))

    def outputs(self, batch: Any) -> Array:
        """One column for each class, or for each of a regressor's targets."""
        if self.gives == "labels":
            raise NotApplicable(self.why_no_outputs)
        found = self.ask(self.call, batch).astype(float, copy=False)
        count = len(batch) if isinstance(batch, list) else batch.shape[0]
        if found.shape[:1] != (count,):
            raise NotApplicable(f"Your model returned the shape {found.shape} for {count:,} samples.")
        found = found.reshape(count, -1)
        if self.is_classifier and found.shape[1] == 1:  # it stands for the second of two classes
            return np.column_stack([1 - found if self.gives == "probabilities" else -found, found])
        return found


def one_output(result: Any) -> Array:
    """A model's result as an array. Of several outputs, the user must have chosen one."""
    is_several = isinstance(result, tuple) and len(result) > 0 and np.ndim(as_array(result[0])) > 0
    if is_several or isinstance(result, Mapping):
        keys = list(result) if isinstance(result, Mapping) else range(len(result))
        choices = " or ".join(f"model_output={key!r}" for key in keys[:5])
        raise NotApplicable(f"Your model returns {len(keys)} outputs. Choose one with {choices}.")
    return as_array(result)


def name_key(name: object) -> str:
    """A key that matches a column's name in a table and in a model. LightGBM turns spaces into underscores."""
    return tidy(str(name)).casefold().replace(" ", "_")


def recorded_columns(model: Any) -> dict[str, Any]:
    """An adapter's `features` and `width`, from wherever libraries are known to keep them."""
    width = getattr(model, "n_features_in_", None) or None  # a CatBoost model that was loaded says 0
    for attribute in _NAME_ATTRIBUTES:
        names = getattr(model, attribute, None)
        names = names() if callable(names) else names
        if isinstance(names, list | tuple | np.ndarray | pd.Index) and len(names):
            return {"features": () if _are_made_up(names) else tuple(names), "width": len(names)}
    return {"width": width}


def _are_made_up(names: Any) -> bool:
    """LightGBM and CatBoost number the columns of an array, and keep those numbers as names."""
    return any(list(names) == [f"{prefix}{position}" for position in range(len(names))] for prefix in ("Column_", ""))


def comes_from(model: Any, library: str) -> bool:
    return any(kind.__module__.partition(".")[0] == library for kind in type(model).__mro__)


def codes_at(model: Any, positions: Sequence[int], table: pd.DataFrame) -> Levels:
    """The columns at these positions, for a model that reads them as labels and keeps no list of their values."""
    names = recorded_columns(model)["features"] or list(table.columns)
    return {names[position]: None for position in positions if position < len(names)}
