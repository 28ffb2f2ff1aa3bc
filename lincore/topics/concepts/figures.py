"""These figures draw concepts' scores, probes, units' examples and the toy model of superposition."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from lincore.base import Array
from lincore.figures import charts, images, theme
from lincore.figures.theme import Figure
from lincore.methods.concepts.superposition import ToyModel
from lincore.methods.concepts.tcav import ConceptScore
from lincore.words import number, percent

PICKER_COLUMNS = 6
SCORE = "share whose logit the concept raises"
STILL = {"fixedrange": True, "ticks": "", "showline": False}


def _dots_on_bands(table: pd.DataFrame, column: str, low: pd.Series, high: pd.Series, x: dict[str, Any]) -> Figure:
    """A line for each class: a dot for the concept, on a band for the random concepts."""
    places = np.arange(len(table))
    across = np.column_stack([low, high, np.full(len(table), np.nan)]).ravel()
    traces = [charts.line(across, places.repeat(3), "random concepts", theme.FAINT, width=14, **charts.SILENT)]
    looks = {True: ("passes", theme.SERIES[0], "circle"), False: ("may be chance", theme.INK, "circle-open")}
    for passes, (name, colour, symbol) in looks.items():
        part = table[table["passes"] == passes]
        texts = [
            f"{percent(row.score)}, slope {number(row.slope)}, p = {number(row.p, 2)}" for row in part.itertuples()
        ]
        at = places[table["passes"] == passes]
        traces.append(charts.dots(part[column], at, name, colour, 11, charts.hover(texts), symbol=symbol))
    y = charts.labelled("", list(table.index), range=[len(table) - 0.5, -0.5])
    return charts.figure(traces, x, y, max(charts.HEIGHT, 90 + 22 * len(table)))


def concept_dots(table: pd.DataFrame, output: str, with_slopes: bool) -> Figure:
    """Each class's score, beside the mean slope that the shuffles test. There, a dot passes if it is off its band."""
    share = charts.axis(f"{output} rises on", charts.SHARE, range=[-0.06, 1.06], dtick=0.5, zeroline=False)
    scores = _dots_on_bands(table, "score", table["random from"], table["random to"], share)
    if not with_slopes:
        return scores
    reach = table["slope by chance"]
    slopes = _dots_on_bands(table, "slope", -reach, reach, charts.axis("mean slope", nticks=5))
    parts = {"The score": scores, "The test": slopes}
    return charts.side_by_side(parts, share_y=True, narrowest=320, domains=[[0, 0.47], [0.55, 1]])


def one_score(result: ConceptScore) -> Figure:
    """The score against the spread of the random concepts' scores."""
    counts, edges = np.histogram(result.random_scores, bins=20, range=(0, 1))
    bars = {"type": "bar", "x": edges[:-1] + 0.025, "y": counts / counts.sum(), "marker": {"color": theme.MUTED}}
    name = f"your concept: {percent(result.score)}, p = {number(result.p_value, 2)}"
    mark = charts.line([result.score] * 2, [0, counts.max() / counts.sum()], name, theme.SERIES[0], width=4)
    x = charts.axis(SCORE, charts.SHARE, range=[-0.02, 1.02])
    return charts.figure([bars | charts.named("random concepts"), mark], x, charts.axis("share of them", charts.SHARE))


def image_rows(rows: Mapping[str, Sequence[Array]]) -> Figure:
    """Lines of images, each under its title. The top of each line stays at its title, however wide the card is."""
    columns = max(map(len, rows.values()))
    thumbnails, titles = [], []
    for down, (title, pictures) in enumerate(rows.items()):
        titles.append(charts.note(-0.47, down + 0.29, title, xanchor="left", yanchor="bottom"))
        for across, picture in enumerate(pictures):
            thumbnails.append(images.thumbnail(picture, across, down + 0.3, 0.94, 0.68) | {"yanchor": "top"})
    x = charts.HIDDEN | STILL | {"range": [-0.5, columns - 0.5]}
    y = charts.HIDDEN | STILL | {"range": [len(rows), 0]}
    frame = charts.dots([0], [0], opacity=0, more=charts.SILENT)  # axes need a trace
    return charts.figure([frame], x, y, images=thumbnails, annotations=titles)


def mean_rows(means: pd.DataFrame) -> Figure:
    """A table's stand-in for images: a column for each set of rows, and in each cell the set's mean of a feature."""
    reach = max(1.0, float(means.abs().max(axis=None)))
    chart = charts.matrix(means.round(1), "", theme.SIGNED, span=(-reach, reach))
    chart["layout"]["xaxis"] |= {"title": {"text": "mean, in standard deviations"}, "tickangle": 0}
    return charts.own_colours(chart)


def picker(pictures: Sequence[Array], numbers: Array, is_picked: Array) -> Figure:
    """Images to click. A picked one has a tick."""
    down, across = np.divmod(np.arange(len(pictures)), PICKER_COLUMNS)
    targets = charts.dots(across, down, size=46, opacity=0, more=charts.hover([f"sample {n}" for n in numbers]))
    thumbnails = [
        images.thumbnail(picture, x, y, 0.92, 0.92) for picture, x, y in zip(pictures, across, down, strict=True)
    ]
    ticked = {"bgcolor": theme.SERIES[0], "font": {"color": "#ffffff", "size": 14}, "borderpad": 2}
    ticks = [
        charts.note(x + 0.25, y - 0.25, "✓", **ticked) for x, y in zip(across[is_picked], down[is_picked], strict=True)
    ]
    x = charts.HIDDEN | STILL | {"range": [-0.5, PICKER_COLUMNS - 0.5]}
    y = charts.HIDDEN | STILL | {"range": [down.max() + 0.5, -0.5]}
    return charts.figure([targets | {"customdata": numbers}], x, y, images=thumbnails, annotations=ticks)


def probe_lines(table: pd.DataFrame, title: str, shares: bool) -> Figure:
    """The trained and the untrained network as lines over the layers, and the inputs as a level."""
    places = np.arange(len(table))
    is_lower = table.iloc[:, 0] < table.iloc[:, :2].max(axis=1)  # where the trained network's line runs below
    traces = []
    for position, name in enumerate(table.columns):
        texts = [percent(value) if shares else number(value) for value in table[name]]
        look = (name, (*theme.SERIES[:2], theme.MUTED)[position], theme.DASHES[position])
        if position == 2:
            level = charts.line([-0.4, len(table) - 0.6], table[name].iloc[[0, 0]], *look, width=1.5)
            traces.append(level | {"name": f"{name}: {texts[0]}"})
            continue
        is_above = is_lower if position else ~is_lower
        labels = {"text": texts, "textposition": np.where(is_above, "top center", "bottom center").tolist()}
        marks = {"mode": "lines+markers+text", "marker": {"size": 9, "symbol": theme.SYMBOLS[position]}}
        traces.append(charts.line(places, table[name], *look) | labels | marks | charts.hover(texts))
    low, high = table.min(axis=None), table.max(axis=None)
    room = max(0.15 * (high - low), 0.03)
    y = charts.axis(title, charts.SHARE if shares else {}, range=[low - room, high + room])
    return charts.figure(traces, charts.labelled("layer", list(table.index), range=[-0.4, len(table) - 0.6]), y)


def units_beside(examples: Figure, units: pd.DataFrame, unit: int, rank: int, lost: str) -> Figure:
    """A unit's and its atoms' examples, beside each unit's purity and cost. A narrow card shows only the examples."""
    texts = [f"unit {number}: {name}" for number, name in units["class"].items()]
    points = 100 * units["cost"]
    dots = charts.dots(units["purity"], points, "a unit", theme.SERIES[0], 9, charts.hover(texts), opacity=0.6)
    star = charts.star(units["purity"][unit], points[unit], f"unit {unit}, at {rank} on the slider")
    traces = [dots | {"customdata": units.index}, star]
    across = charts.axis("top examples of one class", charts.SHARE, range=[0, 1.06])
    scatter = charts.figure(traces, across, f"points of {lost} lost without it")
    parts = {"What excites it most": examples, "Each unit's purity and cost": scatter}
    chart = charts.side_by_side(parts, domains=[[0, 0.58], [0.68, 1]])
    chart["layout"]["legend"] |= {"x": 1, "xanchor": "right"}
    return charts.with_compact(chart, examples, images.NARROWEST)


def feature_arrows(model: ToyModel) -> Figure:
    """Each feature as an arrow in the plane of the two units, beside how much each is mistaken for the others."""
    traces = []
    for index, (x, y) in enumerate(model.weights.T):
        colour, name = theme.SERIES[index], str(index + 1)
        traces.append(charts.line([0, x], [0, y], "", colour, width=4, **charts.SILENT))
        label = {"mode": "markers+text", "text": [name if model.is_kept[index] else ""], "textfont": {"color": "#fff"}}
        size = 22 if model.is_kept[index] else 7
        traces.append(charts.dots([x], [y], "", colour, size, label | charts.hover([f"feature {name}"]), opacity=1))
    reach = {"range": [-1.4, 1.4], "constrain": "domain", "dtick": 1}
    plane = charts.figure(traces, charts.axis("unit 1", reach), charts.axis("unit 2", reach, scaleanchor="x"))
    names = pd.RangeIndex(1, model.weights.shape[1] + 1)
    overlaps = pd.DataFrame(
        model.weights.T @ model.weights, names.rename("is read as feature"), names.rename("feature")
    )
    matrix = charts.own_colours(charts.matrix(overlaps.round(1), "", theme.SIGNED, span=(-1.4, 1.4)))
    chart = charts.side_by_side({"Each feature's direction": plane, "Interference, WᵀW": matrix}, narrowest=560)
    return charts.with_compact(chart, plane)
