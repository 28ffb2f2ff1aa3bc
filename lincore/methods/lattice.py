"""Maps of L over a plane, mostly by shifting and gathering outputs that are already known."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import ndimage

from lincore.base import Array, Predict, generator, require_one_of
from lincore.methods.batches import chunks
from lincore.methods.half_steps import HalfSteps
from lincore.methods.mixing import Mixing, lengths
from lincore.methods.neighbourhoods import METHODS, Nearest, plane_moves, reach_in_steps
from lincore.methods.outputs import Outputs, against_the_rest, choose_class, rescale, subtraction_error
from lincore.progress import track

SATURATED_ERROR = 2e-3  # what rounding does to 1 − p at a logit of about 30


@dataclass(frozen=True, eq=False)
class LinearityMap:
    x: Array
    y: Array
    values: Array  # [row of y, column of x]; what rounding alone could explain is 0
    saturated: Array  # cells where the probabilities have no digits left to measure

    def to_frame(self, x_name: str = "x", y_name: str = "y") -> pd.DataFrame:
        across, up = np.meshgrid(self.x, self.y)
        values = np.where(self.saturated, np.nan, self.values)
        return pd.DataFrame(np.stack([across, up, values], axis=-1).reshape(-1, 3), columns=[x_name, y_name, "L"])


class Lattice(HalfSteps):
    """A plane that keeps its model's outputs: a new `nb_samples` or a smaller `epsilon` costs no model call."""

    def map(
        self,
        *,
        epsilon: float = 0.04,
        nb_samples: int | None = 10,
        agg: str = "pairwise",
        alphas: Any = None,
        scale: str = "log",
        method: str = "grid",
        X_train: Any = None,
        random_state: int = 0,
        class_index: int | None = None,
    ) -> LinearityMap:
        """L at every point. `nb_samples=None` is exact. With `class_index`, that class stands against the rest."""
        require_one_of("method", method, METHODS)
        reach = reach_in_steps(epsilon, self.res)
        if nb_samples is None and agg == "global" and alphas is not None:
            raise ValueError("alphas cannot weight an exact global map, which has no samples: give nb_samples.")
        mixing = Mixing.checked(agg, 2 if nb_samples is None else nb_samples, alphas)
        model = self.scaled(scale, class_index)
        if method == "knn":
            if X_train is None or nb_samples is None:
                raise ValueError('method="knn" needs training data in X_train, and has no exact map: give nb_samples.')
            raw = self.outputs()
            outputs = self.rescale(raw, scale, class_index)
            values = self._knn(model, outputs, self.columns.encode(X_train), nb_samples, mixing)
            return self._finish(values, outputs, subtraction_error(raw, scale), 0)
        raw = self.outputs(reach)
        outputs = self.rescale(raw, scale, class_index)
        if nb_samples is None and agg == "global":
            values = _exact_global(outputs, reach)
        elif nb_samples is None and mixing.alphas[0] == 0.5:
            values = _exact_pairwise(outputs, reach)
        else:
            values = self._gather(model, outputs, reach, nb_samples, mixing, random_state)
        return self._finish(values, outputs, subtraction_error(raw, scale), reach)

    def scaled(self, scale: str, class_index: int | None = None) -> Outputs:
        """The map M whose bending is measured."""
        return lambda points: self.rescale(self.model(points), scale, class_index)

    def neighbours(self, cell: int, epsilon: float, nb_samples: int | None, random_state: int) -> Array:
        """The very grid neighbours that `map` draws for one cell."""
        reach = reach_in_steps(epsilon, self.res)
        moves = plane_moves(reach)
        if nb_samples is not None:
            moves = moves[[choice[cell] for choice in self._draws(reach, nb_samples, random_state)]]
        return self.points(self.cells()[cell] + 2 * moves)

    def rescale(self, raw: Array, scale: str, class_index: int | None) -> Array:
        if class_index is not None and self.model_type == "classifier":
            raw = against_the_rest(raw, choose_class(raw.reshape(-1, raw.shape[-1])[0], class_index))
        return rescale(raw, scale, self.model_type)

    def _draws(self, reach: int, nb_samples: int | None, random_state: int) -> Iterator[Array]:
        """Sample by sample, the move that each cell takes. Exact takes every move in turn."""
        rng, count, cells = generator(random_state, "map"), (2 * reach) ** 2, (self.res + 1) ** 2
        for number in track(range(nb_samples or count)):
            yield rng.integers(count, size=cells, dtype=np.int32) if nb_samples else np.full(cells, number)

    def _gather(
        self, model: Outputs, outputs: Array, reach: int, nb_samples: int | None, mixing: Mixing, random_state: int
    ) -> Array:
        side, cells, moves = len(outputs), self.cells(), plane_moves(reach)
        flat = outputs.reshape(side * side, -1).T.copy()  # one long row an output: NumPy is quickest along those
        here, shifts = (cells + 2 * reach) @ [1, side], moves @ [1, side]
        at_x, draws = flat.take(here, axis=1), self._draws(reach, nb_samples, random_state)
        if mixing.agg == "global":
            chord, mean_move = np.zeros_like(at_x), np.zeros(cells.shape)
            for alpha, choice in zip(mixing.alphas / mixing.alphas.sum(), draws, strict=True):
                chord += alpha * flat.take(here + 2 * shifts.take(choice), axis=1)
                mean_move += alpha * moves.take(choice, axis=0)
            return lengths(chord.T - model(self.points(cells + 2 * mean_move)))
        total, alpha = np.zeros(len(cells)), mixing.alphas[1]
        own_share, neighbours_share = (1 - alpha) * at_x, alpha * flat
        gap, at_mixed = np.empty_like(at_x), np.empty_like(at_x)
        for choice in draws:
            shift = shifts.take(choice)
            # Every index is in range; "clip" only spares NumPy a check and a copy.
            neighbours_share.take(here + 2 * shift, axis=1, out=gap, mode="clip")
            gap += own_share
            if alpha == 0.5:
                gap -= flat.take(here + shift, axis=1, out=at_mixed, mode="clip")
            else:  # only midpoints lie on the half steps
                gap -= model(self.points(cells + 2 * alpha * moves[choice])).T
            total += np.sqrt(np.einsum("oc,oc->c", gap, gap))
        return total / (nb_samples or len(moves))

    def _knn(self, model: Outputs, outputs: Array, rows: Array, nb_samples: int, mixing: Mixing) -> Array:
        if not np.isfinite(rows).all():
            raise ValueError("X_train contains NaN or infinity.")
        x = self.points(self.cells())
        nearest = Nearest(rows, np.ones(2, dtype=bool)).search(x, nb_samples)
        at_x, at_rows, values = outputs[::2, ::2].reshape(len(x), -1), model(rows), np.empty(len(x))
        for part in chunks(len(x), at_x.shape[1], nb_samples):
            mixed, chord = mixing.mix(x[part], rows[nearest[part]]), mixing.mix(at_x[part], at_rows[nearest[part]])
            values[part] = lengths(chord - model(mixed.reshape(-1, 2)).reshape(chord.shape)).mean(axis=1)
        return values

    def _finish(self, values: Array, outputs: Array, error: Array | None, reach: int) -> LinearityMap:
        values = values.reshape(self.res + 1, self.res + 1)
        rounding = np.full(values.shape, 1e-12 * max(outputs.max(), -outputs.min(), self.model_type == "classifier"))
        saturated = np.zeros(values.shape, dtype=bool)
        if error is not None:
            cells = slice(2 * reach, len(error) - 2 * reach, 2)
            worst = ndimage.maximum_filter(error, 4 * reach + 1)[cells, cells]
            rounding, saturated = rounding + 2 * worst, worst > SATURATED_ERROR
        x, y = self.points(2 * np.arange(self.res + 1)[:, None]).T
        return LinearityMap(x, y, np.where(saturated | (values < rounding), 0.0, values), saturated)


def _exact_pairwise(outputs: Array, reach: int) -> Array:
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


def _exact_global(outputs: Array, reach: int) -> Array:
    """The moves average to zero, so the mixed point is x itself, and the chord is the mean over the box."""
    whole = outputs[::2, ::2]
    weights = np.insert(np.full(2 * reach, 1 / (2 * reach)), reach, 0)  # no feature stays still
    chord = ndimage.correlate1d(ndimage.correlate1d(whole, weights, axis=0), weights, axis=1)
    return lengths(chord - whole)[reach:-reach, reach:-reach]


def linearity_map(
    predict_fn: Predict,
    feature_range: Any,
    *,
    epsilon: float = 0.04,
    res: int = 100,
    nb_samples: int | None = 10,
    agg: str = "pairwise",
    alphas: Any = None,
    model_type: str = "classifier",
    scale: str = "log",
    method: str = "grid",
    X_train: Any = None,
    random_state: int = 0,
    class_index: int | None = None,
) -> LinearityMap:
    """L at the (res + 1)² lattice points of a model with two inputs. To draw several maps, keep a `Lattice`."""
    names = list(X_train.columns) if isinstance(X_train, pd.DataFrame) else None
    if names is not None and len(names) != 2:
        raise ValueError(f"X_train must have the plane's 2 features, not {len(names)}.")
    return Lattice(predict_fn, feature_range, res=res, model_type=model_type, names=names).map(
        epsilon=epsilon,
        nb_samples=nb_samples,
        agg=agg,
        alphas=alphas,
        scale=scale,
        method=method,
        X_train=X_train,
        random_state=random_state,
        class_index=class_index,
    )
