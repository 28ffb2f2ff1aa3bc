"""LIME: perturb the sample, weight each copy by its closeness, and fit a linear model to the outputs."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge

from lincore.base import Array, Predict, generator, require_count
from lincore.methods.lime.bins import bin_edges, bin_of, draw_within
from lincore.methods.lime.limits import natural_limits
from lincore.methods.outputs import Outputs, choose_class, model_outputs
from lincore.methods.parts import Parts
from lincore.methods.shapley.games import superpixels
from lincore.methods.tables import Columns, column_spread, same, sample_and_background


@dataclass(frozen=True, eq=False)
class LocalFit:
    weights: Any  # one for each part of the sample
    samples: Array  # the copies, as the states of their parts; the first is the sample itself
    intercept: float
    score: float  # weighted R²
    error: float  # weighted root-mean-square error
    class_index: int
    closeness: Array  # the kernel's weight for each copy
    outputs: Array  # the model's, for each
    fitted: Array  # the local model's, for each
    weight_errors: Array = field(kw_only=True)  # about how far another seed would move each weight


@dataclass(frozen=True, eq=False)
class TabularLime(LocalFit):
    weights: pd.Series
    is_slope: Array  # false for a text column, a blank or a bin


@dataclass(frozen=True, eq=False)
class ImageLime(LocalFit):
    segments: Array
    image: Array
    blurred: Array  # the image with every superpixel off


def kernel(squared_distance: Array, width: float, features: int) -> Array:
    """A bell whose width grows with √features, as distances do."""
    if not width > 0:
        raise ValueError(f"kernel_width must be above 0, not {width!r}.")
    return np.exp(-squared_distance / (2 * width**2 * features))


def bell(changes: Array, width: float) -> Array:
    """Each copy's closeness to the first."""
    return kernel(((changes - changes[0]) ** 2).sum(axis=1), width, changes.shape[1])


def lime(
    model: Outputs,
    perturb: Callable[[int, np.random.Generator], tuple[Array, Array]],
    weigh: Callable[[Array], Array],
    represent: Callable[[Array], Array],
    class_index: int | None,
    nb_samples: int,
    random_state: int,
    ridge: float,
) -> LocalFit:
    """LIME for any kind of sample.

    `perturb` draws copies for the model, the sample itself first, and says with one number a part how each was changed.
    From those changes, `weigh` gives each copy's closeness, and `represent` gives the local model's inputs.
    """
    require_count("nb_samples", nb_samples, 2)
    copies, changes = perturb(nb_samples, generator(random_state, "lime"))
    closeness = weigh(changes)
    outputs = model(copies)
    chosen = choose_class(outputs[0], class_index)
    fit = fit_local(represent(changes), outputs[:, chosen], closeness, ridge)
    return LocalFit(**fit, samples=copies, class_index=chosen)


def fit_local(design: Array, outputs: Array, closeness: Array, ridge: float) -> dict[str, Any]:
    """Weighted ridge regression, as the fields of a `LocalFit` that describe it."""
    model = Ridge(alpha=ridge).fit(design, outputs, sample_weight=closeness)
    is_flat = np.ptp(outputs) == 0
    varies = (design != design[0]).any(axis=0)
    weights = np.where(varies & ~is_flat, model.coef_, 0.0)  # exact zeros, where rounding would leave a trace
    fitted = design @ weights + model.intercept_
    misses = np.zeros(len(outputs)) if is_flat else outputs - fitted
    squared_error = np.average(misses**2, weights=closeness)
    variance = np.average((outputs - np.average(outputs, weights=closeness)) ** 2, weights=closeness)
    return {
        "weights": weights,
        "intercept": float(model.intercept_),
        "score": float(1 - squared_error / variance) if variance else 1.0,
        "error": float(np.sqrt(squared_error)),
        "closeness": closeness,
        "outputs": outputs,
        "fitted": fitted,
        "weight_errors": _standard_errors(design, misses, closeness, ridge),
    }


def _standard_errors(design: Array, misses: Array, closeness: Array, ridge: float) -> Array:
    """Each column is drawn on its own, so each weight is nearly a simple regression's, and so is its error."""
    squares = (design - closeness @ design / closeness.sum()) ** 2
    noise = np.sqrt((closeness * misses) ** 2 @ squares)
    evidence = closeness @ squares + ridge
    copies, columns = design.shape
    overfitting = copies / max(1, copies - columns - 1)  # with few copies, the misses look smaller than they are
    return np.divide(noise * overfitting, evidence, out=np.zeros(columns), where=evidence > 0)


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
    discretize: bool = False,
) -> TabularLime:
    """Explain one row of a table by a linear model that is fitted to the model's outputs near it.

    A number's weight is the local model's slope: its change for one standard deviation more. The weight of a text
    value or a blank is the effect of keeping it, against drawing a value from the background.

    A number that is never negative in the background is not negative in a copy, and a share stays within 0 and 1.

    Parameters
    ----------
    predict_fn : callable
        From a batch of rows to probabilities, or to a regressor's values.
    x : array, Series, mapping or one-row DataFrame
        The row to explain.
    background : array or DataFrame
        Rows, usually the training rows, that give each feature's spread, values and quartiles.
    class_index : int, optional
        The output to explain. By default, the predicted class.
    nb_samples : int
        How many copies the local model is fitted on. The first is `x` itself.
    random_state : int
        The seed of the copies.
    kernel_width : float
        A copy at distance d counts exp(−d² / (2 × kernel_width² × features)).
    ridge : float
        The penalty on the local model's weights.
    discretize : bool
        Cut each number at its quartiles, as the `lime` package does by default. Every weight is then the effect of
        sharing x's bin or text value, against any other. Its sign can differ from the slope's.

    Returns
    -------
    TabularLime
        `.weights` is a Series with one entry a feature. `.intercept`, `.score` (weighted R²) and `.error` describe
        the fit, and `.samples`, `.outputs` and `.closeness` its copies.

    Examples
    --------
    The model rises with its first feature, so the slope is positive. Lying in the lowest quarter lowers it.

    >>> rows = np.column_stack([np.linspace(0, 10, 101), np.ones(101)])
    >>> lime_tabular(lambda batch: batch[:, 0], rows[5], rows).weights.round(1).tolist()
    [2.9, 0.0]
    >>> lime_tabular(lambda batch: batch[:, 0], rows[5], rows, discretize=True).weights.round().tolist()
    [-5.0, 0.0]
    """
    columns, sample, rows = sample_and_background(x, background, predict_fn)
    model = model_outputs(predict_fn, columns)
    return lime_on_matrix(
        model, columns, sample, rows, class_index, nb_samples, random_state, kernel_width, ridge, discretize
    )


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
    discretize: bool = False,
) -> TabularLime:
    """`lime_tabular` for rows that are already encoded."""
    if discretize not in (True, False):
        raise ValueError(f"discretize must be True or False, not {discretize!r}.")
    if discretize:
        is_slope = np.zeros(len(sample), dtype=bool)
        perturb = partial(_copies_by_bin, sample, rows, columns.numeric)
    else:
        is_slope = columns.numeric & ~np.isnan(sample)
        perturb = partial(_copies_nearby, sample, rows, is_slope)
    weigh = partial(bell, width=kernel_width)
    fit = lime(model, perturb, weigh, lambda changes: changes, class_index, nb_samples, random_state, ridge)
    named = pd.Series(fit.weights, index=list(columns.names), name="weight")
    return TabularLime(**vars(fit) | {"weights": named}, is_slope=is_slope)


def _copies_nearby(
    sample: Array, rows: Array, is_slope: Array, count: int, rng: np.random.Generator
) -> tuple[Array, Array]:
    """The copies, and the same as the local model sees them: in standard deviations from the sample."""
    spread = column_spread(rows)
    design = rng.standard_normal((count, len(sample)))
    design[:, spread == 0] = 0
    design[0] = 0
    drawn = sample + design * spread
    copies = np.clip(drawn, *natural_limits(sample, rows))
    np.divide(copies - sample, spread, out=design, where=is_slope & (copies != drawn))  # the fit sees the real step
    for column in np.flatnonzero(~is_slope):
        has_other_values = not same(rows[:, column], sample[column]).all()
        is_drawn = (rng.random(count) < 0.5) & has_other_values
        is_drawn[0] = False
        copies[:, column] = np.where(is_drawn, rng.choice(rows[:, column], count), sample[column])
        design[:, column] = np.where(is_drawn, -1, 0)  # x is at 0 throughout, so the intercept is the fit's value at x
    return copies, design


def _copies_by_bin(
    sample: Array, rows: Array, is_number: Array, count: int, rng: np.random.Generator
) -> tuple[Array, Array]:
    """The copies, and the same as the local model sees them: 1 in the sample's bin, and 0 outside it."""
    copies = np.empty((count, len(sample)))
    design = np.empty((count, len(sample)))
    for position, column in enumerate(rows.T):
        drawn = rng.choice(column, count)  # so each bin comes up as often as it does in the background
        if is_number[position]:
            edges = bin_edges(column)
            bins = bin_of(drawn, edges)
            copies[:, position] = draw_within(bins, column, rng)
            design[:, position] = same(bins, bin_of(sample[position], edges))
        else:
            copies[:, position] = drawn
            design[:, position] = same(drawn, sample[position])
    copies[0] = sample
    design[0] = 1
    return copies, design


def lime_image(
    predict_fn: Predict,
    image: Any,
    *,
    class_index: int | None = None,
    nb_samples: int = 1000,
    random_state: int = 0,
    kernel_width: float = 0.75,
    ridge: float = 1.0,
    off: str = "mean",
) -> ImageLime:
    """Explain one image by switching its superpixels off at random. A weight is the effect of keeping one.

    Parameters
    ----------
    predict_fn : callable
        From a batch of images to probabilities, or to a regressor's values.
    image : array
        Of shape (height, width) or (height, width, channels).
    class_index, nb_samples, random_state, kernel_width, ridge
        As for `lime_tabular`.
    off : {"mean", "black"}
        What a superpixel that is off becomes: its own mean, or 0. The mean keeps an object's outline, and a model
        that knows it by that alone gets weights near 0. To see whether yours does, ask it about `.blurred`.

    Returns
    -------
    ImageLime
        `.weights` has one entry for each label in `.segments`. `.blurred` is the image with every superpixel off.
        `.intercept`, `.score` and `.error` describe the fit.

    Examples
    --------
    A model of brightness alone does not notice when a superpixel takes its own mean.

    >>> image = np.random.default_rng(0).random((12, 12))
    >>> brightness = lambda batch: batch.mean(axis=(1, 2))
    >>> print(f"{abs(lime_image(brightness, image).weights.sum()):.1f}")
    0.0
    >>> print(f"{lime_image(brightness, image, off='black').weights.sum():.1f}")
    0.5
    """
    pixels = np.array(image, dtype=float)
    segments, all_off = superpixels(pixels, off)
    model = model_outputs(predict_fn, Columns.of_shape(pixels.shape))
    parts = Parts.of_image(pixels, segments, all_off)
    fit = lime_on_parts(model, parts, class_index, nb_samples, random_state, kernel_width, ridge)
    return ImageLime(**vars(fit), segments=segments, image=pixels, blurred=all_off)


def lime_on_parts(
    model: Outputs,
    parts: Parts,
    class_index: int | None,
    nb_samples: int,
    random_state: int,
    kernel_width: float,
    ridge: float,
) -> LocalFit:
    """LIME for parts that are either there or gone, such as superpixels or words."""
    stays_on = parts.off[0]  # such a part looks the same when it is off, so it gets no weight

    def toss_coins(count: int, rng: np.random.Generator) -> tuple[Array, Array]:
        masks = rng.random((count, len(parts.on))) < 0.5
        masks[0] = True
        return masks, masks.astype(float)

    def outputs(masks: Array) -> Array:
        return parts.through(model)(masks | stays_on)

    weigh = partial(bell, width=kernel_width)
    return lime(outputs, toss_coins, weigh, lambda kept: kept * ~stays_on, class_index, nb_samples, random_state, ridge)
