"""Yes-or-no conditions on one input each, of which rule lists and points scores are made."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lincore.base import Array
from lincore.runtime import lazy_sklearn as sklearn

MOST_CUTS = 150  # a rule list tries every pair of them
MOST_INPUTS = 100
PIECES = 10  # into which one number is cut
FEWEST_ROWS = 5  # on each side of a cut


@dataclass(frozen=True)
class Condition:
    position: int  # of the input
    cut: float
    is_above: bool

    def opposite(self) -> "Condition":
        return Condition(self.position, self.cut, not self.is_above)


def holding(conditions: Sequence[Condition], inputs: Array) -> Array:
    """1 where a row meets a condition, and else 0. The shape is (rows, conditions)."""
    positions = [condition.position for condition in conditions]
    cuts = np.array([condition.cut for condition in conditions])
    is_above = np.array([condition.is_above for condition in conditions], dtype=bool)
    return ((inputs[:, positions] > cuts) == is_above).astype(np.float32)


def candidates(inputs: Array, is_class: Array) -> list[Condition]:
    """The conditions "input > cut" that say most about the class. `is_class` has one column of 0 and 1 a class."""
    positions = _most_telling(inputs, is_class, MOST_INPUTS)
    labels = is_class.argmax(axis=1)
    found = [Condition(position, cut, True) for position in positions for cut in _cuts(inputs[:, position], labels)]
    return [found[place] for place in _most_telling(holding(found, inputs), is_class, MOST_CUTS)]


def _cuts(values: Array, labels: Array) -> list[float]:
    """Where a small tree would cut this input, and its middle, which may matter only together with another input."""
    distinct = np.unique(values)
    between = (distinct[1:] + distinct[:-1]) / 2
    if len(between) < 2:
        return between.tolist()
    tree = sklearn.tree.DecisionTreeClassifier(max_leaf_nodes=PIECES, min_samples_leaf=FEWEST_ROWS, random_state=0)
    nodes = tree.fit(values[:, None], labels).tree_
    wanted = np.append(nodes.threshold[nodes.feature == 0], np.median(values))
    return np.unique([between[np.abs(between - cut).argmin()] for cut in wanted]).tolist()


def _most_telling(columns: Array, is_class: Array, most: int) -> list[int]:
    """The positions of the columns that are most correlated with some class, in their own order."""
    if columns.shape[1] <= most:
        return list(range(columns.shape[1]))
    covariances = (is_class - is_class.mean(axis=0)).T.astype(columns.dtype) @ columns
    strength = np.abs(covariances).max(axis=0) / np.maximum(columns.std(axis=0), 1e-12)
    return np.sort(np.argsort(-strength, kind="stable")[:most]).tolist()
