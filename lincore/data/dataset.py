"""A dataset: training and test rows as matrices of floats, and the names that make them readable."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from lincore.base import Array, generator
from lincore.data.modality import Images, Modality, Table
from lincore.data.no_labels import NO_LABELS
from lincore.data.texts import TextColumn, Texts
from lincore.methods.tables import Columns, column_range
from lincore.runtime.cache import freeze

TEST_SHARE = 0.3


@dataclass(frozen=True, eq=False)
class Dataset:
    modality: Modality  # what kind of thing a sample is
    train: Array
    test: Array
    y_train: Array  # positions in `classes`, or a regression's values
    y_test: Array
    classes: tuple[str, ...]  # empty for a regression
    target: str
    name: str = ""
    title: str = ""
    key: Hashable = None  # equal keys mean equal contents
    default_features: tuple[str, ...] = ()  # empty for all
    default_plane: tuple[str, str] = ("", "")
    default_slice: str = ""
    default_positive: str = ""
    default_sample: int = 0
    groups: tuple[str, ...] = ()  # columns that describe people, as opposed to slices
    in_time_order: bool = False
    notes: tuple[str, ...] = ()  # what the reader did to a user's file
    origin: tuple[tuple[str, str], ...] = ()  # a user's file and how it was read, for links
    own_model: Any = None  # a user's fitted model
    has_training_rows: bool = True  # a user's model may come without; then `train` holds the test rows
    image_groups: pd.Categorical | None = None  # each test image's group, which no column can hold

    @property
    def has_labels(self) -> bool:
        return self.y_test is not NO_LABELS

    @property
    def reference(self) -> str:
        """A caption's word for the rows that give ranges, backgrounds and neighbours."""
        return "training" if self.has_training_rows else "held-out"

    @property
    def has_probabilities(self) -> bool:
        """False for a user's classifier that gives only scores, as `SVC()` does."""
        return self.own_model is None or self.own_model.adapter.gives != "scores"

    @property
    def output_noun(self) -> str:
        if self.is_regression:
            return "prediction"
        return "probability" if self.has_probabilities else "score"

    def output_name(self, index: int) -> str:
        if self.is_regression:
            return f"predicted {self.target}"
        return f"{'P' if self.has_probabilities else 'score'}({self.classes[index]})"

    @property
    def precision(self) -> float:
        """The share of a number that the model's arithmetic may lose."""
        return self.own_model.adapter.precision if self.own_model else float(np.finfo(float).eps)

    @property
    def nbytes(self) -> int:
        """The size that the cache counts. It cannot measure a user's model."""
        return self.train.nbytes + self.test.nbytes + self.modality.nbytes

    @property
    def X_train(self) -> Any:
        """A DataFrame for a table; an array (images, height, width) in [0, 1] for images; a list for texts."""
        return self.columns.decode(self.train)

    @property
    def X_test(self) -> Any:
        return self.columns.decode(self.test)

    @property
    def feature_names(self) -> list[str]:
        return list(self.modality.feature_names)

    @property
    def class_names(self) -> list[str]:
        return list(self.classes)

    @property
    def columns(self) -> Columns:
        return self.modality.columns

    @property
    def is_image(self) -> bool:
        return isinstance(self.modality, Images)

    @property
    def is_text(self) -> bool:
        return isinstance(self.modality, Texts)

    @property
    def is_regression(self) -> bool:
        return not self.classes

    @property
    def model_type(self) -> str:
        """How methods treat the outputs: as probabilities, or as they are."""
        return "classifier" if self.classes and self.has_probabilities else "regressor"

    @cached_property
    def ranges(self) -> Array:
        """(min, max) of each feature in the training rows."""
        return freeze(column_range(self.train))

    @cached_property
    def spans(self) -> Array:
        """max − min of each feature, and 0 for text, which cannot move a little."""
        return freeze(np.diff(self.ranges)[:, 0] * self.columns.numeric)

    @property
    def table_features(self) -> tuple[str, ...]:
        return self.modality.named_features

    @cached_property
    def movable_features(self) -> tuple[str, ...]:
        return tuple(name for position, name in enumerate(self.table_features) if self.spans[position] > 0)

    def select(self, features: Sequence[str]) -> "Dataset":
        if tuple(features) == self.table_features:
            return self
        positions = [self.columns.position(name) for name in features]
        return replace(
            self,
            key=(self.key, tuple(positions)),
            modality=self.modality.select(positions),
            train=self.train[:, positions],
            test=self.test[:, positions],
        )


def some_rows(count: int, most: int, classes: Array | None = None) -> Array:
    """The rows that a panel uses where it cannot afford them all. They are always the same ones.

    Parameters
    ----------
    count : int
        How many rows there are.
    most : int
        How many to keep, at most.
    classes : array, optional
        Each row's class. Each class then keeps its share, and none is lost.

    Returns
    -------
    array
        Row numbers, in their order.

    Examples
    --------
    >>> len(some_rows(1000, 200)), some_rows(3, 200).tolist()
    (200, [0, 1, 2])
    """
    if count <= most:
        return np.arange(count)
    order = generator(0, "some rows").permutation(count)
    if classes is not None:  # deal each class evenly along the order, starting at its very beginning
        by_class = pd.Series(order).groupby(classes[order])
        order = order[np.argsort((by_class.cumcount() / by_class.transform("size")).to_numpy(), kind="stable")]
    return np.sort(order[:most])


def split_rows(y: Array, regression: bool, in_time_order: bool) -> tuple[Array, Array]:
    """Training rows in their original order, and test rows: the last fifth in time, or else 30% of each class."""
    if in_time_order:
        return np.arange(len(y))[: -(len(y) // 5)], np.arange(len(y))[-(len(y) // 5) :]
    order = generator(0, "split").permutation(len(y))
    by_class = pd.Series(order).groupby(np.zeros(len(y)) if regression else y[order])
    held_out = (by_class.cumcount() < (TEST_SHARE * by_class.transform("size")).round()).to_numpy()
    return np.sort(order[~held_out]), generator(0, "test order").permutation(order[held_out])


def from_table(table: pd.DataFrame, target: str, *, regression: bool = False, **details: Any) -> Dataset:
    """Split a tidy table. `details` are the other fields of `Dataset`."""
    features = table.drop(columns=target)
    columns = Columns.of_frame(features)
    classes: tuple[str, ...] = ()
    if regression:
        y = table[target].to_numpy(dtype=float)
    else:
        labels = pd.Categorical(table[target])
        y, classes = labels.codes.astype(int), tuple(map(str, labels.categories))
    if details.get("own_model") is None:
        train, test = split_rows(y, regression, details.get("in_time_order", False))
    else:
        train = test = np.arange(len(y))
        details["has_training_rows"] = False
    return Dataset(
        modality=Table(columns),
        train=columns.encode(features.iloc[train]),  # encoding all rows first would double the memory
        test=columns.encode(features.iloc[test]),
        y_train=y[train],
        y_test=y[test],
        classes=classes,
        target=target,
        **details,
    )


def from_texts(texts: Sequence[str], labels: Any, target: str, *, regression: bool = False, **details: Any) -> Dataset:
    """Split texts, each with its label. They are split as a table of their positions."""
    column = TextColumn.of(texts)
    positions = pd.DataFrame({f"position of {target}": column.encode(texts)[:, 0], target: pd.Series(labels).array})
    return replace(from_table(positions, target, regression=regression, **details), modality=Texts(column))


def from_images(images: Array, labels: Array, classes: Sequence[str], target: str, **details: Any) -> Dataset:
    """Split images, grey or colour, with values from 0 to 1. `labels` are positions in `classes`."""
    if images.ndim not in (3, 4) or not 0 <= images.min() <= images.max() <= 1:
        raise ValueError("Images must be an array (images, height, width[, channels]) with values from 0 to 1.")
    rows = images.reshape(len(images), -1).astype(float)
    train, test = split_rows(labels, regression=False, in_time_order=False)
    return Dataset(
        modality=Images(Columns.of_shape(images.shape[1:])),
        train=rows[train],
        test=rows[test],
        y_train=labels[train],
        y_test=labels[test],
        classes=tuple(map(str, classes)),
        target=target,
        **details,
    )
