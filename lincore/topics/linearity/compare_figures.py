"""Figures that set how much models bend beside how well they predict."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from lincore.figures import charts
from lincore.figures.theme import BEND, MUTED, RAISES, SERIES, Figure
from lincore.words import measured


def mean_bends(values: pd.Series) -> Figure:
    chart = charts.log_dots(values, "mean L (log axis)")
    chart["data"][0] |= {"text": [measured(value) for value in values], "cliponaxis": False}
    across = chart["layout"]["xaxis"]
    low, high = across["range"]
    room_for_labels = 0.25 * (high - low)
    across |= {"range": [low, high + room_for_labels], "dtick": int(np.ceil((high - low) / 3)), "tickangle": 0}
    return chart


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
