"""Shuffling a feature only among rows that are alike in the others (Molnar, König, Bischl and Casalicchio, 2024)."""

import numpy as np

from lincore.base import Array
from lincore.methods.tables import column_median, column_spread, commonest
from lincore.runtime import lazy_sklearn as sklearn

MOST_VALUES = 12  # of a text column
MOST_PREDICTORS = 60


class AlikeRows:
    """Finds, for some columns, groups of rows in which the other columns say little more about them."""

    def __init__(self, rows: Array, is_number: Array, leaf_size: int) -> None:
        parts = [_as_inputs(column, flag) for column, flag in zip(rows.T, is_number, strict=True)]
        self.inputs = np.hstack(parts)
        self.sources = np.repeat(np.arange(len(parts)), [part.shape[1] for part in parts])
        self.leaf_size = leaf_size

    def leaves(self, positions: list[int]) -> Array:
        """Each row's leaf in a tree that predicts these columns from the others."""
        is_own = np.isin(self.sources, positions)
        own, others = self.inputs[:, is_own], self.inputs[:, ~is_own]
        if not own.size or not others.size:
            return np.zeros(len(own), dtype=int)
        if others.shape[1] > MOST_PREDICTORS:  # keep the most correlated, since a tree is slow on a wide table
            strength = np.abs((own - own.mean(axis=0)).T @ others).max(axis=0) / np.maximum(others.std(axis=0), 1e-12)
            others = others[:, np.argsort(-strength, kind="stable")[:MOST_PREDICTORS]]
        tree = sklearn.tree.DecisionTreeRegressor(min_samples_leaf=self.leaf_size, random_state=0)
        return tree.fit(others, own).apply(others)


def within(leaves: Array, order: Array) -> Array:
    """Turn a shuffle of all rows into one in which each row takes its value from a row of its own leaf."""
    donors = np.empty_like(order)
    donors[np.argsort(leaves, kind="stable")] = order[np.argsort(leaves[order], kind="stable")]
    return donors


def _as_inputs(column: Array, is_number: bool) -> Array:
    """A number in standard deviations, or text as one input for each common value."""
    if is_number:
        centred = np.nan_to_num(column[:, None] - column_median(column[:, None]))
        return centred / (column_spread(centred)[0] or 1)
    codes = np.nan_to_num(column, nan=-1)
    return (codes[:, None] == commonest(codes, MOST_VALUES)).astype(float)
