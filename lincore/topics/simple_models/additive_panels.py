"""A model that is a sum of one shape for each feature."""

from functools import partial

import numpy as np
import pandas as pd

from lincore.data.dataset import some_rows
from lincore.figures.theme import Figure
from lincore.methods.effects.additive import Shapes
from lincore.models.adapters import FittedEstimator
from lincore.models.catalogue import ModelSpec
from lincore.panels.kit import SAMPLE, Array, Experiment, NotApplicable, View, cached, needs, panel
from lincore.panels.model_scores import score_text
from lincore.panels.whole_model import Watched, budget
from lincore.settings.sample import PREDICTED
from lincore.topics.simple_models import additive_figures as figures
from lincore.topics.simple_models.settings import Settings
from lincore.words import number, sentences

NO_SUM = "is not a sum of one shape for each feature"
MOST_SHAPES = 8
POINTS = 120
TOLERANCE = 1e-3  # of the output's range
STILL_LEARNING = 0.01  # of all that training has gained, in its last fifth


def _most_values(run: Experiment) -> int:
    """The most values of one feature that the model is asked about."""
    return max(30, budget(run) // (4 * run.data.train.shape[1]))


@cached
def _why_not_additive(run: Experiment, watched: Watched) -> str:
    """Why the model is not additive, or nothing. A few rows show most interactions, so they are tried first."""
    output = partial(watched.outputs, run)
    all_rows = run.data.train[some_rows(len(run.data.train), _most_values(run))]
    if watched.is_logit and (run.model.outputs(all_rows) == 0).any():
        return "cannot be read as a sum of shapes: it gives probabilities of exactly 0, which have no logit"
    try:
        found = output(all_rows)
        tolerance = TOLERANCE * np.ptp(found) + 1e-12 * all_rows.shape[1] * np.abs(found).max()
        for count in (5, 30, len(all_rows)):
            chosen = some_rows(len(all_rows), count)
            shapes = Shapes.of(output, all_rows[chosen], count)
            misses = shapes.intercept + shapes.terms(all_rows[chosen]).sum(axis=1) - found[chosen]
            if np.abs(misses).max() > tolerance:
                return NO_SUM
    except NotApplicable:
        return NO_SUM
    return ""


def _additive(run: Experiment, settings: Settings) -> None:
    """Require an additive model. The check uses its outputs, so a user's own model can pass too."""
    if reason := _why_not_additive(run, Watched.of(run, settings, logit=True)):
        raise NotApplicable(f"{run.spec.kind.title} {reason}.", **needs.offer_model(run, "additive"))


def _grid(column: Array, is_number: bool) -> Array:
    distinct = np.unique(column[~np.isnan(column)])
    if not is_number or len(distinct) <= POINTS:
        return distinct
    return np.unique(np.quantile(distinct, np.linspace(0, 1, POINTS), method="nearest"))


@cached
def _curves(run: Experiment, watched: Watched) -> tuple[pd.DataFrame, Array, float, Array]:
    """Every shape, with the largest mean |effect| first, and the numbers that rebuild `Shapes`."""
    data = run.data
    rows = data.train
    shapes = Shapes.of(partial(watched.outputs, run), rows, _most_values(run))
    grids = [_grid(column, is_number) for column, is_number in zip(rows.T, data.columns.numeric, strict=True)]
    effects = shapes.at(grids)
    curves = []
    for position in np.argsort(-shapes.sizes, kind="stable"):
        grid = grids[position]
        if len(grid):
            curve = pd.DataFrame({"position": position, "code": grid, "effect": effects[position]})
            curves.append(curve if data.columns.numeric[position] else curve.sort_values("effect", kind="stable"))
    return pd.concat(curves, ignore_index=True), shapes.means, shapes.intercept, shapes.sizes


def _arithmetic(intercept: float, terms: pd.Series, drawn: list[str]) -> str:
    steps = [f"{'−' if term < 0 else '+'} {number(abs(term))}" for term in terms[drawn]]
    rest = terms.drop(drawn)
    if len(rest):
        steps.append(f"{'−' if rest.sum() < 0 else '+'} {number(abs(rest.sum()))} (from {len(rest)} more)")
    return f"intercept {number(intercept)} {' '.join(steps)} = {number(intercept + terms.sum())}"


@cached
def _is_still_learning(run: Experiment) -> bool:
    """Whether the last fifth of the rounds still lowered the held-out squared error."""
    model = run.model
    assert isinstance(model, FittedEstimator) and model.front
    inputs = model.front.forward(run.data.test)
    if model.is_classifier:
        truth = run.data.y_test[:, None] == model.known_classes
        stages = model.estimator.staged_predict_proba(inputs)
    else:
        truth = (run.data.y_test - model.zero) / model.unit
        stages = model.estimator.staged_predict(inputs)
    errors = np.array([np.mean((outputs - truth) ** 2) for outputs in stages])
    late_gain = errors[-1 - len(errors) // 5] - errors[-1]
    return bool(late_gain > STILL_LEARNING * abs(errors[0] - errors[-1]))


def _cost(run: Experiment) -> str:
    """A sentence that compares the score with that of the same boosting when interactions are allowed.

    A tree that asks about one input learns less in a round. Until training is over, a gap would measure only that.
    """
    if run.spec.name != "additive":
        return ""
    ours = f"The held-out {run.metric} is {score_text(run, run.test_score)}"
    if _is_still_learning(run):
        return f"{ours}, and the model is still learning. Train it further to see what forbidding interactions costs."
    free = run.with_model(ModelSpec.of("boosting", dict(run.spec.knobs)))
    return f"{ours}; with interactions allowed, {score_text(run, free.test_score)}."


@panel(
    "additive-shapes",
    "What does each feature add, by itself?",
    "interpretable",
    *SAMPLE,
    "positive",
    requires=[needs.table("an image has too many pixels to draw a shape for each"), _additive],
    names="Generalised additive model (GAM); GAM; shape functions; explainable boosting machine; EBM",
)
def additive_shapes(run: Experiment, settings: Settings) -> View:
    """An additive model looks up one number for each feature, on that feature's own curve, and adds them to an
    intercept. The curves are the whole model, so nothing is approximated. A linear model is the case where every curve
    is straight. The price is that no feature's effect can depend on another's. And correlated features can trade
    effect between their shapes, so a shape is not a cause."""
    data = run.data
    watched = Watched.of(run, settings, logit=True)
    output = watched.name(run)
    rows = data.train
    curves, means, intercept, sizes = _curves(run, watched)
    shapes = Shapes(partial(watched.outputs, run), rows[0], means, intercept, sizes)
    sample = run.sample(settings, PREDICTED)
    terms = pd.Series(shapes.terms(sample.row[None])[0], data.table_features)

    height = np.ptp(curves["effect"])
    parts: dict[str, Figure] = {}
    tables = []
    for position, curve in curves.groupby("position", sort=False):
        name = data.table_features[position]
        codes = curve["code"].to_numpy()
        grid = np.asarray(data.columns.values(position, codes))
        effect = curve["effect"].to_numpy()
        tables.append(pd.DataFrame({"feature": name, "value": grid.astype(object), "effect": effect}))
        if len(parts) < MOST_SHAPES and (np.ptp(effect) > 1e-9 * height or not parts):
            place = sample.row[position]
            if not data.columns.numeric[position]:
                place = next(iter(np.flatnonzero(codes == place)), np.nan)
            known = rows[~np.isnan(rows[:, position]), position]
            parts[name] = figures.shape(
                grid, effect, known, (place, terms[name]), curves["effect"].min() - 0.1 * height
            )

    total = intercept + terms.sum()
    caption = sentences(
        f"For {sample.name}, the stars and an intercept add up to the {output}: {number(total)}.", _cost(run)
    )
    details = sentences(
        f"All shapes share one scale, and have a mean of 0 over all {len(rows):,} rows, which the ticks mark.",
        "A text feature's values run from the lowest effect to the highest: hover to see their names.",
        len(parts) < len(terms) and f"Of {len(terms)} shapes, the {len(parts)} that add most are drawn.",
        watched.is_logit and len(data.classes) > 2 and "A class's logit is taken against the mean of all classes.",
    )
    figure = figures.shapes(parts, terms)
    table = pd.concat(tables, ignore_index=True)
    working = _arithmetic(intercept, terms, list(parts))
    return View(figure, table, caption, working, details=details, intercept=intercept, output=total)
