"""The training rows whose labels look wrong, and the few that stand for all."""

from typing import Any

import numpy as np
import pandas as pd

from lincore.experiment import Experiment
from lincore.figures.bar_labels import short_label
from lincore.methods.ranking import leaders
from lincore.methods.training_rows.suspects import share_found
from lincore.panels import needs
from lincore.panels.model_scores import score_text
from lincore.panels.panel import View, panel
from lincore.topics.training_rows import figures
from lincore.topics.training_rows.displays import Marked, label_text, marked_rows, training_labels
from lincore.topics.training_rows.settings import Settings
from lincore.topics.training_rows.steps import (
    CHECKED,
    RANDOM_DRAWS,
    chosen_prototypes,
    fold_count,
    judged_labels,
    rows_to_summarise,
    suspects_by_slice,
)
from lincore.words import as_many_as_fit, counted, listing, percent, rows_note, sentences

MOST_MARKED = 10


def _slice_finding(table: pd.DataFrame, by: str, noun: str) -> str:
    first = leaders(table["share"], table["error"])
    if len(first) >= min(3, len(table)):
        return f"By {by}, no slice stands out in the most suspect fifth."
    top = first[0]
    tie = f", a tie with those where it is {first[1]}" if len(first) > 1 else ""
    return (
        f"The most suspect fifth takes in {percent(table.loc[top, 'share'])} of the {noun}s where {by} is {top}{tie}."
    )


@panel(
    "suspect-labels",
    "Which labels look wrong?",
    "performance",
    "spoiled",
    "judged",
    "slice_by",
    "x_feature",
    "y_feature",
    requires=[needs.refitting, needs.our_models],
    on_text=True,
    names="Label errors; suspect labels; label noise; mislabelled examples; wrong labels; noisy labels; data cleaning; "
    "confident learning",
)
def suspect_labels(run: Experiment, settings: Settings) -> View:
    """Each training row is judged by a copy of the model that has not seen it. A label that surprises that copy is
    worth a second look. The loss in training is no substitute, since a flexible model learns wrong labels by heart. And
    a suspect is not a proof: a right label on a hard row is just as surprising, so deleting suspects can thin out a
    whole group."""
    data, noun = run.data, run.data.modality.sample_noun
    table = judged_labels(run, settings.spoiled, settings.judged)
    ranked = table.sort_values("loss", ascending=False, kind="stable")
    top = ranked.head(MOST_MARKED)
    on_rows = rows_note(len(table), len(data.train), f"training {noun}s")
    is_flat = np.ptp(table["loss"]) < 1e-12
    facts: dict[str, Any] = {}

    notes = pd.Series(
        [f"{label_text(row.label)}\nseems {label_text(row.predicted)}" for row in top.itertuples()], top.index
    )
    notes = notes.mask(top["label"] == top["predicted"], top["label"].map(label_text))
    plane = (settings.x_feature, settings.y_feature)
    marked = Marked(notes, "most suspect", table["label"], plane, named=None if is_flat else top.index[0])
    parts = {"All losses are equal" if is_flat else "The largest losses": marked_rows(data.modality, data, marked)}

    tied = int((table["loss"] >= top["loss"].iloc[0] - 1e-12).sum())
    first = next(top.itertuples())
    if is_flat:
        finding = f"On {on_rows}, every label has the same loss, so none stands out."
    else:
        lead = (
            f"{noun} {first.Index} is the most suspect"
            if tied == 1
            else f"{tied:,} tie as most suspect, such as {first.Index}"
        )
        finding = f"Of {on_rows}, {lead}: its label is {label_text(first.label)}, and the model"
        finding += " only just agrees." if first.label == first.predicted else f" says {label_text(first.predicted)}."
    second = ""
    if table["spoiled"].any():
        found = share_found(table["loss"].to_numpy(), table["spoiled"].to_numpy())
        facts["found"] = np.interp(CHECKED * len(table), np.arange(len(found)), found)
        parts["Checking the largest first"] = figures.search(found, CHECKED)
        finding = (
            f"Checking the most suspect fifth of {on_rows} finds {percent(facts['found'])} of the "
            f"{counted(int(table['spoiled'].sum()), 'spoiled label')}. Chance would find {percent(CHECKED)}."
        )
        second = "Every label has the same loss: the model has learnt them all." if is_flat else ""
    elif settings.slice_by in run.source.modality.properties:  # an image's group is known only if it is held out
        slices = suspects_by_slice(run.source, table["loss"], settings.slice_by)
        parts[f"By {short_label(settings.slice_by)}"] = figures.by_slice(slices, CHECKED)
        second = _slice_finding(slices, settings.slice_by, noun)

    caption, rest = as_many_as_fit(finding, second)
    belief = "probability of" if data.has_probabilities else "softmax score of"
    loss = "the squared error" if data.is_regression else f"−log of the {belief} its own label"
    details = sentences(
        rest,
        f"Each {noun}'s loss is {loss},",
        "from a model that was trained on it."
        if settings.judged == "training"
        else f"from {fold_count(run)}-fold validation.",
        "A suspect label may be right, and only hard to predict.",
        settings.spoiled and f"A spoiled label is {'another class' if data.classes else 'the value of another row'}.",
    )
    figure = figures.beside(parts) if len(parts) > 1 else next(iter(parts.values()))
    return View(figure, ranked, caption, details=details, **facts)


@panel(
    "prototypes",
    "Which few rows stand for all?",
    "unlabelled",
    "prototypes",
    "x_feature",
    "y_feature",
    needs="data",
    requires=[needs.our_models],
    names="Prototypes; MMD-critic; representative examples; maximum mean discrepancy; example-based explanation",
)
def prototypes(run: Experiment, settings: Settings) -> View:
    """Each next prototype lies close to many rows and far from the earlier ones, so that together they are spread as
    the data is. No label and no model is used. To test them, each one takes the commonest label of the training rows
    nearest to it, and passes it on to the held-out rows nearest to it. Prototypes follow the crowd: a rare class may
    get none, and a distance weighs all features alike."""
    data, noun = run.data, run.data.modality.sample_noun
    found = chosen_prototypes(data, run.seed)
    chosen = pd.Index(found.rows[: settings.prototypes], name="training row")
    labels = training_labels(data, pd.Index(rows_to_summarise(data)))
    count, scores = len(chosen), found.scores.loc[len(chosen)]

    marked = Marked(labels[chosen].map(label_text), "prototype", labels, (settings.x_feature, settings.y_feature))
    parts = {
        counted(count, "prototype"): marked_rows(data.modality, data, marked),
        "Judging by the nearest": figures.nearest_scores(found.scores, count, run.metric, shares=bool(data.classes)),
    }
    ours, chance = (score_text(run, scores[name]) for name in ("prototypes", "random rows"))
    is_tie = scores["from"] <= scores["prototypes"] <= scores["to"]
    missing = [name for name in data.classes if name not in set(labels[chosen])]
    shared = "commonest label" if data.classes else "mean value"
    caption, rest = as_many_as_fit(
        f"With {counted(count, 'prototype')}, each giving the {shared} of the {noun}s nearest to it, "
        f"held-out {run.metric} is {ours}.",
        f"As many random {noun}s get {chance} on average{', and some draws do as well' if is_tie else ''}.",
        missing and f"No prototype comes from {listing(missing, most=2)}.",
    )
    details = sentences(
        rest,
        f"They are chosen among {rows_note(found.candidates, len(data.train), f'training {noun}s')},",
        f"and tested on {rows_note(found.judged_rows, len(data.test), f'held-out {noun}s')}.",
        f"The {shared} is taken over those training {noun}s, for prototypes and random {noun}s alike.",
        f"The band holds eight in ten of {RANDOM_DRAWS} random draws.",
        len(data.table_features) > 2 and "Distances use all the features, and the picture only two.",
    )
    table = pd.DataFrame({"training row": chosen, "label": labels[chosen].to_numpy()}, found.scores.index[:count])
    table = table.join(found.scores[["prototypes", "random rows"]]).rename_axis("prototype")
    return View(figures.beside(parts), table, caption, details=details, score=scores.iloc[0], chance=scores.iloc[1])
