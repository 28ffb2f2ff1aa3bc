"""Models side by side, and one model along its hyperparameter."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from lincore.experiment import Experiment
from lincore.figures import maps
from lincore.methods.ranking import differs, leaders, mean_error
from lincore.models.catalogue import KNOBS
from lincore.panels import needs
from lincore.panels.map.map import PLANE, ModelMap
from lincore.panels.map.measure import AUTO, MEASURE, Measure, brightest
from lincore.panels.model_scores import best_on_test_rows, compared_models, row_scores, score_text
from lincore.panels.panel import View, panel
from lincore.runtime.progress import announce, track
from lincore.topics.linearity import captions, compare_figures, map_figures
from lincore.topics.linearity.settings import Settings
from lincore.words import all_of, listing, measured, percent, rows_note, sentences

MUCH_OF_THE_MAP = 0.05
SHARE_NOTE = "That is the gap as a share of the output's change, and a staircase has 50%."

Views = dict[str, tuple[ModelMap, Measure]]  # by the model's title


def _bends(names: list) -> str:
    return f"{listing(names, most=2)} {'bends' if len(names) == 1 else 'bend'}"


def _up_to(names: list) -> str:
    return "up to " if len(names) > 1 else ""


def _floored(views: Views) -> str:
    titles = [
        title for title, (model_map, measure) in views.items() if model_map.floor_share(measure) > MUCH_OF_THE_MAP
    ]
    return f"Probabilities of exactly 0 can inflate L for {listing(titles, most=2)}." if titles else ""


def _views(run: Experiment, settings: Settings) -> Views:
    runs = compared_models(run, settings)
    return {title: (ModelMap.of(runs[title], settings), Measure.of(settings, runs[title])) for title in track(runs)}


def _extremes(bends: pd.Series, on_slice: str, by_share: bool) -> str:
    """Say which models bend most and least: by their share of a staircase's bend, or by their largest L."""
    most = brightest(bends)
    top = percent(bends.max()) if by_share else f"L up to {measured(bends.max())}"
    if not bends.any():
        return f"L is 0 everywhere{on_slice}, for every model."
    if len(most) == len(bends):
        return f"All the models bend about as {'much' if by_share else 'sharply'}{on_slice} ({top})."
    least = f"bends least ({percent(bends.min())})" if by_share else f"never passes {measured(bends.min())}"
    how = f"most{on_slice} ({_up_to(most)}{top})" if by_share else f"most sharply{on_slice} ({top})"
    return f"{_bends(most)} {how}, while {bends.idxmin()} {least if bends.min() else 'is straight'}."


@panel(
    "model-maps",
    "Which models bend, and where?",
    "compare",
    *PLANE,
    *MEASURE,
    *KNOBS,
    "colour_max",
    needs="data",
    requires=[needs.models_to_compare, needs.compared_probabilities],
    draws_map=True,
    names="Model comparison; inductive bias; random forest; gradient boosting; SVM; nearest neighbours",
    on_text=True,
)
def model_maps(run: Experiment, settings: Settings) -> View:
    """Every model learns from the same training rows and is drawn on one logarithmic colour scale. Trees jump along
    lines parallel to the axes, k-NN along the borders between neighbours, an MLP creases along straight lines, and an
    SVM curves everywhere. Under the scale `auto`, each model is measured where it computes, and its L is divided by
    the mean change in its output, so no unit is left. Each model uses the hyperparameters that you last gave it."""
    views = _views(run, settings)
    results = {title: model_map.map(measure) for title, (model_map, measure) in track(list(views.items()))}
    rows = [(result.values.mean(), result.values.max(), (result.values == 0).mean()) for result in results.values()]
    table = pd.DataFrame(rows, pd.Index(results, name="model"), ["mean L", "largest L", "share that is flat"])
    table["share"] = [model_map.share(measure) for model_map, measure in views.values()]
    first, first_measure = next(iter(views.values()))

    shown = {}
    if settings.scale == AUTO:
        found = sentences(_extremes(table["share"], first.on_slice, by_share=True), SHARE_NOTE)
        bar = "L ÷ mean change"
        for title, (model_map, measure) in views.items():
            relative = results[title].values / (model_map.mean_change(replace(measure, agg="pairwise")) or 1)
            shown[f"{title}\nbend {percent(table['share'][title])}"] = replace(results[title], values=relative)
    else:
        found = _extremes(table["largest L"], first.on_slice, by_share=False)
        bar = first_measure.title(run.data)
        shown = {f"{title}\nlargest L {measured(result.values.max())}": result for title, result in results.items()}
    largest = max(result.values.max() for result in shown.values())
    figure = map_figures.small_multiples(
        first.plane, shown, maps.Colours(settings.colour_max or largest, decades=4), bar
    )
    caption = sentences(found, _floored(views), captions.held_note(settings))
    details = sentences(_scales_note(views), captions.reach_note(first, first_measure), first.view.note)
    return View(figure, table, caption, details=details, largest=largest)


def _scales_note(views: Views) -> str:
    scored = [title for title, (model_map, _) in views.items() if not model_map.run.data.has_probabilities]
    if scored:
        return f"L is measured on scores for {listing(scored)}, which gives no probabilities."
    votes = [title for title, (_, measure) in views.items() if measure.scale == "probability"]
    if len(votes) in (0, len(views)):
        return ""
    return f"L is measured on probabilities for {listing(votes)}, and on centred logits for the others."


@panel(
    "model-ranking",
    "Does bending more mean predicting worse?",
    "compare",
    *PLANE,
    *MEASURE,
    *KNOBS,
    needs="data",
    requires=[needs.models_to_compare, needs.compared_probabilities, needs.labels],
    draws_map=True,
    names="Accuracy against linearity; accuracy-interpretability trade-off",
    on_text=True,
)
def model_ranking(run: Experiment, settings: Settings) -> View:
    """Not always: some problems need a bend. Under the scale `auto`, models are compared by the mean gap as a share of
    the mean change in the output. On a log scale, the L of trees and k-NN mostly measures the 1e-10 floor that stands
    in for their probabilities of exactly 0, so the ranking under `probability` is drawn beside it."""
    views = _views(run, settings)
    score = f"test {run.metric}"
    rows = {}
    for title, (model_map, measure) in track(list(views.items())):
        rows[title] = {
            "mean L": model_map.map(measure).values.mean(),
            score: model_map.run.test_score,
            "mean L under probability": model_map.map(replace(measure, scale="probability")).values.mean(),
            "share at the floor": model_map.floor_share(measure),
            "share": model_map.share(measure),
        }
    by_share = settings.scale == AUTO
    table = pd.DataFrame(rows).T.rename_axis("model").sort_values("share" if by_share else "mean L", ascending=False)
    best = best_on_test_rows({title: model_map.run for title, (model_map, _) in views.items()})
    table["ties for best"] = table.index.isin(best)

    bends = table["share" if by_share else "mean L"]
    most = brightest(bends)
    first, measure = next(iter(views.values()))
    if len(most) == len(bends):
        bending = f"All the models bend about as much{first.on_slice}."
    else:
        size = f"{_up_to(most)}{percent(bends.max())}" if by_share else f"mean L up to {measured(bends.max())}"
        bending = f"{_bends(most)} most{first.on_slice} ({size})."
    best_score = f"best {run.metric} ({score_text(run, table[score].max())})"
    if len(best) == 1:
        predicting = f"{best[0]} has the {best_score}"
    else:
        ends = dict.fromkeys(score_text(run, end) for end in (table[score][best].min(), table[score].max()))
        models = all_of(len(table)) if len(best) == len(table) else f"{len(best)} of the {len(table)}"
        predicting = f"{models} models tie for the best {run.metric} ({' to '.join(ends)})"
    caption = sentences(
        bending, f"On {len(run.data.test):,} test {run.data.modality.sample_noun}s, {predicting}.", _floored(views)
    )
    details = sentences(
        by_share and SHARE_NOTE,
        len(best) > 1 and f"Compared row by row, only chance separates the scores of {listing(best)}.",
        _scales_note(views),
        first.view.note,
    )
    if by_share:
        columns = {"Bending\n50% is a staircase": compare_figures.bend_shares(bends)}
    elif measure.scale == "probability":
        columns = {"Bending": compare_figures.mean_bends(bends)}
    else:
        columns = {
            f"Bending: {measure.scale}": compare_figures.mean_bends(bends),
            "Bending: probability": compare_figures.mean_bends(table["mean L under probability"]),
        }
    figure = compare_figures.ranking(columns, table[score], table["ties for best"], shares=not run.data.is_regression)
    return View(figure, table, caption, details=details)


def _fit(run: Experiment) -> tuple[dict[str, float], bool]:
    """The scores with the standard error of their gap, and whether the model learns enough to be able to over-fit."""
    data = run.data
    seen = run.seen_rows()
    truth = data.y_train[seen]
    model = run.model
    announce("Scoring the model")
    on_training = row_scores(run, truth, model.decisions(data.train[seen]))
    on_test = row_scores(run, data.y_test, run.predicted)
    scores = {
        "training": run.score(data.train[seen], truth),
        "test": run.test_score,
        "error of the gap": math.hypot(mean_error(on_training), mean_error(on_test)),
    }
    best_constant = truth.mean() if data.is_regression else np.bincount(truth).argmax()
    gains = on_training - row_scores(run, truth, np.asarray(best_constant))
    return scores, gains.mean() > 0 and differs(gains.mean(), mean_error(gains))


@panel(
    "hyperparameter-sweep",
    "Is bending over-fitting?",
    "compare",
    *PLANE,
    *MEASURE,
    draws_map=True,
    requires=[needs.hyperparameters],
    names="Validation curve; overfitting; underfitting; bias-variance trade-off; model complexity",
    on_text=True,
)
def hyperparameter_sweep(run: Experiment, settings: Settings) -> View:
    """Over-fitting is the gap between the training score and the test score, not L. The two often grow together, but
    xor needs a bend to be learnt at all, and an SVM with a huge gamma is flat between narrow spikes, so its mean L
    falls again just as it over-fits worst."""
    knob = run.spec.kind.knobs[0]
    measure = Measure.of(settings)
    values = [value for value in knob.sweep if knob.name != "k" or value <= len(run.data.train)]
    runs = {value: run.with_model(run.spec.changed(**{knob.name: value})) for value in values}
    rows = {}
    has_learnt = {}
    for value in track(values):
        scores, has_learnt[value] = _fit(runs[value])
        rows[value] = {"mean L": ModelMap.of(runs[value], settings).map(measure).values.mean()} | scores
    table = pd.DataFrame(rows).T.rename_axis(knob.name)

    def at(tied: list) -> str:
        texts = [f"{value:g}" for value in sorted(tied)]
        return f"{knob.name} = {listing(texts)}"

    most = brightest(table["mean L"])
    if not table["mean L"].any():
        bending = f"L stays 0 at every {knob.name}."
    elif len(most) == len(table):
        bending = f"Mean L hardly changes with {knob.name}."
    else:
        bending = f"The model bends most at {at(most)}."

    gaps = table["training"] - table["test"]
    errors = table["error of the gap"]
    learns = [value for value in table.index if has_learnt[value]]
    real = [value for value in learns if gaps[value] > 0 and differs(gaps[value], errors[value])]
    widest = gaps[real].idxmax() if real else None
    if real:
        training, test = (score_text(run, table.loc[widest, name]) for name in ("training", "test"))
        fitting = (
            f"It over-fits most at {at(leaders(gaps[real], errors[real]))}, "
            f"with {run.metric} as far apart as {training} on training rows and {test} on test rows."
        )
    elif not learns:
        fitting = (
            f"It is at chance at every {knob.name}: it does not even fit its training rows better than a constant."
        )
    else:
        fitting = "It never scores better on training rows than on test rows by more than chance."
    details = sentences(
        f"The test {run.metric} is best, or ties for best, at {at(best_on_test_rows(runs))}.",
        f"Scores are on {rows_note(len(run.seen_rows()), len(run.data.train), 'training rows')}",
        f"and {rows_note(len(run.data.test), len(run.data.test))}.",
        not math.isnan(run.spec.value(knob)) and f"The dotted line is the chosen {knob.name}.",
    )
    figure = compare_figures.sweep(
        table, knob.label, run.spec.value(knob), run.metric, widest, shares=bool(run.data.classes)
    )
    return View(figure, table, sentences(bending, fitting), details=details)
