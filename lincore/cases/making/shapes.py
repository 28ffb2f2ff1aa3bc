"""The effects of the steady columns, with a reversal, a pocket or a cliff in them, or with none.

A flawed column's effect has the same spread as a sound one's, so its importance says nothing.
"""

import numpy as np
from scipy.stats import zscore

from lincore.base import Array
from lincore.cases.verdict import SOUND, Verdict, pair_name

WEIGHT = (0.65, 0.9)  # of each steady column, against 1 for all the other columns together
POCKET_SIDE = 0.22  # the share of each column's rows, so a pocket holds about one row in twenty
POCKET_DEPTH = 3.8  # against a signal of spread 1
MADE_UP = 0.55  # the share of a pocket that the other rows at those ends make up for


def _position(values: Array) -> Array:
    """Run from 0 to 1 over the stretch that partial dependence sweeps."""
    low, high = np.quantile(values, [0.05, 0.95])
    return ((values - low) / (high - low)).clip(-0.2, 1.2)


def _reversal(position: Array, rng: np.random.Generator) -> Array:
    """Rise, fall and rise again. The fall lies in the middle third of the rows, so the thirds' means still rise."""
    middle = np.quantile(position, rng.uniform(0.45, 0.55))
    wave = np.interp(position - middle, [-0.3, -0.11, 0.11, 0.3], [0, 1, -1, 0])
    return position + 0.6 * wave


def _cliff(position: Array, rng: np.random.Generator) -> Array:
    return position + 1.5 * (position > np.quantile(position, rng.uniform(0.35, 0.65)))


def _pocket(first: Array, second: Array) -> Array:
    """Push down the few rows that are among the best on both columns."""
    one, other = (1.0 * (values > np.quantile(values, 1 - POCKET_SIDE)) for values in (first, second))
    # The other rows at those ends make up for a part of it, or each column's own curve would show a dip.
    return -POCKET_DEPTH * (one * other - MADE_UP * POCKET_SIDE * (one + other))


def with_steady_effects(
    signal: Array, columns: dict[str, Array], flaw: str, rng: np.random.Generator
) -> tuple[Array, Verdict]:
    """Add the columns' effects to a signal of spread 1. Each is signed so that the outcome should rise with it."""
    effects = {name: _position(values) for name, values in columns.items()}
    first, second = map(str, rng.choice(list(columns), 2, replace=False))
    answer = SOUND
    if flaw in ("reversal", "cliff"):
        bend = _reversal if flaw == "reversal" else _cliff
        effects[first] = bend(effects[first], rng)
        answer = Verdict(flaw, first)
    signal = zscore(signal + sum(rng.uniform(*WEIGHT) * zscore(effect) for effect in effects.values()))
    if flaw == "pocket":
        signal += _pocket(columns[first], columns[second])
        answer = Verdict(flaw, pair_name(first, second))
    return signal, answer
