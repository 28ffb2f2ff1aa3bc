"""Figures of a table itself: its rows, and each feature against the target."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from lincore.base import Array, generator
from lincore.figures import charts
from lincore.figures.theme import FAINT, SERIES, Figure, Trace

BARS = 20  # of a histogram
MOST_LEVELS = 6
BLANK = "(blank)"
_FEW_TICKS = {"nticks": 4, "exponentformat": "SI"}
_NUMBERS = charts.axis("", _FEW_TICKS, showgrid=False, zeroline=False, tickangle=0)

Groups = Mapping[str, tuple[str, Array]]  # from a class's name to its colour and a mask of its rows


def _levels(column: pd.Series) -> tuple[Array, list[str]]:
    """Each row's place on an axis of the commonest values, and that axis's labels."""
    texts = column.astype(object).where(column.notna(), BLANK).astype(str)
    ranked = list(texts.value_counts().index)
    labels = ranked if len(ranked) <= MOST_LEVELS else ranked[: MOST_LEVELS - 1]
    places = pd.Index(labels).get_indexer(texts)
    if len(labels) < len(ranked):
        places[places < 0] = len(labels)
        labels = [*labels, f"{len(ranked) - len(labels):,} others"]
    return places, labels


def _level_axis(labels: Sequence[str]) -> dict[str, object]:
    short = [charts.shortened(label, 12) for label in labels]
    is_crowded = len(short) * max(map(len, short)) > 24
    return charts.labelled(
        "", short, tickangle=-30 if is_crowded else 0, range=[-0.5, len(short) - 0.5], tickfont={"size": 12}
    )


def _edges(values: Array) -> Array:
    """Whole numbers get bars of a whole width, or some bars would hold two values and others one."""
    known = values[np.isfinite(values)]
    if len(known) == 0 or np.any(known % 1) or np.abs(known).max() > 1e15:
        return np.histogram_bin_edges(known, BARS)
    width = math.ceil((np.ptp(known) + 1) / BARS)
    return np.arange(known.min() - 0.5, known.max() + width, width)


def counts_by_class(column: pd.Series, is_number: bool, groups: Groups) -> Figure:
    """A histogram, or a bar for each value, with the classes stacked."""
    if is_number:
        values = column.to_numpy(dtype=float, na_value=np.nan)
        edges = _edges(values)
        across = _NUMBERS
    else:
        values, labels = _levels(column)
        edges = np.arange(len(labels) + 1) - 0.5
        across = _level_axis(labels)
    traces: list[Trace] = []
    for name, (colour, rows) in groups.items():
        counts, _ = np.histogram(values[rows & np.isfinite(values)], edges)
        bars = {"type": "bar", "x": (edges[:-1] + edges[1:]) / 2, "y": counts, "marker": {"color": colour}}
        traces.append(bars | {"name": name, "showlegend": bool(name), "hovertemplate": "%{y:,} rows"})
    return charts.figure(traces, across, charts.axis("rows", _FEW_TICKS), barmode="stack", bargap=0.08)


def target_against(column: pd.Series, is_number: bool, y: Array, target: str) -> Figure:
    """One dot a row. Those of a category are spread sideways, so that they do not hide each other."""
    if is_number:
        x = column.to_numpy(dtype=float, na_value=np.nan)
        across = _NUMBERS
    else:
        places, labels = _levels(column)
        x = places + generator(0, "spread").uniform(-0.3, 0.3, len(places))
        across = _level_axis(labels)
    up = charts.axis(charts.shortened(target, 20), _FEW_TICKS)
    return charts.figure([charts.dots(x, y, colour=SERIES[0], size=4, opacity=0.45)], across, up)


def in_grid(parts: Mapping[str, Figure]) -> Figure:
    columns = min(4, len(parts))
    for position, part in enumerate(parts.values()):
        if position % columns:
            part["layout"]["yaxis"]["title"] = None
    height = 235 if len(parts) > columns else 380
    whole = charts.side_by_side(parts, columns, gap=0.06, row_height=height, narrowest=190 * columns)
    whole["layout"]["showlegend"] = any(trace.get("showlegend") for trace in whole["data"])
    return whole


def _cells(texts: pd.DataFrame) -> Figure:
    down, across = np.indices(texts.shape).reshape(2, -1)
    full = texts.to_numpy().ravel()
    cells = {
        "type": "scatter",
        "mode": "text",
        "x": across,
        "y": down,
        "text": [charts.shortened(text, 17) for text in full],
        "textfont": {"size": 12},
        "hovertext": list(full),
        "hoverinfo": "text",
    }
    names = [charts.shortened(str(name), 16) for name in texts.columns]
    top = charts.labelled("", names, side="top", range=[-0.5, len(names) - 0.5], fixedrange=True, tickangle=0)
    top["tickfont"] = {"size": 12, "weight": 600}
    side = charts.labelled("row", list(texts.index), range=[len(texts) - 0.5, -0.5], fixedrange=True)
    band = {"type": "rect", "xref": "x domain", "x0": 0, "x1": 1, "fillcolor": FAINT, "line": {"width": 0}}
    stripes = [band | {"y0": row - 0.5, "y1": row + 0.5, "layer": "below"} for row in range(0, len(texts), 2)]
    return charts.figure([cells], top, side, 60 + 28 * len(texts), shapes=stripes)


def rows(texts: pd.DataFrame) -> Figure:
    """A table of texts. A narrow card shows its first columns."""
    return charts.with_compact(_cells(texts), _cells(texts.iloc[:, :3]), 118 * texts.shape[1])
