"""How far off is a regressor, and which measures notice?"""

import numpy as np
import pandas as pd

from lincore.data.dataset import some_rows
from lincore.methods.evaluation import scores
from lincore.methods.ranking import differs, mean_error
from lincore.panels.kit import Array, Experiment, View, cached, needs, panel
from lincore.topics.performance import figures
from lincore.topics.performance.settings import Settings
from lincore.words import apart, as_many_as_fit, counted, listing, measured, number, sentences

SPOILED = ("outliers", "rescale")
MOST_DOTS = 1000
COSTLY_TREND = 0.2  # of R²


def _spoiled(run: Experiment, settings: Settings) -> Array:
    throw = 10 * run.data.y_test.std()
    return scores.spoil(run.predicted, settings.outliers, settings.rescale, throw, run.seed)


def _harm(run: Experiment, settings: Settings) -> str:
    """What the sliders do to the predictions, if anything."""
    harms = []
    count = scores.outlier_count(settings.outliers, len(run.data.test))
    if count:
        harms.append(counted(count, "outlier"))
    if settings.rescale != 1:
        harms.append(f"predictions × {settings.rescale:g}")
    return " and ".join(harms)


@cached
def _carried_trend(run: Experiment) -> tuple[str, str]:
    """The finding and its evidence, if most test rows lie beyond a feature's training range, and that costs much."""
    data = run.data
    own_score = scores.regression_scores(data.y_test, run.predicted)["R²"]
    for position, name in enumerate(data.table_features):
        values, (low, high) = data.test[:, position], data.ranges[position]
        if not data.columns.numeric[position] or np.mean((values < low) | (values > high)) <= 0.5:
            continue
        held = data.test.copy()
        held[:, position] = values.clip(low, high)
        score = scores.regression_scores(data.y_test, run.model.outputs(held)[:, 0])["R²"]
        if score > own_score + COSTLY_TREND:
            return (
                f"It carries the trend of {name} too far.",
                f"With {name} held within its training range, R² is {number(score)}.",
            )
    return "", ""


@panel(
    "regression-fit",
    "How far off are the predictions?",
    "performance",
    *SPOILED,
    requires=[needs.regression],
    names="Residuals; predicted against actual",
    on_text=True,
)
def regression_fit(run: Experiment, settings: Settings) -> View:
    """Perfect predictions lie on the dashed line, with residuals of 0. A tilt or a curve in the residuals is something
    that the model has missed. A funnel means that its errors grow with the prediction."""
    truth = run.data.y_test
    predicted = _spoiled(run, settings)
    table = pd.DataFrame({"true": truth, "predicted": predicted, "residual": truth - predicted})
    found = scores.regression_scores(truth, predicted)
    error = found["mean absolute error"]
    bias = -table["residual"].mean()
    is_biased = differs(bias, mean_error(table["residual"]), least=0.1 * error) and error > 0

    harm = _harm(run, settings)
    cause, evidence = (f"That is with {harm}.", "") if harm else _carried_trend(run)
    caption, rest = as_many_as_fit(
        f"On the {len(truth):,} test rows, predictions of {run.data.target} are off by {measured(error)} on average "
        f"(R² = {number(found['R²'])}).",
        is_biased and f"Overall it runs {measured(abs(bias))} too {'high' if bias > 0 else 'low'}.",
        cause,
        evidence,
    )
    shown = some_rows(len(truth), MOST_DOTS)
    details = sentences(
        rest,
        "R² is 1 for a perfect model, and 0 for one that always predicts these rows' mean.",
        len(shown) < len(truth) and f"The figure draws {len(shown):,} of the rows.",
    )
    figure = figures.predicted_against_true(truth[shown], predicted[shown], run.data.target, error)
    brief = sentences(f"Predictions of {run.data.target} are off by {measured(error)} on average.", cause)
    return View(figure, table.rename_axis("test sample"), caption, details=details, brief=brief)


@panel(
    "regression-scores",
    "Which measures notice?",
    "performance",
    *SPOILED,
    requires=[needs.regression],
    names="Regression metrics; mean squared error; MSE; RMSE; mean absolute error; MAE; R2; R squared",
    on_text=True,
)
def regression_scores(run: Experiment, settings: Settings) -> View:
    """Squared errors (MSE, R², signal-to-noise ratio) are ruled by a few outliers; the median barely sees them.
    Pearson's r does not change when every prediction is doubled, so it can be high for a model that is always wrong.
    An outlier here is thrown ten standard deviations of the target."""
    truth = run.data.y_test
    before = scores.regression_scores(truth, run.predicted)
    after = scores.regression_scores(truth, _spoiled(run, settings))
    table = pd.DataFrame({"as predicted": before, "with the sliders": after}).rename_axis("measure")

    harm = _harm(run, settings)
    if not harm:
        correlation = before["Pearson's r"]
        caption = (
            f"On the {len(truth):,} test rows, R² is {number(before['R²'])} and Pearson's r is {number(correlation)}. "
            "Add outliers, or rescale the predictions, to see which measures notice."
        )
        return View(figures.measures(table), table, caption)
    unmoved = table.index[np.abs(after - before) <= 0.1 * np.abs(before)]
    start, end = apart(before["R²"], after["R²"])
    if unmoved.empty:
        noticed = "No measure stays within a tenth of its value."
    elif len(unmoved) == len(table):
        noticed = "No measure moves by more than a tenth."
    else:
        noticed = f"Hardly moved (by under a tenth): {listing(unmoved)}."
    caption = f"With {harm}, R² on the {len(truth):,} test rows goes from {start} to {end}. {noticed}"
    return View(figures.measures(table), table, caption)
