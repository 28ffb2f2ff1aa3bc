"""What would not change the decision: a rule, and its box on the map of L."""

import numpy as np
import pandas as pd

from lincore.methods.anchors.explain import FRESH_DRAWS, Anchor
from lincore.methods.anchors.rules import Condition, meets
from lincore.panels.kit import SAMPLE, Experiment, View, needs, panel, pick_sample
from lincore.panels.map.map import PLANE, ModelMap
from lincore.panels.map.measure import MEASURE, Measure
from lincore.settings.sample import PREDICTED
from lincore.topics.anchors import figures
from lincore.topics.anchors.settings import Settings
from lincore.topics.anchors.steps import anchor_for
from lincore.words import listing, measured, percent, sentences

REQUIRES = [needs.table("a rule names features, and one pixel says too little"), needs.classes("An anchor")]
MOST_QUOTED = 2  # conditions in a caption


def _against_the_wish(found: Anchor, asked: float) -> str:
    """Say whether a low precision falls short of the one asked for. It does only if its whole interval does."""
    if found.interval[1] < asked:
        return f"It falls short of the {percent(asked)} asked for."
    return f"Its precision ties with the {percent(asked)} asked for."


@panel(
    "anchor",
    "What is enough to keep the decision?",
    "prediction",
    *SAMPLE,
    "anchor_precision",
    requires=REQUIRES,
    names="Anchors; scoped rules; precision and coverage",
)
def anchor(run: Experiment, settings: Settings) -> View:
    """An anchor is a short rule that the sample meets, and under which the model nearly always decides the same,
    whatever the other features are. Precision is how often; coverage is how many rows meet the whole rule. Each
    condition buys precision with coverage. Near a boundary the rule must be so narrow that it describes hardly anyone
    but the sample."""
    sample = run.sample(settings, PREDICTED)
    found = anchor_for(run, sample, settings.anchor_precision)
    decision = run.data.classes[sample.class_index]
    low, high = map(percent, found.interval)
    if found.rule:
        is_short = len(found.rule) <= MOST_QUOTED
        condition = listing(found.rule) if is_short else f"these {len(found.rule)} conditions hold"
        caption = sentences(
            f"If {condition}, the model says {decision} for {percent(found.precision)} of {FRESH_DRAWS:,} "
            "random rows altered to fit.",
            f"The rule covers {percent(found.coverage)} of the real {run.data.reference} rows.",
            found.reason and _against_the_wish(found, settings.anchor_precision),
        )
    else:
        caption = (
            f"The rule is empty: the model says {decision} for {percent(found.precision)} of the "
            f"{run.data.reference} rows anyway. So this anchor says nothing about {sample.name}."
        )
    is_met = meets(found.conditions, run.data.test)
    agreeing = np.sum(run.predicted[is_met] == sample.class_index)
    details = sentences(
        found.reason,
        found.rule
        and f"Precision comes from {FRESH_DRAWS:,} fresh draws: {run.data.reference} rows, made to meet the rule.",
        found.rule and f"Whiskers are 95% intervals. The whole rule's is {low} to {high}.",
        f"Coverage is counted on all {len(run.data.train):,} {run.data.reference} rows.",
        "The dotted line is the precision that was asked for.",
        f"Of the {is_met.sum():,} test rows that meet the rule as they are, {agreeing:,} get the same decision.",
    )
    figure = figures.rule_steps(found, settings.anchor_precision)
    return View(figure, found.steps, caption, details=details, low=found.interval[0], high=found.interval[1])


@panel(
    "anchor-map",
    "How far does the rule reach?",
    "prediction",
    *PLANE,
    *MEASURE,
    "anchor_precision",
    on_click=pick_sample,
    draws_map=True,
    requires=REQUIRES,
    names="Anchor's coverage",
)
def anchor_map(run: Experiment, settings: Settings) -> View:
    """The box is the part of the map that meets the anchor's rule. It promises the same decision, not a straight model:
    L may be large inside it. It may also cross a boundary where there are few rows, since precision counts rows and
    not area. Drag the star towards a boundary, and watch the box change."""
    model_map = ModelMap.of(run, settings)
    measure = Measure.of(settings)
    found = anchor_for(run, run.sample(settings, PREDICTED), settings.anchor_precision)
    features = [run.data.columns.position(name) for name in model_map.plane.labels]
    by_feature = {condition.feature: condition for condition in found.conditions}
    sides = [by_feature.get(feature, Condition(feature)) for feature in features]
    limits = np.array([[side.low, side.high] for side in sides])
    low, high = model_map.plane.bounds.T
    box = np.clip(limits.T, np.fmin(low, model_map.place), np.fmax(high, model_map.place)).T

    result = model_map.map(measure)
    is_inside = np.outer(sides[1].holds(result.y), sides[0].holds(result.x))
    elsewhere = [name for name in found.features if name not in model_map.plane.labels]
    is_blank = np.isnan(model_map.place).any()
    if is_blank:
        finding = "The sample is blank on this plane, so there is no box to draw."
    elif len(elsewhere) == len(found.features):
        finding = "The box fills the map, as the rule limits neither of these two features."
    else:
        subject = "the rule, which" if not elsewhere else "part of the rule, and the whole"
        finding = f"The box is {subject} covers {percent(found.coverage)} of the {run.data.reference} rows."
    facts = {"coverage": found.coverage}
    bend = ""
    if is_inside.any() and not is_inside.all() and not is_blank:
        facts |= {"inside": result.values[is_inside].mean(), "outside": result.values[~is_inside].mean()}
        bend = f"L averages {measured(facts['inside'])} inside it and {measured(facts['outside'])} outside."
    caption = sentences(finding, bend, elsewhere and f"Off this slice, it limits {listing(elsewhere, most=2)}.")

    table = pd.DataFrame(limits, pd.Index(model_map.plane.labels, name="feature"), ["above", "at most"])
    figure = model_map.bend_figure(measure, [] if is_blank else figures.rule_box(box))
    return View(figure, table, caption, "", details=model_map.view.note, brief="", **facts)
