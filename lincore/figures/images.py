"""These figures draw images: alone, with weights over them, or many at once."""

import base64
import io
import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image

from lincore.base import Array
from lincore.figures import theme
from lincore.figures.charts import (
    HIDDEN,
    SILENT,
    colour_bar,
    dots,
    figure,
    heat,
    labelled,
    line,
    note,
    outline,
    with_compact,
)
from lincore.figures.theme import Figure, Trace

THUMBNAIL = 112  # pixels a side, at least
NARROWEST = 700  # pixels, for a whole table of pictures
RELATIVE = "share of each map's largest"
ON_IMAGE: dict[str, Any] = {"font": {"color": "#ffffff", "size": 12}, "bgcolor": "rgba(0,0,0,0.55)"}
LOOKED_AT = [[0, "rgba(240,228,66,0)"], [1, "rgba(240,228,66,0.95)"]]  # yellow, as red and blue mean a sign


def _bytes(image: Array, *, in_colour: bool = False) -> Array:
    """The pixels from 0 to 255. The channels are averaged unless `in_colour` is set."""
    pixels = image if in_colour else np.atleast_3d(image).mean(axis=-1)
    white = 255 if pixels.max() > 2 else 1
    return (255 * np.clip(pixels / white, 0, 1)).round().astype(np.uint8)


def _has_colour(image: Array) -> bool:
    return image.shape[2:] == (3,)


@lru_cache(maxsize=16)  # every frame of a map has the same three
def _as_png(values: bytes, shape: tuple[int, ...]) -> str:
    pixels = np.frombuffer(values, np.uint8).reshape(shape)
    zoom = math.ceil(THUMBNAIL / max(shape[:2]))  # browsers blur small images
    file = io.BytesIO()
    Image.fromarray(pixels.repeat(zoom, axis=0).repeat(zoom, axis=1)).save(file, "PNG")
    return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()


def thumbnail(image: Array, x: float, y: float, width: float, height: float) -> dict[str, Any]:
    """An entry for `layout.images`, centred on (x, y)."""
    pixels = _bytes(image, in_colour=_has_colour(image))
    source = _as_png(pixels.tobytes(), pixels.shape)
    place = {"xref": "x", "yref": "y", "x": x, "y": y, "sizex": width, "sizey": height}
    return {"source": source, "xanchor": "center", "yanchor": "middle"} | place


def _square(traces: list[Trace], **layout: Any) -> Figure:
    height, width = traces[0]["z"].shape
    across = HIDDEN | {"range": [-0.5, width - 0.5], "constrain": "domain", "fixedrange": True}
    return figure(traces, across, across | {"range": [height - 0.5, -0.5], "scaleanchor": "x"}, 340, **layout)


def _pixels(image: Array, **more: Any) -> Trace:
    grey = {"colorscale": theme.PIXELS, "zmin": 0, "zmax": 255, "showscale": False}
    return {"type": "heatmap", "z": _bytes(image), "hoverinfo": "none"} | grey | more


def picture(image: Array) -> Figure:
    if not _has_colour(image):
        return _square([_pixels(image)])
    height, width = image.shape[:2]
    in_colour = thumbnail(image, (width - 1) / 2, (height - 1) / 2, width, height) | {"sizing": "stretch"}
    return _square([_pixels(image)], images=[in_colour | {"layer": "above"}])  # the grey one beneath takes the clicks


def _outlines(segments: Array) -> Trace:
    """A short line wherever a pixel and the one below it, or beside it, lie in different segments."""
    below = np.argwhere(segments[1:] != segments[:-1])
    beside = np.argwhere(segments[:, 1:] != segments[:, :-1])
    ends = [
        below[:, None] + np.array([[0.5, -0.5], [0.5, 0.5], [np.nan, np.nan]]),
        beside[:, None] + np.array([[-0.5, 0.5], [0.5, 0.5], [np.nan, np.nan]]),
    ]
    down, across = np.concatenate(ends).reshape(-1, 2).T
    return line(across, down, colour="rgba(160,160,160,0.45)", width=1, **SILENT)


def overlay(image: Array, weights: Array, title: str, segments: Array | None = None) -> Figure:
    """Draw signed weights over an image. They are shaped like it, or there is one for each of `segments`."""
    if segments is not None:
        weights = weights[segments]
    values = np.atleast_3d(weights).sum(axis=-1)  # over a pixel's channels
    top = float(np.abs(values).max()) or 1.0
    traces = [_pixels(0.75 * image), heat(values)]
    if segments is not None:
        traces.append(_outlines(segments))
    return _square(traces, coloraxis=colour_bar(title, theme.SIGNED_OVERLAY, -top, top))


def spotlight(image: Array, amounts: Array) -> Figure:
    """Draw one unsigned amount a pixel in yellow over an image."""
    own_colours = {"coloraxis": None, "colorscale": LOOKED_AT, "zmin": 0, "zmax": amounts.max(), "showscale": False}
    return _square([_pixels(0.5 * image), heat(amounts, **own_colours)])


def pixel_label(shape: tuple[int, ...], position: int, name: str) -> dict[str, Any]:
    """An arrow to the pixel at a position of the flattened image."""
    down, across, *_ = np.unravel_index(position, shape)
    towards_middle = {"ax": 30 if across < shape[1] / 2 else -30, "ay": 26 if down < shape[0] / 2 else -26}
    arrow = {"showarrow": True, "arrowcolor": "#ffffff", "arrowwidth": 1.5, "standoff": 3}
    return note(int(across), int(down), name, **ON_IMAGE, **arrow, **towards_middle)


def segment_numbers(segments: Array, labels: Array) -> list[dict[str, Any]]:
    middles = {label: np.argwhere(segments == label).mean(axis=0) for label in labels}
    return [note(across, down, str(label), **ON_IMAGE) for label, (down, across) in middles.items()]


def gallery(images: Sequence[Array] | Array, labels: Sequence[str], columns: int, samples: Any = None) -> Figure:
    """Draw images in rows, with a label under each. With `samples`, a click reports the image's sample."""
    pitch = 1.2 + 0.2 * max(label.count("\n") for label in labels)
    down, across = np.divmod(np.arange(len(images)), columns)
    targets = dots(across, -pitch * down, size=50, opacity=0, more={"hoverinfo": "none", "hovertemplate": None})
    traces = [targets]
    if samples is not None:
        targets["customdata"] = samples
        traces.append(targets | {"y": -pitch * down - pitch / 2 + 0.05})  # on the labels
    places = list(zip(across, -pitch * down, strict=True))
    return figure(
        traces,
        HIDDEN | {"range": [-0.5, columns - 0.5], "fixedrange": True},
        HIDDEN | {"range": [0.45 - pitch * (down.max() + 1), 0.45], "fixedrange": True},
        int(115 * pitch * (down.max() + 1)),
        images=[
            thumbnail(image, x, y + 0.42, 0.86, 0.84) | {"yanchor": "top"}
            for image, (x, y) in zip(images, places, strict=True)
        ],
        annotations=[
            note(x, y - 0.42, label, yanchor="top", font={"size": 12})
            for label, (x, y) in zip(labels, places, strict=True)
        ],
        meta={"min_width": 85 * columns},
    )


def outline_image(chart: Figure, position: int) -> None:
    """Mark one image of a `gallery` as chosen."""
    x = chart["data"][0]["x"][position]
    y = chart["data"][0]["y"][position]
    chart["layout"]["shapes"] = [outline((x - 0.46, x + 0.46), (y - 0.42, y + 0.43))]


def relative(weights: Array) -> Array:
    return weights / (np.abs(weights).max() or 1)


def picture_grid(
    pictures: Sequence[Sequence[Array]], labels: pd.DataFrame, *, beside: bool, row_height: int, essential: list[int]
) -> Figure:
    """A table of pictures. `labels` names its rows and columns, and has a text to go beside or under each picture.

    A narrow card shows only the `essential` columns.
    """
    chart = _grid(pictures, labels, beside, row_height)
    fewer = labels.iloc[:, essential].rename(columns=lambda name: name.replace(" × ", "\n× "))
    compact = _grid([[row[column] for column in essential] for row in pictures], fewer, False, row_height)
    return with_compact(chart, compact, NARROWEST)


def _grid(pictures: Sequence[Sequence[Array]], labels: pd.DataFrame, beside: bool, row_height: int) -> Figure:
    rows, columns = labels.shape
    wide, tall = (0.62, 0.94) if beside else (0.92, 0.8)
    thumbnails = []
    notes = []
    for down, across in np.ndindex(rows, columns):
        cell = thumbnail(pictures[down][across], across, down, wide, tall)
        text = labels.iloc[down, across]
        if beside:
            cell |= {"xanchor": "right", "x": across + 0.15}
            notes.append(note(across + 0.17, down, text, xanchor="left"))
        else:
            cell |= {"yanchor": "bottom", "y": down + 0.32}
            notes.append(note(across, down + 0.32, text, yanchor="top"))
        thumbnails.append(cell)

    still = {"fixedrange": True, "ticks": "", "showline": False}
    top = labelled("", list(labels.columns), range=[-0.5, columns - 0.5], side="top", tickangle=0, **still)
    side = labelled("", list(labels.index), range=[rows - 0.45, -0.5], **still)
    frame = dots([0], [0], opacity=0, more=SILENT)  # axes need a trace
    return figure([frame], top, side, 45 + row_height * rows, images=thumbnails, annotations=notes)
