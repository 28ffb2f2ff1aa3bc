"""These figures draw counterfactuals as bars, and as arrows on a map."""

from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from lincore.base import Array
from lincore.figures import charts, maps
from lincore.figures.theme import SERIES, Figure, Trace
from lincore.words import number

MOST_LINES = 12


def value_text(value: Any) -> str:
    """Write a value with every digit, since rounding could move a counterfactual back over the boundary."""
    if isinstance(value, Real) and not isinstance(value, bool):
        return f"{float(value) + 0.0:.15g}".replace("-", "−")
    return str(value)


def old_value_text(old: Any, new: Any) -> str:
    """Write the old value to the new one's decimals, or to three, unless the two would then look alike."""
    if not isinstance(old, float):
        return value_text(old)
    rounded = round(old, max(3, len(np.format_float_positional(new).partition(".")[2])))
    return value_text(old if rounded == new else rounded)


def _labelled_changes(changes: pd.DataFrame, most: int) -> pd.Series:
    """One counterfactual's distances by "feature: from → to", largest first. The smallest are added up."""
    ordered = changes.sort_values("distance", ascending=False, kind="stable")
    labels = [
        f"{charts.shortened(str(name), 20)}: {old_value_text(before, after)} → {value_text(after)}"
        for name, before, after in ordered[["feature", "from", "to"]].to_numpy()
    ]
    distances = pd.Series(ordered["distance"].to_numpy(), labels)
    if len(distances) <= most:
        return distances
    rest = distances.iloc[most - 1 :]
    return pd.concat([distances.iloc[: most - 1], pd.Series({f"{len(rest)} smaller changes": rest.sum()})])


def counterfactual_steps(changes: pd.DataFrame, outcomes: Sequence[str] = ()) -> Figure:
    """Under each counterfactual's heading, its changes laid end to end, so that they reach to its distance."""
    groups = changes.groupby("counterfactual")
    most = MOST_LINES if len(changes) <= MOST_LINES else max(2, MOST_LINES // len(groups))
    labels: list[str] = []
    traces = []
    headings = []
    for place, (_, own) in enumerate(groups):
        distances = _labelled_changes(own, most)
        colour = SERIES[place % len(SERIES)]
        text = f"Option {place + 1}, distance {number(distances.sum())}" + (f": {outcomes[place]}" if outcomes else "")
        corner = {"xref": "x domain", "xanchor": "right", "font": {"weight": 600, "color": colour}}
        headings.append(charts.note(1, len(labels), text, **corner))
        traces.append(
            {"type": "bar", "orientation": "h", "marker": {"color": colour}, "showlegend": False, "width": 0.7}
            | {"x": distances, "base": distances.cumsum() - distances}
            | {"y": len(labels) + 1 + np.arange(len(distances))}
            | charts.hover(list(map(number, distances)))
        )
        labels += ["", *distances.index]
    across = charts.axis("distance (SDs; text counts 1)", range=[0, 1.03 * groups["distance"].sum().max()])
    down = charts.labelled("", labels, range=[max(len(labels), 6) - 0.4, -0.6])
    down["ticktext"] = [charts.shortened(label, 60) for label in labels]
    return charts.figure(traces, across, down, annotations=headings, barmode="overlay", meta={"min_width": 440})


def arrows(start: Array, ends: Array) -> list[Trace]:
    if len(ends) == 0:
        return []
    trace = maps.moves(np.tile(start, (len(ends), 1)), ends, "counterfactual", 3)
    trace["line"]["color"] = maps.MARK
    heads = {"color": maps.MARK, "size": np.tile([0, 17, 0], len(ends)), "opacity": 1}
    trace["marker"] |= heads | {"line": {"color": maps.EDGE, "width": 1}}
    return maps.with_edge(trace, 5)
