"""Figures that compare groups: a row for each, a dot with its interval, and the gap that the caption names."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from lincore.figures.charts import axis, dots, figure, hover, labelled, note, rectangle, side_by_side, with_compact
from lincore.figures.theme import MUTED, SERIES, Figure, Trace
from lincore.methods.fairness.gaps import Gap
from lincore.methods.fairness.rates import ERROR_RATES, GroupRates
from lincore.words import RATE_NAMES, UNDEFINED_RATE, number, percent, points

MAIN_RATES = ("fpr", "fnr", "tpr", "selection_rate", "accuracy")
VALUE = SERIES[0]
MARKED = SERIES[1]  # only for what the caption names
SMALL = {"size": 12}
LABEL_WIDTH = 170
COLUMN_WIDTH = 112  # in pixels: the least in which a column's title and ticks fit
ROOMY_ROWS = 3  # in a small card, more rows leave no room for a second line
LABELLED_ROWS = 5  # and more than these none for a number above each dot
GAP_ROW = -0.6  # a gap's bracket lies above the first group
APART = 0.22  # in rows, between a dot for before and one for after
SHARE_SPAN = [-0.1, 1.2]
SHARES = {"range": SHARE_SPAN, "tickvals": [0, 0.5, 1], "ticktext": ["0", "50%", "100%"], "tickangle": 0}
SHARES |= {"zeroline": False, "tickfont": SMALL}  # the axis has no title, since the column has one


def wrapped(name: object, width: int, lines: int = 2) -> str:
    """A label that fits a box. A longer one loses its middle, since long names often differ only at the end."""
    text = str(name)
    room = width * lines
    if len(text) > room:
        text = f"{text[: room - 7]}…{text[-6:]}"
    return textwrap.fill(text, width)


def rows_axis(title: str, labels: Sequence[str], top: float = GAP_ROW - 0.6) -> dict[str, Any]:
    """An axis that lists labelled rows from the top down."""
    down = labelled(title, labels, range=[len(labels) - 0.6, top], tickfont=SMALL)
    down["title"]["font"] = SMALL
    return down | {"ticktext": list(labels)}  # they are wrapped already, and need no cutting


def label_over(low: float, high: float, row: float, text: str, span: Sequence[float], **more: Any) -> dict[str, Any]:
    """Text over a stretch of a row. Near either end of the axis's `span`, it runs inwards."""
    middle = (low + high) / 2
    along = (middle - span[0]) / (span[1] - span[0])
    style = {"yanchor": "bottom", "yshift": 2, "font": SMALL, "borderpad": 0} | more
    if along < 0.3:
        return note(low, row, text, xanchor="left", xshift=-6, **style)
    if along > 0.7:
        return note(high, row, text, xanchor="right", xshift=6, **style)
    return note(middle, row, text, **style)


def estimates(table: pd.DataFrame, rows: Any, name: str = "", colour: Any = VALUE, **marker: Any) -> Trace:
    """Dots with whiskers, from the columns value, low, high and hover."""
    whiskers = {"array": table["high"] - table["value"], "arrayminus": table["value"] - table["low"]}
    more = {"error_x": whiskers | {"color": colour, "width": 0, "thickness": 1.5}, "cliponaxis": False}
    return dots(table["value"], rows, name, colour, 8, more | hover(table["hover"]), **marker)


def shade(across: Sequence[float], down: Sequence[float], opacity: float = 0.45) -> dict[str, Any]:
    """A tinted rectangle behind what the caption names."""
    return rectangle(across, down, fillcolor=MARKED, opacity=opacity, line={"width": 0}, layer="below")


def mark_gap(chart: Figure, gap: Gap, text: str, *, named: bool = True, row: float = GAP_ROW) -> None:
    """Draw a bracket from the lowest value to the highest. If the caption names it, shade it too."""
    layout = chart["layout"]
    colour = MARKED if named else MUTED
    ends = {"xref": "x", "yref": "y", "x0": gap.low, "x1": gap.high, "y0": row, "y1": row}
    shapes = layout.setdefault("shapes", [])
    shapes.append(ends | {"type": "line", "line": {"color": colour, "width": 3}})
    if named:
        shapes.append(shade((gap.low, gap.high), (row, layout["yaxis"]["range"][0]), 0.16))
    font = SMALL | {"weight": 700 if named else 400}
    label = label_over(gap.low, gap.high, row, text, layout["xaxis"]["range"], font=font)
    layout.setdefault("annotations", []).append(label)


def _rate_table(rates: GroupRates, rate: str) -> pd.DataFrame:
    low, high = rates.intervals
    shares = rates.shares[rate]
    fractions = zip(shares, rates.hits[rate], rates.totals[rate], strict=True)
    texts = [f"{percent(share)}: {hits:,} of {total:,}" for share, hits, total in fractions]
    return pd.DataFrame({"value": shares, "low": low[rate], "high": high[rate], "hover": texts})


def _rate_labels(shares: pd.Series, rows: Any, rate: str) -> list[dict[str, Any]]:
    return [
        note(0.5, row, UNDEFINED_RATE[rate], font=SMALL)
        if np.isnan(share)
        else label_over(share, share, row, percent(share), SHARE_SPAN)
        for share, row in zip(shares, rows, strict=True)
    ]


def _rate_title(rate: str) -> str:
    return RATE_NAMES[rate].replace(" rate", "\nrate")


def _gap_label(gap: Gap, widest: Gap | None) -> str:
    """A gap's label. It says if the gap could be chance, or if a wider one is left out for that reason."""
    if gap.size > 0 and not gap.is_clear:
        return f"unsure: {points(gap.size)}"
    return points(gap.size) if gap == widest else f"clear: {points(gap.size)}"


def _rate_parts(
    rates: GroupRates, names: Sequence[str], down: Any, named: Sequence[str], *, with_values: bool
) -> dict[str, Figure]:
    rows = np.arange(len(rates.counts))
    columns = {}
    for rate in names:
        table = _rate_table(rates, rate)
        written = rows if with_values else rows[table["value"].isna()]  # an undefined rate has no dot to speak for it
        labels = _rate_labels(table["value"].iloc[written], written, rate)
        column = figure([estimates(table, rows)], dict(SHARES), down, annotations=labels)
        estimated = rates.estimates(rate)
        if gap := estimated.telling_gap:
            mark_gap(column, gap, _gap_label(gap, estimated.widest_gap), named=rate in named)
        columns[_rate_title(rate)] = column
    return columns


def _described(rates: GroupRates) -> list[str]:
    return [
        f"{wrapped(group, 24, lines=1)}\n{row['count']:,.0f} rows, {row['base_rate']:.0%} positive"
        for group, row in rates.by_group.iterrows()
    ]


def _short_names(rates: GroupRates) -> list[str]:
    is_crowded = len(rates.counts) > ROOMY_ROWS
    return [wrapped(group, 18, lines=1) if is_crowded else wrapped(group, 13) for group in rates.counts.index]


def rates_by_group(
    rates: GroupRates,
    rows: str,
    names: Sequence[str] = MAIN_RATES,
    *,
    named: Sequence[str] = (),
    compact: Sequence[str] = ERROR_RATES,
) -> Figure:
    """A column for each rate. The gaps of the `named` rates stand out, and a narrow card shows the `compact` ones."""
    count = len(rates.counts)
    parts = _rate_parts(rates, names, rows_axis(rows, _described(rates)), named, with_values=True)
    narrowest = LABEL_WIDTH + COLUMN_WIDTH * len(names)
    whole = side_by_side(parts, share_y=True, row_height=max(280, 140 + 46 * count), narrowest=narrowest)
    parts = _rate_parts(rates, compact, rows_axis(rows, _short_names(rates)), named, with_values=count <= LABELLED_ROWS)
    if len(parts) == 1:  # its title has the whole width
        parts = {title.replace("\n", " "): part for title, part in parts.items()}
    return with_compact(whole, side_by_side(parts, 2, share_y=True, row_height=max(200, 110 + 22 * count)))


def _change_label(row: int, old: float, new: float, rate: str) -> dict[str, Any]:
    texts = [UNDEFINED_RATE[rate] if np.isnan(share) else percent(share) for share in (old, new)]
    text = texts[0] if np.isnan([old, new]).all() else " → ".join(texts)
    return label_over(0, 1, row, text, SHARE_SPAN, yshift=4)


def _change_columns(
    pair: Mapping[str, GroupRates], names: Sequence[str], down: Any, named: Sequence[tuple[Any, str]]
) -> Figure:
    (first_name, before), (second_name, after) = pair.items()
    rows = np.arange(len(before.counts))
    columns = {}
    for rate in names:
        old = _rate_table(before, rate)
        new = _rate_table(after, rate)
        traces = [
            estimates(old, rows, first_name, MUTED, symbol="square"),
            estimates(new, rows + APART, second_name),
        ]
        labels = [
            _change_label(*change, rate) for change in zip(rows.tolist(), old["value"], new["value"], strict=True)
        ]
        shades = [
            shade((old["value"][group], new["value"][group]), (row, row + APART))
            for row, group in enumerate(old.index)
            if (group, rate) in named
        ]
        height = max(260, 110 + 48 * len(rows))
        columns[_rate_title(rate)] = figure(traces, dict(SHARES), down, height, annotations=labels, shapes=shades)
    return side_by_side(columns, share_y=True, narrowest=LABEL_WIDTH + COLUMN_WIDTH * len(names))


def rate_changes(
    pair: Mapping[str, GroupRates],
    rows: str,
    names: Sequence[str],
    named: Sequence[tuple[Any, str]],
    lots: pd.Series,
    compact: Sequence[str] = ERROR_RATES,
) -> Figure:
    """Each group's rates before and after a change. The changes of the `named` (group, rate) pairs are shaded.

    `lots` counts each group's rows that are decided by lottery. A narrow card shows the `compact` rates.
    """
    before = next(iter(pair.values()))

    def down(labels: list[str]) -> dict[str, Any]:
        remarks = [f"\nlottery for {count:,}" if count else "" for count in lots]
        return rows_axis(rows, [label + remark for label, remark in zip(labels, remarks, strict=True)], -0.6)

    whole = _change_columns(pair, names, down(_described(before)), named)
    small = _change_columns(pair, compact, down([wrapped(group, 20, lines=1) for group in before.counts.index]), named)
    return with_compact(whole, small)


def means_by_group(columns: Mapping[str, tuple[pd.Series, pd.Series]], unit: str, rows: str, gap: Gap | None) -> Figure:
    """A column for each (means, margins) pair. `gap` belongs to the first."""
    parts = {}
    for title, (means, margins) in columns.items():
        has_interval = np.isfinite(margins)
        margins = margins.where(has_interval, 0.0)
        table = pd.DataFrame({"value": means, "low": means - margins, "high": means + margins})
        table["hover"] = means.map(number) + np.where(has_interval, "", " (one row)")
        low = min(0, table["low"].min())
        high = max(0, table["high"].max())
        room = 0.15 * ((high - low) or 1)
        span = [low - room, high + room]
        labels = [label_over(mean, mean, row, table["hover"].iloc[row], span) for row, mean in enumerate(means)]
        across = axis(unit, range=span, nticks=4, tickangle=0, tickfont=SMALL)
        across["title"]["font"] = SMALL
        down = rows_axis(rows, [wrapped(group, 12) for group in means.index])
        traces = [estimates(table, range(len(table)))]
        parts[title] = figure(traces, across, down, 140 + 40 * len(table), annotations=labels)
    if gap:
        mark_gap(next(iter(parts.values())), gap, f"gap {number(gap.size)}")
    whole = side_by_side(parts, share_y=True, narrowest=340)
    title, first = next(iter(parts.items()))
    return with_compact(whole, side_by_side({title.replace("\n", " "): first}))
