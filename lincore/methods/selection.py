"""Choosing features: by the Lasso's penalty, or greedily by validation score."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from sklearn.linear_model import lasso_path

from lincore.base import Array
from lincore.progress import track


def lasso_weights(inputs: Array, target: Array, penalties: Sequence[float]) -> Array:
    """Weights, shape (penalties, inputs). A penalty is a share of the smallest one that zeroes every weight."""
    inputs, target = inputs - inputs.mean(axis=0), target - target.mean()
    largest = np.abs(inputs.T @ target).max() / len(target)
    if largest == 0:
        return np.zeros((len(penalties), inputs.shape[1]))
    order = np.argsort(penalties)[::-1]  # the path runs from the largest penalty down
    path = lasso_path(inputs, target, alphas=largest * np.asarray(penalties)[order], max_iter=20_000, tol=1e-3)[1].T
    return np.where(np.abs(path) < 1e-12 * largest, 0.0, path)[np.argsort(order)]


def greedy_selection(score: Callable[[list[int]], float], names: Sequence[str], forward: bool) -> pd.DataFrame:
    """Add the feature that helps most, or drop the one that is missed least, until none is left to move."""
    everything = list(range(len(names)))
    kept = [] if forward else everything
    steps = [] if forward else [(len(kept), "all", score(kept))]
    for _ in track(range(len(names) if forward else len(names) - 1)):
        movable = [feature for feature in everything if (feature in kept) != forward]
        tries = {feature: score(sorted(set(kept) ^ {feature})) for feature in movable}
        best = max(tries, key=tries.__getitem__)
        kept = sorted(set(kept) ^ {best})
        steps.append((len(kept), f"{'add' if forward else 'drop'} {names[best]}", tries[best]))
    return pd.DataFrame(steps, columns=["features kept", "step", "validation score"])
