"""Gradients of a smooth model's output, and their integral along the way from a baseline."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from lincore.base import Array, require_count
from lincore.methods.outputs import choose_class
from lincore.methods.tables import in_model_order
from lincore.networks.convert import as_network
from lincore.networks.network import Network


@dataclass(frozen=True, eq=False)
class IntegratedGradients:
    values: Array  # shaped like x
    base_value: float
    prediction: float

    @property
    def completeness_error(self) -> float:
        """The values should add up to the prediction minus the base value. This is what the sum misses."""
        return float(self.values.sum() - (self.prediction - self.base_value))


def _one_sample(model: Any, network: Network, x: Any, name: str) -> Array:
    sample = in_model_order(x, model)
    if sample.size != network.inputs:
        raise ValueError(f"{name} must be one sample of {network.inputs} numbers, not {sample.size}.")
    return sample


def _gradients(network: Network, rows: Array, class_index: int) -> Array:
    outputs = network.outputs(rows)
    chosen = np.eye(outputs.shape[1])[class_index]
    if not network.is_classifier:
        return network.pull_back(rows, np.tile(chosen, (len(rows), 1)))
    return network.pull_back(rows, outputs[:, [class_index]] * (chosen - outputs))  # the softmax's derivative


def input_gradient(model: Any, x: Any, *, class_index: int | None = None) -> Array:
    """The slope of the class's probability, or of a regressor's value, along each input of one sample."""
    network = as_network(model)
    sample = _one_sample(model, network, x, "x")
    row = sample.reshape(1, -1)
    return _gradients(network, row, choose_class(network.outputs(row)[0], class_index)).reshape(sample.shape)


def integrated_gradients(
    model: Any, x: Any, baseline: Any, *, class_index: int | None = None, steps: int = 64
) -> IntegratedGradients:
    """(x − baseline) times the mean gradient on the straight path between them, by the midpoint rule."""
    require_count("steps", steps, 1)
    network = as_network(model)
    sample = _one_sample(model, network, x, "x")
    start, end = _one_sample(model, network, baseline, "baseline").ravel(), sample.ravel()
    ends = network.outputs(np.stack([start, end]))
    chosen = choose_class(ends[1], class_index)
    path = start + (np.arange(steps)[:, None] + 0.5) / steps * (end - start)
    values = np.nan_to_num(end - start) * _gradients(network, path, chosen).mean(axis=0)
    return IntegratedGradients(values.reshape(sample.shape), float(ends[0, chosen]), float(ends[1, chosen]))
