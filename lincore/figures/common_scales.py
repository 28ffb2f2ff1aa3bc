"""Give the frames of an animation the same axes and colours, so that what moves is the data."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from lincore.base import Array
from lincore.figures.spec import unpacked
from lincore.figures.theme import Figure, Trace

Span = tuple[float, float]
_PADDING = 0.06  # beyond the outermost mark, as a share of the axis


def fix_scales(figures: Sequence[Figure]) -> None:
    """Widen each axis and each colour scale, in place, to hold every frame."""
    for name in dict.fromkeys(name for figure in figures for name in figure["layout"]):
        having = [figure for figure in figures if name in figure["layout"]]
        if re.fullmatch(r"[xy]axis\d*", name):
            _fix_axis(having, name)
        elif re.fullmatch(r"coloraxis\d*", name):
            _fix_colour_axis(having, name)
        elif name == "scene":
            _fix_heights(having)
    for position in range(max(len(figure["data"]) for figure in figures)):
        traces = [figure["data"][position] for figure in figures if position < len(figure["data"])]
        _widen(traces, "zmin", "zmax")
        _widen([trace.get("marker", {}) for trace in traces], "cmin", "cmax")
    tallest = max(figure["layout"]["height"] for figure in figures)
    for figure in figures:
        figure["layout"]["height"] = tallest


def _span(values: Sequence[Array]) -> Span | None:
    finite = np.concatenate([np.empty(0), *values])
    finite = finite[np.isfinite(finite)]
    return (float(finite.min()), float(finite.max())) if len(finite) else None


def _padded(span: Span) -> Array:
    low, high = span
    room = _PADDING * ((high - low) or abs(high) or 1)
    return np.array([low - room, high + room])


def _fix_axis(figures: Sequence[Figure], name: str) -> None:
    axes = [figure["layout"][name] for figure in figures]
    given = [axis.get("range") for axis in axes]
    drawn = [_span(list(_places(figure, name))) for figure in figures]
    if not any(given) and len(set(drawn)) == 1:
        return  # Plotly will choose the same range each time
    needed = [unpacked(ends) for ends in given if ends]
    needed += [_padded(span) for ends, span in zip(given, drawn, strict=True) if span and not ends]
    whole = _span(needed)
    if whole is None:
        return
    widest = max(axes, key=lambda axis: np.ptp(unpacked(axis.get("range") or [0])))
    for axis, ends in zip(axes, given, strict=True):
        runs_down = ends[0] > ends[1] if ends else axis.get("autorange") == "reversed"
        axis["range"] = list(reversed(whole) if runs_down else whole)
        axis["autorange"] = False
    if not any("ticktext" in axis for axis in axes):  # named ticks belong to their own frame's rows
        ticks = {key: widest[key] for key in ("tickvals", "dtick") if key in widest}
        for axis in axes:
            axis.pop("tickvals", None)
            axis.pop("dtick", None)
            axis |= ticks


def _places(figure: Figure, name: str) -> Iterator[Array]:
    """Where the figure has marks along one axis, in the units of that axis's `range`."""
    letter = name[0]
    reference = name.replace("axis", "")  # traces call "xaxis2" "x2"
    layout = figure["layout"]
    traces = [trace for trace in figure["data"] if trace.get(f"{letter}axis", letter) == reference]
    values = [places for trace in traces for places in _trace_places(trace, letter)]
    if layout.get("barmode") in ("stack", "relative"):
        values += _stacked([trace for trace in traces if _bars_along(trace, letter)], letter)
    for shape in layout.get("shapes", []):
        if shape.get(f"{letter}ref") == reference:
            values.append(unpacked([shape.get(f"{letter}0"), shape.get(f"{letter}1")]))
    if layout[name].get("type") == "log":
        values = [np.log10(places[places > 0]) for places in values]
    elif layout[name].get("rangemode") == "tozero":
        values.append(np.zeros(1))
    yield from values
    for note in layout.get("annotations", []):  # on a log axis, these are placed by their logarithms already
        if note.get(f"{letter}ref") == reference:
            yield unpacked(note.get(letter))


def _bars_along(trace: Trace, letter: str) -> bool:
    return trace.get("type") == "bar" and letter == ("x" if trace.get("orientation") == "h" else "y")


def _trace_places(trace: Trace, letter: str) -> Iterator[Array]:
    if trace.get("type") == "heatmap" and letter not in trace:
        rows, columns = _shape(trace["z"])
        cells = columns if letter == "x" else rows
        yield trace.get(f"{letter}0", 0) + trace.get(f"d{letter}", 1) * np.array([-0.5, cells - 0.5])
        return
    places = unpacked(trace.get(letter, trace.get(f"{letter}0")))
    if _bars_along(trace, letter):
        base = unpacked(trace.get("base", 0))
        places = base + places
        yield base
    elif trace.get("type") in ("bar", "heatmap") or f"{letter}0" in trace:  # bars, cells and boxes have a width
        gaps = np.diff(np.unique(places[np.isfinite(places)]))
        half = gaps.min() / 2 if len(gaps) else 0.5
        yield from (places - half, places + half)
    yield places
    errors = trace.get(f"error_{letter}", {})
    if "array" in errors:
        yield places + unpacked(errors["array"])
        yield places - unpacked(errors.get("arrayminus", errors["array"]))


def _shape(z: Any) -> tuple[int, ...]:
    if isinstance(z, dict):
        return tuple(map(int, z["shape"].split(",")))
    return len(z), len(z[0])


def _stacked(bars: Sequence[Trace], letter: str) -> list[Array]:
    """Where the piles of bars end, in both directions."""
    across = "y" if letter == "x" else "x"
    piles: dict[tuple[float, bool], float] = {}
    for trace in bars:
        for place, length in zip(unpacked(trace.get(across)), unpacked(trace[letter]), strict=False):
            piles[place, length > 0] = piles.get((place, length > 0), 0) + length
    return [np.array(list(piles.values()))]


def _fix_colour_axis(figures: Sequence[Figure], name: str) -> None:
    # A frame of one flat colour has no scale of its own to offer: its bar runs to a made-up 1.
    scales = [figure["layout"][name] for figure in figures if not _is_flat(figure, name)]
    scales = [scale for scale in scales if "cmin" in scale and "cmax" in scale]
    ends = {(figure["layout"][name].get("cmin"), figure["layout"][name].get("cmax")) for figure in figures}
    if len(ends) == 1 or not scales:
        return
    highest = max(scales, key=lambda scale: scale["cmax"])
    common = highest | {"cmin": min(scale["cmin"] for scale in scales)}
    for figure in figures:
        figure["layout"][name] = common


def _is_flat(figure: Figure, name: str) -> bool:
    coloured = [trace for trace in figure["data"] if trace.get("coloraxis") == name]
    span = _span([unpacked(trace.get("surfacecolor", trace.get("z"))) for trace in coloured])
    return span is not None and span[0] == span[1]


def _fix_heights(figures: Sequence[Figure]) -> None:
    span = _span([unpacked(trace.get("z")) for figure in figures for trace in figure["data"]])
    if span:
        for figure in figures:
            figure["layout"]["scene"].setdefault("zaxis", {})["range"] = _padded(span).tolist()


def _widen(parts: Sequence[dict[str, Any]], low: str, high: str) -> None:
    """Give one range to the traces that have a colour scale of their own."""
    scaled = [part for part in parts if low in part and high in part]
    if scaled:
        ends = {low: min(part[low] for part in scaled), high: max(part[high] for part in scaled)}
        for part in scaled:
            part |= ends
