"""Figures for a model's performance: its confusions, its threshold and its errors."""

import copy
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from lincore.base import Array
from lincore.figures import charts
from lincore.figures.charts import SILENT, axis, dots, line, note
from lincore.figures.theme import FAINT, INK, MUTED, PAPER, SERIES, Figure
from lincore.figures.whiskers import add_to_lines
from lincore.words import measured, number, percent

RATE = {"range": [-0.03, 1.03], "zeroline": False, "tickvals": [0, 0.5, 1]} | charts.SHARE


def confusion(table: pd.DataFrame, row: int | None, column: int | None, *, shares: bool) -> Figure:
    """The matrix, with an outline round the chosen row, column or cell."""
    chart = charts.matrix(table, "share of the true class" if shares else "test rows", shares=shares)

    def span(place: int | None) -> tuple[float, float]:
        return (-0.48, len(table) - 0.52) if place is None else (place - 0.48, place + 0.48)

    if row is not None or column is not None:
        chart["layout"]["shapes"] = [charts.outline(span(column), span(row))]
    return charts.with_compact(chart, _small_matrix(chart, table), 420)


def _small_matrix(chart: Figure, table: pd.DataFrame) -> Figure:
    """The matrix for a small card, with no colour bar. With many classes, its numbers show only on hover."""
    small = copy.deepcopy(chart)
    layout = small["layout"]
    layout["coloraxis"]["showscale"] = False
    names = [charts.shortened(str(name), 11) for name in table.index]
    if len(table) <= 4:
        across = [charts.shortened(str(name), 33 // len(table)) for name in table.columns]
    else:
        small["data"][0].pop("texttemplate", None)
        across = [str(place) for place in range(1, len(table) + 1)]
        names = [f"{name} {place}" for name, place in zip(names, across, strict=True)]
    step = math.ceil(len(table) / 12)  # more labels than that would overprint
    places = list(range(0, len(table), step))
    look = {"tickvals": places, "tickangle": 0, "tickfont": {"size": 12}, "ticks": ""}
    layout["xaxis"] |= look | {"ticktext": across[::step]}
    layout["yaxis"] |= look | {"ticktext": names[::step]}
    for name in ("xaxis", "yaxis"):
        layout[name]["title"] |= {"font": {"size": 12}, "standoff": 9}
    layout["margin"] = {"l": 2, "r": 2, "t": 2, "b": 2}
    return small


def _histograms(scores: Mapping[str, Array], colours: Sequence[str], threshold: float, title: str) -> Figure:
    edges = np.linspace(0, 1, 21)
    middles = (edges[:-1] + edges[1:]) / 2
    traces = []
    for (name, values), colour in zip(scores.items(), colours, strict=True):
        counts, _ = np.histogram(values, edges)
        look = {"name": name, "marker": {"color": colour}, "hovertemplate": "%{y} rows<extra></extra>"}
        traces.append({"type": "bar", "x": middles, "y": counts} | look)
    across = axis(title, range=[-0.02, 1.02], tickvals=[0, 0.5, 1])
    up = axis("test rows", tickformat=",~r")
    return charts.figure(traces[::-1], across, up, barmode="stack", bargap=0.05, shapes=[charts.rule(x=threshold)])


def _roc(curve: Array, false_alarms: float, found: float) -> Figure:
    traces = [
        line([0, 1], [0, 1], "", MUTED, "dot", 1.5),
        charts.line_through(curve, "", SERIES[0]),
        dots([false_alarms], [found], "", SERIES[0], 13, line={"color": INK, "width": 1.5}),
    ]
    text = f"finds {percent(found)}\nflags {percent(false_alarms)}"
    side = {"xanchor": "left", "xshift": 8} if false_alarms < 0.5 else {"xanchor": "right", "xshift": -8}
    label = note(false_alarms, found, text, yanchor="top" if found > 0.2 else "bottom", bgcolor=PAPER, **side)
    return charts.figure(
        traces, axis("false-positive rate", RATE), axis("true-positive rate", RATE), annotations=[label]
    )


def threshold(
    scores: Mapping[str, Array], colours: Sequence[str], cut: float, curve: Array, area: float, counts: pd.DataFrame
) -> Figure:
    """The scores of the rest and of the positives, the ROC curve, and the decisions at the threshold `cut`."""
    false_alarms, found = counts.iloc[:, 1] / counts.sum(axis=1)
    matrix = charts.own_colours(charts.matrix(counts, "test rows"))
    matrix["layout"]["yaxis"]["tickangle"] = -90
    parts = {
        f"Scores, cut at {cut:g}": _histograms(scores, colours, cut, f"P({counts.columns[1]})"),
        f"ROC curve, AUC {number(area)}": _roc(curve, false_alarms, found),
        "Decisions": matrix,
    }
    return charts.side_by_side(parts)


def predicted_against_true(truth: Array, predicted: Array, target: str, error: float) -> Figure:
    """The fit and its residuals. A band marks the mean absolute `error` on both sides of a perfect prediction."""
    band = {"fill": "toself", "fillcolor": FAINT} | SILENT
    name = f"mean absolute error ± {measured(error)}"
    sides = np.array([-error, -error, error, error])

    def with_band(x: Array, y: Array, slope: float) -> list[dict[str, Any]]:
        ends = np.array([x.min(), x.max()])
        corners = ends[[0, 1, 1, 0]]
        return [
            line(corners, slope * corners + sides, name, FAINT, width=0, **band),
            dots(x, y, "", SERIES[0], 5, opacity=0.45),
            line(ends, slope * ends, "perfect", INK, "dash", 1.5, **SILENT),
        ]

    fit = charts.figure(with_band(truth, predicted, 1), f"true {target}", f"predicted {target}")
    residuals = charts.figure(with_band(predicted, truth - predicted, 0), f"predicted {target}", "true − predicted")
    whole = charts.side_by_side({"Fit": fit, "Residuals": residuals}, gap=0.2, narrowest=400)
    return charts.with_compact(whole, fit)


def measures(table: pd.DataFrame) -> Figure:
    """A small chart for each row, since each measure has a scale of its own."""
    parts = {}
    for name in table.index:
        part = charts.bars(table.loc[[name]].set_axis([""]), "")
        part["layout"]["xaxis"] |= {"showticklabels": False, "showgrid": False}  # the values are written on the bars
        for bar, value in zip(part["data"], table.loc[name], strict=True):
            bar["text"] = bar["hovertext"] = [measured(value)]  # the square of a small unit is tiny, and not 0
        parts[name] = part
    return charts.side_by_side(parts, 2, share_y=True, row_height=135, narrowest=280)


def score_under_noise(scores: pd.Series, errors: pd.Series, marked: float, *, shares: bool) -> Figure:
    """The score against the noise, with its value written at no noise and at the level `marked`."""
    across = axis("noise: standard deviation ÷ range", charts.SHARE, zeroline=False)
    up = axis(str(scores.name), charts.SHARE if shares else {}, rangemode="tozero")
    chart = charts.lines(scores.to_frame(), across, up, mark=marked)
    add_to_lines(chart, scores.to_frame(), errors.to_frame(scores.name), shares=shares)
    write = percent if shares else number
    chart["layout"]["annotations"] = [
        note(0, scores[0], write(scores[0]), xanchor="right", xshift=-5),
        note(marked, scores[marked], write(scores[marked]), xanchor="left", xshift=5, yshift=10),
    ]
    return chart
