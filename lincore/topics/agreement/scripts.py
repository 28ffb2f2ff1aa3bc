"""Recipes that compare the contributions of LIME and Shapley values."""

from typing import Any

import pandas as pd

import lincore
from lincore.panels.code.recipe import piece, recipe
from lincore.panels.kit import Dataset, Experiment, pieces
from lincore.topics.lime.settings import Settings
from lincore.topics.shapley.steps import deletion_rows, game_for, shapley_budget


@piece
def _contributions(run: Experiment, settings: Settings, data: Dataset, model: Any) -> Any:
    """The sample, and a column for each method that needs no more than a line or two."""
    _options = {"class_index": run.sample(settings).class_index, "budget": shapley_budget(run.data)}
    x = pieces.sample(run, settings, data)
    shapley = lincore.shapley_values(model, x, data.X_train, **_options, random_state=run.seed)
    contributions = pd.DataFrame({"Shapley": shapley.values})
    if not settings.discretize:
        lime = pieces.lime(run, settings, data, model, x, run.seed)
        # A slope becomes a contribution when it is multiplied by the distance from the background.
        numbers = x.columns[lime.is_slope]
        distance = (x[numbers].iloc[0] - data.X_train[numbers].mean()) / data.X_train[numbers].std(ddof=0)
        contributions["LIME"] = lime.weights.mul(distance, fill_value=1)
    return x, contributions


@recipe("methods-compared", follows_edits=True, when=pieces.is_table)
def _methods_compared(run: Experiment, settings: Settings, data: Dataset, model: Any) -> Any:
    _, table = _contributions(run, settings, data, model)
    return table


@recipe("rank-agreement", follows_edits=True, when=pieces.is_table)
def _rank_agreement(run: Experiment, settings: Settings, data: Dataset, model: Any) -> Any:
    if settings.discretize:
        return None
    _, contributions = _contributions(run, settings, data, model)
    return contributions.corr("spearman")


@recipe("deletion-curve", follows_edits=True, when=pieces.is_table)
def _deletion_curve(run: Experiment, settings: Settings, data: Dataset, model: Any) -> Any:
    _sample = run.sample(settings)
    _count = len(deletion_rows(game_for(run, _sample, settings.off), run.data))
    x, contributions = _contributions(run, settings, data, model)
    background = pieces.spread(run, model, data.X_train, _count, _sample.class_index)
    table = pd.DataFrame(columns=contributions.columns, dtype=float)
    for method in contributions:
        order = contributions[method].sort_values(ascending=False, kind="stable").index
        for count in range(len(order) + 1):
            mixed = background.assign(**x[order[count:]].iloc[0])  # the others take the background's values
            table.loc[count, method] = pieces.one_output(run, model(mixed), _sample.class_index).mean()
    return table
