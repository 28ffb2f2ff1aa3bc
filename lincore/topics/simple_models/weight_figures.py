"""Figures of a linear model's weights and of feature selection."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from lincore.figures import charts
from lincore.figures.bar_labels import short_label, write_beside
from lincore.figures.theme import FAINT, SERIES, Figure
from lincore.methods.ranking import STANDARD_ERRORS
from lincore.topics.simple_models.weighted_sum import REPEATS
from lincore.words import apart, measured, number, percent

PERCENT = {"tickformat": ".2~%"}
TITLES = {"raw": "Raw: for\none unit", "standardised": "Standardised: for one\nstandard deviation"}
ENOUGH = "as good as the best"


def weights(table: pd.DataFrame, unit: str, ratio: str, heading: str, classes: str = "") -> Figure:
    """The heading is in the figure, so that no export can pass a stand-in off as the model.

    With more than two classes, `classes` names the two whose odds the ratios are.
    """
    parts = {}
    for column, title in TITLES.items():
        reach = STANDARD_ERRORS * table[f"{column} error"]
        parts[title] = _signed(table[column], reach, list(map(number, table[column])), table[REPEATS], unit)
    if ratio:
        step = "one unit,\nor against the base" if any(table["against"]) else "for\none unit"
        parts[f"{ratio.capitalize()}: {step}"] = _ratios(table, ratio, classes or "times, log scale")
    whole = charts.side_by_side(parts, share_y=True, narrowest=280 + 180 * len(parts))
    whole["layout"]["title"] = {"text": heading, "x": 0, "y": 1, "yanchor": "top", "pad": {"l": 8, "t": 6}}
    whole["layout"]["title"]["font"] = {"size": 14, "weight": 600}
    whole["layout"]["margin"]["t"] += 28
    whole["layout"]["height"] += 28
    return whole


def _signed(values: pd.Series, reach: pd.Series, texts: list[str], is_endless: pd.Series, title: str) -> Figure:
    """Bars with whiskers. A weight that the rows cannot tell is pale, in a grey band that has no ends."""
    reach = reach.fillna(0).mask(is_endless, 0)
    chart = charts.bars(values, title, signed=True, errors=reach)
    chart["data"][0]["error_x"]["visible"] = bool(reach.any())
    chart["data"][0]["marker"]["opacity"] = np.where(is_endless, 0.45, 1)
    write_beside(chart, texts, values - reach, values + reach)
    band = {"xref": "x domain", "fillcolor": FAINT, "line": {"width": 0}, "layer": "below"}
    places = np.flatnonzero(is_endless)
    chart["layout"]["shapes"] = [charts.rectangle((0, 1), (place - 0.45, place + 0.45), **band) for place in places]
    return chart


def _times(ratio: float) -> str:
    """A ratio near 1 gets the digits that tell it from 1."""
    return f"×{apart(1, ratio)[1] if 0.99 < ratio < 1.01 else measured(ratio)}"


def _ratios(table: pd.DataFrame, ratio: str, title: str) -> Figure:
    """Bars that start at 1, on a logarithmic axis. They stop at a millionfold."""
    logs = np.log10(table[[ratio, "ratio from", "ratio to"]].clip(1e-6, 1e6))
    reach = np.maximum(logs["ratio to"] - logs[ratio], logs[ratio] - logs["ratio from"])
    texts = ["base" if name == row["against"] else _times(row[ratio]) for name, row in table.iterrows()]
    chart = _signed(logs[ratio], reach, texts, table[REPEATS], title)
    chart["data"][0] |= charts.hover(texts)
    widest = logs[ratio].abs().max()
    step = 10.0 ** round(widest) if widest > 0.7 else 2 if widest > 0.2 else 1.25
    chart["layout"]["xaxis"] |= {
        "tickvals": np.log10([1 / step, 1, step]),
        "ticktext": [number(1 / step), "1", number(step)],
    }
    return chart


def selection(searches: Mapping[str, pd.DataFrame], enough: Mapping[str, int], title: str, *, shares: bool) -> Figure:
    """One row for each number of features kept. Forward steps are named on the left, and backward on the right."""
    traces = []
    sides = []
    ringed = []
    write = percent if shares else number
    for position, (direction, steps) in enumerate(searches.items()):
        steps = steps.sort_values("features kept")
        ringed.append(steps["validation score"].iloc[enough[direction] - 1])
        colour = SERIES[position]
        labels = [
            f"{count}: {short_label(step)}" for count, step in zip(steps["features kept"], steps["step"], strict=True)
        ]
        sides.append(charts.labelled("", labels, range=[len(steps) - 0.5, -0.5], tickfont={"color": colour}))
        look = {
            "mode": "lines+markers",
            "marker": {"symbol": ("circle", "diamond")[position], "size": 8},
            "yaxis": ("y", "y2")[position],
        } | charts.hover([write(score) for score in steps["validation score"]])
        dash = ("solid", "dash")[position]
        traces.append(charts.line(steps["validation score"], range(len(steps)), direction, colour, dash) | look)

    places = [count - 1 for count in enough.values()]
    traces.append(charts.ring(ringed, places, ENOUGH, 18, 2))

    left, right = sides
    return charts.figure(
        traces,
        charts.axis(title, PERCENT if shares else {}, nticks=5, tickangle=0, zeroline=False),
        left | {"title": {"text": "features kept"}, "showgrid": True},
        yaxis2=right | {"overlaying": "y", "matches": "y", "side": "right"},
        meta={"min_width": 480, "compact": _compact_selection(searches, enough, ringed, title, shares=shares)},
    )


def _compact_selection(
    searches: Mapping[str, pd.DataFrame], enough: Mapping[str, int], ringed: list[float], title: str, *, shares: bool
) -> Figure:
    """The selection figure for a narrow card, without the steps' names."""
    scores = {name: steps.set_index("features kept")["validation score"] for name, steps in searches.items()}
    up = charts.axis(title, PERCENT if shares else {})
    chart = charts.lines(pd.DataFrame(scores).sort_index(), charts.axis("features kept", dtick=1), up)
    chart["data"].append(charts.ring(list(enough.values()), ringed, ENOUGH, 18, 2))
    return chart
