"""Judging without labels: clusters, and compression."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from lincore.methods.evaluation.clustering import Clustering, k_means
from lincore.methods.evaluation.compression import Components
from lincore.methods.ranking import differs, mean_error
from lincore.panels.kit import Click, Dataset, Experiment, NotApplicable, View, cached, needs, panel, track
from lincore.topics.clustering import figures
from lincore.topics.clustering.inputs import MOST_COMPONENTS, ROWS, Inputs, count_inputs
from lincore.topics.clustering.settings import CLUSTERS, Settings
from lincore.words import listing, number, percent, rows_note, sentences

# A common rule of thumb for a mean silhouette.
WELL_APART = 0.5
LOOSELY_APART = 0.25


def _used(data: Dataset) -> str:
    return rows_note(min(ROWS, len(data.train)), len(data.train), "training rows" if data.has_training_rows else "rows")


def _scaling(data: Dataset) -> str:
    if not data.modality.has_units:
        return ""
    return "Numbers are standardised, and each level of a text column is a 0 or a 1."


@cached
def _distinct_rows(data: Dataset) -> int:
    return len(np.unique(Inputs.of(data).rows, axis=0))


def most_clusters(data: Dataset) -> int:
    """The largest possible k. A silhouette needs some cluster with two rows."""
    return min(_distinct_rows(data), len(data.train) - 1)


@cached
def _clusters(data: Dataset, k: int, seed: int) -> Clustering:
    if k > most_clusters(data):
        raise NotApplicable(f"There are too few distinct rows for {k} clusters.")
    return k_means(Inputs.of(data).rows, k, seed)


@panel(
    "silhouette",
    "Are the clusters really apart?",
    "unlabelled",
    "clusters",
    needs="data",
    names="Silhouette; k-means; clustering; unsupervised learning",
)
def silhouette(run: Experiment, settings: Settings) -> View:
    """A row's silhouette compares its mean distance to its own cluster with that to the nearest other one: 1 is well
    inside, 0 is on the border, and below 0 is misplaced. As a rule of thumb, a mean above 0.5 is well apart and one
    below 0.25 is not apart at all. It needs no labels, but favours round clusters and few features: points spread
    evenly over a square score about 0.4, and along a line over 0.5."""
    found = _clusters(run.data, settings.clusters, run.seed)
    table = pd.Series(found.silhouettes).groupby(found.labels + 1).agg(["size", "mean"]).rename_axis("cluster")
    mean = found.silhouettes.mean()
    if mean > WELL_APART:
        verdict = "are well apart"
    elif mean > LOOSELY_APART:
        verdict = "are only loosely apart"
    else:
        verdict = "run into each other"
    caption = (
        f"The {settings.clusters} clusters {verdict}: on {_used(run.data)} the mean silhouette is {number(mean)}, "
        "where 1 is far apart and 0 is on a border."
    )
    if count_inputs(run.data) == 1 and mean < 0.65:
        caption += " But along one feature, even points with no gaps score about 0.6."
    details = sentences(
        f"Random clusters of the same sizes get {number(found.random_silhouette)}.",
        f"Rows nearer to another cluster than to their own: {percent((found.silhouettes < 0).mean())}.",
        _scaling(run.data),
    )
    return View(figures.silhouettes(found.labels, found.silhouettes), table, caption, details=details, score=mean)


def _pick_k(run: Experiment, settings: Settings, click: Click) -> Mapping[str, str]:
    return {"clusters": str(round(click.x))}


@panel(
    "silhouette-by-k",
    "How many clusters are there?",
    "unlabelled",
    "clusters",
    needs="data",
    on_click=_pick_k,
    names="Choosing k; number of clusters",
)
def silhouette_by_k(run: Experiment, settings: Settings) -> View:
    """k-means finds as many clusters as it is asked for, whether they are there or not. The k with the highest mean
    silhouette splits the rows most cleanly. It need not be the number of classes: two classes that touch make one
    cluster. Click a point to choose its k."""
    most = max(2, min(int(CLUSTERS.high), most_clusters(run.data)))
    found = {k: _clusters(run.data, k, run.seed) for k in track(range(2, most + 1))}
    table = pd.DataFrame(index=pd.Index(list(found), name="k"))
    table["mean silhouette"] = [each.silhouettes.mean() for each in found.values()]
    table["standard error"] = [mean_error(each.silhouettes) for each in found.values()]
    highest = found[table["mean silhouette"].idxmax()].silhouettes
    shortfalls = {k: highest - each.silhouettes for k, each in found.items()}  # row by row, since the rows are the same
    tied = [k for k, shortfall in shortfalls.items() if not differs(shortfall.mean(), mean_error(shortfall))]
    leading = table["mean silhouette"][tied].sort_values(ascending=False, kind="stable")

    best = leading.index[0]
    peak = f"{number(leading[best])} on {_used(run.data)}"
    if leading[best] <= LOOSELY_APART:
        caption = f"No k up to {most} finds clusters that stand apart: the mean silhouette peaks at only {peak}."
    elif len(leading) == 1:
        caption = f"The rows split most cleanly into {best} clusters: there the mean silhouette peaks, at {peak}."
    else:
        rivals = (
            f"k = {listing(sorted(leading.index[1:]))}" if len(leading) <= 4 else f"{len(leading) - 1} other values"
        )
        caption = f"No one k stands out. The mean silhouette peaks at k = {best} ({peak}), in a tie with {rivals}."
    details = sentences("Rings mark the highest k, and any that tie with it, compared row by row.", _scaling(run.data))
    figure = figures.silhouette_by_k(table["mean silhouette"], list(leading.index), settings.clusters)
    return View(figure, table, caption, details=details)


@panel(
    "cluster-agreement",
    "Do the clusters match the classes?",
    "unlabelled",
    "clusters",
    needs="data",
    requires=[needs.classes("Comparing clusters with the truth"), needs.labels],
    names="Rand index; adjusted Rand index; ARI",
)
def cluster_agreement(run: Experiment, settings: Settings) -> View:
    """The Rand index is the share of pairs of rows on which clusters and classes agree: together in both, or apart in
    both. Random clusters get many pairs right. How many depends on k and on the classes' sizes: as k grows, it rises on
    Iris and falls on Adult. Mutual information measures how much one tells of the other, and chance gives it more when
    the clusters are many and the rows few. Adjusted, both give random clusters about 0."""
    classes = Inputs.of(run.data).truth
    found = _clusters(run.data, settings.clusters, run.seed)
    table = found.agreement(classes)
    adjusted = table.loc["adjusted Rand index", "k-means"]
    if adjusted <= 0 or not differs(adjusted, found.chance_spread(classes, run.seed), least=0.01):
        verdict = "no better than chance"
    elif adjusted < 0.2:
        verdict = "a little better than chance"
    elif adjusted < 0.8:
        verdict = "in part"
    else:
        verdict = "closely"
    caption = (
        f"On {_used(run.data)}, the {settings.clusters} clusters match the classes {verdict}: the adjusted Rand index "
        f"is {number(round(adjusted, 3))}, where 1 is perfect. Unadjusted, even random clusters score "
        f"{number(table.loc['Rand index', 'random clusters'])}."
    )
    details = sentences("The random clusters have the same sizes as those of k-means.", _scaling(run.data))
    return View(figures.agreements(table), table, caption, details=details)


@cached
def _components(data: Dataset) -> Components:
    inputs = Inputs.of(data)
    if _distinct_rows(data) < 2:
        raise NotApplicable("The rows are all alike, so there is no direction in which they vary.")
    return Components.fit(inputs.rows, MOST_COMPONENTS)


@panel(
    "pca-error",
    "How many directions does the data need?",
    "unlabelled",
    "components",
    needs="data",
    requires=[needs.training_rows],
    names="Principal components (PCA); PCA; principal component analysis; dimensionality reduction",
)
def pca_error(run: Experiment, settings: Settings) -> View:
    """PCA keeps the directions in which the training rows vary most, and rebuilds each row from them. The error never
    rises with more components, so look for the point where it stops falling fast. Large variance need not be what
    separates the classes."""
    inputs = Inputs.of(run.data)
    found = _components(run.data)
    table = pd.DataFrame({"training": found.errors(inputs.rows), "held out": found.errors(inputs.test)})
    table = table.rename_axis("components")
    count = min(settings.components, len(table) - 1)
    error = table.loc[count, "held out"]
    total = table.loc[0, "held out"]
    kept = percent(1 - error / total if total else 1)
    caption = (
        f"With {count} of the {len(inputs.labels)} directions, PCA keeps {kept} of the variation in "
        f"{rows_note(len(inputs.test), len(run.data.test))}."
    )
    details = sentences(
        f"Their mean squared error is {number(error)}, against {number(total)} with no component.",
        f"The directions come from {_used(run.data)}.",
        _scaling(run.data),
    )
    return View(figures.rebuilding_errors(table, count, f"keeps {kept}"), table, caption, details=details)


@panel(
    "pca-reconstruction",
    "What is lost?",
    "unlabelled",
    "components",
    needs="data",
    requires=[needs.training_rows],
    names="PCA reconstruction; compression",
)
def pca_reconstruction(run: Experiment, settings: Settings) -> View:
    """Held-out samples, and the same samples rebuilt from the kept components alone. With none, everything becomes the
    mean. The first components bring back the outline, and the last ones the detail."""
    data = run.data
    inputs = Inputs.of(data)
    if len(inputs.labels) < 2:
        raise NotApplicable("Drawing the rebuilt rows needs two features.", features="all")
    found = _components(data)
    count = min(settings.components, len(found.directions))
    original = inputs.test[: data.modality.afford(100, heavy=5)]
    rebuilt = found.rebuild(original, count)
    errors = ((original - rebuilt) ** 2).mean(axis=1)
    total = ((original - found.mean) ** 2).mean()
    errors[errors < 1e-12 * total] = 0  # rounding error
    table = pd.DataFrame({"mean squared error": errors}, pd.Index(inputs.samples[: len(errors)], name="test sample"))

    lost = percent(errors.mean() / total if total else 0)
    caption = f"With {count} of the components, these {len(original)} test samples lose {lost} of their variation"
    overall = found.errors(inputs.test)
    if len(original) < len(inputs.test) and overall[0]:
        caption += f", where {rows_note(len(inputs.test), len(data.test))} lose {percent(overall[count] / overall[0])}"
    details = sentences(f"They are rebuilt with a mean squared error of {number(errors.mean())}.", _scaling(data))
    figure, left_out = figures.rebuilt_samples(data.modality, original, rebuilt, inputs.labels)
    return View(figure, table, sentences(f"{caption}.", left_out), details=details)
