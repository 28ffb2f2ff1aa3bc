"""A list of layers that ends in logits, or in a regressor's value."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lincore.base import Array
from lincore.networks.layers import Layer

_NUMBERS_AT_ONCE = 150_000  # in the widest layer: small enough to stay in the processor's cache


def softmax(logits: Array) -> Array:
    # Transposed, because NumPy reduces a few long rows far faster than many short ones.
    powers = logits.T.copy()
    powers -= powers.max(axis=0)
    np.exp(powers, out=powers)
    return (powers / powers.sum(axis=0)).T


@dataclass(frozen=True, eq=False)
class Network:
    layers: tuple[Layer, ...]
    inputs: int
    is_classifier: bool = True

    @cached_property
    def batch_size(self) -> int:
        widest = max(self.inputs, *(rows.size for rows in self.activations(np.zeros((1, self.inputs)))))
        return max(1, _NUMBERS_AT_ONCE // widest)

    def activations(self, rows: Array) -> Iterator[Array]:
        """The output of each layer in turn."""
        for layer in self.layers:
            rows = layer.forward(rows)
            yield rows

    def _parts(self, rows: Array) -> list[Array]:
        return np.split(rows.reshape(len(rows), -1), range(self.batch_size, len(rows), self.batch_size))

    def logits(self, rows: Array) -> Array:
        return np.concatenate([list(self.activations(part))[-1] for part in self._parts(rows)])

    def outputs(self, rows: Array) -> Array:
        """Probabilities, or a regressor's values, one column an output."""
        return softmax(self.logits(rows)) if self.is_classifier else self.logits(rows)

    def pull_back(self, rows: Array, at_logits: Array) -> Array:
        """The chain rule: from a gradient at the logits to the gradient at the input."""
        results = []
        for part, gradient in zip(self._parts(rows), self._parts(at_logits), strict=True):
            inputs = [part, *self.activations(part)][:-1]
            for layer, seen in zip(reversed(self.layers), reversed(inputs), strict=True):
                gradient = layer.backward(seen, gradient)
            results.append(gradient)
        return np.concatenate(results).reshape(rows.shape)
