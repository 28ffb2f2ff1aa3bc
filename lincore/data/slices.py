"""Cut a dataset's rows into groups of people, or into slices where it describes no people."""

import numpy as np
import pandas as pd

from lincore.base import Array
from lincore.data.dataset import Dataset
from lincore.methods.fairness import group_labels

BRIGHTNESS = "brightness"
MOST_GROUPS = 20


def slice_options(source: Dataset) -> list[str]:
    if source.is_image:
        return [BRIGHTNESS]
    fit = [
        name
        for name, levels in zip(source.table_features, source.columns.levels, strict=True)
        if levels is None or len(levels) <= MOST_GROUPS
    ]
    return sorted(fit, key=lambda name: name not in source.groups)


def _rounded(cut: float, values: Array) -> float:
    """The shortest number for a label that moves hardly any row to the other side."""
    for digits in range(max(3, len(str(round(abs(cut))))), 15):
        short = float(f"{cut:.{digits}g}")
        if np.mean((values <= short) != (values <= cut)) <= 0.02:
            return short
    return cut


def slice_rows(source: Dataset, by: str, rows: Array) -> pd.Categorical:
    """Text is cut by its values. Numbers are cut at the training rows' thirds, unless they are a few codes."""
    if source.is_image:
        values, training = rows.mean(axis=1), source.train.mean(axis=1)
    else:
        position = source.columns.position(by)
        values, training = rows[:, position], source.train[:, position]
        if not source.columns.numeric[position]:
            return group_labels(pd.Series(source.columns.values(position, values)).map(str, na_action="ignore"))
    training = training[~np.isnan(training)]
    if len(np.unique(training)) <= (MOST_GROUPS if by in source.groups else 3):
        return group_labels(pd.Categorical(values).rename_categories(lambda value: f"{value:.15g}"))
    cuts = np.unique([_rounded(cut, training) for cut in np.quantile(training, [1 / 3, 2 / 3])])
    middle = [f"{cuts[0]:.15g} to {cuts[1]:.15g}"] if len(cuts) == 2 else []
    return group_labels(
        pd.cut(values, [-np.inf, *cuts, np.inf], labels=[f"≤ {cuts[0]:.15g}", *middle, f"> {cuts[-1]:.15g}"])
    )
