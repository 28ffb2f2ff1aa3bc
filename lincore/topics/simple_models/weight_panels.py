"""What linear models say about features: their weights, the Lasso's path, and stepwise selection."""

from dataclasses import replace

import numpy as np
import pandas as pd

from lincore.base import NotApplicable
from lincore.data.dataset import Dataset
from lincore.experiment import Experiment
from lincore.figures import charts
from lincore.methods.ranking import leaders
from lincore.panels import needs
from lincore.panels.model_scores import score_text
from lincore.panels.panel import View, panel
from lincore.topics.simple_models import weight_figures as figures
from lincore.topics.simple_models.own_weights import own_weights
from lincore.topics.simple_models.settings import Settings
from lincore.topics.simple_models.weight_intervals import ErrorRule
from lincore.topics.simple_models.weight_steps import (
    SEARCH_ROWS,
    Selection,
    fewest_that_do,
    lasso_errors,
    lasso_table,
    rows_to_fit,
    stand_in,
)
from lincore.topics.simple_models.weighted_sum import RATIOS, REPEATS, WeightedSum, rival_class, weight_table
from lincore.topics.simple_models.word_weights import word_weights
from lincore.words import as_many_as_fit, listing, number, sentences

NAMED_INPUTS = [needs.table("pixels have no names or units to compare"), needs.training_rows]
MOST_BARS = 10
MOST_LEVELS = 3
MOST_PATHS = 7
MOST_SELECTED = 15
TIES = "Weights within two standard errors of the largest are said to tie with it."


def _about(data: Dataset, settings: Settings) -> str:
    return data.target if data.is_regression else f"{settings.positive} against the rest"


def _largest(weights: pd.Series, errors: pd.Series) -> list[str]:
    top = weights.abs().max() or 1  # as shares of the largest, so that a tiny unit is not taken for rounding error
    return [str(name) for name in leaders(weights.abs() / top, errors / top)]


def _named(names: list[str]) -> list[str]:
    """The tied features that fit in the caption."""
    return names if len(names) <= 2 else names[:1]


def _naming(names: list[str]) -> str:
    if len(names) <= 2:
        return ", tied with ".join(names)
    return f"{names[0]}, tied with {len(names) - 1} others"


def _has_weights(run: Experiment, settings: Settings) -> None:
    """Words, or named inputs whose weights are the model's own or can be fitted."""
    if not run.data.is_text:
        NAMED_INPUTS[0](run, settings)
        if not run.data.has_training_rows and own_weights(run) is None:
            needs.training_rows(run)


@panel(
    "linear-weights",
    "Does a large weight mean an important feature?",
    "importance",
    "positive",
    "feature",
    "small_unit",
    "weight_errors",
    "cluster_by",
    requires=[_has_weights],
    names="Coefficients; weights; linear regression; logistic regression; linear models; standardised weights; "
    "odds ratio; rate ratio; generalised linear model; GLM; interpretable models; Poisson regression; "
    "confidence intervals; standard errors",
    on_text=True,
)
def linear_weights(run: Experiment, settings: Settings) -> View:
    """A raw weight is the effect of one unit, so it changes with the unit though the model does not. A standardised
    weight is the effect of one standard deviation, and can be compared across features. Each value of a text column
    is an input of 0 or 1. A rare value can have a large raw weight, but it seldom acts, so standardised it is small.
    In logistic regression, exp(weight) is an odds ratio, and in Poisson regression a rate ratio. It holds with the
    other inputs fixed, so it changes with the features that the model is given. If an input repeats
    others, the rows cannot tell how to share the weight among them, and its interval has no ends. Textbook intervals
    are too narrow if counts vary more than Poisson's law says, or if rows come in clusters, as a day's hours do."""
    if run.data.is_text:
        return word_weights(run, settings.positive)
    data = run.data
    rule = ErrorRule.of(settings, run.source)
    own = own_weights(run, rule)
    model = own or stand_in(data, settings.positive, rule)
    if own and len(data.classes) == 2 and settings.positive == data.classes[0]:
        model = replace(own, weights=-own.weights)
    rescaled = settings.feature if settings.small_unit and settings.feature in model.labels else ""
    if rescaled:
        model = replace(model, per_unit=model.per_unit / np.where(np.array(model.labels) == rescaled, 100, 1))
    table = weight_table(model, data, settings.positive)
    finding, named = _weights_finding(table, rescaled)

    by_size = table.sort_values("standardised", key=abs, ascending=False, kind="stable")
    # The many hours of a day would crowd out all else.
    is_spare = by_size.groupby(lambda label: model.levels.get(label, label)).cumcount().to_numpy() >= MOST_LEVELS
    shown = by_size[(~is_spare & ((~is_spare).cumsum() <= MOST_BARS)) | by_size.index.isin(named)]
    repeating = list(dict.fromkeys(label.partition(" = ")[0] for label in shown.index[shown[REPEATS]]))
    ratio = RATIOS.get(model.link, "")
    multiplied = _what_is_multiplied(model, data, settings.positive)
    no_input = "no plain input" if data.columns.numeric[data.columns.position(settings.feature)] else "text"
    caption, rest = as_many_as_fit(
        f"In {run.spec.kind.title}, {finding}" if own else f"On {rows_to_fit(data).note}, {finding}",
        settings.small_unit and not rescaled and f"{settings.feature} is {no_input}: it has no unit.",
        model.warning,
        ratio and not rescaled and _ratio_finding(by_size[~by_size[REPEATS]], ratio, multiplied),
        repeating and f"Grey marks an endless interval: other inputs repeat {listing(repeating, most=2)}.",
    )
    bases = [base for base in dict.fromkeys(shown.get("against", [])) if base]
    title = run.spec.kind.title
    kind = "ridge" if data.is_regression else "logistic"
    details = sentences(
        rest,
        not own and f"{title} is no weighted sum, so these are a {kind} regression's,",
        not own and f"for {_about(data, settings)}.",
        ratio and f"A ratio multiplies {multiplied}.",
        bases and f"Values are compared with {listing(bases)}.",
        "Red raises the output, and blue lowers it.",
        model.covariance is not None and "Whiskers span two standard errors each way.",
        model.note,
        model.covariance is not None and TIES,
        repeating and "In a grey band only the penalty sets the weight: leave one of the repeating features out.",
        is_spare.any() and f"At most {MOST_LEVELS} values of one number are drawn.",
        len(shown) < len(table) and f"Of {len(table)} inputs, the largest standardised ones and those named are drawn.",
    )
    new_name = {rescaled: f"{rescaled} × 100"}
    heading = f"{title}: its own weights" if own else f"A stand-in: {kind} regression, not {title}"
    classes = f"{settings.positive} against {rival_class(data, settings.positive)}" if model.weights.ndim == 2 else ""
    figure = figures.weights(shown.rename(new_name), _unit(model, data), ratio, heading, classes)
    return View(figure, table.rename(new_name), caption, details=details)


def _unit(model: WeightedSum, data: Dataset) -> str:
    units = {"identity": data.target, "logit": "log-odds", "log": f"log of {data.target}"}
    return "logit" if model.weights.ndim == 2 and model.link else units.get(model.link, "the model's own scale")


def _weights_finding(table: pd.DataFrame, rescaled: str) -> tuple[str, list[str]]:
    """The end of the caption's first sentence, and the inputs that it names."""
    if not table["raw"].any():
        return "every weight is 0.", []
    if rescaled:
        raw, standardised = table.loc[rescaled, ["raw", "standardised"]]
        return (
            f"a unit 100 times smaller takes the raw weight of {rescaled} from {number(100 * raw)} to {number(raw)}. "
            f"Its standardised weight stays {number(standardised)}."
        ), [rescaled]
    by_raw = _largest(table["raw"], table["raw error"])
    by_standardised = _largest(table["standardised"], table["standardised error"])
    if by_raw == by_standardised:
        return f"the largest weight, raw or standardised, is that of {_naming(by_raw)}.", _named(by_raw)
    return (
        f"the largest raw weight is that of {_naming(by_raw)}. "
        f"For one standard deviation, it is that of {_naming(by_standardised)}."
    ), _named(by_raw) + _named(by_standardised)


def _what_is_multiplied(model: WeightedSum, data: Dataset, positive: str) -> str:
    if data.is_regression:
        return f"the odds of {data.target}" if model.link == "logit" else f"the predicted {data.target}"
    return f"the odds of {positive}" + (f" against {rival_class(data, positive)}" if model.weights.ndim == 2 else "")


def _ratio_finding(by_size: pd.DataFrame, ratio: str, multiplied: str) -> str:
    """Read out the ratio of the largest input whose ratio shows in three digits."""
    readable = by_size[by_size[ratio].between(0.001, 1000) & ~by_size[ratio].between(0.99, 1.01)]
    if readable.empty:
        return ""
    name, (size, base) = readable.index[0], readable[[ratio, "against"]].iloc[0]
    value = base.partition(" = ")[2]
    change = f"Compared with {value if value[:1].isalpha() else base}, {name}" if base else f"One more unit of {name}"
    return f"{change} multiplies {multiplied} by {number(size)}."


@panel(
    "lasso-path",
    "Which features survive a penalty?",
    "importance",
    "positive",
    "penalty",
    needs="data",
    requires=NAMED_INPUTS,
    names="Lasso path; Lasso; L1 regularisation; regularisation path; sparse linear models; sparsity",
)
def lasso_path(run: Experiment, settings: Settings) -> View:
    """The Lasso is least squares with a penalty on the weights' absolute sizes, which sets weights to exactly 0, one
    after another. For a class, the target is 1 or 0. As the penalty grows, it tends to keep only one of two nearly
    equal features: a weight of 0 does not prove that a feature is useless."""
    table = lasso_table(run.data, settings.positive)
    now = table.loc[settings.penalty]
    is_kept = (now != 0).to_numpy()
    kept = int(is_kept.sum())
    rows = rows_to_fit(run.data)
    largest = []
    if kept and len(rows) == rows.available:  # the paths have no whiskers, so a part of the rows ranks nothing
        errors = pd.Series(lasso_errors(run.data, settings.positive, is_kept), now.index[is_kept])
        largest = _largest(now[is_kept], errors)

    # Those that the caption names, then those that last longest, then the largest.
    order = np.lexsort((-table.abs().max(), -(table != 0).sum(), ~table.columns.isin(_named(largest))))
    drawn = table.iloc[:, np.sort(order[:MOST_PATHS])]
    across = charts.axis("penalty (1 leaves nothing)", charts.LOG, dtick=1, tickformat="~g")
    figure = charts.lines(drawn, across, "standardised weight", mark=settings.penalty, markers=False)

    caption = sentences(
        f"On {rows.note}, a penalty of {settings.penalty:g} keeps {kept} of {len(now)} weights.",
        largest and f"The largest is that of {_naming(largest)}.",
    )
    details = sentences(
        f"The target is {_about(run.data, settings)}. Each value of a text column has its own weight.",
        TIES,
        len(now) > MOST_PATHS and f"The {MOST_PATHS} that last longest, or are named, are drawn.",
    )
    return View(figure, table, caption, details=details, kept=kept)


def _few_features(run: Experiment, settings: Settings) -> None:
    if len(run.data.table_features) > MOST_SELECTED:
        raise NotApplicable(
            f"Stepwise selection is offered for up to {MOST_SELECTED} features: choose fewer in the sidebar."
        )


@panel(
    "feature-selection",
    "How few features would do?",
    "importance",
    needs="data",
    requires=[*NAMED_INPUTS, _few_features],
    names="Stepwise selection; feature selection; forward selection; backward elimination",
)
def feature_selection(run: Experiment, settings: Settings) -> View:
    """Forward selection adds the feature that raises the validation score most; backward selection drops the one that
    is missed least. Both are greedy, so they can disagree. The best score among many tries flatters its set a little,
    which is why the test rows stay out of this."""
    data = run.data
    rows = rows_to_fit(data)
    selection = Selection(data, rows, run.seed)
    searches = {"forward": selection.search(forward=True), "backward": selection.search(forward=False)}
    enough = {direction: fewest_that_do(steps) for direction, steps in searches.items()}
    counts = {direction: int(step["features kept"]) for direction, step in enough.items()}
    scores = {direction: score_text(run, step["validation score"]) for direction, step in enough.items()}

    caption = (
        f"On {rows.note}, a linear model ties with its best score using {counts['forward']} of "
        f"{len(data.table_features)} features chosen forward ({scores['forward']}), "
        f"or {counts['backward']} chosen backward ({scores['backward']})."
    )
    folds = "one validation fold" if len(selection.folds) == 1 else "three validation folds"
    details = (
        f"The score is the {run.metric} on {folds}. A ring marks the fewest features within two standard errors "
        "of that search's best. With few rows, that is a wide margin. Read forward selection down the left side, "
        "and backward selection up the right."
    )
    if any(len(fold.truth) > SEARCH_ROWS for fold in selection.folds):
        details += (
            f" To choose each step, trial models are fitted on {SEARCH_ROWS:,} rows, so the order is not a ranking. "
            "The chosen set is then fitted on all the rows outside the fold."
        )
    figure = figures.selection(searches, counts, f"validation {run.metric}", shares=not data.is_regression)
    table = pd.concat(searches, names=["direction", "move"])
    return View(figure, table, caption, details=details, forward=counts["forward"], backward=counts["backward"])
