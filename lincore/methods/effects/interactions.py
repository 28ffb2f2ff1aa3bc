"""Friedman and Popescu's H² (2008): how much of two features' joint effect their two single effects leave over."""

import math
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from lincore.base import Array, Predict, generator, require_count
from lincore.methods.batches import chunks, in_chunks
from lincore.methods.effects.dependence import OneOutput, one_output, sweep
from lincore.methods.ranking import STANDARD_ERRORS
from lincore.methods.tables import as_matrix

ROUNDING = 1e-12  # of the output's size
FEWEST_PARTNERS = 3


@dataclass(frozen=True, eq=False)
class InteractionStrength:
    first: Hashable
    second: Hashable | None  # None for all the others
    joint: Array  # the centred joint dependence, at each row
    left_over: Array  # the part of it that the two single ones do not give
    size: float
    share: float
    size_interval: tuple[float, float]  # where the value on all the rows lies; no width if it is that value
    share_interval: tuple[float, float]


def interaction_strength(
    predict_fn: Predict,
    X: Any,
    first: Hashable,
    second: Hashable | None = None,
    *,
    class_index: int | None = None,
    random_state: int = 0,
    max_rows: int = 500,
) -> InteractionStrength:
    """How far the effect of one feature depends on another, or on all the others.

    Parameters
    ----------
    predict_fn : callable
        Takes a batch like `X`, and returns probabilities or a regressor's values.
    X : DataFrame or array
        The rows at which partial dependence is computed, and over which it is averaged.
    first, second : name or position
        The two features. Without `second`, all the other features stand in its place.
    class_index : int, optional
        The output to watch. By default, the last class.
    random_state : int
        The seed of the pairs of rows that are drawn from a longer `X`.
    max_rows : int
        Up to this many rows, each is paired with every other, and the result is exact. From a longer `X`, as many
        pairs are drawn. The work grows with the square of this number.

    Returns
    -------
    InteractionStrength
        `.share` is H²: 0 if the effects add up, and 1 if neither has any effect alone. It can pass 1. `.size` is the
        interaction's root mean square, in the output's units. Read both: a large share can be a share of nothing.
        `.share_interval` and `.size_interval` hold the values on all of `X` about 19 times in 20.

    Examples
    --------
    >>> X = [[-1, -1], [-1, 1], [1, -1], [1, 1]]
    >>> interaction_strength(lambda rows: rows[:, 0] + rows[:, 1], X, 0, 1).share
    0.0
    >>> product = interaction_strength(lambda rows: 3 * rows[:, 0] * rows[:, 1], X, 0, 1)
    >>> product.share, product.size
    (1.0, 3.0)
    """
    require_count("max_rows", max_rows, 2)
    columns, rows = as_matrix(X, predict_fn)
    crossing = cross(one_output(predict_fn, columns, class_index), rows, columns.names, max_rows, random_state)
    if second is None:
        return crossing.with_the_rest(columns.position(first))
    if columns.position(first) == columns.position(second):
        raise ValueError(f"first and second must be two different features, not {first!r} twice.")
    return crossing.between(columns.position(first), columns.position(second))


def cross(
    output: OneOutput, rows: Array, names: tuple[Hashable, ...], max_rows: int, seed: int
) -> "Crossing | DrawnCrossing":
    if len(rows) <= max_rows:
        return Crossing(output, rows, names)
    return DrawnCrossing(output, rows, names, max_rows, generator(seed, "interaction"))


class Crossing:
    """Computes H² exactly, by giving each row's values to every other row. It caches single features' results."""

    def __init__(self, output: OneOutput, rows: Array, names: tuple[Hashable, ...]) -> None:
        self.output = output
        self.rows = rows
        self.names = names
        self._single = cache(lambda position: self._crossed([position]))

    def between(self, first: int, second: int) -> InteractionStrength:
        joint = self._crossed([first, second]).mean(axis=1)
        separate = self._single(first).mean(axis=1) + self._single(second).mean(axis=1)
        return _strength(self.names[first], self.names[second], joint, separate)

    def with_the_rest(self, first: int) -> InteractionStrength:
        outputs = self._single(first)
        separate = outputs.mean(axis=1) + outputs.mean(axis=0)  # the dependence on the feature, and on the rest
        return _strength(self.names[first], None, outputs.diagonal(), separate)

    def _crossed(self, positions: list[int]) -> Array:
        """[i, k]: the output for row k with row i's values at `positions`. No row is asked about twice."""
        rest = self.rows.copy()
        rest[:, positions] = 0
        values, value_of_row = np.unique(self.rows[:, positions], axis=0, return_inverse=True)
        rests, rest_of_row = np.unique(rest, axis=0, return_inverse=True)
        return sweep(self.output, rests, positions, values)[np.ix_(value_of_row.ravel(), rest_of_row.ravel())]


def _strength(first: Hashable, second: Hashable | None, joint: Array, separate: Array) -> InteractionStrength:
    least = ROUNDING * np.abs(joint).max()
    left_over = _centred(joint - separate, least)
    joint = _centred(joint, least)
    size = float(np.sqrt(np.mean(left_over**2)))
    share = _ratio(size**2, np.mean(joint**2))
    return InteractionStrength(first, second, joint, left_over, size, share, (size, size), (share, share))


class DrawnCrossing:
    """Estimates H² by giving each of many rows' values to a few random partners.

    A small table that is crossed in full would miss the rare values, which often interact most.
    """

    def __init__(
        self, output: OneOutput, rows: Array, names: tuple[Hashable, ...], max_rows: int, rng: np.random.Generator
    ) -> None:
        self.output = output
        self.rows = rows
        self.names = names
        count = min(len(rows), max(2, max_rows**2 // max(FEWEST_PARTNERS, max_rows // 25)))
        self.givers, self.weights = _draw_rows(rows, count, rng)
        self.partners = rng.integers(len(rows), size=(count, max(2, max_rows**2 // count)))
        self._single = cache(lambda position: self._crossed([position]))

        drawn = np.union1d(self.givers, self.partners)
        self.unchanged = np.zeros(len(rows))
        self.unchanged[drawn] = in_chunks(output, rows[drawn])

    def between(self, first: int, second: int) -> InteractionStrength:
        both = self._crossed([first, second])
        return self._strength(first, self.names[second], both, self._single(second))

    def with_the_rest(self, first: int) -> InteractionStrength:
        rest = [position for position in range(len(self.names)) if position != first]
        return self._strength(first, None, self.unchanged[self.givers, None], self._crossed(rest))

    def _crossed(self, positions: list[int]) -> Array:
        """[i, k]: the output for giver i's k-th partner, with the giver's values at `positions`."""
        givers = np.repeat(self.givers, self.partners.shape[1])
        outputs = []
        for part in chunks(len(givers), len(self.names)):
            mixed = self.rows[self.partners.ravel()[part]]
            mixed[:, positions] = self.rows[givers[part, None], positions]
            outputs.append(self.output(mixed))
        return np.concatenate(outputs).reshape(self.partners.shape)

    def _strength(self, first: int, second: Hashable | None, both: Array, second_alone: Array) -> InteractionStrength:
        """Estimate the joint dependence and the interaction. Averages over all partners would give them exactly."""
        neither = self.unchanged[self.partners]
        least = ROUNDING * np.abs(neither).max()
        joint = _centred(both - neither, least, self.weights)
        left_over = _centred(both - self._single(first) - second_alone + neither, least, self.weights)

        low, square, high = _variance_of_means(left_over, self.weights)
        least_joint, joint_square, most_joint = _variance_of_means(joint, self.weights)
        sizes = (math.sqrt(low), math.sqrt(high))
        shares = (_ratio(low, most_joint), math.inf if high > 0 == least_joint else _ratio(high, least_joint))
        by_row = (joint.mean(axis=1), left_over.mean(axis=1))
        share = max(shares[0], _ratio(square, joint_square))
        return InteractionStrength(self.names[first], second, *by_row, math.sqrt(square), share, sizes, shares)


def _draw_rows(rows: Array, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Row numbers, and the share of the table that each stands for. The rows with the rarest values are all taken."""
    surprise = np.zeros(len(rows))
    for column in rows.T:
        _, value_of_row, counts = np.unique(column, return_inverse=True, return_counts=True)
        surprise -= np.log(counts[value_of_row])
    rare, usual = np.split(np.argsort(-surprise, kind="stable"), [count // 5])
    drawn = rng.choice(usual, count - len(rare), replace=False)
    stands_for = np.repeat([1, len(usual) / len(drawn)], [len(rare), len(drawn)])
    return np.concatenate([rare, drawn]), stands_for / len(rows)


def _variance_of_means(draws: Array, weights: Array) -> tuple[float, float, float]:
    """Estimate the variance of the rows' true means from a few centred draws each, as (low, estimate, high).

    Squaring a row's mean would square its noise too. In the product of two different draws, the noise averages out.
    """
    count = draws.shape[1]
    products = (draws.sum(axis=1) ** 2 - (draws**2).sum(axis=1)) / (count * (count - 1))
    variance = max(0.0, float(weights @ products))
    reach = STANDARD_ERRORS * float(np.linalg.norm(weights * (products - variance)))
    # A few rare rows may carry it all, and the draw may have missed them. Allow for one as strong as any pair seen.
    missed = float(np.max(weights[:, None] * draws**2))
    return max(0.0, variance - reach), variance, variance + reach + missed


def _ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else 0.0


def _centred(values: Array, least: float, weights: Array | None = None) -> Array:
    """The values minus their mean, with rows weighted. They become 0 if they spread no more than `least`."""
    mean = np.average(values, axis=0, weights=weights).mean()
    return values - mean if np.ptp(values) > least else np.zeros(values.shape)
