"""Figures of Shapley values for many rows: the beeswarm, the dependence plot, and one row's coalitions."""

import numpy as np
import pandas as pd

from lincore.base import Array
from lincore.figures import charts, colouring
from lincore.figures.bar_labels import short_label
from lincore.figures.curves import along
from lincore.figures.explanations import with_error, with_sign
from lincore.figures.theme import FAINT, INK, MUTED, SERIES, Figure, Trace
from lincore.methods.ranking import STANDARD_ERRORS
from lincore.methods.shapley.table import ShapleyTable
from lincore.words import feature_values

MOST_FEATURES = 10
LEVEL_LETTERS = 40  # that fit side by side under a narrow card
SWARM_CELLS = 70  # across the whole axis
VALUE_RAMP = [[place / 2, colour] for place, colour in enumerate(colouring.LOW_TO_HIGH)]


def _swarm_heights(values: Array, cell: float) -> Array:
    """Dots in one narrow cell pile up on both sides of their line, so that a swarm's width shows their number."""
    turn = pd.Series(values).groupby(np.round(values / cell)).cumcount().to_numpy()
    heights = (turn + 1) // 2 * np.where(turn % 2, 1, -1)
    return 0.38 * heights / max(4, np.abs(heights).max())


def _hover(result: ShapleyTable, feature: object) -> list[str]:
    values = result.features[feature]
    write = (lambda value: feature_values(value)[0]) if values.dtype.kind in "iuf" else str
    return [
        f"sample {row}: {'blank' if pd.isna(value) else write(value)} adds {with_sign(added)}"
        for row, value, added in zip(values.index, values, result.values[feature], strict=True)
    ]


def beeswarm(
    result: ShapleyTable, output: str, selected: pd.Series | None = None, errors: pd.Series | None = None
) -> Figure:
    """One dot for each row and feature. On the right is each feature's mean |value|, whose `errors` may be given."""
    sizes = result.importance.sort_values(ascending=False, kind="stable")[:MOST_FEATURES]
    shown = list(sizes.index)
    cell = (np.ptp(result.values[shown].to_numpy()) or 1) / SWARM_CELLS
    dots = pd.concat(
        pd.DataFrame(
            {
                "x": result.values[feature],
                "y": place + _swarm_heights(result.values[feature].to_numpy(), cell),
                "level": colouring.low_to_high(result.features[feature]),
                "hover": _hover(result, feature),
            }
        )
        for place, feature in enumerate(shown)
    )

    def swarm(rows: pd.DataFrame, name: str, colour: object, **look: object) -> Trace:
        about = {"customdata": rows.index.tolist()} | charts.hover(rows["hover"])
        return charts.dots(rows["x"], rows["y"], name, colour, 6, about, **look)

    numbers = dots[dots["level"].notna()]
    texts = dots[dots["level"].isna()]
    traces = []
    if len(numbers):
        traces.append(swarm(numbers, "", numbers["level"].round(2), coloraxis="coloraxis"))
        traces.append(charts.dots([None], [None], "low value", colouring.LOW_TO_HIGH[0]))
        traces.append(charts.dots([None], [None], "high value", colouring.LOW_TO_HIGH[-1]))
    if len(texts):
        traces.append(swarm(texts, "text or blank", MUTED, opacity=0.7))
    if selected is not None:
        ring = {"symbol": "diamond-open", "line": {"width": 2}}
        traces.append(charts.dots(selected[shown], range(len(shown)), "selected", INK, 11, charts.SILENT, **ring))

    places = {"range": [len(shown) - 0.5, -0.5]}
    names = charts.labelled("", [short_label(name) for name in shown], **places)
    ticks = [with_error(size, 0 if errors is None else errors[name]) for name, size in sizes.items()]
    means = charts.labelled("mean |value|", ticks, overlaying="y", side="right", **places)
    traces.append(charts.dots([None], [None], more={"yaxis": "y2"}))  # Plotly draws no axis without a trace
    colours = {"colorscale": VALUE_RAMP, "cmin": 0, "cmax": 1, "showscale": False}
    across = charts.axis(f"Shapley value for {output}")
    return charts.figure(traces, across, names, yaxis2=means | {"matches": "y"}, coloraxis=colours, showlegend=True)


def dependence(
    result: ShapleyTable,
    feature: str,
    partner: str | None,
    selected: tuple[object, float],
    means: pd.DataFrame,
    output: str,
) -> Figure:
    """Each row's value of the feature against what it added. `selected` is that pair for the selected sample.

    `means` holds groups of rows: their values from `low` to `high`, the `mean` that those added, and its `error`.
    """
    values = result.features[feature]
    known = values.notna().to_numpy()
    added = result.values[feature]
    if values.dtype.kind in "iuf":
        x = values.to_numpy(dtype=float)
        _, across = along(feature, np.unique(x[known]))
        place = selected[0]
        spans = means[["low", "high"]].to_numpy(dtype=float)
    else:
        levels = added.groupby(values, observed=True).mean().sort_values(kind="stable").index
        _, across = along(feature, np.asarray(levels, dtype=object))
        if sum(len(str(level)) for level in levels) > LEVEL_LETTERS:
            across["tickangle"] = -35  # leaning the other way, the last name would leave a narrow card
        x = levels.get_indexer(values) + np.resize(np.linspace(-0.25, 0.25, 11), len(values))  # side by side
        place = levels.get_loc(selected[0]) if selected[0] in levels else np.nan
        spans = levels.get_indexer(means["low"])[:, None] + np.array([-0.35, 0.35])

    hover = np.array(_hover(result, feature))
    groups = colouring.groups(result.features[partner]) if partner else [("", SERIES[0], known)]
    traces = []
    for name, colour, is_member in groups:
        own = is_member & known
        about = {"customdata": values.index[own].tolist()} | charts.hover(hover[own])
        traces.append(charts.dots(x[own], added[own], name, colour, 7, about, opacity=0.8))
    if len(means):
        traces.append(_group_means(spans, means))
    if not pd.isna(place):
        traces.append(charts.star(float(place), selected[1], "selected"))  # type: ignore[arg-type]
    chart = charts.figure(traces, across, f"Shapley value for {output}")
    return colouring.with_legend_title(chart, result.features[partner]) if partner else chart


def _group_means(spans: Array, means: pd.DataFrame) -> Trace:
    """A cross for each group: as wide as its values, and as tall as its mean is unsure."""
    look = {"color": INK, "thickness": 2, "width": 0}
    arms = {
        "error_x": look | {"array": np.ptp(spans, axis=1) / 2},
        "error_y": look | {"array": STANDARD_ERRORS * means["error"].to_numpy()},
    }
    return charts.dots(spans.mean(axis=1), means["mean"], "mean", INK, 8, charts.SILENT | arms, symbol="square")


def coalitions(others: pd.DataFrame, numbers: pd.DataFrame, total: str) -> Figure:
    """A table. `others` says which other players are on in each line, and `numbers` holds that line's texts."""
    chart = _table(others, numbers, total, 14)
    compact = _table(others, numbers.iloc[:, :-1], total.replace("sum", "Σ weight × gain"), 12)
    compact["layout"]["xaxis"]["tickangle"] = -90
    compact["layout"]["height"] += 60
    return charts.with_compact(chart, compact, 75 * (others.shape[1] + numbers.shape[1]))


def _table(others: pd.DataFrame, numbers: pd.DataFrame, total: str, type_size: int) -> Figure:
    count = others.shape[1]
    lines = len(others)
    traces = []
    if count:
        words = np.where(others, "on", "off").tolist()
        paint = {"colorscale": [[0, FAINT], [1, "rgba(108,99,217,0.55)"]], "zmin": 0, "zmax": 1, "showscale": False}
        cells = {"type": "heatmap", "z": others.to_numpy(dtype=float), "xgap": 3, "ygap": 3, "hoverinfo": "skip"}
        traces.append(cells | paint | {"text": words, "texttemplate": "%{text}", "textfont": {"color": INK}})
    for place, (name, texts) in enumerate(numbers.items(), count):
        look = {"mode": "text", "text": list(texts), "textfont": {"size": type_size}, "name": str(name)}
        traces.append(charts.dots([place] * lines, range(lines), more=charts.SILENT | look))

    headings = [*others.columns, *numbers.columns]
    across = charts.labelled("", headings, side="top", range=[-0.5, len(headings) - 0.5], tickangle=0, fixedrange=True)
    down = charts.axis("", charts.HIDDEN, range=[lines + 0.5, -0.5], fixedrange=True)
    under = charts.note(len(headings) - 0.6, lines, total, xanchor="right", font={"size": type_size, "weight": 600})
    return charts.figure(
        traces, across, down, 130 + 26 * lines, annotations=[under], shapes=[charts.rule(y=lines - 0.5)]
    )
