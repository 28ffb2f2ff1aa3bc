"""From rows of a dataset's matrix back to texts, a DataFrame or an array, with the user's own dtypes and layout."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from lincore.base import Array
from lincore.methods.tables import Columns
from lincore.networks.layout import Layout


@dataclass(frozen=True, eq=False)
class ArrayInputs:
    """An array of numbers: images, or a table without names."""

    layout: Layout
    dtype: np.dtype = field(default_factory=lambda: np.dtype(float))

    def samples(self, rows: Array) -> Any:
        values = self.layout.to_model(rows)
        if self.dtype == np.uint8 and len(self.layout.shape) > 1:  # what image libraries insist on
            values = np.clip(values.round(), 0, 255)
        if self.dtype.kind == "f" or _fits(values, self.dtype):
            values = values.astype(self.dtype, copy=False)
        return values


@dataclass(frozen=True, eq=False)
class FrameInputs:
    """A DataFrame, or the array of its values."""

    columns: Columns
    names: tuple[Hashable, ...]  # as the model knows them; none if it wants an array
    blanks: Mapping[int, Any] = field(default_factory=dict)  # by position: an encoder tells None from NaN

    @classmethod
    def of_file(cls, columns: Columns, names: tuple[Hashable, ...]) -> "FrameInputs":
        """A file has no types. Its reader marks numeric codes as categories, and the model gets plain numbers."""
        inner = [dtype.categories.dtype if dtype == "category" else dtype for dtype in columns.dtypes]
        dtypes = tuple(new if new.kind in "iuf" else old for new, old in zip(inner, columns.dtypes, strict=True))
        return cls(replace(columns, dtypes=dtypes), names)

    def samples(self, rows: Array) -> Any:
        names = self.names or range(rows.shape[1])
        frame = pd.DataFrame({name: self._column(i, rows[:, i]) for i, name in enumerate(names)})
        return frame if self.names else frame.to_numpy(copy=True)

    def _column(self, position: int, numbers: Array) -> pd.Series:
        values = pd.Series(self.columns.values(position, numbers))
        dtype = self.columns.dtypes[position]
        if pd.api.types.is_object_dtype(dtype):
            return values.astype(object).where(values.notna(), self.blanks.get(position, np.nan))
        if dtype.kind not in "iuf":
            return values
        plain = np.dtype(getattr(dtype, "numpy_dtype", dtype))
        is_nullable = not isinstance(dtype, np.dtype)
        found = values.to_numpy(dtype=float, na_value=np.nan)
        if plain.kind == "f" or _fits(found[~np.isnan(found)] if is_nullable else found, plain):
            return values.astype(dtype)
        return values.astype("Float64" if is_nullable else float)  # a count that was moved by a fraction

    def with_column(self, columns: Columns) -> "FrameInputs":
        """For these columns, which are the present ones and then some more."""
        added = columns.names[len(self.columns.names) :]
        return replace(self, columns=columns, names=(*self.names, *added) if self.names else ())


@dataclass(frozen=True, eq=False)
class TextInputs:
    """A list of texts."""

    columns: Columns

    def samples(self, rows: Array) -> Any:
        return self.columns.decode(rows)


Inputs = ArrayInputs | FrameInputs | TextInputs


def _fits(values: Array, dtype: np.dtype) -> bool:
    """Whether a type of whole numbers holds them all as they are."""
    with np.errstate(invalid="ignore"):
        return bool((values.astype(dtype) == values).all())
