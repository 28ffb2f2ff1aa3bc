"""Shapley values: what each player adds to the output, averaged over every order in which players can join."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import comb, softmax
from scipy.stats import binom

from lincore.base import Array, Predict, generator, require_count
from lincore.methods.games import Game, table_game
from lincore.methods.lime import fit_local, kernel

BUDGET = 1_000_000  # rows sent to the model


@dataclass(frozen=True, eq=False)
class ShapleyValues:
    values: pd.Series
    base_value: float
    prediction: float
    errors: pd.Series  # standard errors; 0 when exact
    orders: int | None  # how many were sampled; None when exact
    class_index: int


def shapley_values(
    predict_fn: Predict,
    x: Any,
    background: Any,
    *,
    class_index: int | None = None,
    nb_samples: int | None = None,
    random_state: int = 0,
    budget: int = BUDGET,
) -> ShapleyValues:
    """Exact where coalitions × background rows fit `budget`, else sampled. `nb_samples` asks for so many orders."""
    return solve(table_game(predict_fn, x, background, class_index), nb_samples, random_state, budget)


def can_enumerate(game: Game, budget: int) -> bool:
    return 2 ** int(game.active.sum()) * game.rows_per_mask <= budget or game.active.sum() <= 1


def _play(game: Game, masks: Array) -> Array:
    """The game's value for masks over its active players alone."""
    everyone = np.ones((len(masks), len(game.players)), dtype=bool)
    everyone[:, game.active] = masks
    return game.value(everyone)


def _coalitions(count: int) -> Array:
    """Row n is the binary digits of n."""
    return (np.arange(2**count)[:, None] >> np.arange(count) & 1).astype(bool)


def solve(game: Game, orders: int | None = None, random_state: int = 0, budget: int = BUDGET) -> ShapleyValues:
    count = int(game.active.sum())
    values, errors = np.zeros((2, len(game.players)))
    if orders is not None:
        require_count("nb_samples", orders, 1)
    if count == 0 or (orders is None and can_enumerate(game, budget)):
        orders = None
        values[game.active], base, prediction = _enumerate(game, count)
    else:
        pairs = (orders + 1) // 2 if orders else int(np.clip(budget // (2 * count * game.rows_per_mask), 2, 256))
        gains, base, prediction = _sample(game, count, pairs, generator(random_state, "shapley"))
        values[game.active], orders = gains.mean(axis=0), 2 * pairs
        errors[game.active] = gains.std(axis=0, ddof=1) / np.sqrt(pairs) if pairs > 1 else np.nan
    names = list(game.players)
    return ShapleyValues(
        pd.Series(values, names, name="value"), base, prediction, pd.Series(errors, names), orders, game.class_index
    )


def _enumerate(game: Game, count: int) -> tuple[Array, float, float]:
    masks = _coalitions(count)
    worth, sizes, values = _play(game, masks), masks.sum(axis=1), np.zeros(count)
    for player in range(count):
        without = np.flatnonzero(~masks[:, player])
        gains = worth[without + 2**player] - worth[without]
        values[player] = (gains / (count * comb(count - 1, sizes[without]))).sum()
    return values, float(worth[0]), float(worth[-1])


def _sample(game: Game, count: int, pairs: int, rng: np.random.Generator) -> tuple[Array, float, float]:
    """Each order's gains add up to the whole difference, so their mean does too. Reversing each one cancels noise."""
    forwards = rng.permuted(np.tile(np.arange(count), (pairs, 1)), axis=1)
    turns = np.concatenate([forwards, count - 1 - forwards])  # when each player joins
    joined = turns[:, None] < np.arange(count + 1)[:, None]
    worth = _play(game, joined.reshape(-1, count)).reshape(len(turns), count + 1)
    gains = np.take_along_axis(np.diff(worth), turns, axis=1)
    return (gains[:pairs] + gains[pairs:]) / 2, float(worth[0, 0]), float(worth[0, -1])


def fit_on_off(game: Game, *, shapley_kernel: bool, add_up: bool, random_state: int = 0, budget: int = BUDGET) -> Array:
    """LIME on players that go on and off. With both switches on it is Kernel SHAP, whose weights are Shapley values."""
    count, weights = int(game.active.sum()), np.zeros(len(game.players))
    base, prediction = _play(game, np.repeat([[False], [True]], count, axis=1))
    if count <= 1:
        weights[game.active] = prediction - base
        return weights
    sizes = np.arange(count + 1)
    if shapley_kernel:  # infinite for nobody and everybody, which `add_up` handles instead
        size_weight = np.concatenate([[0], 1 / (sizes * (count - sizes))[1:-1], [0]])
    else:
        size_weight = softmax(binom.logpmf(sizes, count, 0.5)) * kernel(count - sizes, 0.75, count)
    size_weight /= size_weight.sum()
    if can_enumerate(game, budget):
        masks = _coalitions(count)
        closeness = len(masks) * (size_weight / comb(count, sizes))[masks.sum(axis=1)]
    else:  # draw coalitions as often as the kernel weights them, and weight them alike
        rng, draws = generator(random_state, "on and off"), max(4 * count, budget // game.rows_per_mask)
        masks = rng.random((draws, count)).argsort(axis=1) < rng.choice(sizes, (draws, 1), p=size_weight)
        closeness = np.ones(draws)
    design, worth = 1.0 * masks, _play(game, masks)
    if not add_up:
        weights[game.active] = fit_local(design, worth, closeness, ridge=1.0)[0]
        return weights
    # The last weight is whatever the others leave of the total, so least squares need not fit it.
    root, total = np.sqrt(closeness), prediction - base
    others = np.linalg.lstsq(
        (design[:, :-1] - design[:, -1:]) * root[:, None], (worth - base - design[:, -1] * total) * root
    )[0]
    weights[game.active] = np.append(others, total - others.sum())
    return weights
