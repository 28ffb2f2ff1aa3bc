"""Figures of explanations: LIME's parts, waterfalls, and dependence curves."""

from typing import Any

import numpy as np
import pandas as pd

from lincore.base import Array
from lincore.figures import theme
from lincore.figures.charts import (
    HEIGHT,
    axis,
    colour_bar,
    dots,
    dots_at,
    figure,
    labelled,
    line,
    note,
    rule,
    side_by_side,
    star,
)
from lincore.figures.theme import INK, MUTED, SERIES, Figure
from lincore.methods.dependence import PartialDependence
from lincore.methods.lime import LocalFit
from lincore.words import number

MOST_DRAWN = 600


def _sizes(closeness: Array) -> Array:
    """A marker's area is its weight. The sample itself comes first, and would dwarf the rest."""
    weights = closeness[1:MOST_DRAWN]
    return (2 + 11 * np.sqrt(weights / (weights.max() or 1))).round(1)


def perturbed_points(places: Array, fit: LocalFit, labels: tuple[str, str], output: str) -> Figure:
    outputs, edge = fit.outputs[1:MOST_DRAWN], {"color": MUTED, "width": 0.5}
    cloud = dots_at(places[1:MOST_DRAWN], "", outputs, _sizes(fit.closeness), coloraxis="coloraxis", line=edge)
    bar = colour_bar(output, theme.AMOUNT, outputs.min(), outputs.max())
    across, up = (axis(label, zeroline=False) for label in labels)
    return figure([cloud, star(places[0, 0], places[0, 1], "")], across, up, coloraxis=bar)


def local_fit(fit: LocalFit, output: str) -> Figure:
    ends = [fit.outputs.min(), fit.outputs.max()]
    traces = [
        dots(
            fit.outputs[1:MOST_DRAWN],
            fit.fitted[1:MOST_DRAWN],
            "copies",
            SERIES[0],
            _sizes(fit.closeness),
            opacity=0.45,
        ),
        line(ends, ends, "a perfect fit", MUTED, "dash"),
        star(fit.outputs[0], fit.fitted[0], "the sample"),
    ]
    return figure(traces, f"the model's {output}", "the local linear model's")


def spread_over_seeds(weights: pd.DataFrame, title: str, rows: str) -> Figure:
    """One row a feature, one column a seed."""
    places = np.arange(len(weights)).repeat(weights.shape[1])
    down = labelled(rows, list(weights.index), range=[len(weights) - 0.5, -0.5])
    trace = dots(weights.to_numpy().ravel(), places, "", SERIES[0], 10, opacity=0.5)
    return figure([trace], axis(title, rangemode="tozero"), down)


def waterfall(values: pd.Series, errors: pd.Series, base: float, output: str) -> Figure:
    """From the base value, one contribution at a time, to the prediction."""
    ends = base + values.cumsum().to_numpy()
    starts, count = ends - values.to_numpy(), len(values)
    colours = np.where(values >= 0, theme.RAISES, theme.LOWERS)
    steps = {"type": "bar", "orientation": "h", "base": starts, "x": values, "y": range(1, count + 1)}
    steps |= {"marker": {"color": colours}, "hoverinfo": "skip"}
    margins = {"error_x": {"array": errors, "color": INK, "thickness": 1.2}} if errors.any() else {}
    traces = [
        steps,
        dots(ends, range(1, count + 1), size=1, more=margins),
        dots([base, ends[-1]], [0, count + 1], size=11),
    ]
    rights = [base, *(np.maximum(starts, ends) + errors.fillna(0).to_numpy()), ends[-1]]
    texts = [number(base), *(("+" if value > 0 else "") + number(value) for value in values), number(ends[-1])]
    labels = [note(x, y, text, xanchor="left", xshift=7) for y, (x, text) in enumerate(zip(rights, texts, strict=True))]
    low, high = min(base, ends.min()), max(rights)
    room = (high - low) or 1
    across = axis(output, range=[low - 0.06 * room, high + 0.25 * room], zeroline=False)
    down = labelled("", ["base value", *values.index, "prediction"], range=[count + 1.5, -0.5])
    height = max(HEIGHT, 130 + 24 * count)
    return figure(traces, across, down, height, annotations=labels, shapes=[rule(x=base), rule(x=ends[-1])])


def bars_with_targets(chart: Figure, targets: pd.Series, name: str, target_name: str) -> Figure:
    """Marks, on a bar chart, where its bars should end."""
    chart["data"][0] |= {"name": name, "showlegend": False, "text": None}
    chart["data"].append(dots(targets, range(len(targets)), target_name, INK, 11, symbol="diamond"))
    chart["layout"]["xaxis"] |= {"range": None}
    chart["layout"]["showlegend"] = True
    return chart


def dependence(result: PartialDependence, centred: bool, output: str, most: int = 60) -> Figure:
    curves = result.individual - centred * result.individual[:, :1]
    is_text = result.grid.dtype.kind not in "iuf"
    x: Any = np.arange(len(result.grid)) if is_text else result.grid
    shown = np.pad(curves[:most], ((0, 0), (0, 1)), constant_values=np.nan)  # a gap ends each curve
    each = line(np.tile(np.append(x, np.nan), len(shown)), shown.ravel(), "one row (ICE)", MUTED, width=1, opacity=0.45)
    mean = line(x, curves.mean(axis=0), "average (partial dependence)", SERIES[0], width=4, mode="lines+markers")
    across = labelled(str(result.feature), list(result.grid)) if is_text else axis(str(result.feature), zeroline=False)
    return figure([each, mean], across, f"change in {output}" if centred else output, 430)


def scatter_with_sample(x: pd.Series, y: pd.Series, selected: str) -> Figure:
    """The first row is the selected sample."""
    others = dots(x.iloc[1:], y.iloc[1:], "test samples", SERIES[0], 8, {"customdata": x.index[1:]}, opacity=0.7)
    return figure([others, star(x.iloc[0], y.iloc[0], selected)], str(x.name), str(y.name))


def with_fit(chart: Figure, fit: LocalFit, output: str) -> Figure:
    """LIME's weights mean little without the intercept and the quality of the fit."""
    heading = f"{output}\nintercept {number(fit.intercept)}, weighted R² {number(fit.score)}"
    whole = side_by_side({heading: chart})
    whole["layout"]["annotations"][-1] |= {"x": 1, "xanchor": "right", "align": "right", "font": {}}
    return whole
