"""Figures of L at one point: its neighbours, one chord and its gap, and the noise of sampling."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from lincore.base import Array
from lincore.figures.charts import (
    LOG,
    SILENT,
    axis,
    dots,
    dots_at,
    figure,
    line,
    line_through,
    lines,
    note,
    side_by_side,
    star,
)
from lincore.figures.chords import CHORD, MIXED, NEIGHBOUR, gap_label, gap_marks, segment
from lincore.figures.curves import thinned
from lincore.figures.maps import box
from lincore.figures.theme import FAINT, FONT_SIZE, INK, MUTED, RAISES, Figure
from lincore.methods.linearity.mixing import Anatomy
from lincore.words import measured

MOST_DRAWN = 400
MOST_ESTIMATES = 40


def neighbourhood(anatomy: Anatomy, labels: tuple[str, str], reach: Array | None, pair: int | None = None) -> Figure:
    x = anatomy.x[0]
    neighbours = anatomy.neighbours[0]
    mixed = anatomy.mixed[0]
    traces = [] if reach is None else [box(x, reach, "box", MUTED, "dot")]
    traces.append(dots_at(thinned(neighbours, MOST_DRAWN), "neighbours v", NEIGHBOUR, 7, opacity=0.75))
    if pair is not None:
        traces.append(line_through(np.stack([x, neighbours[pair]]), colour=INK))
        mixed = mixed[[pair]]
    traces += [
        star(x[0], x[1], "x"),
        dots_at(thinned(mixed, MOST_DRAWN), "mixed inputs", MIXED, 6 if len(mixed) > 1 else 11, symbol="diamond"),
    ]
    across, up = (axis(label, zeroline=False, nticks=5) for label in labels)
    return figure(traces, across, up)


def magnified(along: Array, distances: Array, alpha: float, gap: float, outputs: int) -> Figure:
    """All outputs' distance from their straight lines. A small gap is lost beside a steep slope, but not here."""
    chart = segment(along, distances, alpha, gap, "gap" if outputs == 1 else f"gap, {outputs} outputs")
    chart["layout"]["yaxis"] |= {"tickformat": ".2~g", "nticks": 4}
    return chart


def one_pair(around: Figure, curve: Figure, distance: Figure) -> Figure:
    """The neighbourhood on the left. On the right the pair's curve, and under it the curve's distance from straight."""
    whole = side_by_side({"The neighbourhood": around, "One pair": curve, "": distance}, row_height=400, narrowest=480)
    layout = whole["layout"]
    layout["xaxis"]["domain"] = [0, 0.36]
    layout["xaxis2"] |= {"domain": [0.55, 1], "matches": "x3", "showticklabels": False, "title": None}
    layout["xaxis3"]["domain"] = [0.55, 1]
    layout["yaxis2"]["domain"] = [0.46, 1]
    layout["yaxis3"]["domain"] = [0, 0.4]
    layout["annotations"] = [label for label in layout["annotations"] if label["text"]]
    return whole


def gap_sketch(along: Array, curve: Array, gap: float, brightest: float, output: str, footer: str) -> Figure:
    """A small drawing of one pair. Its scale is the map's, so the curve bows more where the map is brighter."""
    above = curve - along * curve[-1]
    size = max(np.abs(above).max(), brightest) if gap else brightest or abs(curve[-1]) or 1
    rise = np.clip(curve[-1], -size, size)  # beside a steeper line the gap would be lost
    shown = above + along * rise
    middle = rise / 2
    traces = [
        line(along, shown, "model", INK, **SILENT),
        line([0, 1], [0, rise], "straight line", CHORD, "dash", **SILENT),
        line([0.5, 0.5], [middle, middle + gap], "gap", RAISES, width=5, **SILENT),
        dots([1], [rise], "", NEIGHBOUR, 10, SILENT),
        star(0, 0, "") | {"cliponaxis": False},
    ]
    clear_side = "left" if rise > 0 else "right"
    labels = [
        note(0.5, 1, f"one pair's gap = {measured(gap)}", yref="y domain", yanchor="top", font={"color": RAISES}),
        note(0.5, middle, "straight line", xanchor=clear_side, yanchor="top", yshift=-2, font={"color": CHORD}),
    ]
    low = min(shown.min(), middle - size / 2)
    high = max(shown.max(), middle + size)
    still = {"showgrid": False, "zeroline": False, "fixedrange": True}
    across = axis(footer, still, tickvals=[0, 0.5, 1], ticktext=["point", "halfway", "neighbour"], range=[-0.07, 1.14])
    up = axis(output, still, showticklabels=False)
    up["range"] = [low - 0.12 * (high - low), high + 0.42 * (high - low)]
    across["title"]["font"] = up["title"]["font"] = {"size": FONT_SIZE}
    margin = {"l": 8, "r": 8, "t": 2, "b": 8}
    look = {"annotations": labels, "showlegend": False, "margin": margin}
    narrow = across | {"title": {"text": ""}, "range": [-0.1, 1.25]}  # the caption has the footer's words too
    compact = figure(traces, narrow, up, 170, **look)
    return figure(traces, across, up, 170, meta={"min_width": 250, "compact": compact}, **look)


def cloud(anatomy: Anatomy, column: int, gap: float, label: str, output: str) -> Figure:
    """One output at all the neighbours, with their mean and the model at their mean."""
    at = anatomy.mixed[0, 0, 0]
    chord = anatomy.chord[0, 0, column]
    model = anatomy.at_mixed[0, 0, column]
    places = np.column_stack([anatomy.neighbours[0, :, 0], anatomy.at_neighbours[0, :, column]])
    traces = [dots_at(thinned(places, MOST_DRAWN), "", NEIGHBOUR, 7, opacity=0.6), *gap_marks(at, chord, model)]
    written = gap_label(at, (chord + model) / 2, gap)
    return figure(traces, axis(label, zeroline=False, nticks=5), axis(output, zeroline=False), annotations=[written])


def shrinking(table: pd.DataFrame, slopes: Mapping[str, str], measured_over: pd.Index) -> Figure:
    """L against epsilon on log axes. The epsilons that the slopes come from are shaded."""
    named = table.rename(columns=lambda agg: f"{agg}: {slopes[agg]}")
    across = axis("L epsilon", LOG, dtick=1)
    if not table.any(axis=None):
        return lines(named, across, "L")
    chart = lines(named.where(named > 0), across, axis("L (zeros are not drawn)", LOG))
    if len(measured_over):
        ends = {"x0": measured_over.min(), "x1": measured_over.max(), "y0": 0, "y1": 1}
        look = {"type": "rect", "fillcolor": FAINT, "line": {"width": 0}, "layer": "below"}
        chart["layout"]["shapes"] = [look | ends | {"xref": "x", "yref": "y domain"}]
    return chart


def noise(estimates: pd.DataFrame, exact: float, misses: pd.Series) -> Figure:
    """Draw estimates of L against the number of samples. `misses` holds the relative errors to label."""
    counts = estimates.index.to_numpy()
    some = estimates.iloc[:, :MOST_ESTIMATES]
    traces = [
        dots(counts.repeat(some.shape[1]), some.to_numpy().ravel(), "one estimate", NEIGHBOUR, 6, opacity=0.4),
        line(counts, estimates.mean(axis=1), "their mean", NEIGHBOUR),
        line(counts[[0, -1]], [exact, exact], "exact", INK, "dash"),
    ]
    labels = [
        note(np.log10(count), some.loc[count].max(), f"±{measured(100 * miss, 2)}%", yanchor="bottom", yshift=4)
        for count, miss in misses.items()
    ]
    return figure(traces, axis("L nb_samples", LOG, tickvals=counts), axis("L", rangemode="tozero"), annotations=labels)
