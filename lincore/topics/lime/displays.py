"""How LIME's weights and copies are drawn and worded: for a table's row by default, for an image and for a text."""

from functools import singledispatch
from typing import Any

import numpy as np
import pandas as pd

from lincore.figures import images, theme, word_charts
from lincore.methods.lime.actual_changes import actual_on_matrix, one_step_up
from lincore.methods.lime.bins import bin_around
from lincore.methods.lime.explain import LocalFit, TabularLime
from lincore.methods.ranking import differs
from lincore.methods.tables import column_spread
from lincore.methods.text.explain import TextLime
from lincore.panels.displays.base import Display, Shown
from lincore.panels.displays.images import ImageDisplay
from lincore.panels.displays.texts import TextDisplay
from lincore.panels.explaining import largest, shown_note, strongest
from lincore.topics.lime import figures
from lincore.topics.lime.plane import copies_on_plane
from lincore.topics.lime.settings import Settings
from lincore.words import feature_values, listing, number, sentences

MOST_WEIGHTS = 7
COPIES_DRAWN = 10
TEXTS_DRAWN = 6  # on a projector, more would run into each other's bars
POOR_FIT = 0.5  # weighted R²


@singledispatch
def show_weights(display: Display, fit: Any, settings: Settings) -> Shown:
    data = display.run.data
    sample = display.sample
    actual = actual_on_matrix(
        display.run.model.outputs, data.columns, sample.row, data.train, sample.class_index, settings.discretize
    )
    order = largest(fit.weights, MOST_WEIGHTS)
    labels = weight_labels(display, settings)
    notes = [figures.fit_summary(fit)]
    if fit.is_slope[order].any():
        notes.insert(0, "each → adds one standard deviation")
    weights = fit.weights.iloc[order].set_axis(labels[order])
    figure = figures.weights_and_actual(weights, actual.iloc[order], sample.output_name, notes)
    if settings.discretize:
        meaning = "A weight is the effect of lying in the sample's quartile bin, or of its text, against any other."
    else:
        rows = f"{data.reference} rows"
        meaning = "An arrow adds one standard deviation (SD), unless the feature's limit comes first. "
        meaning += f"Text is kept, against drawn from the {rows}."
    details = sentences(
        meaning,
        "A diamond is what the model does when only that feature changes. It leaves its bar where the model bends,",
        "but that gap is not L, which has another reach and scale.",
        shown_note(len(actual), MOST_WEIGHTS),
        len(actual) > figures.SMALL_ROWS and f"A small card draws {figures.SMALL_ROWS}.",
    )
    table = pd.concat([fit.weights, actual], axis=1).rename_axis("feature")
    finding, brief = _finding(display, fit, actual, labels)
    return Shown(figure, finding, details, table, brief=brief)


def weight_labels(display: Display, settings: Settings) -> pd.Index:
    """What each weight is the effect of: keeping a part, or for a number a step up or a bin."""
    data = display.run.data
    labels = list(display.players())
    if data.modality.is_on_or_off:
        return pd.Index(labels)
    row = display.sample.row
    raised = one_step_up(row, data.train)
    for feature in np.flatnonzero(data.columns.numeric & ~np.isnan(row)):
        name = data.modality.feature_names[feature]
        if settings.discretize:
            labels[feature] = _bin_label(name, *bin_around(row[feature], data.train[:, feature]))
        else:
            start, end = feature_values(row[feature], raised[feature])
            labels[feature] = f"{name} {start} → {end}"
    return pd.Index(labels)


def _bin_label(name: str, low: float, high: float) -> str:
    if low == -np.inf:
        return f"{name} ≤ {high:.6g}"
    if high == np.inf:
        return f"{name} > {low:.6g}"
    return f"{low:.6g} < {name} ≤ {high:.6g}"


def _finding(display: Display, fit: TabularLime, actual: pd.Series, labels: pd.Index) -> tuple[str, str]:
    """In full, and for a small card."""
    data = display.run.data
    row = display.sample.row
    output = display.sample.output_name
    if not fit.weights.any():
        nothing = "LIME gives every feature a weight of 0"
        return f"{nothing}: {output} is {number(display.sample.output)} here.", f"{nothing}."
    top, *tied = strongest(fit.weights, fit.weight_errors)
    change = actual.iloc[top]
    really = f"In the model itself, that {_moves(change, 'it')}"
    if fit.is_slope[top]:
        cause = f"one standard deviation more {data.feature_names[top]}"
        if one_step_up(row, data.train)[top] < row[top] + column_spread(data.train)[top]:
            really = f"In the model itself, going to its limit {_moves(change, 'it')}"
        before = number(display.sample.output)
        after = number(display.sample.output + change)
        if before != after:
            really += f", from {before} to {after}"
    else:
        cause = f"having {labels[top]}"
    finding = sentences(
        f"In LIME's local model, {cause} {_moves(fit.weights.iloc[top], output)}.",
        f"{really}.",
        tied and "LIME's top weights are tied.",
        _poor_fit_note(fit),
    )
    short_cause = f"more {data.feature_names[top]}" if fit.is_slope[top] else labels[top]
    verb = "raises" if fit.weights.iloc[top] > 0 else "lowers"
    rank = "Its top weights are tied." if tied else "That is its largest weight."
    return finding, f"LIME says that {short_cause} {verb} {output}. {_poor_fit_note(fit) or rank}"


def _moves(change: float, what: str) -> str:
    if not differs(change):
        return f"leaves {what} as it is"
    return f"{'raises' if change > 0 else 'lowers'} {what} by {number(abs(change))}"


def _poor_fit_note(fit: LocalFit) -> str:
    if fit.score >= POOR_FIT:
        return ""
    return f"LIME fits poorly here (R² {number(fit.score, 2)})."


@singledispatch
def show_copies(display: Display, fit: Any, settings: Settings) -> Shown:
    return copies_on_plane(display.run, display.sample, fit, settings)


@show_weights.register
def _weights_on_image(display: ImageDisplay, fit: LocalFit, settings: Settings) -> Shown:
    chart = images.overlay(display.image, fit.weights, "effect of keeping it", display.segments)
    top, *tied = strongest(fit.weights, fit.weight_errors)
    weight = fit.weights[top]
    finding = "LIME gives every superpixel a weight of 0."
    if weight:
        chart["layout"]["annotations"] = images.segment_numbers(display.segments, np.array([top]))
        finding = sentences(
            f"In LIME's local model, keeping superpixel {top} {'adds' if weight > 0 else 'takes off'} "
            f"{number(abs(weight))}{', tied for the most' if tied else ', the most of any'}.",
            _poor_fit_note(fit),
        )
    return Shown(
        figures.with_fit(chart, fit, display.sample.output_name),
        sentences(finding, display.all_off_note()),
        f"Of the {len(fit.weights)} superpixels, red ones raise the output and blue ones lower it.",
        pd.DataFrame({"weight": fit.weights}).rename_axis("superpixel"),
        brief=finding,
    )


@show_copies.register
def _copies_of_image(display: ImageDisplay, fit: LocalFit, settings: Settings) -> Shown:
    data = display.run.data
    parts = data.modality.parts(display.sample.row, data.train, settings.off)
    copies = data.columns.decode(parts.to_rows(fit.samples[:COPIES_DRAWN]))
    letter = "P" if data.model_type == "classifier" else "output"
    labels = [
        f"{letter} {number(fit.outputs[copy])}\nweight {number(fit.closeness[copy])}" for copy in range(len(copies))
    ]
    finding = sentences(
        f"LIME asks the model about {len(fit.outputs):,} copies, each with about half of its superpixels off.",
        display.all_off_note(),
    )
    details = f"These are the first {len(copies)}, with {display.sample.output_name}. The first is the image itself."
    return Shown(images.gallery(copies, labels, 5), finding, details)


@show_weights.register
def _weights_on_text(display: TextDisplay, fit: TextLime, settings: Settings) -> Shown:
    output = display.sample.output_name
    top = strongest(fit.weights, fit.weight_errors)
    weight = fit.weights[top[0]]
    names = listing([display.mention(fit.words[word]) for word in top], most=2)
    if not weight:
        finding = brief = "Deleting words changes nothing, as if it knew none of them."
    elif len(top) > 1:
        finding = brief = f"For LIME's largest weight, {names} tie."
    else:
        finding = f"In LIME's local model, keeping {names} {_moves(weight, output)}, the most of any word."
        brief = f"LIME's strongest word is {names}."
    too_short = weight and _too_short_note(fit)
    return Shown(
        word_charts.words_in_colour(fit.split, fit.weights, f"LIME weight for {output}"),
        sentences(display.prediction(), finding, too_short or _poor_fit_note(fit)),
        sentences("Red words raise the output, and blue ones lower it.", display.repeats_note()),
        pd.DataFrame({"weight": fit.weights, "standard error": fit.weight_errors}, display.players()),
        brief=sentences(display.prediction(), too_short or brief),
    )


def _too_short_note(fit: TextLime) -> str:
    """Each copy loses a word, so one with both of two is never drawn, and one with none hardly counts."""
    return "With under three different words, LIME's weights are unreliable." if len(fit.words) < 3 else ""


def within_chance(display: Display, fit: LocalFit) -> str:
    """The finding where no weight can be told from 0. A text that is being typed keeps its prediction."""
    finding = f"With {len(fit.outputs):,} copies, even LIME's largest weight is within chance of 0."
    if isinstance(display, TextDisplay) and isinstance(fit, TextLime):
        return sentences(display.prediction(), _too_short_note(fit) or finding)
    return finding


@show_copies.register
def _copies_of_text(display: TextDisplay, fit: TextLime, settings: Settings) -> Shown:
    first = slice(TEXTS_DRAWN)
    texts = fit.split.keeping(fit.samples[first])
    span = (0, 1) if display.run.data.model_type == "classifier" else ()
    output = display.sample.output_name
    chart = word_charts.sentence_bars(texts, fit.outputs[first], output, colour=theme.SERIES[0], span=span)
    distinct = len(np.unique(np.packbits(fit.samples, axis=1), axis=0))
    finding = f"LIME deletes words to make {len(fit.outputs):,} copies, {distinct:,} of them distinct."
    details = f"These are the first {len(texts)}, and the first is the text itself. Few are sentences any more."
    return Shown(chart, finding, details)
