"""How L behaves at one point of a plane as the neighbourhood shrinks, or the samples grow in number."""

import numpy as np
import pandas as pd

from lincore.base import Array, generator
from lincore.methods.mixing import AGGREGATIONS, Anatomy, Mixing, dissect, lengths
from lincore.methods.neighbourhoods import plane_moves
from lincore.methods.outputs import Outputs

EPSILONS = np.geomspace(1e-6, 10**-0.5, 23)
SLOPE_BELOW = 1.001e-4  # small enough that only the nearest kink or jump is inside the box
_REACH = 8


def _rounding(outputs: Array) -> float:
    """Tighter than elsewhere, since a real L is tiny at the smallest epsilons."""
    return 1e-13 * max(1.0, float(np.abs(outputs).max()))


def against_epsilon(model: Outputs, point: Array, spans: Array) -> pd.DataFrame:
    """Exact L under each aggregation. The lattice shrinks with epsilon, so the box is always 8 steps each way."""
    neighbours = point + EPSILONS[:, None, None] * plane_moves(_REACH) / _REACH * spans
    x = np.tile(point, (len(EPSILONS), 1))
    curves = {}
    for agg in AGGREGATIONS:
        anatomy = dissect(model, x, neighbours, Mixing.checked(agg, neighbours.shape[1]))
        curves[agg] = np.where(anatomy.values < _rounding(anatomy.at_x), 0.0, anatomy.values)
    return pd.DataFrame(curves, index=pd.Index(EPSILONS, name="epsilon"))


def slope(curve: pd.Series) -> float:
    """The typical slope on log axes at small epsilon. NaN where L is 0 there."""
    small = curve[(curve.index < SLOPE_BELOW) & (curve > 0)]
    return float(np.median(np.diff(np.log(small)) / np.diff(np.log(small.index)))) if len(small) > 2 else np.nan


def snap_to_bend(model: Outputs, point: Array, bounds: Array) -> Array:
    """The sharpest bend near `point`, along either axis: find the largest second difference, zoom in, repeat."""

    def sharpest(start: Array, end: Array) -> tuple[float, Array]:
        line = np.linspace(start, end, 65)
        outputs = model(line)
        bends = lengths(np.diff(outputs, 2, axis=0))
        at = int(bends.argmax())
        return (bends[at] if bends[at] > 100 * _rounding(outputs) else 0.0), line[at : at + 3]

    for share in (0.05, 0.2, 1.0):
        ways = np.diag(share * np.diff(bounds)[:, 0])
        tries = [sharpest(np.clip(point - way, *bounds.T), np.clip(point + way, *bounds.T)) for way in ways]
        bend, triple = max(tries, key=lambda found: found[0])
        if bend:
            break
    else:
        return point
    for _ in range(9):  # each round is 32 times finer, down to the last digit
        triple = sharpest(triple[0], triple[2])[1]
    return triple[1]


def sampling_noise(model: Outputs, whole_box: Anatomy, agg: str, random_state: int, repeats: int = 40) -> pd.DataFrame:
    """Estimates of L from ever more samples of the box, `repeats` times each. `whole_box` is pairwise and exact."""
    rng, rows = generator(random_state, "sampling noise"), {}
    neighbours, outputs, gaps = whole_box.neighbours[0], whole_box.at_neighbours[0], whole_box.gaps[0]
    for count in (2, 5, 10, 20, 50, 100, 200):
        taken = rng.integers(len(gaps), size=(repeats, count))
        if agg == "pairwise":
            rows[count] = gaps[taken].mean(axis=1)
        else:
            rows[count] = lengths(outputs[taken].mean(axis=1) - model(neighbours[taken].mean(axis=1)))
    return pd.DataFrame(rows).T.rename_axis("nb_samples")
