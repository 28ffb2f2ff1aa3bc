"""Figures of LIME: its weights, its copies and its fit."""

from typing import Any

import numpy as np
import pandas as pd

from lincore.base import Array
from lincore.figures import charts, theme
from lincore.figures.explanations import with_sign
from lincore.figures.maps import with_edge
from lincore.figures.theme import INK, MUTED, PAPER, SERIES, Figure, Trace
from lincore.methods.lime.explain import LocalFit
from lincore.words import number

MOST_DRAWN = 600
SMALL_ROWS = 3
SMALL_LABEL = 32  # letters
LETTER = 5.8  # pixels
BAR = 0.34  # a bar's thickness, in rows. Its label takes the rest of the row.


def fit_summary(fit: LocalFit) -> str:
    return f"intercept {number(fit.intercept)}, weighted R² {number(fit.score)}"


def with_fit(chart: Figure, fit: LocalFit, output: str) -> Figure:
    """LIME's weights mean little without the intercept and the quality of the fit."""
    place = {"xref": "paper", "yref": "paper", "xanchor": "left", "yanchor": "bottom", "align": "left"}
    heading = charts.note(0, 1, f"{output}\n{fit_summary(fit)}", font={"size": 12}, **place)
    layout = chart["layout"]
    layout["annotations"] = [*layout.get("annotations", []), heading]
    layout["margin"]["t"] = 40
    return chart


def weights_and_actual(weights: pd.Series, actual: pd.Series, output: str, notes: list[str]) -> Figure:
    """LIME's weights as bars, and the model's own changes as diamonds. A small card gets a few, and one number."""
    numbers = [
        f"LIME {with_sign(weight)}, model {with_sign(change)}" for weight, change in zip(weights, actual, strict=True)
    ]
    chart = _weights(weights, actual, numbers, "\n".join([f"change in {output}", *notes]))
    few = weights.iloc[:SMALL_ROWS].rename(lambda label: charts.shortened(label, SMALL_LABEL))
    title = f"change in {charts.shortened(output, SMALL_LABEL)}"
    compact = _weights(few, actual.iloc[:SMALL_ROWS], list(map(with_sign, few)), title)
    labels = chart["layout"]["yaxis"]["ticktext"]
    letters = max(len(label + text) for label, text in zip(labels, numbers, strict=True))  # they share a line
    return charts.with_compact(chart, compact, max(340, 50 + LETTER * letters))


def _weights(weights: pd.Series, actual: pd.Series, numbers: list[str], title: str) -> Figure:
    """Each label stands above its bar, so that the bars have the whole width."""
    rows = np.arange(len(weights))
    bars = {
        "type": "bar",
        "orientation": "h",
        "name": "LIME's local model",
        "x": weights,
        "y": rows,
        "offset": 0,
        "width": BAR,
        "marker": {"color": np.where(weights >= 0, theme.RAISES, theme.LOWERS)},
        "hovertemplate": "LIME: %{x:.3~g}<extra></extra>",
    }
    hover = {"hovertemplate": "the model itself: %{x:.3~g}<extra></extra>", "cliponaxis": False}
    edge = {"color": PAPER, "width": 1}
    diamonds = charts.dots(actual, rows + BAR / 2, "the model itself", INK, 10, hover, symbol="diamond", line=edge)
    at_right = {"xref": "x domain", "xanchor": "right", "yanchor": "bottom", "borderpad": 0, "font": {"size": 12}}
    written = [charts.note(1, row, text, **at_right) for row, text in enumerate(numbers)]
    low = min(0, weights.min(), actual.min())
    high = max(0, weights.max(), actual.max())
    room = 0.04 * (high - low or 1)
    across = charts.axis(
        title, range=[low - room, high + room], showgrid=False, zerolinecolor=theme.FAINT, zerolinewidth=2
    )
    across["title"] |= {"font": {"size": 12}, "standoff": 2}
    inside = {"ticklabelposition": "inside top", "ticklabeloverflow": "allow", "tickfont": {"size": 12}}
    down = charts.labelled("", list(weights.index), range=[len(rows) - 0.55, -0.65], fixedrange=True, **inside)
    margin = {"l": 8, "r": 8, "t": 2, "b": 8}
    return charts.figure([bars, diamonds], across, down, annotations=written, margin=margin)


def _sizes(closeness: Array) -> Array:
    """A marker's area is its weight. The sample itself comes first, and would dwarf the rest."""
    weights = closeness[1:MOST_DRAWN]
    return (2 + 11 * np.sqrt(weights / (weights.max() or 1))).round(1)


def copies(
    places: Array, fit: LocalFit, lines: list[Trace], bounds: Array, labels: tuple[str, str], output: str
) -> Figure:
    """The first copies, coloured by the model's output and sized by their weight, under `lines`."""
    outputs = fit.outputs[1:MOST_DRAWN]
    look: dict[str, Any] = {"coloraxis": "coloraxis", "line": {"color": MUTED, "width": 0.5}}
    cloud = charts.dots_at(places[1:MOST_DRAWN], "", outputs, _sizes(fit.closeness), **look)
    sample = charts.star(places[0, 0], places[0, 1], "the sample")
    across = charts.axis(labels[0], range=bounds[0], zeroline=False, showgrid=False)
    up = charts.axis(labels[1], range=bounds[1], zeroline=False, showgrid=False)
    bar = charts.colour_bar(output, theme.AMOUNT, outputs.min(), outputs.max())
    return charts.figure([cloud, *lines, sample], across, up, coloraxis=bar)


def level_line(points: Array, name: str, *, is_local: bool = False) -> list[Trace]:
    """The model's line, or the local model's dashed one. A pale border lets it show over dots of any shade."""
    if len(points) == 0:
        return []
    colour, dash = (theme.CLASSES[0], "dash") if is_local else (INK, "solid")
    return with_edge(charts.line_through(points, name, colour, dash, 3, **charts.SILENT), 5, PAPER)


def local_fit(fit: LocalFit, output: str) -> Figure:
    drawn = slice(1, MOST_DRAWN)
    ends = [fit.outputs.min(), fit.outputs.max()]
    traces = [
        charts.dots(fit.outputs[drawn], fit.fitted[drawn], "copies", SERIES[0], _sizes(fit.closeness), opacity=0.45),
        charts.line(ends, ends, "a perfect fit", MUTED, "dash"),
        charts.star(fit.outputs[0], fit.fitted[0], "the sample"),
    ]
    return charts.figure(traces, f"the model's {output}", "the local model's")


def spread_over_seeds(weights: pd.DataFrame, title: str) -> Figure:
    """`weights` has one row a feature and one column a seed."""
    places = np.arange(len(weights)).repeat(weights.shape[1])
    down = charts.labelled("", list(weights.index), range=[len(weights) - 0.5, -0.5])
    trace = charts.dots(weights.to_numpy().ravel(), places, "", SERIES[0], 10, opacity=0.5)
    return charts.figure([trace], charts.axis(title, rangemode="tozero"), down)
