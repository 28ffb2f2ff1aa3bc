"""One figure in three parts: the map, the slices, and both models' reasons for one row."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from lincore.base import Array
from lincore.figures import charts, theme
from lincore.figures.theme import MUTED, SERIES, Figure, Trace
from lincore.methods.planes import Plane
from lincore.methods.ranking import STANDARD_ERRORS

DISPUTED = "#E69F00"
HEIGHT = 340
# Where each part starts and ends, by the number of parts. The gaps hold the labels.
WIDTHS = {
    2: [[0, 0.35], [0.6, 1]],
    3: [[0, 0.29], [0.46, 0.6], [0.82, 1]],
    4: [[0, 0.3], [0.43, 0.58], [0.62, 0.8], [0.82, 1]],
}


def disputed_region(plane: Plane, differs: Array) -> list[Trace]:
    """Shade the cells of the plane in which the decisions differ."""
    side = len(differs)
    across, up = (np.linspace(low, high, side) for low, high in plane.bounds)
    paint = {"colorscale": theme.steps(["rgba(0,0,0,0)", DISPUTED]), "zmin": 0, "zmax": 1, "showscale": False}
    region = {"type": "heatmap", "x": across, "y": up, "z": differs.astype(np.uint8), "opacity": 0.3}
    key = charts.dots([None], [None], "differ on this plane", DISPUTED, 13, symbol="square", opacity=0.4)
    return [region | paint | {"hoverinfo": "skip"}, key]


def rows(numbers: Array, places: Array, is_disputed: Array) -> list[Trace]:
    """Test rows that can be clicked. Those in dispute lie on top."""
    looks = [("they agree", ~is_disputed, MUTED, 5, 0), ("they differ", is_disputed, DISPUTED, 9, 1)]
    traces = []
    for name, chosen, colour, size, edge in looks:
        hover = {"customdata": numbers[chosen], "hovertemplate": f"test sample %{{customdata}}: {name}<extra></extra>"}
        outline = {"color": theme.INK, "width": edge}
        traces.append(charts.dots_at(places[chosen], f"row: {name}", colour, size, hover, line=outline, opacity=0.85))
    return traces


def slices(table: pd.DataFrame) -> Figure:
    labelled = table.rename(lambda name: charts.shortened(name, 18))
    errors = STANDARD_ERRORS * labelled["error"]
    chart = charts.bars(labelled["share"], "rows that differ", errors=errors, colour=DISPUTED, shares=True)
    across = chart["layout"]["xaxis"]
    across |= {"range": [0, min(1, across["range"][1])], "tickvals": None, "nticks": 4}
    return chart


def reasons(values: pd.DataFrame, output: str) -> Figure:
    """Each feature has one bar for each model."""
    labelled = values.rename(lambda name: charts.shortened(name, 26))
    chart = charts.bars(labelled, f"adds to {output}", palette=(SERIES[0], SERIES[2]))
    for trace in chart["data"]:
        trace["textposition"] = "none"
    reach = 1.1 * values.abs().to_numpy().max() or 1
    chart["layout"]["xaxis"] |= {"range": [-reach, reach], "nticks": 5, "tickangle": 0}
    return chart


def together(parts: Mapping[str, Figure]) -> Figure:
    """The parts in a row. A narrow card puts them under each other."""
    return charts.side_by_side(parts, row_height=HEIGHT, narrowest=750, domains=WIDTHS[len(parts)])
