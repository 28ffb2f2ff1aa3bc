"""The logit lens (nostalgebraist, 2020): read every layer's residual stream as if it were the last."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import softmax

from lincore.base import Array
from lincore.methods.language.passes import read
from lincore.networks.language.protocol import LanguageModel, spelt


@dataclass(frozen=True)
class Lens:
    """A row for the embeddings and then one after each layer, and a column for each position that was read."""

    top: Array  # the likeliest next token
    probability: Array  # of that token
    final_rank: Array  # the place of the token that the model says in the end, where 1 is first


def lens(model: LanguageModel, tokens: Sequence[int], positions: int = 1) -> Lens:
    """The lens at a text's last positions."""
    layers = read(model, tokens)
    streams = np.concatenate([layers[0].before, *(layer.after for layer in layers)])
    logits = model.logits(streams[:, -positions:])
    top = logits.argmax(axis=-1)
    of_final = np.take_along_axis(logits, top[-1][None, :, None], axis=-1)
    return Lens(top, softmax(logits, axis=-1).max(axis=-1), 1 + (logits > of_final).sum(axis=-1))


def by_layer(model: LanguageModel, found: Lens) -> pd.DataFrame:
    """What follows the last position, after each layer."""
    columns = {"top": spelt(model, found.top[1:, -1].tolist()), "probability": found.probability[1:, -1].astype(float)}
    return pd.DataFrame(columns).rename_axis("layer")
