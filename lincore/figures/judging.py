"""Figures for judging a model: ROC curves, rates by group, folds, searches and silhouettes."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from lincore.base import Array
from lincore.figures import theme
from lincore.figures.charts import (
    SHARE,
    SILENT,
    axis,
    colour_bar,
    dots,
    figure,
    heat,
    labelled,
    line,
    line_through,
    note,
    rule,
    side_by_side,
    star,
)
from lincore.figures.theme import DASHES, INK, MUTED, SERIES, SYMBOLS, Figure
from lincore.methods.fairness import GroupRates
from lincore.methods.splits import Split
from lincore.words import RATE_NAMES, UNDEFINED_RATE, number, percent

UNIT = {"range": [-0.03, 1.03], "zeroline": False} | SHARE

MAIN_RATES = ("fpr", "fnr", "tpr", "selection_rate", "accuracy")


def roc_curves(curves: Mapping[str, Array], points: Mapping[str, tuple[float, float]]) -> Figure:
    traces = [line([0, 1], [0, 1], "", MUTED, "dot", 1.5)]
    for position, (name, curve) in enumerate(curves.items()):
        colour = SERIES[position % len(SERIES)]
        traces.append(line_through(curve, name, colour, DASHES[position % len(DASHES)]))
        traces.append(dots([points[name][0]], [points[name][1]], "", colour, 13, line={"color": INK, "width": 1.5}))
    return figure(traces, axis("false-positive rate", UNIT), axis("true-positive rate", UNIT))


def score_histograms(scores: Mapping[str, Array], colours: Sequence[str], threshold: float, title: str) -> Figure:
    edges = np.linspace(0, 1, 21)
    traces = [
        {"type": "bar", "x": edges[:-1] + 0.025, "y": np.histogram(values, edges)[0], "name": name, "opacity": 0.65}
        | {"marker": {"color": colour}, "hovertemplate": "%{y} rows<extra></extra>"}
        for (name, values), colour in zip(scores.items(), colours, strict=True)
    ]
    across = axis(title, range=[-0.02, 1.02])
    return figure(traces, across, "test rows", barmode="overlay", bargap=0.05, shapes=[rule(x=threshold)])


def rates_by_group(rates: Mapping[str, GroupRates], names: Sequence[str], rows: str) -> Figure:
    """One small chart a rate, with a dot and a 95% interval for each group. Several `rates` are compared."""
    first = next(iter(rates.values())).by_group
    labels = [
        f"{group}\n{int(row['count']):,} rows, {row['base_rate']:.0%} positive" for group, row in first.iterrows()
    ]
    down, parts = labelled(rows, labels, range=[len(labels) - 0.5, -0.7]), {}
    for name in names:
        traces, notes = [], []
        for position, (label, result) in enumerate(rates.items()):
            value, (low, high) = result.by_group[name], (end[name] for end in result.intervals)
            places, colour = np.arange(len(value)) + 0.36 * (position - (len(rates) - 1) / 2), SERIES[position]
            more = {"error_x": {"array": high - value, "arrayminus": value - low, "color": colour, "width": 0}}
            traces.append(dots(value, places, label, colour, 9, more, symbol=SYMBOLS[position]))
            for share, place in zip(value, places, strict=True):
                text = UNDEFINED_RATE[name] if np.isnan(share) else percent(share)
                at = 0.5 if np.isnan(share) else np.clip(share, 0.12, 0.86)
                notes.append(note(at, place, text, yshift=12, font={"size": 12}))
        across = axis("", UNIT, range=[-0.08, 1.08], tickvals=[0, 0.5, 1], ticktext=["0", "50%", "100%"], tickangle=0)
        height = max(300, 110 + (25 + 25 * len(rates)) * len(labels))
        parts[RATE_NAMES[name].replace(" rate", "\nrate")] = figure(traces, across, down, height, annotations=notes)
    return side_by_side(parts, share_y=True)


def calibration_curves(table: pd.DataFrame, x: str, y: str, *, diagonal: bool) -> Figure:
    """`table` has the columns group, score, observed, low and high."""
    traces = [line([0, 1], [0, 1], "", MUTED, "dot", 1.5)] if diagonal else []
    for position, (group, rows) in enumerate(table.groupby("group", sort=False)):
        colour, observed = SERIES[position % len(SERIES)], rows["observed"]
        interval = {"array": rows["high"] - observed, "arrayminus": observed - rows["low"], "thickness": 1, "width": 0}
        marker = {"symbol": SYMBOLS[position % len(SYMBOLS)], "size": 8}
        traces.append(
            line(rows["score"], observed, str(group), colour, mode="lines+markers", marker=marker, error_y=interval)
        )
    return figure(traces, axis(x, UNIT) if diagonal else axis(x, dtick=1), axis(y, UNIT))


def trade_off(table: pd.DataFrame, x: str, y: str) -> Figure:
    traces = [
        dots([row[x]], [row[y]], str(name), SERIES[position], 15, symbol=SYMBOLS[position], opacity=0.85)
        | {"cliponaxis": False}  # a closed gap lies on the axis
        for position, (name, row) in enumerate(table.iterrows())
    ]
    return figure(traces, axis(x, SHARE, rangemode="tozero"), axis(y, tickformat=".1%"))


def predicted_against_true(truth: Array, predicted: Array, target: str) -> Figure:
    ends = [truth.min(), truth.max()]
    fit = [dots(truth, predicted, "", SERIES[0], 5, opacity=0.45), line(ends, ends, "", MUTED, "dash")]
    residuals = [dots(predicted, truth - predicted, "", SERIES[0], 5, opacity=0.45)]
    parts = {
        "Predicted against true": figure(fit, f"true {target}", f"predicted {target}"),
        "Residuals": figure(residuals, f"predicted {target}", "true − predicted"),
    }
    return side_by_side(parts, gap=0.2, narrowest=340)


def folds(splits: Sequence[Split], y: Array, classes: Sequence[str]) -> Figure:
    """Which rows fit and which validate in each fold, under a strip of their classes."""
    roles = np.full((len(splits), len(y)), np.nan)
    for role, (fitting, validating) in zip(roles, splits, strict=True):
        role[fitting], role[validating] = 0, 1
    names = {"fits": "#b9bfca", "validates": SERIES[0]}

    def band(values: Array, colours: list[str], first_row: int) -> dict[str, object]:
        paint = {"colorscale": theme.steps(colours), "zmin": -0.5, "zmax": len(colours) - 0.5, "showscale": False}
        return {"type": "heatmap", "z": values, "y0": first_row, "dy": 1, "ygap": 5, "hoverinfo": "skip"} | paint

    traces = [band(roles, list(names.values()), 1)]
    if classes:
        traces.append(band(y[None], [theme.class_colour(index) for index in range(len(classes))], 0))
        names |= {name: theme.class_colour(index) for index, name in enumerate(classes[: len(theme.CLASSES)])}
    traces += [dots([None], [None], name, colour, 12, symbol="square") for name, colour in names.items()]
    rows = ["class" if classes else "", *(f"fold {fold + 1}" for fold in range(len(splits)))]
    down = labelled("", rows, range=[len(splits) + 0.5, -0.5])
    return figure(traces, axis("training row, in the original order", showgrid=False, zeroline=False), down)


def search(
    grid: pd.DataFrame, random: pd.DataFrame, labels: Mapping[str, str], current: Mapping[str, float], title: str
) -> Figure:
    """Both searches on logarithmic axes. With one hyperparameter the score goes up the side."""

    def log_axis(name: str) -> dict[str, object]:
        ticks = np.unique(grid[name])[:: 1 if grid[name].nunique() < 8 else (grid[name].nunique() - 1) // 4]
        ticks_at = {"tickvals": np.log10(ticks), "ticktext": [number(tick) for tick in ticks]}
        return axis(labels[name], ticks_at, showgrid=False, zeroline=False)

    first, *rest = labels

    def place(rows: pd.DataFrame) -> tuple[Array, Array]:
        return np.log10(rows[first].to_numpy()), np.log10(rows[rest[0]].to_numpy()) if rest else rows[
            "score"
        ].to_numpy()

    best, edge = place(grid.loc[[grid["score"].idxmax()]]), {"color": "#ffffff", "width": 1}
    over = [
        dots(*place(random), "random search", SERIES[1], 9, SILENT, line=edge),
        dots(*best, "best on the grid", "#f2b705", 22, SILENT, symbol="circle-open", line={"width": 3}),
    ]
    if not rest:
        curve = line(*place(grid), "grid search", SERIES[0], mode="lines+markers", marker={"size": 10})
        return figure([curve, *over], log_axis(first), title, 450, shapes=[rule(x=np.log10(current[first]))])
    scores = grid.pivot_table("score", rest[0], first)
    cells = heat(scores.to_numpy(), x=np.log10(scores.columns), y=np.log10(scores.index))
    now = star(np.log10(current[first]), np.log10(current[rest[0]]), "model on screen")
    bar = colour_bar(title, theme.AMOUNT, grid["score"].min(), grid["score"].max())
    return figure([cells, *over, now], log_axis(first), log_axis(rest[0]), 450, coloraxis=bar)


def silhouettes(labels: Array, values: Array) -> Figure:
    traces, start, middles = [], 0, []
    for position, cluster in enumerate(np.unique(labels)):
        own = np.sort(values[labels == cluster])[::-1]
        x, y = np.concatenate([[0], own, [0]]), start + np.concatenate([[0], np.arange(len(own)), [len(own) - 1]])
        traces.append(line(x, y, "", SERIES[position % len(SERIES)], width=1, fill="toself", **SILENT))
        middles.append(start + len(own) / 2)
        start += len(own) + len(labels) // 60 + 1
    down = labelled("cluster", range(1, len(middles) + 1), autorange="reversed") | {"tickvals": middles}
    return figure(traces, "silhouette of each row", down, shapes=[rule(x=values.mean())])
