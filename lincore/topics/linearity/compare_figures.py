"""Figures that set how much models bend beside how well they predict."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from lincore.figures import charts
from lincore.figures.theme import BEND, MUTED, RAISES, SERIES, Figure
from lincore.words import measured


def mean_bends(values: pd.Series) -> Figure:
    """Dots on a logarithmic axis, where a bar has nowhere to start. Zeros are written at the left edge."""
    positive = values[values > 0]
    low = np.log10(positive.min()) - 0.8 if len(positive) else -3
    high = np.log10(positive.max()) + 0.8 if len(positive) else 0
    places = values.where(values > 0, 10 ** (low + 0.1))
    symbols = np.where(values > 0, "circle", "triangle-left")
    labels = {"mode": "markers+text", "text": [measured(value) for value in values], "textposition": "middle right"}
    trace = charts.dots(places, range(len(values)), "", SERIES[0], 12, labels, symbol=symbols)
    trace |= {"hovertemplate": "%{text}<extra></extra>", "cliponaxis": False}
    room_for_labels = 0.25 * (high - low)
    ticks = {"dtick": int(np.ceil((high - low) / 3)), "tickangle": 0}
    across = charts.axis("mean L (log axis)", charts.LOG, ticks, range=[low, high + room_for_labels])
    down = charts.labelled("", list(values.index), range=[len(values) - 0.5, -0.5])
    return charts.figure([trace], across, down)


def bend_shares(values: pd.Series) -> Figure:
    return charts.bars(values, "gap ÷ change in the output", colour=BEND[4][1], shares=True)


def ranking(bends: Mapping[str, Figure], scores: pd.Series, is_best: pd.Series, *, shares: bool) -> Figure:
    """One row a model: how much it bends, and its score."""
    colours = [SERIES[2] if best else MUTED for best in is_best]
    parts = dict(bends)
    parts["Predicting\ngrey: behind the best"] = charts.bars(scores, str(scores.name), colour=colours, shares=shares)
    return charts.side_by_side(parts, share_y=True, row_height=340, narrowest=130 + 200 * len(parts))


def sweep(table: pd.DataFrame, label: str, now: float, metric: str, widest: float | None, *, shares: bool) -> Figure:
    """Mean L, and the training and test scores, against a hyperparameter. The `widest` gap between scores is marked."""
    mark = None if np.isnan(now) else now  # a user's model may have left it unset
    across = charts.axis(label, charts.LOG, tickvals=table.index, tickformat="~g")
    bends = charts.lines(table[["mean L"]], across, charts.axis("mean L", rangemode="tozero"), mark=mark)
    bends["data"][0] |= {"showlegend": False, "line": {"color": SERIES[2], "width": 2.5}}
    up = charts.axis(metric, charts.SHARE if shares else {})
    scores = charts.lines(table[["training", "test"]], across, up, mark=mark)
    if widest is not None:
        ends = table.loc[widest, ["training", "test"]].to_numpy()
        scores["data"].insert(0, charts.line([widest, widest], ends, "over-fitting", RAISES, width=5))
    return charts.side_by_side({"Bending": bends, "Fitting": scores}, gap=0.14, narrowest=520)
