"""A check on LIME: make each change that a weight describes, and ask the model itself."""

from typing import Any

import numpy as np
import pandas as pd

from lincore.base import Array, Predict
from lincore.methods.batches import one_at_a_time
from lincore.methods.lime.bins import shares_bin
from lincore.methods.lime.limits import natural_limits
from lincore.methods.outputs import Outputs, choose_class, model_outputs
from lincore.methods.tables import Columns, column_spread, sample_and_background, weighted_values

MOST_VALUES = 50  # that stand in for a feature's background


def actual_changes(
    predict_fn: Predict, x: Any, background: Any, *, class_index: int | None = None, discretize: bool = False
) -> pd.Series:
    """What the model really does when one feature changes as its LIME weight describes, and all others stay.

    Parameters
    ----------
    predict_fn, x, background, class_index, discretize
        As for `lime_tabular`.

    Returns
    -------
    Series
        For a number, the change in output for one standard deviation more, or less if a share has no room for that. For
        text or a blank, the output minus its mean over the background's values. With `discretize`, the mean output
        inside x's bin minus that outside it.

    Examples
    --------
    The parabola is flat at 0, but one standard deviation further on it has risen by 4.

    >>> actual_changes(lambda batch: batch[:, 0] ** 2, [0], [[-2], [2]]).tolist()
    [4.0]
    """
    columns, sample, rows = sample_and_background(x, background, predict_fn)
    return actual_on_matrix(model_outputs(predict_fn, columns), columns, sample, rows, class_index, discretize)


def actual_on_matrix(
    model: Outputs, columns: Columns, sample: Array, rows: Array, class_index: int | None, discretize: bool
) -> pd.Series:
    """`actual_changes` for rows that are already encoded."""
    raised = one_step_up(sample, rows)
    trials = [np.array([[0, sample[0], 0]])]  # the first changes nothing, and gives the output at x
    for feature, column in enumerate(rows.T):
        is_number = columns.numeric[feature]
        if discretize:
            is_inside = shares_bin(column, sample[feature], is_number)
            if not is_inside.all():
                trials.append(_trials(feature, column[is_inside], sign=1))
                trials.append(_trials(feature, column[~is_inside], sign=-1))
        elif is_number and not np.isnan(sample[feature]):
            trials.append(_trials(feature, raised[[feature]], sign=1))
        else:
            trials.append(_trials(feature, column, sign=-1))

    features, values, shares = np.vstack(trials).T
    outputs = one_at_a_time(model, sample, features.astype(int), values)
    chosen = outputs[:, choose_class(outputs[0], class_index)]
    changes = np.bincount(features.astype(int), shares * (chosen - chosen[0]), len(sample))
    return pd.Series(changes, list(columns.names), name="actual change")


def one_step_up(sample: Array, rows: Array) -> Array:
    """Each value plus one standard deviation, or as much of that as its limit allows."""
    return np.minimum(sample + column_spread(rows), natural_limits(sample, rows)[1])


def _trials(feature: int, values: Array, sign: int) -> Array:
    """Rows of (feature, a new value, its signed share of the mean). For too many values, quantiles stand in."""
    distinct, counts = weighted_values(values, MOST_VALUES)
    return np.column_stack([np.full(len(distinct), feature), distinct, sign * counts / counts.sum()])
