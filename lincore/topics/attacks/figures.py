"""Figures of attacks: on one sample, on many, and on other models."""

import math
from collections.abc import Collection

import numpy as np
import pandas as pd

from lincore.base import Array
from lincore.figures import charts, images
from lincore.figures.bar_labels import short_label
from lincore.figures.theme import INK, MUTED, PAPER, SERIES, Figure
from lincore.figures.whiskers import add_to_lines, whiskers
from lincore.methods.ranking import STANDARD_ERRORS
from lincore.words import number, percent

MOST_FEATURES = 7
MOST_CLASSES = 5


def changed_image(original: Array, attacked: Array, before: str, after: str) -> Figure:
    """Draw an image, its change and the result. `before` and `after` are the model's decisions."""
    change = np.atleast_3d(attacked - original)
    size = f"at most {number(np.abs(change).max())} a pixel"
    brightness = change.mean(axis=-1)
    parts = {
        f"Original\n{before}": images.picture(original),
        f"Change\n{size}": images.overlay(np.zeros_like(brightness), brightness, "change in brightness"),
        f"Attacked\n{after}": images.picture(attacked),
    }
    return charts.side_by_side(parts, gap=0.02, row_height=300)


def changed_row(moved: pd.DataFrame, outputs: pd.DataFrame, noun: str = "probability") -> Figure:
    """Draw a row's changes and outputs. `moved` has each feature's original value, result and span."""
    shares = ((moved["result"] - moved["original"]) / moved["span"]).dropna()
    if shares.empty:  # every number is blank
        shares = pd.Series(0.0, moved.index)
    shares = shares.round(9).sort_values(key=abs, ascending=False, kind="stable")[:MOST_FEATURES]
    shares.index = pd.Index(
        [f"{short_label(name)}\n{_from_to(*moved.loc[name, ['original', 'result']])}" for name in shares.index]
    )
    changes = charts.bars(shares, "share of its range", signed=True, shares=True)

    likeliest = outputs.max(axis=1).nlargest(MOST_CLASSES).index
    shown = outputs[outputs.index.isin(likeliest)].rename(short_label)
    prediction = charts.bars(shown, noun, palette=(MUTED, SERIES[0]), shares=noun == "probability")
    if noun == "probability":
        prediction["layout"]["xaxis"] |= {"tickvals": [0, 0.5, 1], "range": [0, 1.6], "tickangle": 0}
    else:
        prediction["layout"]["xaxis"] |= _with_room(shown.to_numpy())
    changes["layout"]["xaxis"] |= _with_room(shares.to_numpy())
    return charts.side_by_side({"Change": changes, "Prediction": prediction}, gap=0.24, narrowest=480)


def _with_room(values: Array) -> dict:
    """An axis for bars that leaves room for their values, on either side."""
    room = 1.4 * (np.abs(values).max() or 0.1)
    span = [values.min() - room if values.min() < 0 else 0, max(values.max(), 0) + room]
    return {"range": span, "nticks": 3, "tickangle": 0}


def _from_to(before: float, after: float) -> str:
    """Write both values to the second digit of their difference, as in 2009 → 2008.76."""
    if np.isnan(before):
        return "blank"
    if before == after:
        return f"stays {before:.6g}"
    decimals = 1 - math.floor(math.log10(abs(after - before)))
    return " → ".join(f"{round(value, max(decimals, 0)):.12g}".replace("-", "−") for value in (before, after))


def accuracy_curves(table: pd.DataFrame, errors: pd.DataFrame, budget: float, title: str) -> Figure:
    """Two curves against the budget. At the chosen one, both values are written."""
    up = charts.axis("accuracy", charts.SHARE, range=[-0.12, 1.12], tickvals=[0, 0.25, 0.5, 0.75, 1])
    chart = charts.lines(table, title, up, mark=budget)
    add_to_lines(chart, table, errors, shares=True)
    here = table.loc[budget].to_numpy()
    upper = here.argmax()
    chart["layout"]["annotations"] = [
        charts.note(
            budget,
            value,
            percent(value),
            yshift=12 if position == upper else -12,
            xanchor="left" if position == upper else "right",  # clear of the whisker, and of a falling curve
            xshift=6 if position == upper else -6,
            bgcolor=PAPER,
            font={"color": SERIES[position], "weight": 600},
        )
        for position, value in enumerate(here)
    ]
    return chart


def transfer(table: pd.DataFrame, errors: pd.Series | None, source: str, harmed: Collection[str]) -> Figure:
    """For each model, a line from its clean accuracy to its accuracy under attack, with any `errors` of that."""
    places = np.arange(len(table))
    ends = np.column_stack([table["clean"], table["attacked"], np.full(len(table), np.nan)])
    is_harmed = table.index.isin(list(harmed))
    hover = {"hovertemplate": "%{x:.1%}<extra></extra>"}
    traces = [
        charts.line(ends.ravel(), places.repeat(3), colour=MUTED, width=2, **charts.SILENT),
        charts.dots(table["clean"], places, "clean", INK, 13, hover, symbol="circle-open", line={"width": 1.5}),
        charts.dots(table["noise"], places, "noise", SERIES[1], 8, hover, symbol="diamond"),
    ]
    for name, colour, chosen in [
        ("attacked: harmed", SERIES[0], is_harmed),
        ("attacked: no clear harm", MUTED, ~is_harmed),
    ]:
        if chosen.any():
            attacked = table["attacked"][chosen]
            reach = {} if errors is None else {"error_x": whiskers(attacked, errors[chosen], colour, shares=True)}
            traces.append(charts.dots(attacked, places[chosen], name, colour, 11, hover | reach))

    labels = [
        f"{name}{' (the target)' if name == source else ''}\n{percent(row['clean'])} → {percent(row['attacked'])}"
        for name, row in table.iterrows()
    ]
    across = charts.axis("accuracy", charts.SHARE, range=[-0.04, 1.04], tickvals=[0, 0.5, 1])
    down = charts.labelled("", labels, range=[len(table) - 0.5, -0.5])
    return charts.figure(traces, across, down, max(charts.HEIGHT, 85 + 36 * len(table)))


def mean_shifts(means: pd.DataFrame, errors: pd.DataFrame, title: str) -> Figure:
    """For each model, how far each kind of change moves its prediction."""
    chart = charts.bars(means, title, errors=STANDARD_ERRORS * errors.max(axis=1))  # the widest sets the axis
    for bars, name in zip(chart["data"], means, strict=True):
        bars["error_x"] = whiskers(means[name], errors[name], INK, shares=False)
    return chart


def patch(values: Array) -> Figure:
    """Draw a patch from its darkest value to its brightest, since a model may take any range."""
    return images.picture((values - values.min()) / (np.ptp(values) or 1))
