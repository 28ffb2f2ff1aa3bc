"""The axes, traces and marks that figures are made of, and the common kinds of chart."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from lincore.base import Array
from lincore.figures import theme
from lincore.figures.theme import DASHES, INK, MUTED, SERIES, SYMBOLS, Figure, Trace
from lincore.words import number, percent

HEIGHT = 380
LOG = {"type": "log"}
SHARE = {"tickformat": ".0%"}
HIDDEN = {"visible": False}
SILENT: Trace = {"hoverinfo": "skip", "hovertemplate": None}
_DRAWN_ON_AXES = ("annotations", "shapes", "images")
_SHARED = ("coloraxis", "barmode", "bargap")  # taken from the first part that has them


def axis(title: str, *options: Mapping[str, Any], **more: Any) -> dict[str, Any]:
    return {"title": {"text": title}} | {key: value for option in (*options, more) for key, value in option.items()}


def shortened(label: str, most: int) -> str:
    """Cut a long label in the middle, since names often differ only at their ends."""
    if len(label) <= most:
        return label
    end = most * 3 // 8
    return f"{label[: most - end]}…{label[-(end - 1) :]}"


def labelled(title: str, labels: Sequence[Any], **more: Any) -> dict[str, Any]:
    """An axis whose places 0, 1, 2… carry labels. Unlike Plotly's categories, two labels may be alike."""
    text = [shortened(str(label), 48) for label in labels]
    return axis(title, tickvals=list(range(len(text))), ticktext=text, showgrid=False, zeroline=False, **more)


def figure(traces: list[Trace], x: Any, y: Any, height: int = HEIGHT, **layout: Any) -> Figure:
    """A figure with the shared layout. `x` and `y` are axes, or just their titles."""
    entries = sum(bool(trace.get("name")) and trace.get("showlegend", True) for trace in traces)
    base = {
        "height": height,
        "margin": {"l": 8, "r": 12, "t": 10, "b": 8},
        "xaxis": axis(x) if isinstance(x, str) else x,
        "yaxis": axis(y) if isinstance(y, str) else y,
        "showlegend": entries > 1,
        "legend": {"orientation": "h", "xref": "container", "yref": "container", "x": 0, "y": 1, "yanchor": "top"}
        | {"font": {"size": 12}, "tracegroupgap": 0},
    }
    return {"data": traces, "layout": base | layout}


def named(name: str) -> Trace:
    return {
        "name": name,
        "showlegend": bool(name),
        "hovertemplate": "%{x:.3~g}, %{y:.3~g}<extra></extra>",
    }


def line(
    x: Any, y: Any, name: str = "", colour: str = INK, dash: str = "solid", width: float = 2.5, **more: Any
) -> Trace:
    style = {"color": colour, "dash": dash, "width": width}
    return {"type": "scatter", "mode": "lines", "x": x, "y": y, "line": style} | named(name) | more


def dots(
    x: Any, y: Any, name: str = "", colour: Any = INK, size: Any = 8, more: Trace | None = None, **marker: Any
) -> Trace:
    style = {"color": colour, "size": size} | marker
    return {"type": "scatter", "mode": "markers", "x": x, "y": y, "marker": style} | named(name) | (more or {})


def line_through(points: Array, *look: Any, **more: Any) -> Trace:
    """`line` for (x, y) rows. A row of NaN breaks the line."""
    return line(points[:, 0], points[:, 1], *look, **more)


def dots_at(points: Array, *look: Any, **marker: Any) -> Trace:
    return dots(points[:, 0], points[:, 1], *look, **marker)


def star(x: float, y: float, name: str) -> Trace:
    edge = {"color": "#000000", "width": 1.5}
    return dots([x], [y], name, "#ffffff", 18, SILENT, symbol="star", line=edge)


def ring(x: Any, y: Any, name: str, size: float, width: float = 2.5, colour: str = INK) -> Trace:
    """Open circles, to single out marks that are drawn already."""
    return dots(x, y, name, colour, size, SILENT, symbol="circle-open", line={"width": width})


def rule(**at: float) -> dict[str, Any]:
    """A dotted line across the plot, at `x=` or at `y=`."""
    ((fixed, value),) = at.items()
    free = "y" if fixed == "x" else "x"
    ends = {f"{fixed}0": value, f"{fixed}1": value, f"{free}0": 0, f"{free}1": 1}
    refs = {f"{fixed}ref": fixed, f"{free}ref": f"{free} domain"}
    return {"type": "line", "line": {"color": MUTED, "dash": "dot", "width": 2}} | ends | refs


def note(x: float, y: float, text: str, **more: Any) -> dict[str, Any]:
    return {"x": x, "y": y, "xref": "x", "yref": "y", "text": text, "showarrow": False} | more


def rectangle(across: Sequence[float], up: Sequence[float], **style: Any) -> dict[str, Any]:
    corners = {"x0": across[0], "x1": across[1], "y0": up[0], "y1": up[1]}
    return {"type": "rect", "xref": "x", "yref": "y"} | corners | style


def outline(across: Sequence[float], down: Sequence[float]) -> dict[str, Any]:
    return rectangle(across, down, line={"color": theme.CHOSEN, "width": 4})


def hover(texts: Any) -> Trace:
    """The properties that make a trace show only these texts under the pointer."""
    return {"hovertext": texts, "hovertemplate": "%{hovertext}<extra></extra>"}


def colour_bar(title: str, ramp: Any, low: float, high: float, **bar: Any) -> dict[str, Any]:
    is_counts = 1000 <= max(abs(low), abs(high)) < 1e9 and high - low >= 10
    ticks = ",.0f" if is_counts else ".3~g"  # which would write 1,000 as 1e+3
    style = {"title": {"text": title, "side": "right"}, "thickness": 12, "outlinewidth": 0, "tickformat": ticks}
    return {"colorscale": ramp, "cmin": low, "cmax": high if high > low else low + 1, "colorbar": style | bar}


def heat(values: Any, **more: Any) -> Trace:
    return {
        "type": "heatmap",
        "z": values,
        "coloraxis": "coloraxis",
        "hovertemplate": "%{z:.3~g}<extra></extra>",
    } | more


def lines(table: pd.DataFrame, x: Any, y: Any, *, mark: float | None = None, markers: bool = True) -> Figure:
    """One line for each column, against the index. `mark` draws a rule at the current setting."""
    traces = []
    for position, (name, column) in enumerate(table.items()):
        trace = line(table.index, column, str(name), SERIES[position % len(SERIES)], DASHES[position % len(DASHES)])
        marker = {"symbol": SYMBOLS[position % len(SYMBOLS)], "size": 7}
        traces.append(trace | {"mode": "lines+markers", "marker": marker} if markers else trace)
    return figure(traces, x, y, shapes=[] if mark is None else [rule(x=mark)])


def bars(
    values: pd.Series | pd.DataFrame,
    title: str,
    rows: str = "",
    *,
    errors: pd.Series | None = None,
    colour: Any = None,
    palette: Sequence[str] = SERIES,  # for the columns, in turn
    signed: bool = False,
    shares: bool = False,
) -> Figure:
    """Horizontal bars from the top down: one for each value of a Series, or each cell of a DataFrame."""
    table = values.to_frame("") if isinstance(values, pd.Series) else values
    spread = None if errors is None else errors.fillna(0).to_numpy()
    traces = []
    for position, (name, column) in enumerate(table.items()):
        paint = colour or palette[position % len(palette)]
        if signed:
            paint = np.where(column >= 0, theme.RAISES, theme.LOWERS)
        traces.append(_bar_trace(column, str(name), paint, spread, shares))
    across = _bar_axis(table, title, spread, shares)
    down = labelled(rows, list(table.index), range=[len(table) - 0.5, -0.5])
    row_height = 8 + 15 * table.shape[1]
    return figure(traces, across, down, max(HEIGHT, 90 + len(table) * row_height), bargap=0.3)


def without_numbers(chart: Figure) -> Figure:
    """For a chart of so many bars that their numbers would hide them."""
    for trace in chart["data"]:
        trace["text"] = None
    return chart


def _bar_trace(column: pd.Series, name: str, paint: Any, spread: Array | None, shares: bool) -> Trace:
    write = percent if shares else number
    text = [write(value) for value in column]
    trace = {"type": "bar", "orientation": "h", "x": column.fillna(0), "y": range(len(column))}
    trace |= named(name)
    trace |= {"marker": {"color": paint}} | hover(text)
    if spread is None:
        return trace | {"text": text, "textposition": "outside", "cliponaxis": False, "constraintext": "none"}
    return trace | {"error_x": {"array": spread, "color": INK, "thickness": 1.2}}


def _bar_axis(table: pd.DataFrame, title: str, spread: Array | None, shares: bool) -> dict[str, Any]:
    """The bars' axis. It starts at 0, and leaves room beyond the bars for their labels."""
    ends = table.fillna(0).to_numpy().T
    reach = 0 if spread is None else spread
    low = min(0, (ends - reach).min())
    high = max(0, (ends + reach).max())
    room = (high - low) or 1
    if spread is not None:  # error bars stand where the labels would
        room *= 0.05
    else:
        room *= 0.45 if low < 0 < high else 0.28
    left = low - room if low < 0 else 0
    right = 0 if low < high == 0 else high + room
    if not shares:
        return axis(title, range=[left, right])
    return axis(title, SHARE, range=[left, right], tickvals=[0, 0.25, 0.5, 0.75, 1] if high > 0.6 else None)


def matrix(
    table: pd.DataFrame, title: str, ramp: Any = theme.AMOUNT, *, shares: bool = False, span: Any = None
) -> Figure:
    """A table as a heatmap, with its numbers written in where they fit."""
    values = table.to_numpy(dtype=float)
    low, high = span or (0, 1 if shares else np.nanmax(values, initial=0))
    write = (lambda share: f"{share:.0%}") if shares else number
    text = [["" if np.isnan(value) else write(value) for value in row] for row in values]
    cells = heat(values, text=text, xgap=1, ygap=1, hovertemplate="%{text}<extra></extra>", hoverongaps=False)
    if max(table.shape) <= 12:
        cells["texttemplate"] = "%{text}"
        cells["textfont"] = {"size": 14} if max(table.shape) <= 5 else {"size": 12}
    column_labels, row_labels = _matrix_labels(table)
    across = labelled(str(table.columns.name or ""), column_labels)
    down = labelled(str(table.index.name or ""), row_labels, autorange="reversed")
    height = max(430, 170 + 16 * len(table)) if len(table) > 6 else HEIGHT
    bar = colour_bar(title, ramp, low, high, **(SHARE if shares else {}))
    return figure([cells], across, down, height, coloraxis=bar)


def _matrix_labels(table: pd.DataFrame) -> tuple[list[str], list[str]]:
    """Column and row labels. Long names would squeeze the cells, so the columns then show only the rows' numbers."""
    columns = list(map(str, table.columns))
    rows = list(map(str, table.index))
    if columns != rows or len(rows) <= 4 or max(map(len, rows)) <= 14:
        return columns, rows
    numbers = [str(place) for place in range(1, len(rows) + 1)]
    return numbers, [f"{shortened(name, 24)} {place}" for name, place in zip(rows, numbers, strict=True)]


def own_colours(chart: Figure) -> Figure:
    """A matrix that keeps its colours to itself, with no bar, so that it can stand beside another figure."""
    colours = chart["layout"].pop("coloraxis")
    scale = {"colorscale": colours["colorscale"], "zmin": colours["cmin"], "zmax": colours["cmax"], "showscale": False}
    chart["data"][0] |= scale | {"coloraxis": None}
    return chart


def boxes(groups: Mapping[str, Any], x: str, y: str, colours: Sequence[str]) -> Figure:
    traces = [
        {"type": "box", "y": np.asarray(values), "x0": position, "boxpoints": "all", "pointpos": 0, "jitter": 0.5}
        | {"marker": {"color": colours[position], "size": 4}, "showlegend": False}
        | {"hoverinfo": "y"}
        for position, values in enumerate(groups.values())
    ]
    return figure(traces, labelled(x, list(groups)), axis(y, rangemode="tozero", hoverformat=".3~g"))


def log_dots(values: pd.Series, title: str) -> Figure:
    """Like `bars`, for a logarithmic axis, where a bar has nowhere to start. Zeros are written at the left edge."""
    positive = values[values > 0]
    low = np.log10(positive.min()) - 0.8 if len(positive) else -3
    high = np.log10(positive.max()) + 0.8 if len(positive) else 0
    labels = {"mode": "markers+text", "text": [number(value) for value in values], "textposition": "middle right"}
    symbols = np.where(values > 0, "circle", "triangle-left")
    trace = dots(
        values.where(values > 0, 10 ** (low + 0.1)), range(len(values)), "", SERIES[0], 12, labels, symbol=symbols
    )
    down = labelled("", list(values.index), range=[len(values) - 0.5, -0.5])
    return figure(
        [trace | {"hovertemplate": "%{text}<extra></extra>"}], axis(title, LOG, range=[low, high], dtick=1), down
    )


def side_by_side(
    parts: Mapping[str, Figure],
    columns: int = 0,
    *,
    share_y: bool = False,
    gap: float = 0.11,
    row_height: int = 0,
    narrowest: int = 0,
    domains: list[list[float]] | None = None,  # where each column starts and ends, if they are not equally wide
) -> Figure:
    """Several figures as one, each under its title. They share one legend and one colour bar."""
    columns = min(columns or len(parts), len(parts))
    rows = math.ceil(len(parts) / columns)
    height = rows * (row_height or max(part["layout"]["height"] for part in parts.values()))
    lefts_and_rights = domains or _cut(columns, 0.03 if share_y else gap)
    tops_and_bottoms = _cut(rows, (75 if share_y else 105) / height)

    traces: list[Trace] = []
    layout: dict[str, Any] = {kind: [] for kind in _DRAWN_ON_AXES}
    for position, (title, part) in enumerate(parts.items()):
        row, column = divmod(position, columns)
        top, bottom = tops_and_bottoms[row]
        suffix = _suffix(position)
        inner = part["layout"]
        across = inner["xaxis"] | {"domain": lefts_and_rights[column], "anchor": f"y{suffix}"}
        up = inner["yaxis"] | {"domain": [1 - bottom, 1 - top], "anchor": f"x{suffix}"}
        if "scaleanchor" in up:
            up["scaleanchor"] = f"x{suffix}"
        if share_y and column > 0:
            up |= {"matches": f"y{_suffix(row * columns)}", "showticklabels": False, "title": None}
        if share_y and position + columns < len(parts):  # the part below has the same title
            across["title"] = None
        layout[f"xaxis{suffix}"] = across
        layout[f"yaxis{suffix}"] = up

        for key in _SHARED:
            if key in inner:
                layout.setdefault(key, inner[key])
        for trace in part["data"]:
            traces.append(_trace_on(suffix, trace, traces))
        for kind in _DRAWN_ON_AXES:
            layout[kind] += [_item_on(suffix, item) for item in inner.get(kind, [])]
        heading = note(0.5, 1, title, xref="x domain", yref="y domain", yanchor="bottom", font={"weight": 600})
        layout["annotations"].append(_item_on(suffix, heading))

    whole = figure(traces, {}, {}, height, **layout)
    whole["layout"]["margin"]["t"] = 8 + 20 * max(title.count("\n") + 1 for title in parts)
    whole["layout"]["legend"] |= {"y": 0, "yanchor": "bottom"}  # clear of the titles
    whole["layout"]["meta"] = {"min_width": narrowest or min(200 * columns, 640)}  # below this, it scrolls sideways
    return whole


def with_compact(chart: Figure, compact: Figure, min_width: float | None = None) -> Figure:
    """A card narrower than `min_width` draws `compact` instead. A figure from `side_by_side` has a width already."""
    width = chart["layout"]["meta"]["min_width"] if min_width is None else min_width
    chart["layout"]["meta"] = {"min_width": width, "compact": compact}
    return chart


def _cut(count: int, gap: float) -> list[list[float]]:
    """The start and end of `count` equal stretches of 0 to 1, with gaps between them."""
    length = (1 - gap * (count - 1)) / count
    starts = [place * (length + gap) for place in range(count)]
    return [[start, min(1, start + length)] for start in starts]


def _suffix(position: int) -> str:
    """Plotly calls its axes x, x2, x3…"""
    return str(position + 1) if position else ""


def _trace_on(suffix: str, trace: Trace, earlier: list[Trace]) -> Trace:
    """Traces of one name get one entry in the legend, which hides them all."""
    name = trace.get("name")
    moved = trace | {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}", "legendgroup": name}
    if any(other.get("name") == name for other in earlier):
        moved["showlegend"] = False
    return moved


def _item_on(suffix: str, item: dict[str, Any]) -> dict[str, Any]:
    """A note, shape or image that referred to "x" or "x domain" now refers to "x2" or "x2 domain"."""
    references = [key for key in ("xref", "yref", "axref", "ayref") if key in item]
    return item | {key: item[key][0] + suffix + item[key][1:] for key in references}
