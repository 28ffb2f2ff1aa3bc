"""Which values of an explanation to draw, and which are too small to matter."""

import numpy as np
import pandas as pd

from lincore.base import Array
from lincore.data.dataset import Dataset
from lincore.methods.ranking import leaders
from lincore.panels.map.measure import usual_outputs

MOST_BARS = 12


def negligible(data: Dataset) -> float:
    """A change in output that is too small to matter: a hundredth of a probability, or of the target's spread."""
    return 0.01 * float(usual_outputs(data).std()) if data.model_type == "regressor" else 0.01


def largest(values: pd.Series, most: int = MOST_BARS) -> Array:
    """Positions of the values of largest size, largest first."""
    return np.argsort(-values.abs().to_numpy(), kind="stable")[:most]


def strongest(values: Array | pd.Series, errors: Array | pd.Series) -> list[int]:
    """The position of the value of largest size, and of all that tie with it."""
    sizes = pd.Series(np.abs(np.asarray(values)))
    return sizes.index.get_indexer(leaders(sizes, pd.Series(np.asarray(errors)))).tolist()


def shown_note(count: int, most: int = MOST_BARS) -> str:
    if count <= most:
        return ""
    return f"The {most} largest of {count} are drawn."
