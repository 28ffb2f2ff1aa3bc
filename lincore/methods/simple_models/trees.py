"""Read a scikit-learn tree in the data's own names and units, whatever scaled or encoded its inputs."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lincore.base import Array
from lincore.methods.batches import one_at_a_time
from lincore.methods.tables import Columns, column_range
from lincore.words import listing, measured

LEAF = -1  # scikit-learn's child of a leaf


@dataclass(frozen=True)
class Question:
    feature: str
    test: str  # such as "≤ 2.45" or "is Male"
    yes_goes_left: bool = True

    def __str__(self) -> str:
        return f"{self.feature} {self.test}?"


@dataclass(frozen=True, eq=False)
class Node:
    depth: int
    rows: int
    value: Array  # each class's share of the rows, or their one mean
    question: Question | None = None  # None in a leaf
    yes: int = LEAF
    no: int = LEAF


class Inputs:
    """Finds the column behind each input of a tree, by changing one column at a time and watching the inputs."""

    def __init__(self, prepare: Callable[[Array], Array], columns: Columns, rows: Array, names: Sequence[str]) -> None:
        """`prepare` turns rows of the matrix into the tree's inputs. `names` are for inputs that mix columns."""
        self.columns = columns
        self.names = names
        lowest, highest = column_range(rows).T
        self.tried = [
            np.linspace(lowest[position], highest[position], 3) if is_number else np.unique(column[~np.isnan(column)])
            for position, (column, is_number) in enumerate(zip(rows.T, columns.numeric, strict=True))
        ]
        start = np.array([values[0] if len(values) else np.nan for values in self.tried])
        changed = np.repeat(np.arange(len(start)), [len(values) for values in self.tried])
        inputs = one_at_a_time(prepare, start, changed, np.concatenate(self.tried)).astype(float)
        self.responses = [inputs[changed == position] for position in range(len(start))]
        self.moves = np.array([(found != found[:1]).any(axis=0) for found in self.responses])  # [column, input]

    def question(self, tree_input: int, threshold: float) -> Question:
        """What "is this input at most the threshold?" asks of the data."""
        as_it_is = Question(self.names[tree_input], f"≤ {measured(threshold, 4)}")
        sources = np.flatnonzero(self.moves[:, tree_input])
        if len(sources) != 1:
            return as_it_is
        position = int(sources[0])
        feature = feature_label(self.columns, position)
        tried = self.tried[position]
        response = self.responses[position][:, tree_input]
        if math.isinf(threshold):  # how scikit-learn sets blanks apart
            return Question(feature, "is blank", yes_goes_left=False)
        if not self.columns.numeric[position]:
            return _about_text(feature, self.columns.values(position, tried), response <= threshold)

        low, middle, high = response
        if abs(middle - (low + high) / 2) > 1e-4 * abs(high - low):  # not just another unit
            return as_it_is
        span = tried[-1] - tried[0]
        cut = tried[0] + span * (threshold - low) / (high - low)
        return Question(feature, f"≤ {cut_text(cut, span)}", yes_goes_left=bool(high > low))


def feature_label(columns: Columns, position: int) -> str:
    name = columns.names[position]
    return name if isinstance(name, str) else f"feature {name}"


def cut_text(cut: float, span: float) -> str:
    """A threshold as text. Rounding to about a 100,000th of the feature's range removes float32's error."""
    decimals = 5 - math.floor(math.log10(span)) - 1
    return measured(round(cut, decimals), 12)


def _about_text(feature: str, levels: Any, goes_left: Array) -> Question:
    """Name the side that has fewer values. A blank in a one-hot input goes left, so a tie names the right."""
    if goes_left.all() or not goes_left.any():
        return Question(feature, "is blank", yes_goes_left=not goes_left.any())
    names_left = bool(goes_left.sum() < (~goes_left).sum())
    named = np.asarray(levels)[goes_left == names_left]
    text = str(named[0]) if len(named) == 1 else f"one of {listing(named)}"
    return Question(feature, f"is {text}", yes_goes_left=names_left)


def read_tree(estimator: Any, inputs: Inputs) -> list[Node]:
    """A tree's nodes, in scikit-learn's order. The root is node 0."""
    tree = estimator.tree_
    depths = tree.compute_node_depths() - 1
    nodes = []
    for number, (left, right) in enumerate(zip(tree.children_left, tree.children_right, strict=True)):
        counted = (int(depths[number]), int(tree.n_node_samples[number]), tree.value[number, 0].copy())
        if left == LEAF:
            nodes.append(Node(*counted))
            continue
        question = inputs.question(tree.feature[number], tree.threshold[number])
        yes, no = (left, right) if question.yes_goes_left else (right, left)
        nodes.append(Node(*counted, question, int(yes), int(no)))
    return nodes


def path_of(estimator: Any, one_input: Any) -> list[int]:
    """The nodes that one prepared row passes, from the root to its leaf."""
    return sorted(estimator.decision_path(one_input).indices.tolist())


def as_table(nodes: Sequence[Node], value_names: Sequence[str], path: Sequence[int] = ()) -> pd.DataFrame:
    table = pd.DataFrame(
        {
            "depth": [node.depth for node in nodes],
            "question": [str(node.question or "") for node in nodes],
            "if yes": pd.array([node.yes if node.question else None for node in nodes], dtype="Int64"),
            "if no": pd.array([node.no if node.question else None for node in nodes], dtype="Int64"),
            "rows": [node.rows for node in nodes],
            "on the path": np.isin(np.arange(len(nodes)), path),
        }
    )
    values = pd.DataFrame([node.value for node in nodes], columns=list(value_names))
    return table.join(values).rename_axis("node")
