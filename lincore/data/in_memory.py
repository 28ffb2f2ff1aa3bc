"""A user's table, images or texts as a dataset's matrices. Only a subset is ever copied."""

from collections.abc import Container, Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import scipy

from lincore.base import Array, as_array, collected, is_tensor, plain
from lincore.data.containers import is_polars
from lincore.data.inputs import ArrayInputs, Inputs, TextInputs
from lincore.data.modality import Images, Modality
from lincore.data.texts import TextColumn, Texts
from lincore.methods.tables import Columns
from lincore.networks.layout import Layout
from lincore.words import number

MOST_ROWS = 50_000
MOST_CELLS = 5_000_000
MOST_PIXELS = 16_000_000
FEWEST_KEPT = 20
CHANNELS = (1, 3)


@dataclass(frozen=True, eq=False)
class Samples:
    modality: Modality
    test: Array
    train: Array  # the very same array as `test` if there are no training rows
    inputs: Inputs
    notes: tuple[str, ...] = ()

    @property
    def columns(self) -> Columns:
        return self.modality.columns


def as_batch(X: Any, name: str) -> Any:
    """A table or images with at least one sample, in a type whose rows can be taken, and if possible not a copy."""
    if scipy.sparse.issparse(X):
        X = X.tocsr()
    if any(kind.__module__.startswith("torch.utils.data") for kind in type(X).__mro__):
        raise ValueError(f"{name} is a {type(X).__name__}. Pass one batch of it: X, y = next(iter(loader)).")
    if is_polars(X):
        X = collected(X)
    elif not isinstance(X, pd.DataFrame) and hasattr(X, "to_pandas"):  # as Arrow's tables have
        X = plain(X)
    elif not isinstance(X, pd.DataFrame) and not is_tensor(X) and not scipy.sparse.issparse(X):
        try:
            found = np.asarray(X)
        except ValueError:
            raise ValueError(f"The samples of {name} differ in shape. Give them all one size.") from None
        X = np.asarray(X, dtype=object) if found.dtype.kind in "US" else found  # so that numbers stay numbers
    if not 2 <= len(X.shape) <= 4 or 0 in X.shape:
        raise ValueError(
            f"{name} must be a table (rows, features) or images (images, height, width, and perhaps channels), "
            f"with at least one of each, or a list of texts. Its shape is {tuple(X.shape)}."
        )
    return X


def as_texts(X: Any, name: str) -> Array | None:
    """A list, Series or flat array of strings as an array of them. None if X is anything else."""
    if isinstance(X, str):
        raise ValueError(f"{name} is one string. Give a list of texts.")
    if not (isinstance(X, Sequence) or len(getattr(X, "shape", ())) == 1) or is_tensor(X) or scipy.sparse.issparse(X):
        return None
    values = list(X)
    is_text = [isinstance(value, str) for value in values]
    if not any(is_text):
        return None
    if not all(is_text):
        row = is_text.index(False)
        advice = ' For an empty text give "", as fillna("") does.' if pd.isna(values[row]) is True else ""
        raise ValueError(f"{name} holds texts, but row {row} is {values[row]!r:.40}.{advice}")
    return np.array(list(map(str, values)), dtype=object)


def read_texts(test: Array, train: Array | None) -> Samples:
    parts = [part for part in (test, train) if part is not None]
    column = TextColumn.of(np.concatenate(parts))
    matrices = [column.encode(part) for part in parts]
    return Samples(Texts(column), matrices[0], matrices[-1], TextInputs(column))


def most_samples(X: Any) -> int:
    """How many samples of this size the panels work on."""
    numbers = MOST_CELLS if len(X.shape) == 2 else MOST_PIXELS
    return int(np.clip(numbers // np.prod(X.shape[1:]), FEWEST_KEPT, MOST_ROWS))


def read_images(test: Any, train: Any, prefers_channels_first: bool) -> Samples:
    """The matrix holds channels last and values from 0 to 1, whatever the model gets."""
    parts = [as_array(part) for part in (test, train) if part is not None]
    if parts[0].dtype.kind not in "iufb" or not all(np.isfinite(part).all() for part in parts):
        raise ValueError("Images must hold numbers, with no NaN or infinity.")
    shape = parts[0].shape[1:]
    if parts[-1].shape[1:] != shape:
        raise ValueError(f"The training images have the shape {parts[-1].shape[1:]}, and those of X have {shape}.")
    channels_first = _has_channels_first(shape, prefers_channels_first)
    low, high = _value_range(parts, 1 if channels_first else -1)
    layout = Layout(shape, channels_first, low, high - low)

    ours = (*shape[1:], shape[0]) if channels_first else shape
    columns = Columns.of_shape(ours[:2] if ours[2:] == (1,) else ours)
    matrices = [np.clip(layout.from_model(part), 0, 1) for part in parts]
    notes = []
    if np.any(low != 0) or np.any(high != 1):
        given = f"from {number(np.min(low))} to {number(np.max(high))}"
        notes.append(f"Your model gets pixel values {given}. Panels show them, and count changes, from 0 to 1.")
    return Samples(Images(columns), matrices[0], matrices[-1], ArrayInputs(layout, parts[0].dtype), tuple(notes))


def _has_channels_first(shape: tuple[int, ...], if_in_doubt: bool) -> bool:
    if len(shape) == 2:
        return False
    first = shape[0] in CHANNELS
    last = shape[-1] in CHANNELS
    if not first and not last:
        raise ValueError(f"An image must have 1 or 3 channels, first or last. These have the shape {shape}.")
    return if_in_doubt if first and last else first


def _value_range(parts: list[Array], channel_axis: int) -> tuple[Any, Any]:
    """What stands for black, and for white."""
    lowest = min(float(part.min()) for part in parts)
    highest = max(float(part.max()) for part in parts)
    if lowest >= 0 and highest <= 1:
        return 0.0, 1.0
    if lowest >= 0:
        is_bytes = parts[0].dtype == np.uint8 or 127 < highest <= 255
        return 0.0, 255.0 if is_bytes else highest
    if parts[0].ndim == 3:
        return lowest, max(highest, lowest + 1e-6)
    # Standardised images: each channel has had its own mean and spread taken out.
    others = tuple(axis for axis in range(4) if axis != channel_axis % 4)
    low = np.min([part.min(axis=others) for part in parts], axis=0).astype(float)
    high = np.max([part.max(axis=others) for part in parts], axis=0).astype(float)
    return low, np.where(high > low, high, low + 1)


def as_frame(X: Any, names: Sequence[Hashable], what: str) -> pd.DataFrame:
    """With these columns: a DataFrame's are found by name, and an array's by position."""
    if isinstance(X, pd.DataFrame):
        if X.columns.has_duplicates:
            raise ValueError(f"The column name {X.columns[X.columns.duplicated()][0]!r} is repeated in {what}.")
        if missing := [name for name in names if name not in X.columns]:
            raise ValueError(f"{what} lacks the column {missing[0]!r}.")
        return X[list(names)]
    if X.shape[1:] != (len(names),):
        raise ValueError(f"{what} must have {len(names)} features. Its shape is {tuple(X.shape)}.")
    return pd.DataFrame(as_array(X), columns=list(names)).infer_objects()


def read_frames(test: pd.DataFrame, train: pd.DataFrame | None, coded: Container[str]) -> tuple[Columns, list[Array]]:
    """The columns, and a matrix for each frame. `coded` names the columns that the model reads as labels."""
    both = test if train is None else pd.concat([test, train], ignore_index=True)
    columns = Columns.of_frame(both)
    levels = list(columns.levels)
    for position, (name, column) in enumerate(both.items()):
        own = test[name].dtype
        if isinstance(own, pd.CategoricalDtype) and column.dtype != own:  # the two parts list different levels
            found = pd.Index(column.dropna().unique())
            known = own.categories.append(found.difference(own.categories))
            levels[position] = pd.CategoricalIndex(known, known, own.ordered)
        elif levels[position] is None and name in coded:
            levels[position] = pd.Index(column.dropna().unique()).sort_values()  # codes are labels, not amounts
    columns = replace(columns, levels=tuple(levels), dtypes=tuple(test.dtypes))

    matrices = [columns.encode(part) for part in (test, train) if part is not None]
    is_infinite = np.any([np.isinf(matrix).any(axis=0) for matrix in matrices], axis=0)
    if is_infinite.any():
        name = columns.names[is_infinite.argmax()]
        raise ValueError(f'The column "{name}" holds infinities. Replace them with a number, or with NaN.')
    return columns, matrices
