"""L at every cell of a plane, averaged over the cell's box of neighbours.

`outputs` is always the model on the half steps, padded by the reach: shape (y, x, outputs).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage

from lincore.base import Array, generator
from lincore.methods.mixing import lengths
from lincore.methods.neighbourhoods import plane_moves
from lincore.methods.outputs import Outputs
from lincore.progress import track

# Cells are scored a band at a time. Their boxes overlap, so the outputs that they need stay in the processor's cache.
BAND = 512
_NUMBERS_AT_ONCE = 160_000


def exact_pairwise(outputs: Array, reach: int) -> Array:
    """Slide the whole array by each move in turn."""
    # Split by even and odd half steps, so that every window below is made of contiguous rows.
    parts = [[np.moveaxis(outputs[row::2, column::2], -1, 0).copy() for column in (0, 1)] for row in (0, 1)]
    halved, side = parts[0][0] / 2, len(parts[0][0][0]) - 2 * reach

    def window(array: Array, across: int, up: int) -> Array:
        return array[:, reach + up : reach + up + side, reach + across : reach + across + side]

    total, moves = np.zeros((side, side)), plane_moves(reach).tolist()
    for across, up in track(moves):
        gap = window(halved, 0, 0) + window(halved, across, up)
        gap -= window(parts[up % 2][across % 2], across // 2, up // 2)
        total += np.sqrt(np.einsum("cyx,cyx->yx", gap, gap))
    return total / len(moves)


def exact_global(outputs: Array, reach: int) -> Array:
    """The moves average to zero, so the mixed point is x itself, and the chord is the mean over the box."""
    whole = outputs[::2, ::2]
    weights = np.insert(np.full(2 * reach, 1 / (2 * reach)), reach, 0)  # no feature stays still
    chord = ndimage.correlate1d(ndimage.correlate1d(whole, weights, axis=0), weights, axis=1)
    return lengths(chord - whole)[reach:-reach, reach:-reach]


class _Lookup:
    """A padded square of outputs, read at any cell plus any move. Both are counted in the square's own steps."""

    def __init__(self, square: Array, cells: Array, moves: Array) -> None:
        self.rows = square.reshape(-1, square.shape[-1])
        self.cells, self.moves = cells @ [1, len(square)], moves @ [1, len(square)]

    def at(self, band: slice, choices: Array) -> Array:
        return self.rows.take(self.moves.take(choices) + self.cells[band], axis=0)


@dataclass(frozen=True, eq=False)
class Draws:
    """Each cell's own neighbours. One more sample keeps the earlier ones; `nb_samples=None` takes every move."""

    cells: Array  # in half steps
    reach: int
    nb_samples: int | None
    seed: int

    @cached_property
    def moves(self) -> Array:
        return plane_moves(self.reach)

    @property
    def count(self) -> int:
        return self.nb_samples or len(self.moves)

    def moves_of(self, cell: int) -> Array:
        band, place = divmod(range(len(self.cells))[cell], BAND)
        return self.moves[np.concatenate([choices[:, place] for _, choices in self._choices(band, 1)])]

    def _choices(self, band: int, width: int) -> Iterator[tuple[Array, Array]]:
        """Some samples' numbers, and the move that each of the band's cells takes in them: shape (samples, cells)."""
        rng, cells = generator(self.seed, f"map {band}"), min(BAND, len(self.cells) - band * BAND)
        at_once = max(1, _NUMBERS_AT_ONCE // (BAND * width))
        for first in range(0, self.count, at_once):
            samples = np.arange(first, min(first + at_once, self.count))
            if self.nb_samples is None:
                yield samples, samples[:, None].repeat(cells, axis=1)
            else:
                yield samples, rng.integers(len(self.moves), size=(len(samples), cells))

    def _blocks(self, width: int) -> Iterator[tuple[slice, Array, Array]]:
        for first in track(range(0, len(self.cells), BAND)):
            for samples, choices in self._choices(first // BAND, width):
                yield slice(first, first + BAND), samples, choices

    def pairwise(self, outputs: Array, alpha: float, model: Outputs) -> Array:
        """`model` takes places in half steps. It is called only for mixtures that do not lie on them."""
        total, width = np.zeros(len(self.cells)), outputs.shape[-1]
        neighbours_share = _Lookup(alpha * outputs[::2, ::2], self.cells // 2 + self.reach, self.moves)
        midpoints = _Lookup(outputs, self.cells + 2 * self.reach, self.moves)
        own_share = (1 - alpha) * midpoints.rows[midpoints.cells]
        for band, _, choices in self._blocks(width):
            gaps = neighbours_share.at(band, choices)
            gaps += own_share[band]
            if alpha == 0.5:
                gaps -= midpoints.at(band, choices)
            else:
                gaps -= model((self.cells[band] + 2 * alpha * self.moves[choices]).reshape(-1, 2)).reshape(gaps.shape)
            squares = np.square(gaps, out=gaps).reshape(-1, width) @ np.ones(width)  # far quicker than sum(axis=-1)
            total[band] += np.sqrt(squares).reshape(choices.shape).sum(axis=0)
        return total / self.count

    def together(self, outputs: Array, alphas: Array, model: Outputs) -> Array:
        """Global L: all of a cell's neighbours in one mixture."""
        neighbours = _Lookup(outputs[::2, ::2], self.cells // 2 + self.reach, self.moves)
        chord, mean_move = np.zeros((len(self.cells), outputs.shape[-1])), np.zeros(self.cells.shape)
        weights, moves = alphas / alphas.sum(), self.moves.astype(float)
        for band, samples, choices in self._blocks(outputs.shape[-1]):
            chord[band] += np.tensordot(weights[samples], neighbours.at(band, choices), 1)
            mean_move[band] += np.tensordot(weights[samples], moves.take(choices, axis=0), 1)
        return lengths(chord - model(self.cells + 2 * mean_move))
