"""Every model on the same rows, and their scores."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from lincore.base import Array, NotApplicable
from lincore.experiment import Experiment
from lincore.methods.ranking import differs, mean_error
from lincore.models.catalogue import ModelSpec, kinds_for, named_models
from lincore.panels import needs
from lincore.settings.shared import Settings
from lincore.words import number, percent


def all_models(run: Experiment, settings: Settings) -> dict[str, Experiment]:
    needs.our_models(run)
    specs = [ModelSpec.of(name, settings) for name in kinds_for(run.source)]
    runs: dict[str, Experiment] = {}
    for other in (run.with_model(spec) for spec in specs if spec.kind.compared):
        runs.setdefault(other.spec.kind.title, other)  # a user's model comes first, and keeps its title
    return runs


def compared_models(run: Experiment, settings: Settings) -> dict[str, Experiment]:
    """A user's own models if there are several, and otherwise all of ours."""
    named = named_models(run.source)
    return {name: run.with_named_model(name) for name in named} if len(named) > 1 else all_models(run, settings)


def model_and_rival(run: Experiment, settings: Settings) -> tuple[Experiment, Experiment]:
    """The chosen model and the second one, on the same rows."""
    named = named_models(run.source)
    pair = (settings.model, settings.rival)
    shared = run.with_named_model(named[0]) if set(pair) & set(named) else run  # ours learns from the same columns
    first, second = (
        run.with_named_model(name) if name in named else shared.with_model(ModelSpec.of(name, settings))
        for name in pair
    )
    return first, second


def output_gaps(first: Experiment, second: Experiment) -> Array:
    """How far apart two models' outputs are on each test row."""
    return np.abs(first.test_outputs - second.test_outputs).max(axis=1)


def score_text(run: Experiment, score: float) -> str:
    return number(score) if run.data.is_regression else percent(score)


def row_scores(run: Experiment, truth: Array, predicted: Array) -> Array:
    """Each row's part in the score: their mean is the accuracy, or R²."""
    if run.data.is_regression:
        return 1 - (predicted - truth) ** 2 / (truth.var() or 1)
    return (predicted == truth).astype(float)


def best_on_test_rows(runs: Mapping[Any, Experiment]) -> list[Any]:
    """The name of the best test score and of all that tie with it, best first. They are compared row by row."""
    scores = pd.DataFrame({name: row_scores(run, run.data.y_test, run.predicted) for name, run in runs.items()})
    order = scores.mean().sort_values(ascending=False, kind="stable").index
    one_row = 1 / len(scores)  # a lead of a few rows is weaker evidence than its standard error suggests
    tied = []
    for name in order:
        behind = scores[order[0]] - scores[name]
        if not differs(max(0, behind.mean() - one_row), mean_error(behind)):
            tied.append(name)
    return tied


def positive_scores(run: Experiment, settings: Settings, what: str, *, any_score: bool = False) -> tuple[Array, Array]:
    """For the test rows: which are truly positive, and the model's probability that each is."""
    needs.classes(what)(run)
    if not any_score:
        needs.probabilities(run, settings)
    index = run.data.classes.index(settings.positive)
    is_positive = run.data.y_test == index
    if is_positive.all() or not is_positive.any():
        raise NotApplicable(f"{what} needs test rows both of {settings.positive} and of another class.")
    return is_positive, run.test_outputs[:, index]
