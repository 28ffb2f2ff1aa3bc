"""Methods compute on a matrix of floats. `Columns` turns a user's samples into one, and back for the model.

A text column becomes the position of each value among the column's levels. A blank is NaN.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from lincore.base import Array, plain
from lincore.runtime.cache import freeze


def _is_number(column: pd.Series) -> bool:
    return column.infer_objects().dtype.kind in "iuf"


def _levels(column: pd.Series) -> pd.Index:
    found = pd.Index(column.dropna().unique())
    return found.sort_values(key=(lambda mixed: mixed.astype(str)) if found.dtype == object else None)


@dataclass(frozen=True, eq=False)
class Columns:
    names: tuple[Hashable, ...]
    levels: tuple[pd.Index | None, ...]  # None for a column of numbers
    dtypes: tuple[Any, ...]
    shape: tuple[int, ...]  # of one sample, as the model wants it
    named: bool  # whether the model wants a DataFrame

    @classmethod
    def of_frame(cls, frame: pd.DataFrame, *, named: bool = True) -> "Columns":
        if frame.columns.has_duplicates:
            raise ValueError(f"The column name {frame.columns[frame.columns.duplicated()][0]!r} is repeated.")
        levels = tuple(None if _is_number(column) else _levels(column) for _, column in frame.items())
        return cls(tuple(frame.columns), levels, tuple(frame.dtypes), (frame.shape[1],), named)

    @classmethod
    def of_shape(cls, shape: tuple[int, ...], names: Sequence[Hashable] | None = None) -> "Columns":
        width = int(np.prod(shape))
        labels = tuple(range(width) if names is None else names)
        return cls(labels, (None,) * width, (np.dtype(float),) * width, shape, names is not None)

    @cached_property
    def numeric(self) -> Array:
        return freeze(np.array([levels is None for levels in self.levels]))

    def select(self, positions: Sequence[int]) -> "Columns":
        names, levels, dtypes = (tuple(part[i] for i in positions) for part in (self.names, self.levels, self.dtypes))
        return Columns(names, levels, dtypes, (len(positions),), self.named)

    @cached_property
    def _positions(self) -> dict[Hashable, int]:
        return {name: position for position, name in enumerate(self.names)}

    def position(self, feature: Hashable) -> int:
        if isinstance(feature, Hashable) and feature in self._positions:
            return self._positions[feature]
        if isinstance(feature, int | np.integer) and 0 <= feature < len(self.names):
            return int(feature)
        raise ValueError(f"There is no feature {feature!r}: choose from {', '.join(map(str, self.names[:20]))}.")

    def align(self, samples: Any) -> pd.DataFrame:
        """`samples` under these columns' names, in their order."""
        samples = plain(samples)
        frame = pd.DataFrame(samples)
        if self.named and isinstance(samples, pd.DataFrame):
            if missing := [name for name in self.names if name not in frame.columns]:
                raise ValueError(f"The samples lack the column {missing[0]!r}.")
            return frame[list(self.names)]
        self._require_width(frame.shape[1])
        return frame.set_axis(list(self.names), axis=1)

    def with_levels_of(self, first: Any, second: Any) -> "Columns":
        """These columns with the text values of both tables, since either may hold one that the other lacks."""
        both = pd.concat([self.align(first), self.align(second).infer_objects()])
        for name, dtype in zip(self.names, self.dtypes, strict=True):
            if isinstance(dtype, pd.CategoricalDtype) and both[name].dropna().isin(dtype.categories).all():
                both[name] = both[name].astype(dtype)
        return Columns.of_frame(both, named=self.named)

    def encode(self, samples: Any) -> Array:
        samples = plain(samples)
        if self.numeric.all() and not isinstance(samples, pd.DataFrame):
            array = np.asarray(samples, dtype=float)
            self._require_width(int(np.prod(array.shape[1:])))
            return array.reshape(len(array), -1)
        frame = self.align(samples)
        matrix, is_matrix = np.empty(frame.shape), isinstance(samples, np.ndarray) and samples.dtype.kind == "f"
        for position, ((_, column), levels) in enumerate(zip(frame.items(), self.levels, strict=True)):
            if levels is None:
                matrix[:, position] = column.to_numpy(dtype=float, na_value=np.nan)
            elif is_matrix and np.asarray(levels).dtype.kind not in "iuf":  # floats in place of text are its codes
                matrix[:, position] = column.where(column.isin(range(len(levels))))
            else:
                codes, values = pd.factorize(column)
                known = np.append(levels.get_indexer(values), -1)[codes]
                matrix[:, position] = np.where(known < 0, np.nan, known)
        return matrix

    def decode(self, matrix: Array) -> Any:
        """The rows of `matrix` in the form that the samples came in."""
        if not self.named and self.numeric.all():
            return matrix.reshape(len(matrix), *self.shape)
        frame = self.frame(matrix)
        return frame if self.named else frame.to_numpy()

    def frame(self, matrix: Array) -> pd.DataFrame:
        """The rows as a DataFrame, even if the samples came as an array."""
        return pd.DataFrame({name: self.values(i, matrix[:, i]) for i, name in enumerate(self.names)})

    def values(self, position: int, numbers: Array) -> Any:
        levels, dtype = self.levels[position], self.dtypes[position]
        if levels is not None:
            return levels.array.take(np.nan_to_num(numbers, nan=-1).astype(int), allow_fill=True)
        still_whole = dtype.kind in "iu" and (numbers == np.round(numbers)).all()
        return numbers.astype(np.int64) if still_whole else numbers

    def _require_width(self, width: int) -> None:
        if width != len(self.names):
            raise ValueError(
                f"Expected a batch of samples with {len(self.names)} features each, but they have {width}."
            )


def as_matrix(samples: Any, model: Any = None, what: str = "X") -> tuple[Columns, Array]:
    """Describe and encode a batch. Plain arrays take the names that `model` was fitted on, if it has any."""
    if not isinstance(samples, pd.DataFrame):
        array = np.asarray(samples)
        if array.dtype.kind not in "iufb":
            samples = pd.DataFrame(samples).infer_objects()
            columns = Columns.of_frame(samples, named=False)
        else:
            columns = Columns.of_shape(array.shape[1:], fitted_names(model, array.shape[1:]))
    else:
        columns = Columns.of_frame(samples)
    if np.ndim(samples) == 0 or len(samples) == 0 or not columns.names:
        raise ValueError(f"{what} must be a batch with at least one row and one feature.")
    return columns, columns.encode(samples)


def fitted_names(model: Any, shape: tuple[int, ...]) -> list[str] | None:
    names = getattr(model, "feature_names_in_", None)
    return list(names) if names is not None and shape == (len(names),) else None


def sample_and_background(x: Any, background: Any, model: Any) -> tuple[Columns, Array, Array]:
    """Encode one sample and its background alike. The sample may hold a text value that the background lacks."""
    if isinstance(x, Mapping | pd.Series):
        x = pd.DataFrame([dict(x)])
    elif not isinstance(x, pd.DataFrame):
        x = np.atleast_2d(np.asarray(x, dtype=object))
    if len(x) != 1:
        raise ValueError(f"x must be one sample, not {len(x)}.")
    if isinstance(x, pd.DataFrame) and not isinstance(background, pd.DataFrame):
        background = Columns.of_frame(x).align(background) if isinstance(x.columns[0], str) else background
    columns, rows = as_matrix(background, model, "background")
    sample = columns.align(x)
    if (np.isnan(columns.encode(sample)[0]) & sample.notna().to_numpy()[0]).any():
        columns = columns.with_levels_of(background, sample)
        rows = columns.encode(background)
    return columns, columns.encode(sample)[0], rows


def same(first: Array, second: Array) -> Array:
    """Equality under which one blank equals another."""
    return (first == second) | (np.isnan(first) & np.isnan(second))


def column_range(rows: Array) -> Array:
    """(min, max) of each column, blanks aside. An empty column spans nothing."""
    return np.nan_to_num(np.column_stack([np.fmin.reduce(rows), np.fmax.reduce(rows)]))


def column_spread(rows: Array) -> Array:
    """The standard deviation of each column, blanks aside, and exactly 0 for a constant one."""
    low, high = column_range(rows).T
    return np.where(low == high, 0.0, np.nanstd(_without_empty_columns(rows), axis=0))


def column_median(rows: Array) -> Array:
    return np.nanmedian(_without_empty_columns(rows), axis=0)


def column_mean(rows: Array) -> Array:
    return np.nanmean(_without_empty_columns(rows), axis=0)


def commonest(column: Array, most: int) -> Array:
    """A column's most frequent values, blanks aside, the commonest first."""
    distinct, counts = np.unique(column[~np.isnan(column)], return_counts=True)
    return distinct[np.argsort(-counts, kind="stable")[:most]]


def weighted_values(column: Array, most: int) -> tuple[Array, Array]:
    """A column's values, and the rows that have each. Past `most` values, evenly spaced quantiles stand for them."""
    distinct, counts = np.unique(column, return_counts=True)
    if len(distinct) <= most:
        return distinct, counts
    middles = (np.arange(most) + 0.5) * len(column) / most
    return np.unique(np.sort(column)[middles.astype(int)], return_counts=True)


def _without_empty_columns(rows: Array) -> Array:
    """Fill empty columns with zeros, since NumPy warns about them."""
    return np.where(np.isnan(rows).all(axis=0), 0.0, rows)
