"""A prediction as a game: each feature or superpixel is a player that is either on (as in x) or off."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from skimage.segmentation import slic

from lincore.base import Array, Predict, generator
from lincore.methods.batches import chunks, in_chunks
from lincore.methods.outputs import choose_class, model_outputs
from lincore.methods.tables import Columns, same, sample_and_background

SUPERPIXELS = 36


@dataclass(frozen=True, eq=False)
class Game:
    players: tuple[Hashable, ...]
    value: Callable[[Array], Array]  # from on/off masks, one a row, to the model's output
    active: Array  # players whose off differs from their on; the others cannot matter
    rows_per_mask: int
    class_index: int


def table_game(predict_fn: Predict, x: Any, background: Any, class_index: int | None = None) -> Game:
    """A feature that is off takes each background row's value in turn, and the outputs are averaged."""
    columns, sample, rows = sample_and_background(x, background, predict_fn)
    outputs = model_outputs(predict_fn, columns)
    chosen = choose_class(outputs(sample[None])[0], class_index)

    def value(masks: Array) -> Array:
        means = np.empty(len(masks))
        for part in chunks(len(masks), len(sample), len(rows)):
            mixed = np.where(masks[part, None], sample, rows)
            means[part] = outputs(mixed.reshape(-1, len(sample)))[:, chosen].reshape(-1, len(rows)).mean(axis=1)
        return means

    return Game(columns.names, value, np.any(~same(rows, sample), axis=0), len(rows), chosen)


def superpixels(image: Array) -> tuple[Array, Array]:
    """Labels 0 … k − 1 for each pixel, and the image with every superpixel replaced by its mean."""
    if image.ndim not in (2, 3) or min(image.shape[:2]) < 2 or not np.isfinite(image).all():
        raise ValueError(f"image must be (height, width) or (height, width, channels) without NaN, not {image.shape}.")
    layers = np.atleast_3d(image)
    # Compact superpixels straddle edges. Ones that followed them would be flat, and their mean would hide nothing.
    labels = slic(layers, SUPERPIXELS, compactness=1.0, convert2lab=False, start_label=0, channel_axis=-1)
    segments = np.unique(labels, return_inverse=True)[1].reshape(labels.shape)
    means = np.array([layers[segments == label].mean(axis=0) for label in range(segments.max() + 1)])
    return segments, means[segments].reshape(image.shape)


def switch_off(image: Array, blurred: Array, segments: Array, masks: Array) -> Array:
    """One image for each mask."""
    on = masks[:, segments]
    return np.where(on if image.ndim == 2 else on[..., None], image, blurred)


def image_game(predict_fn: Predict, image: Array, class_index: int | None = None) -> tuple[Game, Array, Array]:
    """A superpixel that is off takes its own mean. Returns the game, the segments and the all-off image."""
    segments, blurred = superpixels(image)
    outputs = model_outputs(predict_fn, Columns.of_shape(image.shape))
    chosen = choose_class(outputs(image.reshape(1, -1))[0], class_index)

    def play(masks: Array) -> Array:
        return outputs(switch_off(image, blurred, segments, masks).reshape(len(masks), -1))[:, chosen]

    changed = np.atleast_3d(~np.isclose(image, blurred)).any(axis=-1)
    active = np.bincount(segments.ravel(), changed.ravel()) > 0
    game = Game(tuple(range(len(active))), lambda masks: in_chunks(play, masks, image.size), active, 1, chosen)
    return game, segments, blurred


def deletion_curves(game: Game, scores: pd.DataFrame, random_state: int, repeats: int = 10) -> pd.DataFrame:
    """The output as players are switched off, highest score first, for each column of `scores` and at random."""
    count, rng = len(game.players), generator(random_state, "deletion")
    removed = np.unique(np.linspace(0, count, min(count, 40) + 1).round().astype(int))
    ranks = [(-scores[name]).rank(method="first").to_numpy() - 1 for name in scores]
    ranks += [rng.permutation(count) for _ in range(repeats)]
    masks = np.array(ranks)[:, None] >= removed[:, None]
    curves = game.value(masks.reshape(-1, count)).reshape(len(ranks), -1)
    table = pd.DataFrame(curves[:-repeats].T, index=removed, columns=scores.columns)
    return table.assign(**{"random order": curves[-repeats:].mean(axis=0)})
