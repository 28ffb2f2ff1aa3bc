"""Figures of partial dependence, accumulated effects and interactions."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from lincore.base import Array
from lincore.figures import charts, colouring
from lincore.figures.bar_labels import short_label, write_beside
from lincore.figures.curves import along, band, rug, thinned
from lincore.figures.theme import AMOUNT, INK, MUTED, PAPER, SERIES, Figure, Trace
from lincore.methods.effects.accumulated import AccumulatedEffects
from lincore.methods.effects.dependence import PartialDependence
from lincore.methods.effects.interactions import InteractionStrength
from lincore.words import number, percent

MOST_CURVES = 60
LOCAL = SERIES[2]
SWEPT = SERIES[0]  # as in the figure of partial dependence
MOST_HEIGHTS = 80
MOST_LABELS = 16
WIDEST_SHARE = 1.5  # an interval wider than this says nothing, and would dwarf the other bars


def _tag(x: float, y: float, text: str, **place: Any) -> dict[str, Any]:
    return charts.note(x, y, text, bgcolor=PAPER, bordercolor=INK, borderpad=2, **place)


def _thin_lines(x: Array, individual: Array, name: str, colour: str) -> Trace:
    """All the ICE curves as one trace. A NaN after each curve breaks the line."""
    lifted = np.pad(individual, ((0, 0), (0, 1)), constant_values=np.nan)
    thin_x = np.tile(np.append(x, np.nan), len(lifted))
    opacity = 0.45 if colour == MUTED else 0.7
    return charts.line(thin_x, lifted.ravel(), name, colour, width=1, opacity=opacity, **charts.SILENT)


def curves(
    result: PartialDependence, output: str, marks: Mapping[int, str], colour_by: pd.Series | None, reach: Array
) -> Figure:
    """The ICE curves and their average. The average over all the rows lies within `reach` of the one drawn.

    `marks` are texts to write on the average, by grid position. `colour_by` holds a value for each row.
    """
    x, across = along(result.feature, result.grid)
    average = result.average
    count = len(result.individual)
    spread = np.linspace(0, count - 1, min(count, MOST_CURVES)).round().astype(int)  # rows may be in time order
    drawn = result.individual[spread]
    if colour_by is None:
        each = [_thin_lines(x, drawn, "one row (ICE)", MUTED)]
    else:
        groups = colouring.groups(colour_by.iloc[spread])
        each = [_thin_lines(x, drawn[is_member], name, paint) for name, paint, is_member in groups]
    colour = SERIES[0] if colour_by is None else INK
    if reach.any():
        each.append(band(x, average - reach, average + reach, "where all rows' average lies", colour))
    mean = charts.line(x, average, "average", colour, width=4, mode="lines+markers")
    mean["hovertemplate"] = "%{x}, %{y:.4~g}<extra></extra>"

    tags = []
    for place, text in marks.items():
        shift = 16 if average[place] > average.mean() else -16
        tags.append(_tag(x[place], average[place], text, yshift=shift))
    chart = charts.figure([*each, mean], across, output, annotations=tags)
    return chart if colour_by is None else colouring.with_legend_title(chart, colour_by)


def surface(table: pd.DataFrame, output: str, peak: tuple[int, int] | None, peak_text: str) -> Figure:
    """A heatmap of joint dependence. `peak_text` is written on the cell whose row and column are `peak`."""
    x, across = along(table.columns.name, table.columns)
    y, up = along(table.index.name, table.index)
    values = table.to_numpy()
    cells = charts.heat(values, x=x, y=y, hovertemplate="%{z:.4~g} at (%{x}, %{y})<extra></extra>")
    colours = charts.colour_bar(output, AMOUNT, values.min(), values.max(), tickformat=",.6~g")
    tags = [] if peak is None else [_tag(x[peak[1]], y[peak[0]], peak_text)]
    height = max(charts.HEIGHT, 90 + 16 * len(up.get("ticktext", ())))
    bare = {"showgrid": False}
    return charts.figure([cells], across | bare, up | bare, height, coloraxis=colours, annotations=tags)


def accumulated(
    result: AccumulatedEffects, output: str, dependence: Array | None = None, reach: Array | None = None
) -> Figure:
    """The accumulated effect beside partial dependence, whose exact value lies within `reach` of `dependence`."""
    x, across = along(result.feature, result.grid)
    is_text = result.grid.dtype.kind not in "iuf"
    mode = "markers" if is_text else "lines+markers"
    dot = {"size": 11 if is_text else 5}
    traces = [charts.line(x, result.effect, "accumulated effect", LOCAL, width=3.5, mode=mode, marker=dot)]
    if dependence is not None:
        ring = dot | {"symbol": "diamond-open"}
        traces.append(charts.line(x, dependence, "partial dependence", SWEPT, "dash", mode=mode, marker=ring))
        if reach is not None and reach.any():
            if is_text:
                traces[-1]["error_y"] = {"array": reach, "color": SWEPT, "thickness": 1.2, "width": 2}
            else:
                traces.insert(0, band(x, dependence - reach, dependence + reach, "", SWEPT))
    if not is_text:
        heights = np.concatenate([trace["y"] for trace in traces])
        traces.append(rug(result.places, heights.min() - 0.08 * (np.ptp(heights) or 1)))
    return charts.figure(traces, across, f"effect on {output}")


def _plane_axis(name: str, levels: Array | None) -> dict[str, Any]:
    if levels is None:
        return charts.axis(name, zeroline=False)
    labels = [charts.shortened(str(level), 18) for level in levels]
    return charts.labelled(name, labels, showticklabels=len(labels) <= MOST_LABELS, tickfont={"size": 12})


def asked_rows(real: Array, swept: Array, nudged: Array, levels: Mapping[str, Array | None]) -> Figure:
    """The points that each method sends to the model, drawn over the real rows in the colour of its curve.

    `levels` names the two axes, and holds the values of one that is text.
    """
    unnamed = charts.SILENT | {"showlegend": False}
    heights = thinned(np.unique(swept[:, 1]), MOST_HEIGHTS)
    traces = [
        charts.dots_at(swept[np.isin(swept[:, 1], heights)], "partial dependence", SWEPT, 3, unnamed, opacity=0.35),
        charts.dots_at(thinned(real), "real rows", INK, 7, charts.SILENT, opacity=0.4),
        charts.dots_at(thinned(nudged), "accumulated effect", LOCAL, 4, unnamed),
    ]
    across, up = (_plane_axis(name, values) for name, values in levels.items())
    return charts.figure(traces, across, up)


def _bars(table: pd.DataFrame, column: str, title: str, colours: Any) -> Figure:
    """Bars for one column. Sampled values get whiskers, and a share that is too uncertain gets no bar."""
    shares = column == "share"
    is_known = (table["share to"] - table["share from"] <= WIDEST_SHARE) | (not shares)
    values, lows, highs = (table[column + end].where(is_known, 0) for end in ("", " from", " to"))
    chart = charts.bars(values.rename(short_label), title, colour=colours, shares=shares)
    texts = [(percent if shares else number)(value) for value in values]
    if (highs > lows).any():
        texts = [percent(value) if shares else number(value, 2) for value in values]
        chart["data"][0]["error_x"] = {"array": highs - values, "arrayminus": values - lows, "symmetric": False}
        chart["data"][0]["error_x"] |= {"color": INK, "thickness": 1.2, "width": 3}
    texts = np.where(is_known, texts, "too unsure to draw").tolist()
    chart["data"][0] |= {"textposition": "none", "hovertext": texts}
    write_beside(chart, texts, values, highs)
    chart["layout"]["xaxis"] |= {"tickvals": None, "nticks": 3, "tickformat": ".2~%" if shares else None}
    return chart


def strengths(table: pd.DataFrame, is_faint: pd.Series, output: str) -> Figure:
    """The interactions' sizes beside their shares. A faint interaction is grey in both."""
    colours = np.where(is_faint, MUTED, SERIES[0]).tolist()
    parts = {
        "Size": _bars(table, "size", f"in {output}", colours),
        "Share (H²)": _bars(table, "share", "of the joint effect", colours),
    }
    if is_faint.any():
        key = {"type": "scatter", "mode": "markers", "x": [None], "y": [None], "showlegend": True}
        look = {"name": "too small to matter", "marker": {"color": MUTED, "symbol": "square", "size": 12}}
        parts["Size"]["data"].append(key | look)
    whole = charts.side_by_side(parts, share_y=True, row_height=charts.HEIGHT, narrowest=320)
    whole["layout"]["showlegend"] = bool(is_faint.any())
    return whole


def one_strength(result: InteractionStrength) -> Figure:
    """Each row's joint effect against the sum of the two single ones. With no interaction, all lie on the diagonal."""
    summed = result.joint - result.left_over
    ends = [min(summed.min(), result.joint.min()), max(summed.max(), result.joint.max())]
    traces = [
        charts.line(ends, ends, "no interaction", MUTED, "dot"),
        charts.dots(summed, result.joint, f"rows: H² = {number(result.share)}, size {number(result.size)}", SERIES[0]),
    ]
    if result.size_interval[0] < result.size_interval[1]:
        low, high = map(number, result.share_interval)
        traces[1]["name"] = f"rows, each from a few partners: H² from {low} to {high}, size {number(result.size, 2)}"
    second = "the others" if result.second is None else result.second
    return charts.figure(traces, f"effect of {result.first} + effect of {second}", "their joint effect")
