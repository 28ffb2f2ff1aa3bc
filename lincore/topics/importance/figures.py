"""Figures of feature importances."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from lincore.base import Array
from lincore.figures import charts, images
from lincore.figures.bar_labels import short_label, write_beside
from lincore.figures.theme import MUTED, SERIES, SIGNED_OVERLAY, Figure
from lincore.methods.permutation import PermutationImportance
from lincore.methods.ranking import STANDARD_ERRORS
from lincore.words import number, percent

FEW_BARS = 8
SMALL_BARS = 4  # in a small card
LOST = [[2 * place - 1, colour] for place, colour in SIGNED_OVERLAY if place >= 0.5]
HOW_TO_READ = "Whiskers span two standard errors each way. Grey bars are not clearly above 0, so they are not ranked."


def ranked(values: pd.Series, is_clear: pd.Series, most: int) -> pd.Index:
    """The names to draw: those clearly above 0 from the largest down, and then the others in the data's order."""
    largest = values.sort_values(ascending=False, kind="stable").index[:most]
    clear = [name for name in largest if is_clear[name]]
    unclear = [name for name in values.index if name in largest and not is_clear[name]]
    return pd.Index([*clear, *unclear])


def _drawn(values: Any, shares: bool) -> Any:
    return 100 * values if shares else values


def _in_points(value: float) -> str:
    return percent(value / 100).removesuffix("%").replace("under ", "<")


def estimates(
    values: pd.Series, errors: pd.Series, is_clear: pd.Series, title: str, *, shares: bool, colour: str = SERIES[0]
) -> Figure:
    """Bars with whiskers, and each value written past its whisker. Shares are drawn in percentage points."""
    values = _drawn(values, shares)
    reach = _drawn(STANDARD_ERRORS * errors[values.index], shares)
    write = _in_points if shares else number
    colours = np.where(is_clear[values.index], colour, MUTED).tolist()
    chart = charts.bars(values.rename(short_label), title, errors=reach, colour=colours)
    chart["data"][0]["hovertext"] = [f"{name}: {write(value)} ± {write(reach[name])}" for name, value in values.items()]

    write_beside(chart, [write(value) for value in values], values - reach, values + reach)
    return chart


def mark_earlier_value(chart: Figure, place: int | Array, value: float | Array, name: str, *, shares: bool) -> None:
    """Draw a pale bar for the earlier value behind one bar of an `estimates` chart, or behind several."""
    values = _drawn(np.atleast_1d(value), shares)
    pale = {"color": "rgba(108,99,217,0.28)"}
    ghost = {"type": "bar", "orientation": "h", "x": values, "y": np.atleast_1d(place), "width": 0.92, "marker": pale}
    chart["data"].insert(0, ghost | {"name": name, "showlegend": True, "hovertemplate": "%{x:.3~g}<extra></extra>"})
    chart["layout"] |= {"barmode": "overlay", "showlegend": True}
    low, high = chart["layout"]["xaxis"]["range"]
    chart["layout"]["xaxis"]["range"] = [min(low, values.min()), max(high, 1.05 * values.max())]


def patch_losses(
    image: Array,
    patches: Array,
    result: PermutationImportance,
    is_clear: pd.Series,
    title: str,
    named: Sequence[Hashable],
    *,
    shares: bool,
) -> Figure:
    """Each patch's loss over an image, where it is clearly above 0. The `named` patches carry their numbers."""
    losses = _drawn(result.mean.to_numpy(), shares)
    reach = _drawn(STANDARD_ERRORS * result.errors.to_numpy(), shares)
    chart = images.overlay(image, np.where(is_clear, losses, 0)[patches], title)
    texts = np.array([f"{number(loss)} ± {number(error)}" for loss, error in zip(losses, reach, strict=True)])
    chart["data"][1] |= charts.hover(texts[patches].tolist())
    # No colour stands for a negative loss, so the bar shows only its upper half.
    chart["layout"]["coloraxis"] |= {"cmin": 0, "colorscale": LOST}
    chart["layout"]["annotations"] = images.segment_numbers(patches, np.array(named))
    return chart
