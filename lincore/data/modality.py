"""What kind of thing a sample is: a row of a table, an image of any size, or a text (in `texts.py`).

A modality knows a sample's parts, their names, how to switch them off, and how to hand a sample to a model.
Whatever needs a figure is in `panels/displays/`, or is a `functools.singledispatch` function in its topic.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from lincore.base import Array
from lincore.methods.parts import Parts
from lincore.methods.shapley.games import superpixels
from lincore.methods.tables import Columns
from lincore.runtime.cache import freeze

BRIGHTNESS = "brightness"
MOST_GROUPS = 20
PATCHES_A_SIDE = 7  # at most
COLOURS = ("red", "green", "blue")
HUGE = 20_000  # numbers in a sample: a photograph, on which a model takes a tenth of a second


@dataclass(frozen=True, eq=False)
class Modality(ABC):
    columns: Columns

    # The words that a caption needs.
    sample_noun: ClassVar[str]
    value_noun: ClassVar[str]  # one number that L or an attack moves
    part_noun: ClassVar[str]  # what LIME and Shapley values switch off
    block_noun: ClassVar[str]  # what permutation importance shuffles

    bounds: ClassVar[tuple[float, float]]  # of any value
    is_heavy: ClassVar[bool]  # a sample has so many values that a method can afford fewer samples
    has_units: ClassVar[bool]  # each feature has its own, so they are standardised before they are compared
    is_on_or_off: ClassVar[bool]  # a part is either there or gone; otherwise it takes the background's values

    @cached_property
    def feature_names(self) -> tuple[str, ...]:
        """A name for each column of the matrix."""
        return tuple(map(str, self.columns.names))

    @property
    def named_features(self) -> tuple[str, ...]:
        """The features that a user can choose and edit one by one."""
        return ()

    @property
    @abstractmethod
    def blocks(self) -> dict[Hashable, list[int]]:
        """The columns that make up each block."""

    @property
    @abstractmethod
    def properties(self) -> list[str]:
        """What samples can be sliced by."""

    @abstractmethod
    def read(self, name: str, rows: Array) -> pd.Series:
        """One of those properties for each row, as floats or as text."""

    @abstractmethod
    def as_input(self, row: Array) -> Any:
        """One row of the matrix, as a user would pass one sample."""

    @abstractmethod
    def parts(self, row: Array, background: Array, off: str) -> Parts:
        """A sample's parts, and what they become when they are off. `off` is the setting of that name."""

    @abstractmethod
    def part_names(self, row: Array) -> list[str]:
        """What a figure calls each part of this sample."""

    @property
    def nbytes(self) -> int:
        """What it holds beside the matrix."""
        return 0

    @property
    def is_huge(self) -> bool:
        return len(self.columns.names) > HUGE

    def select(self, positions: Sequence[int]) -> "Table":
        """Some of the columns alone, which make a table whatever they came from."""
        return Table(self.columns.select(positions))

    def afford(self, light: int, heavy: int) -> int:
        """How many samples a method may use."""
        return heavy if self.is_heavy else light


class Table(Modality):
    sample_noun = "row"
    value_noun = "numeric feature"
    part_noun = "feature"
    block_noun = "feature"
    bounds = (-math.inf, math.inf)
    is_heavy = False
    has_units = True
    is_on_or_off = False

    @property
    def named_features(self) -> tuple[str, ...]:
        return self.feature_names

    @property
    def blocks(self) -> dict[Hashable, list[int]]:
        return {name: [position] for position, name in enumerate(self.columns.names)}

    @property
    def properties(self) -> list[str]:
        columns = zip(self.feature_names, self.columns.levels, strict=True)
        return [name for name, levels in columns if levels is None or len(levels) <= MOST_GROUPS]

    def read(self, name: str, rows: Array) -> pd.Series:
        position = self.columns.position(name)
        if self.columns.numeric[position]:
            return pd.Series(rows[:, position])
        return pd.Series(self.columns.values(position, rows[:, position])).map(str, na_action="ignore").astype(object)

    def as_input(self, row: Array) -> Any:
        """A DataFrame of one row."""
        return self.columns.decode(row[None])

    def parts(self, row: Array, background: Array, off: str) -> Parts:
        return Parts.of_row(row, background)

    def part_names(self, row: Array) -> list[str]:
        return [self.part_name(row, position) for position in range(len(row))]

    def part_name(self, row: Array, position: int) -> str:
        name = self.feature_names[position]
        if np.isnan(row[position]):
            return f"{name} = blank"
        if self.columns.numeric[position]:
            return f"{name} = {row[position]:.6g}"
        return f"{name} = {self.columns.values(position, row[[position]])[0]}"


class Images(Modality):
    """Grey (height, width) or colour (height, width, channels), with values from 0 to 1."""

    sample_noun = "image"
    value_noun = "pixel"
    part_noun = "superpixel"
    block_noun = "patch"
    bounds = (0, 1)
    is_heavy = True
    has_units = False
    is_on_or_off = True

    @cached_property
    def feature_names(self) -> tuple[str, ...]:
        if self.columns.shape[2:] == (len(COLOURS),):
            pixels = range(math.prod(self.columns.shape[:2]))
            return tuple(f"pixel {pixel} ({colour})" for pixel in pixels for colour in COLOURS)
        return tuple(f"pixel {name}" for name in self.columns.names)

    @cached_property
    def patches(self) -> Array:
        """For each pixel, the number of its square patch, counted row by row. `values[patches]` paints them."""
        side = math.ceil(max(self.columns.shape[:2]) / PATCHES_A_SIDE)  # patches at the far edges may be cut short
        down, across = np.indices(self.columns.shape[:2]) // side
        return freeze(down * (across.max() + 1) + across)

    @cached_property
    def blocks(self) -> dict[Hashable, list[int]]:
        channels = math.prod(self.columns.shape[2:])
        patch_of_column = self.patches.ravel().repeat(channels)
        return {patch: np.flatnonzero(patch_of_column == patch).tolist() for patch in range(self.patches.max() + 1)}

    @property
    def properties(self) -> list[str]:
        return [BRIGHTNESS]

    def read(self, name: str, rows: Array) -> pd.Series:
        return pd.Series(rows.mean(axis=1))

    def as_input(self, row: Array) -> Array:
        """An array of the image's shape."""
        return row.reshape(self.columns.shape)

    def parts(self, row: Array, background: Array, off: str) -> Parts:
        image = self.as_input(row)
        return Parts.of_image(image, *superpixels(image, off))

    def part_names(self, row: Array) -> list[str]:
        segments, _ = superpixels(self.as_input(row))
        return [f"superpixel {label}" for label in range(segments.max() + 1)]
