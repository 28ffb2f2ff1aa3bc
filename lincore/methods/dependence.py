"""Partial dependence: set a feature to each value of a grid, in every row, and watch the output."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lincore.base import Array, Predict, require_count
from lincore.methods.batches import chunks
from lincore.methods.outputs import choose_class, model_outputs
from lincore.methods.tables import Columns, as_matrix


@dataclass(frozen=True, eq=False)
class PartialDependence:
    feature: Hashable
    grid: Array
    individual: Array  # [row, grid point]: the ICE curves

    @property
    def average(self) -> Array:
        return self.individual.mean(axis=0)


def _grid(columns: Columns, rows: Array, position: int, points: int) -> Array:
    require_count("grid_resolution", points, 2)
    values = rows[~np.isnan(rows[:, position]), position]
    distinct = np.unique(values)
    if len(distinct) == 0:
        raise ValueError(f"The feature {columns.names[position]!r} is blank in every row.")
    if len(distinct) <= points or not columns.numeric[position]:
        return distinct
    low, high = np.percentile(values, [5, 95])
    grid = np.linspace(low, high, points) if low < high else np.linspace(distinct[0], distinct[-1], points)
    return np.unique(grid.round()) if (distinct == distinct.round()).all() else grid


def _sweep(
    predict_fn: Predict, columns: Columns, rows: Array, positions: list[int], grid: Array, class_index: int | None
) -> Array:
    """The output for every row at every row of `grid`, shape (grid points, rows)."""
    outputs, results = model_outputs(predict_fn, columns), np.empty((len(grid), len(rows)))
    for part in chunks(len(grid), rows.shape[1], len(rows)):
        copies = np.repeat(rows[None], len(grid[part]), axis=0)
        copies[:, :, positions] = grid[part, None]
        found = outputs(np.concatenate(copies))
        chosen = -1 if class_index is None else choose_class(found[0], class_index)
        results[part] = found[:, chosen].reshape(len(copies), -1)
    return results


def partial_dependence(
    predict_fn: Predict, X: Any, feature: Hashable, *, class_index: int | None = None, grid_resolution: int = 50
) -> PartialDependence:
    """`feature` is a name or a position. `class_index=None` is the last class."""
    columns, rows = as_matrix(X, predict_fn)
    position = columns.position(feature)
    grid = _grid(columns, rows, position, grid_resolution)
    individual = _sweep(predict_fn, columns, rows, [position], grid[:, None], class_index).T
    return PartialDependence(columns.names[position], np.asarray(columns.values(position, grid)), individual)


def joint_dependence(
    predict_fn: Predict,
    X: Any,
    features: tuple[Hashable, Hashable],
    *,
    class_index: int | None = None,
    grid_resolution: int = 15,
) -> pd.DataFrame:
    """The average output for two features: the first across the columns, the second down the rows."""
    columns, rows = as_matrix(X, predict_fn)
    positions = [columns.position(feature) for feature in features]
    if len(positions) != 2 or positions[0] == positions[1]:
        raise ValueError(f"features must name two different features, not {features!r}.")
    grids = [_grid(columns, rows, position, grid_resolution) for position in positions]
    pairs = np.stack(np.meshgrid(*grids), axis=-1).reshape(-1, 2)
    average = _sweep(predict_fn, columns, rows, positions, pairs, class_index).mean(axis=1)
    across, down = (
        pd.Index(columns.values(position, grid), name=columns.names[position])
        for position, grid in zip(positions, grids, strict=True)
    )
    return pd.DataFrame(average.reshape(len(down), -1), index=down, columns=across)
