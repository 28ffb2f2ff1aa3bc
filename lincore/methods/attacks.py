"""Adversarial examples: spend a small budget of change where the gradient says it hurts most."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from lincore.base import Array, generator, require_count, require_one_of
from lincore.methods.tables import in_model_order
from lincore.networks.convert import as_network
from lincore.networks.network import Network

ATTACKS = ("fgsm", "pgd", "virtual", "noise")
NORMS = ("linf", "l2")


@dataclass(frozen=True, eq=False)
class Attack:
    original: Array
    adversarial: Array

    @property
    def perturbation(self) -> Array:
        return np.nan_to_num(self.adversarial - self.original)


def _unit(directions: Array, norm: str) -> Array:
    """The change of size 1 that goes furthest along each direction."""
    if norm == "linf":
        return np.sign(directions)
    largest = np.abs(directions).max(axis=1, keepdims=True)
    directions = directions / np.where(largest > 0, largest, 1)  # a confident model's gradient underflows if squared
    return directions / np.maximum(np.linalg.norm(directions, axis=1, keepdims=True), 1)


def _project(change: Array, budget: float, norm: str) -> Array:
    if norm == "linf":
        return np.clip(change, -budget, budget)
    return change * (budget / np.maximum(np.linalg.norm(change, axis=1, keepdims=True), max(budget, 1e-300)))


def _loss_gradient(network: Network, rows: Array, target: Array) -> Array:
    """The gradient of the cross-entropy between `target` probabilities and the model's."""
    at_logits = network.outputs(rows) - target
    # These sum to 0. Taking the largest class's from the others keeps the digits that p − 1 loses.
    at_logits[np.arange(len(rows)), target.argmax(axis=1)] -= at_logits.sum(axis=1)
    return network.pull_back(rows, at_logits)


def attack(
    model: Any,
    X: Any,
    y: Any = None,
    *,
    method: str = "fgsm",
    budget: float = 0.1,
    norm: str = "linf",
    units: Any = 1.0,
    bounds: tuple[float, float] | None = None,
    steps: int = 10,
    random_state: int = 0,
) -> Attack:
    """Perturb a batch by at most `budget`, counted in each feature's `units`; a unit of 0 holds the feature.

    `fgsm` takes one step up the loss of the labels `y`, and `pgd` takes `steps` small ones. `virtual` needs no
    labels: it moves away from the model's own prediction. `noise` is a random change of the same size.
    """
    require_one_of("method", method, ATTACKS)
    require_one_of("norm", norm, NORMS)
    require_count("steps", steps, 1)
    if not 0 <= budget < np.inf:
        raise ValueError(f"budget must be a number of at least 0, not {budget!r}.")
    network, original = as_network(model), in_model_order(X, model)
    if not network.is_classifier or original.ndim < 2 or original[0].size != network.inputs:
        raise ValueError(f"An attack needs a classifier, and a batch of samples with {network.inputs} numbers each.")
    rows = original.reshape(len(original), -1)
    if bounds is not None and ((rows < bounds[0]) | (rows > bounds[1])).any():
        raise ValueError(f"X lies outside the bounds {bounds}.")
    is_number = model.columns.numeric if hasattr(model, "columns") else True  # text cannot move a little
    scale = np.ravel(units) * ~np.isnan(rows) * is_number

    def moved(change: Array) -> Array:
        return rows + change * scale if bounds is None else np.clip(rows + change * scale, *bounds)

    def uphill(change: Array, target: Array) -> Array:
        return _loss_gradient(network, moved(change), target) * scale

    before = network.outputs(rows)
    direction = generator(random_state, "attack").standard_normal(rows.shape) * (scale != 0)
    if method == "noise":
        change = budget * _unit(direction, norm)
    elif method == "virtual":
        for _ in range(3):  # power iteration towards the direction in which the prediction changes fastest
            direction = uphill(0.01 * _unit(direction, "l2"), before)
        change = budget * _unit(direction, norm)
        # That direction has two ends. Take the one that costs the predicted class more.
        ends = [network.outputs(moved(sign * change))[np.arange(len(rows)), before.argmax(axis=1)] for sign in (1, -1)]
        change *= np.where(ends[0] <= ends[1], 1, -1)[:, None]
    else:
        target = _one_hot(y, getattr(model, "classes_", np.arange(before.shape[1])), len(rows))
        count, stride = (1, budget) if method == "fgsm" else (steps, 2.5 * budget / steps)
        change = np.zeros_like(rows)
        for _ in range(count):
            change = _project(change + stride * _unit(uphill(change, target), norm), budget, norm)
    return Attack(original, moved(change).reshape(original.shape))


def _one_hot(y: Any, classes: Array, rows: int) -> Array:
    target = np.reshape(y, (-1, 1)) == classes
    if len(target) != rows or not target.any(axis=1).all():
        raise ValueError('y must hold one of the model\'s classes for each row. Without labels, use method="virtual".')
    return 1.0 * target
