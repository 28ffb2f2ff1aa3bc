"""Figures for clusters and for compression."""

import textwrap
from collections.abc import Sequence
from functools import singledispatch

import numpy as np
import pandas as pd

from lincore.base import Array
from lincore.data.modality import Images, Modality
from lincore.figures import charts, images
from lincore.figures.charts import SILENT, axis, dots, labelled, line, note
from lincore.figures.theme import FAINT, INK, PAPER, SERIES, Figure
from lincore.words import number


def silhouettes(labels: Array, values: Array) -> Figure:
    """A silhouette plot: each cluster's rows, sorted from the largest silhouette down."""
    traces = []
    ticks: dict[float, int] = {}
    start = 0
    for cluster in np.unique(labels):
        own = np.sort(values[labels == cluster])[::-1]
        x = np.concatenate([[0], own, [0]])
        y = start + np.concatenate([[0], np.arange(len(own)), [len(own) - 1]])
        traces.append(line(x, y, "", SERIES[0], width=1, fill="toself", **SILENT))
        middle = start + len(own) / 2
        if not ticks or middle - max(ticks) > len(labels) / 16:  # or else the numbers would overprint
            ticks[middle] = cluster + 1
        start += len(own) + len(labels) // 60 + 1
    down = labelled("cluster", list(ticks.values()), autorange="reversed") | {"tickvals": list(ticks)}
    mean = values.mean()
    label = note(mean, 1, f"mean {number(mean)}", yref="y domain", yanchor="bottom")
    across = axis("silhouette of each row", range=[min(-0.1, values.min() - 0.02), 1])
    chart = charts.figure(traces, across, down, shapes=[charts.rule(x=mean)], annotations=[label])
    chart["layout"]["margin"]["t"] = 24
    return chart


def silhouette_by_k(means: pd.Series, leading: Sequence[int], current: int) -> Figure:
    """The mean silhouette against k, with the highest k and its ties ringed."""
    across = axis("k (clusters)", tickvals=[2, 5, 10, 15, 20], range=[1, 21])
    chart = charts.lines(means.to_frame(), across, axis("mean silhouette", rangemode="tozero"), mark=current)
    heights = means[leading]
    chart["data"].append(charts.ring(leading, heights, "highest or tied", 16, 1.5))
    chart["layout"]["showlegend"] = True
    chart["data"][0]["showlegend"] = False
    side = "left" if leading[0] < 14 else "right"
    text = f"k = {leading[0]}: {number(heights.iloc[0])}"
    chart["layout"]["annotations"] = [note(leading[0], heights.iloc[0], text, xanchor=side, yshift=19, bgcolor=PAPER)]
    return chart


def agreements(table: pd.DataFrame) -> Figure:
    """A pair of bars for each measure. Chance scores a hair either side of 0, so three decimals are written."""
    chart = charts.bars(table.rename(lambda measure: textwrap.fill(measure, 18)), "agreement with the classes")
    labels = []
    for bars, (_, column), shift in zip(chart["data"], table.items(), (-0.18, 0.18), strict=True):
        bars["textposition"] = "none"  # a negative bar's label would run into the measure's name
        for place, value in enumerate(column):
            labels.append(note(max(value, 0), place + shift, number(round(value, 3)), xanchor="left", xshift=2))
    chart["layout"]["annotations"] = labels
    chart["layout"]["xaxis"] |= {"range": [min(0, table.min(axis=None)) - 0.02, 1.3], "tickvals": [0, 0.5, 1]}
    return chart


def rebuilding_errors(table: pd.DataFrame, count: int, label: str) -> Figure:
    """The error against the number of components, with `label` at `count`."""
    is_short = len(table) < 15
    across = axis("components", dtick=1 if is_short else None)
    up = axis("mean squared error", rangemode="tozero")
    chart = charts.lines(table, across, up, mark=count, markers=is_short)
    error = table.loc[count, "held out"]
    side = {"xanchor": "left", "xshift": 8} if count < 0.6 * len(table) - 0.5 else {"xanchor": "right", "xshift": -8}
    chart["data"].append(dots([count], [error], "", SERIES[1], 13, SILENT, line={"color": INK, "width": 1.5}))
    chart["layout"]["annotations"] = [note(count, error, label, yshift=16, bgcolor=PAPER, **side)]
    return chart


@singledispatch
def rebuilt_samples(modality: Modality, original: Array, rebuilt: Array, labels: list[str]) -> tuple[Figure, str]:
    """Samples and what PCA makes of them, and a sentence on what is left out. A table shows its first two inputs."""
    pen_lifts = np.full((len(original), 2), np.nan)
    links = np.stack([original[:, :2], rebuilt[:, :2], pen_lifts], axis=1).reshape(-1, 2)
    traces = [
        charts.line_through(links, "what is lost", FAINT, width=2),
        charts.dots_at(original[:, :2], "original", SERIES[0]),
        charts.dots_at(rebuilt[:, :2], "rebuilt", SERIES[1], symbol="diamond"),
    ]
    left_out = f"The figure shows only 2 of their {len(labels)} dimensions." if len(labels) > 2 else ""
    # On equal scales, a projection looks as square as it is.
    return charts.figure(traces, labels[0], axis(labels[1], scaleanchor="x")), left_out


@rebuilt_samples.register
def _as_gallery(modality: Images, original: Array, rebuilt: Array, labels: list[str]) -> tuple[Figure, str]:
    errors = np.mean((original - rebuilt) ** 2, axis=1)
    captions = ["original\n" for _ in original] + [f"rebuilt\nerror {number(error)}" for error in errors]
    pictures = modality.columns.decode(np.concatenate([original, rebuilt]))
    return images.gallery(pictures, captions, len(original)), ""
