"""LIME: perturb the sample, weight each copy by its closeness, and fit a linear model to the outputs."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge

from lincore.base import Array, Predict, generator, require_count
from lincore.methods.games import image_game
from lincore.methods.outputs import Outputs, choose_class, model_outputs
from lincore.methods.tables import Columns, column_spread, same, sample_and_background


@dataclass(frozen=True, eq=False)
class LocalFit:
    intercept: float
    score: float  # weighted R²
    error: float  # weighted root-mean-square error
    class_index: int
    closeness: Array  # the kernel's weight for each perturbed sample
    outputs: Array  # the model's, for each
    fitted: Array  # the local model's, for each


@dataclass(frozen=True, eq=False)
class TabularLime(LocalFit):
    weights: pd.Series
    samples: Array  # encoded; the first is x itself
    is_slope: Array  # false for a text column or a blank


@dataclass(frozen=True, eq=False)
class ImageLime(LocalFit):
    weights: Array
    segments: Array
    masks: Array  # the superpixels that each perturbed image keeps
    image: Array
    blurred: Array


def kernel(squared_distance: Array, width: float, features: int) -> Array:
    """A bell whose width grows with √features, as distances do."""
    if not width > 0:
        raise ValueError(f"kernel_width must be above 0, not {width!r}.")
    return np.exp(-squared_distance / (2 * width**2 * features))


def fit_local(design: Array, outputs: Array, closeness: Array, ridge: float) -> tuple[Array, dict[str, Any]]:
    """Weighted ridge regression: the weights, and the fields of a `LocalFit` that describe it."""
    model = Ridge(alpha=ridge).fit(design, outputs, sample_weight=closeness)
    flat = np.ptp(outputs) == 0
    weights = np.where(design.any(axis=0) & ~flat, model.coef_, 0.0)
    fitted = design @ weights + model.intercept_
    error = np.average((outputs - fitted) ** 2, weights=closeness)
    variance = np.average((outputs - np.average(outputs, weights=closeness)) ** 2, weights=closeness)
    return weights, {
        "intercept": float(model.intercept_),
        "score": 1.0 if flat or variance == 0 else float(1 - error / variance),
        "error": 0.0 if flat else float(np.sqrt(error)),
        "closeness": closeness,
        "outputs": outputs,
        "fitted": fitted,
    }


def lime_tabular(
    predict_fn: Predict,
    x: Any,
    background: Any,
    *,
    class_index: int | None = None,
    nb_samples: int = 5000,
    random_state: int = 0,
    kernel_width: float = 0.75,
    ridge: float = 1.0,
) -> TabularLime:
    """A number's weight is a slope: the change in output for one standard deviation.

    For a text column or a blank, it is the effect of keeping x's value against drawing the background's.
    """
    columns, sample, rows = sample_and_background(x, background, predict_fn)
    model = model_outputs(predict_fn, columns)
    return lime_on_matrix(model, columns, sample, rows, class_index, nb_samples, random_state, kernel_width, ridge)


def lime_on_matrix(
    model: Outputs,
    columns: Columns,
    sample: Array,
    rows: Array,
    class_index: int | None,
    nb_samples: int,
    random_state: int,
    kernel_width: float = 0.75,
    ridge: float = 1.0,
) -> TabularLime:
    require_count("nb_samples", nb_samples, 2)
    rng, spread = generator(random_state, "lime"), column_spread(rows)
    is_slope = columns.numeric & ~np.isnan(sample)
    design = rng.standard_normal((nb_samples, len(sample))) * (spread > 0)
    design[0] = 0
    samples = sample + design * spread
    for column in np.flatnonzero(~is_slope):
        drawn = (rng.random(nb_samples) < 0.5) & ~same(rows[:, column], sample[column]).all()
        drawn[0] = False
        samples[:, column] = np.where(drawn, rng.choice(rows[:, column], nb_samples), sample[column])
        design[:, column] = -1.0 * drawn  # x is at 0 in every column, so the intercept is the fit's value at x
    outputs = model(samples)
    chosen = choose_class(outputs[0], class_index)
    closeness = kernel((design**2).sum(axis=1), kernel_width, len(sample))
    weights, fit = fit_local(design, outputs[:, chosen], closeness, ridge)
    named = pd.Series(weights, index=list(columns.names), name="weight")
    return TabularLime(**fit, class_index=chosen, weights=named, samples=samples, is_slope=is_slope)


def lime_image(
    predict_fn: Predict,
    image: Any,
    *,
    class_index: int | None = None,
    nb_samples: int = 1000,
    random_state: int = 0,
    kernel_width: float = 0.75,
    ridge: float = 1.0,
) -> ImageLime:
    """A superpixel's weight is the effect of keeping it against replacing it by its mean."""
    require_count("nb_samples", nb_samples, 2)
    pixels = np.array(image, dtype=float)
    game, segments, blurred = image_game(predict_fn, pixels, class_index)
    masks = generator(random_state, "lime").random((nb_samples, len(game.players))) < 0.5
    masks[0] = True
    closeness = kernel((~masks).sum(axis=1), kernel_width, len(game.players))
    weights, fit = fit_local(1.0 * (masks & game.active), game.value(masks), closeness, ridge)
    return ImageLime(
        **fit,
        class_index=game.class_index,
        weights=weights,
        segments=segments,
        masks=masks,
        image=pixels,
        blurred=blurred,
    )
