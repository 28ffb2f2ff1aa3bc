"""Figures behind the rates by group: the counts, calibration, the definitions, the remedies and L."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from lincore.base import Array
from lincore.figures import charts, theme
from lincore.figures.charts import SHARE, axis, dots, figure, line, note, rule, side_by_side
from lincore.figures.theme import INK, MUTED, SERIES, SYMBOLS, Figure
from lincore.methods.fairness.gaps import Gap
from lincore.methods.fairness.rates import GroupRates
from lincore.methods.ranking import ROUNDING
from lincore.topics.fairness import figures
from lincore.words import number, percent, points

UNIT = {"range": [-0.03, 1.03], "zeroline": False} | SHARE
MARKED_EDGE = {"color": figures.MARKED, "width": 4}


def _matrix(counts: pd.Series, positive: str, outlined: int | None) -> Figure:
    cells = counts.to_numpy().reshape(2, 2)
    truly = cells.sum(axis=1, keepdims=True)
    shares = cells / np.maximum(truly, 1)
    text = [[f"{count:,}" for count in row] for row in cells]
    heat = charts.heat(shares, text=text, texttemplate="%{text}", textfont={"size": 14}, xgap=1, ygap=1)
    heat["hovertemplate"] = "%{text}: %{z:.1%} of its row<extra></extra>"
    outline = []
    if outlined is not None:
        outline.append(charts.rectangle((-0.5, 1.5), (outlined - 0.5, outlined + 0.5), line=MARKED_EDGE))
    across = charts.labelled("predicted", ["no", "yes"], range=[-0.5, 1.5])
    down = charts.labelled(f"truly {figures.wrapped(positive, 14)}", ["no", "yes"], range=[1.5, -0.5])
    bar = charts.colour_bar("share of its row", theme.AMOUNT, 0, 1, **SHARE)
    return figure([heat], across, down, coloraxis=bar, shapes=outline)


def matrices(rates: GroupRates, positive: str, outlined: tuple[Hashable, int]) -> Figure:
    """A confusion matrix for each group. `outlined` is a group and a row: 0 for its negatives, 1 for its positives."""
    outlined_group, outlined_row = outlined
    parts = {}
    for group, counts in rates.counts.iterrows():
        title = figures.wrapped(group, 14)
        while title in parts:  # two long names can be cut to the same title
            title += " "
        parts[title] = _matrix(counts, positive, outlined_row if group == outlined_group else None)
    whole = side_by_side(parts, 3, share_y=True, row_height=300 if len(parts) <= 3 else 190, narrowest=480)
    compact = side_by_side(parts, 2, share_y=True, row_height=260 if len(parts) <= 2 else 190)
    return charts.with_compact(whole, compact)


def roc_curves(curves: Mapping[str, Array], decisions: Mapping[str, tuple[float, float]]) -> Figure:
    """A curve for each group, with a dot at the (false-positive, true-positive) rates of its `decisions`."""
    traces = [line([0, 1], [0, 1], "", MUTED, "dot", 1.5)]
    for position, (name, curve) in enumerate(curves.items()):
        colour = SERIES[position % len(SERIES)]
        x, y = decisions[name]
        traces.append(charts.line_through(curve, name, colour, theme.DASHES[position % len(theme.DASHES)]))
        traces.append(dots([x], [y], "", colour, 13, line={"color": INK, "width": 1.5}))
    return figure(traces, axis("false-positive rate", UNIT), axis("true-positive rate", UNIT), showlegend=True)


def calibration_curves(table: pd.DataFrame, x: str, y: str, *, diagonal: bool) -> Figure:
    """A calibration curve for each group, from the columns group, score, observed, low and high."""
    traces = [line([0, 1], [0, 1], "score = share", MUTED, "dot", 1.5)] if diagonal else []
    for position, (group, rows) in enumerate(table.groupby("group", sort=False, observed=True)):
        observed = rows["observed"]
        whiskers = {"array": rows["high"] - observed, "arrayminus": observed - rows["low"], "thickness": 1, "width": 0}
        marker = {"symbol": SYMBOLS[position % len(SYMBOLS)], "size": 8}
        dash = theme.DASHES[position // len(SERIES) % len(theme.DASHES)]
        curve = line(rows["score"], observed, str(group), SERIES[position % len(SERIES)], dash)
        traces.append(curve | {"mode": "lines+markers", "marker": marker, "error_y": whiskers})
    across = axis(x, UNIT) if diagonal else axis(x, dtick=1)
    return figure(traces, across, axis(y, UNIT))


def mark_distance(chart: Figure, x: float, ends: tuple[float, float], *, on_the_left: bool) -> None:
    """An upright stroke between two shares, with its length beside it."""
    stroke = {"type": "line", "x0": x, "x1": x, "y0": ends[0], "y1": ends[1], "line": {"color": INK, "width": 4}}
    side = {"xanchor": "right", "xshift": -8} if on_the_left else {"xanchor": "left", "xshift": 8}
    text = points(abs(ends[1] - ends[0]))
    label = note(x, sum(ends) / 2, text, font=figures.SMALL | {"weight": 700}, bgcolor=theme.PAPER, **side)
    chart["layout"] |= {"shapes": [stroke], "annotations": [label]}


def _points_axis(title: str, largest: float) -> dict[str, Any]:
    reach = max(0.05, np.nan_to_num(largest))
    step = next(step for step in (0.02, 0.05, 0.1, 0.2, 0.5) if reach <= 3 * step)
    ticks = np.arange(0, reach + 1e-9, step)
    across = axis(title, range=[-0.08 * reach, 1.12 * reach], tickvals=ticks, tickangle=0, tickfont=figures.SMALL)
    across["title"]["font"] = figures.SMALL
    return across | {"ticktext": [f"{100 * tick:.0f}" for tick in ticks]}


def _shares_labelled(values: pd.Series, texts: Sequence[str], span: Sequence[float]) -> list[dict[str, Any]]:
    places = values.fillna(span[0] + 0.1 * (span[1] - span[0]))
    return [
        figures.label_over(place, place, row, text, span, yshift=5, bgcolor=theme.PAPER)
        for row, (place, text) in enumerate(zip(places, texts, strict=True))
    ]


def criteria(table: pd.DataFrame) -> Figure:
    """A dot for each criterion, from the columns gap, judged gap, low, high, beyond chance and where."""
    sizes = table["judged gap"].map(points)
    shown = table.assign(value=table["judged gap"], hover=sizes + ": " + table["where"], row=range(len(table)))
    clear = shown[shown["beyond chance"]]
    unclear = shown[~shown["beyond chance"]]
    traces = [
        figures.estimates(clear, clear["row"], "clearly fails", figures.MARKED),
        figures.estimates(unclear, unclear["row"], "could be chance", MUTED, symbol="square"),
    ]
    wider = shown[shown["gap"] > shown["value"] + ROUNDING]
    if len(wider):
        hover = charts.hover(wider["gap"].map(points))
        traces.append(dots(wider["gap"], wider["row"], "a wider, unsure gap", MUTED, 8, hover, symbol="circle-open"))
    across = _points_axis("points from the criterion (0 meets it)", table[["high", "gap"]].max(axis=None))
    down = figures.rows_axis("", [figures.wrapped(name, 12) for name in table.index], -0.7)
    labels = _shares_labelled(shown["value"], list(sizes), across["range"])
    return figure(traces, across, down, annotations=labels)


def _remedy_column(table: pd.DataFrame, across: dict[str, Any], down: Any, named: Sequence[str], write: Any) -> Figure:
    table = table.assign(hover=table["value"].map(write))
    labels = _shares_labelled(table["value"], list(table["hover"]), across["range"])
    start = table["value"].iloc[0]
    shapes = [] if np.isnan(start) else [rule(x=start)]
    for row, (name, value) in enumerate(table["value"].items()):
        if name in named and not np.isnan(value - start):
            shapes.append(figures.shade((start, value), (row - 0.12, row + 0.12)))
            # A remedy that changes little has a shade too short to see, so its whole row is tinted too.
            band = {"type": "line", "xref": "x domain", "yref": "y", "x0": 0, "x1": 1, "y0": row, "y1": row}
            shapes.append(band | {"line": {"color": figures.MARKED, "width": 16}, "opacity": 0.2, "layer": "below"})
    traces = [figures.estimates(table, range(len(table)))]
    lines = max(label.count("\n") + 1 for label in down["ticktext"])
    return figure(traces, across, down, 110 + max(40, 15 * lines) * len(table), annotations=labels, shapes=shapes)


def remedy_costs(
    gaps: Mapping[str, pd.DataFrame], accuracy: pd.DataFrame, warnings: Sequence[str], named: Sequence[str]
) -> Figure:
    """A row for no remedy, and then one for each remedy. Each table has the columns value, low and high."""

    def gap_columns(labels: Sequence[str]) -> dict[str, Figure]:
        down = figures.rows_axis("", labels, -0.7)
        return {
            title: _remedy_column(table, _points_axis("points", table["high"].max()), down, named, points)
            for title, table in gaps.items()
        }

    labels = [f"{name}\n{warning}".strip() for name, warning in zip(accuracy.index, warnings, strict=True)]
    columns = gap_columns(labels)
    ends = [np.floor(100 * accuracy["low"].min()) / 100, np.ceil(100 * accuracy["high"].max()) / 100]
    room = 0.25 * (ends[1] - ends[0])
    across = axis("", SHARE, range=[ends[0] - room, ends[1] + room], tickvals=ends, tickangle=0, tickfont=figures.SMALL)
    columns["accuracy"] = _remedy_column(accuracy, across, figures.rows_axis("", labels, -0.7), (), percent)
    whole = side_by_side(columns, share_y=True, narrowest=490)
    small = gap_columns([figures.wrapped(label, 19, lines=5) for label in labels])
    return charts.with_compact(whole, side_by_side(small, share_y=True))


def _spread(values: pd.Series, groups: pd.Categorical, rows: str) -> Figure:
    """Each row as a faint dot in its group's lane, and the group's median as a stroke."""
    medians = values.groupby(groups, observed=False).median()
    jitter = 0.3 * (np.arange(len(values)) * 0.618 % 1 - 0.5)  # steps of the golden ratio fill a lane evenly
    stroke = {"symbol": "line-ns", "line": {"color": INK, "width": 3}}
    hover = {"hovertemplate": "%{x:.3~g}<extra></extra>"}
    traces = [
        dots(values, groups.codes + jitter, "a test row", figures.VALUE, 5, hover, opacity=0.5),
        dots(medians, range(len(medians)), "median", INK, 16, hover, **stroke),
    ]
    largest = np.nan_to_num(values.max()) or 1
    span = [-0.05 * largest, 1.05 * largest]
    labels = [
        figures.label_over(median, median, row, number(median), span, yshift=9)
        for row, median in enumerate(medians)
        if not np.isnan(median)
    ]
    across = axis("", range=span, nticks=5, tickangle=0, tickformat=".3~g", tickfont=figures.SMALL)
    down = figures.rows_axis(rows, [figures.wrapped(group, 12) for group in medians.index], -1.3)
    return figure(traces, across, down, 170 + 56 * len(medians), annotations=labels)


def spreads(table: pd.DataFrame, groups: pd.Categorical, rows: str, gap: Gap | None) -> Figure:
    """A chart for each column of `table`. `gap` belongs to the first."""
    parts = {str(name): _spread(column, groups, rows) for name, column in table.items()}
    first_name = str(table.columns[0])
    if gap:
        figures.mark_gap(parts[first_name], gap, "gap in medians", row=-0.8)
    whole = side_by_side(parts, share_y=True, narrowest=280 * len(parts))
    return charts.with_compact(whole, side_by_side({first_name: parts[first_name]}))
