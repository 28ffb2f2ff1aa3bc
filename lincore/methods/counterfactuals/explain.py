"""Counterfactuals (Wachter et al., 2017): the rows nearest to x for which the model decides otherwise.

minimise  Σⱼ |x′ⱼ − xⱼ| / spreadⱼ   such that the model gives the target for x′
"""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from lincore.base import Array, Predict, generator, require_count
from lincore.methods.counterfactuals.constraints import Constraints, blank_features
from lincore.methods.counterfactuals.search import Search
from lincore.methods.outputs import Outputs, model_outputs
from lincore.methods.tables import Columns, sample_and_background
from lincore.words import listing

Target = int | tuple[float, float] | None
_TINY = np.finfo(float).tiny


@dataclass(frozen=True, eq=False)
class Counterfactuals:
    rows: pd.DataFrame  # nearest first
    changes: pd.DataFrame  # a line for each changed value: its counterfactual (from 1), feature, from, to and distance
    distances: Array
    reason: str  # why there are no rows
    tried: int  # how many rows the model was asked about


def counterfactuals(
    predict_fn: Predict,
    x: Any,
    background: Any,
    *,
    target: Target = None,
    fixed: Iterable[Hashable] = (),
    ranges: Mapping[Any, Any] | None = None,
    realistic: bool = True,
    count: int = 3,
    random_state: int = 0,
) -> Counterfactuals:
    """The smallest changes to one row that change the model's decision. It needs no gradient, so trees will do.

    Parameters
    ----------
    predict_fn : function
        From a batch to probabilities, or to a regressor's values.
    x : Series, dict, array or one-row DataFrame
        The sample. Its blanks stay blank.
    background : DataFrame or array
        Rows that give each feature's range, text values and standard deviation. Whole numbers stay whole.
    target : int or (low, high), optional
        The position of the class to reach; by default, any other. For a regressor, the values to reach.
    fixed : list
        Features that may not change.
    ranges : dict, optional
        For a feature, a tuple (low, high) or a list of allowed values. Every row keeps to it, even if `x` does not.
    realistic : bool
        Keep to pairs of values that the background supports, and let no feature called "age" fall, unless it has a
        range. If False, each feature moves by itself, and a man may be told to become a wife.
    count : int
        How many rows to find at most. None changes all the features that a nearer one does.
    random_state : int
        Fixes the search, which is random, and may miss a nearer row.

    Returns
    -------
    Counterfactuals
        `.rows` is a DataFrame, nearest first, and `.changes` lists what differs from `x`. `.distances` add up each
        number's change in standard deviations, and 1 for each change of text. If there are no rows, `.reason` says why.

    Examples
    --------
    >>> people = pd.DataFrame({"income": [10, 20, 60], "debt": [0, 5, 10]})
    >>> def approve(rows):
    ...     yes = rows["income"] - 2 * rows["debt"] > 25
    ...     return np.column_stack([~yes, yes])
    >>> counterfactuals(approve, people.iloc[1], people, fixed=["debt"]).rows
       income  debt
    0      36     5
    """
    require_count("count", count, 1)
    columns, sample, rows = sample_and_background(x, background, predict_fn)
    if len(columns.shape) > 1:
        raise ValueError("Counterfactuals are for tables. For images, use attack.")
    constraints = Constraints.of(columns, sample, rows, fixed, ranges or {}, realistic)
    outputs = model_outputs(predict_fn, columns)
    return counterfactuals_on_matrix(outputs, columns, constraints, rows, target, count, random_state)


def counterfactuals_on_matrix(
    outputs: Outputs,
    columns: Columns,
    constraints: Constraints,
    background: Array,
    target: Target,
    count: int,
    seed: int,
) -> Counterfactuals:
    at_x = outputs(constraints.x[None])
    shortfall = _shortfall(at_x[0], target)
    search = Search(lambda rows: shortfall(outputs(rows)), constraints, generator(seed, "counterfactuals"))
    found = np.empty((0, len(constraints.x)))
    if shortfall(at_x)[0] == 0:
        reason = "The model already gives the target for this sample, so nothing needs to change."
    elif not constraints.free:
        reason = "No feature may change: each is fixed, blank or constant."
    else:
        found = search.run(background, count)
        free = listing([columns.names[position] for position in constraints.free], most=3)
        reason = f"None of {search.tried:,} changes to {free}, within the allowed values, reaches the target."
        if constraints.support:
            reason += " Only realistic rows were tried: realistic=False allows any."
        if blanks := blank_features(columns, constraints.x):
            reason += f" Blanks stay blank, so none changes {listing(blanks, most=3)}."

    costs = constraints.costs(found)
    return Counterfactuals(
        rows=columns.frame(found),
        changes=_changes(columns, constraints.x, found, costs),
        distances=costs.sum(axis=1),
        reason="" if len(found) else reason,
        tried=search.tried,
    )


def _shortfall(at_x: Array, target: Any) -> Callable[[Array], Array]:
    """From a batch's outputs to how far each is from the target. It is 0 only where the target is met."""
    if len(at_x) == 1:
        is_pair = isinstance(target, tuple | list) and len(target) == 2
        if not (is_pair and all(isinstance(end, Real) for end in target) and target[0] <= target[1]):
            raise ValueError(
                f"predict_fn returns one number a row, as a regressor does, so target must be (low, high), not "
                f'{target!r}. For a classifier, pass model.predict_proba, or task="classification".'
            )
        return lambda outputs: np.abs(outputs[:, 0] - np.clip(outputs[:, 0], *target))

    classes = np.arange(len(at_x))
    if target is not None and not (isinstance(target, Integral) and int(target) in classes):
        raise ValueError(f"target must be a class's position, from 0 to {classes[-1]}, not {target!r}.")
    is_wanted = classes != at_x.argmax() if target is None else classes == target

    def behind(outputs: Array) -> Array:
        gap = outputs[:, ~is_wanted].max(axis=1) - outputs[:, is_wanted].max(axis=1)
        return np.where(is_wanted[outputs.argmax(axis=1)], 0.0, np.maximum(gap, _TINY))

    return behind


def _changes(columns: Columns, x: Array, found: Array, costs: Array) -> pd.DataFrame:
    lines = []
    for number, position in np.argwhere(costs > 0):
        before, after = columns.values(position, np.array([x[position], found[number, position]]))
        lines.append((number + 1, columns.names[position], before, after, costs[number, position]))
    table = pd.DataFrame(lines, columns=["counterfactual", "feature", "from", "to", "distance"], dtype=object)
    return table.astype({"counterfactual": int, "distance": float})
