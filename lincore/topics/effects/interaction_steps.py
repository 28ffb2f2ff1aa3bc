"""How strongly an experiment's features interact."""

import math
from functools import partial

import numpy as np
import pandas as pd

from lincore.methods.effects.interactions import InteractionStrength, cross
from lincore.panels.kit import Experiment, cached, track
from lincore.panels.rows import chosen_rows
from lincore.panels.whole_model import Watched, budget, most_used

MOST_FEATURES = 15
FEWEST_ROWS = 20
MOST_ROWS = 200
FAINT = 0.05  # of the output's spread: a smaller interaction changes no picture


def crossed_rows(run: Experiment) -> int:
    """The most rows that are crossed in full. Each feature and each pair costs the square of their number."""
    tables = 2 * min(run.data.train.shape[1], MOST_FEATURES) + 4
    return int(np.clip(math.isqrt(budget(run) // tables), FEWEST_ROWS, MOST_ROWS))


@cached
def strengths(run: Experiment, choice: str, watched: Watched, feature: str | None) -> pd.DataFrame:
    """The interactions of `feature` with each other one, largest first. For None, of each with all the rest."""
    columns = run.data.columns
    rows = chosen_rows(run, choice)
    crossing = cross(partial(watched.outputs, run), rows.matrix, columns.names, crossed_rows(run), run.seed)
    positions = [position for position in most_used(run, MOST_FEATURES) if columns.names[position] != feature]
    found: list[InteractionStrength] = []
    for position in track(positions):
        if feature is None:
            found.append(crossing.with_the_rest(position))
        else:
            found.append(crossing.between(position, columns.position(feature)))
    table = pd.DataFrame(
        [(one.share, one.size, *one.share_interval, *one.size_interval) for one in found],
        pd.Index([one.first for one in found], name="feature"),
        ["share", "size", "share from", "share to", "size from", "size to"],
    )
    # Where a model computes in float32, its last digits would pass for an interaction.
    noise = 100 * run.data.precision * np.abs(watched.outputs(run, rows.some(MOST_ROWS).matrix)).max()
    table.loc[table["size to"] <= noise] = 0.0
    return table.sort_values("size", ascending=False, kind="stable")


def strongest(table: pd.DataFrame) -> list[str]:
    """The first feature in a table from `strengths`, and all whose intervals overlap with its own."""
    floor = table["size from"].iloc[0] * (1 - 1e-9)
    return list(table.index[table["size to"] >= floor])
