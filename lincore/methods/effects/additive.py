"""An additive model is intercept + shape₁(x₁) + shape₂(x₂) + …, so each shape can be read off by moving one feature."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lincore.base import Array
from lincore.methods.batches import one_at_a_time
from lincore.methods.effects.dependence import OneOutput
from lincore.methods.tables import weighted_values


@dataclass(frozen=True, eq=False)
class Shapes:
    output: OneOutput
    reference: Array  # any one row: in an additive model, the other features only shift a shape
    means: Array  # the mean output as each feature takes the rows' values
    intercept: float
    sizes: Array  # each shape's mean absolute value over the rows

    @classmethod
    def of(cls, output: OneOutput, rows: Array, most_values: int) -> "Shapes":
        """Read a model's shapes. Each has a mean of 0 over the rows, so the intercept is the mean output."""
        reference = rows[0]
        values, counts = zip(*(weighted_values(column, most_values) for column in rows.T), strict=True)
        found = _with_values(output, reference, values)
        means = np.array([np.average(outputs, weights=own) for outputs, own in zip(found, counts, strict=True)])
        sizes = [np.average(np.abs(f - mean), weights=own) for f, mean, own in zip(found, means, counts, strict=True)]
        start = output(reference[None])[0]
        return cls(output, reference, means, float(start + np.sum(means - start)), np.array(sizes))

    def at(self, values: Sequence[Array] | Array) -> list[Array]:
        """Each feature's shape, at its own values."""
        found = _with_values(self.output, self.reference, values)
        return [outputs - mean for outputs, mean in zip(found, self.means, strict=True)]

    def terms(self, rows: Array) -> Array:
        """What each feature adds, as [row, feature]. With the intercept, the terms sum to an additive output."""
        values, places = zip(*(np.unique(column, return_inverse=True) for column in rows.T), strict=True)
        return np.column_stack([effects[own] for effects, own in zip(self.at(values), places, strict=True)])


def _with_values(output: OneOutput, reference: Array, values: Sequence[Array] | Array) -> list[Array]:
    """The outputs when one feature of the reference at a time takes each of its values, computed in batches."""
    counts = [len(own) for own in values]
    positions = np.repeat(np.arange(len(counts)), counts)
    outputs = one_at_a_time(output, reference, positions, np.concatenate(list(values)))
    return np.split(outputs, np.cumsum(counts)[:-1])
