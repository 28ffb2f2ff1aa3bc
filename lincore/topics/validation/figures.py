"""Figures for validation: folds, estimates against the test score, and searches."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from lincore.base import Array
from lincore.figures import charts, theme
from lincore.figures.charts import SILENT, axis, dots, hover, labelled, line, note
from lincore.figures.theme import INK, PAPER, SERIES, Figure, Trace
from lincore.methods.evaluation.splits import Split
from lincore.words import number, percent

ROLES = {"fits": "#cfd3db", "validates": SERIES[0]}
TEST_COLOUR = SERIES[1]
BEST_COLOUR = "#f2b705"


def _writer(shares: bool) -> Callable[[float], str]:
    return percent if shares else number


def _strips(values: Array, colours: list[str], first_row: int) -> Trace:
    paint = {"colorscale": theme.steps(colours), "zmin": -0.5, "zmax": len(colours) - 0.5, "showscale": False}
    return {"type": "heatmap", "z": values, "y0": first_row, "dy": 1, "ygap": 5, "hoverinfo": "skip"} | paint


def folds(splits: Sequence[Split], y: Array, classes: Sequence[str]) -> Figure:
    """Which rows fit and which validate in each fold, under a strip of their classes."""
    roles = np.full((len(splits), len(y)), np.nan)
    for role, (fitting, validating) in zip(roles, splits, strict=True):
        role[fitting] = 0
        role[validating] = 1
    traces = [_strips(roles, list(ROLES.values()), 1)]
    legend = list(ROLES.items())
    if classes:
        colours = [theme.class_colour(index) for index in range(len(classes))]
        traces.append(_strips(y[None], colours, 0))
        legend += list(zip(classes, colours, strict=True))[: len(theme.CLASSES)]
    traces += [dots([None], [None], name, colour, 12, symbol="square") for name, colour in legend]
    rows = ["class" if classes else "", *(f"fold {fold + 1}" for fold in range(len(splits)))]
    down = labelled("", rows, range=[len(splits) + 0.5, -0.5])
    return charts.figure(traces, axis("training row, in order", showgrid=False, zeroline=False), down)


def _score_axis(title: str, values: Array, shares: bool) -> dict[str, Any]:
    """An axis that is wide enough for a label over each of the values."""
    known = values[np.isfinite(values)]
    low, high = (known.min(), known.max()) if len(known) else (0, 1)
    room = 0.14 * max(high - low, 0.1)
    across = axis(title, range=[low - room, high + room], zeroline=False, nticks=6, tickangle=0)
    if shares:
        step = 0.25 if high - low > 0.5 else 0.1 if high - low > 0.15 else 0.05
        across |= charts.SHARE | {"tickvals": np.arange(0, 1.01, step)}
    return across


def _value_labels(values: pd.Series, places: Array, shares: bool) -> list[dict[str, Any]]:
    write = _writer(shares)
    return [
        note(value, place, write(value), yshift=14, bgcolor=PAPER, borderpad=0, font={"size": 12})
        for value, place in zip(values, places, strict=True)
        if np.isfinite(value)
    ]


def _test_line(score: float, ends: Sequence[float], shares: bool) -> Trace:
    return line([score, score], ends, f"test rows: {_writer(shares)(score)}", TEST_COLOUR, "dash", **SILENT)


def folds_and_scores(
    splits: Sequence[Split], y: Array, classes: Sequence[str], scores: pd.Series, test_score: float, metric: str
) -> Figure:
    """The figure of `folds`, with each fold's score beside it. Two lines mark their mean and the test score."""
    left = folds(splits, y, classes)
    shares = bool(classes)
    ends = [-0.5, len(splits) + 0.5]
    places = np.arange(1, len(splits) + 1)
    mean = scores.to_numpy().mean()
    traces = [
        line([mean, mean], ends, f"mean of the folds: {_writer(shares)(mean)}", SERIES[0], **SILENT),
        _test_line(test_score, ends, shares),
        dots(scores, places, "", SERIES[0], 11, SILENT),
    ]
    across = _score_axis(metric, np.append(scores, test_score), shares)
    right = charts.figure(traces, across, left["layout"]["yaxis"], annotations=_value_labels(scores, places, shares))
    height = max(charts.HEIGHT, 130 + 34 * len(splits))
    return charts.side_by_side({"Rows": left, "Scores": right}, share_y=True, row_height=height, narrowest=300)


def estimates(table: pd.DataFrame, test_score: float, metric: str, *, shares: bool) -> Figure:
    """Each row's "mean" against the test score. Where it "misses" by more than its "margin", its dot is hollow."""
    means = table["mean"]
    margins = table["margin"]
    is_off = table["misses"]
    places = np.arange(len(table))
    traces = [_test_line(test_score, [-0.7, len(table) - 0.5], shares)]
    for name, rows, fill in (("agrees with it", ~is_off, SERIES[0]), ("misses it", is_off, PAPER)):
        if rows.any():
            whiskers = {"error_x": {"array": margins[rows], "color": SERIES[0], "thickness": 1.2, "width": 0}}
            edge = {"color": SERIES[0], "width": 2}
            traces.append(dots(means[rows], places[rows], name, fill, 11, whiskers | SILENT, line=edge))
    reach = np.concatenate([means - margins, means + margins, [test_score]])
    across = _score_axis(f"{metric} ± margin of chance", reach, shares)
    down = labelled("", list(table.index), range=[len(table) - 0.5, -0.7])
    return charts.figure(traces, across, down, annotations=_value_labels(means, places, shares))


def _log_axis(label: str, values: pd.Series) -> dict[str, Any]:
    """An axis of logarithms whose ticks show the values. A heatmap's cells are even only on a linear axis."""
    ticks = np.unique(values)
    if len(ticks) >= 8:
        ticks = ticks[:: (len(ticks) - 1) // 4]
    named = {"tickvals": np.log10(ticks), "ticktext": [number(tick) for tick in ticks]}
    return axis(label, named, showgrid=False, zeroline=False)


def search(
    grid: pd.DataFrame,
    random: pd.DataFrame,
    leading: Sequence[Any],
    labels: Mapping[str, str],
    current: Mapping[str, float],
    title: str,
    *,
    shares: bool,
) -> Figure:
    """Both searches, as a heatmap or for one hyperparameter as a curve. `leading` lists the best and its ties."""
    first, *others = labels
    second = others[0] if others else None

    def place(rows: pd.DataFrame) -> tuple[Array, Array]:
        up = np.log10(rows[second]) if second else rows["score"]
        return np.log10(rows[first].to_numpy()), up.to_numpy()

    def described(row: pd.Series) -> str:
        values = [f"{label}: {number(row[name])}" for name, label in labels.items()]
        return "\n".join([*values, f"{title}: {_writer(shares)(row['score'])}"])

    texts = grid.apply(described, axis=1)
    # A click on a random try would choose the nearest cell and not that try, so these take no clicks.
    edge = {"color": "#ffffff", "width": 1}
    marks = [dots(*place(random), "random search", SERIES[1], 8, SILENT, symbol="diamond", line=edge)]
    marks.append(charts.ring(*place(grid.loc[leading[:1]]), "highest", 24, 4, BEST_COLOUR))
    if len(leading) > 1:
        size = 16 if len(grid) < 50 else 6
        marks.append(charts.ring(*place(grid.loc[leading[1:]]), "ties with it", size, 1.2, BEST_COLOUR))
    across = _log_axis(labels[first], grid[first])
    ticks = {"tickformat": ".1~%"} if shares else {}

    if second is None:
        curve = line(*place(grid), "grid search", SERIES[0], mode="lines+markers", marker={"size": 9})
        now = np.log10(current[first])
        label = note(now, 1, "on screen", yref="y domain", yanchor="bottom", font={"size": 12, "color": INK})
        is_set = not np.isnan(now)  # a user's model may have left it unset
        on_screen: dict[str, Any] = {"shapes": [charts.rule(x=now)], "annotations": [label]} if is_set else {}
        chart = charts.figure([curve | hover(texts), *marks], across, axis(title, ticks), **on_screen)
        chart["layout"]["margin"]["t"] = 60
        return chart

    cells = grid.assign(text=texts).set_index([second, first])
    scores = cells["score"].unstack()
    heat = charts.heat(scores.to_numpy(), x=np.log10(scores.columns), y=np.log10(scores.index))
    heat |= hover(cells["text"].unstack().to_numpy())
    star = charts.star(np.log10(current[first]), np.log10(current[second]), "on screen")
    stars = [] if np.isnan([current[first], current[second]]).any() else [star]
    bar = charts.colour_bar(title, theme.AMOUNT, grid["score"].min(), grid["score"].max(), **ticks)
    return charts.figure([heat, *marks, *stars], across, _log_axis(labels[second], grid[second]), coloraxis=bar)
