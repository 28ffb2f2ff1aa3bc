"""Point out some training rows: among the others on a plane, as images, or in a list."""

import textwrap
from dataclasses import dataclass
from functools import singledispatch

import numpy as np
import pandas as pd

from lincore.base import Array
from lincore.data.dataset import Dataset, some_rows
from lincore.data.modality import Images, Modality, Table
from lincore.figures import charts, images
from lincore.figures.theme import CHOSEN, LOWERS, MUTED, PAPER, RAISES, Figure, Trace, class_colour
from lincore.words import number

MOST_POINTS = 400
MOST_NAMED = 6  # classes in the legend
LETTER = 6  # pixels
MOST_LISTED = 8
MOST_PICTURES = 20


@dataclass(frozen=True, eq=False)
class Marked:
    notes: pd.Series  # a few words on each marked row, by its number among the training rows
    name: str  # of the marks, in the legend
    labels: pd.Series  # of all rows that may be drawn: classes' names, or values
    plane: tuple[str, str]
    selected: int | None = None
    sample: Array | None = None  # a row to draw as a star
    effects: pd.Series | None = None  # of all rows on that sample. Points then show these, and not their class
    named: int | None = None  # the row that the caption speaks of


def label_text(label: object) -> str:
    return charts.shortened(label, 14) if isinstance(label, str) else number(float(label))  # type: ignore[arg-type]


@singledispatch
def marked_rows(modality: Modality, data: Dataset, marked: Marked) -> Figure:
    """A list, with the start of each row. A click on a row reports its number."""
    notes = marked.notes.head(MOST_LISTED)
    lines = [f"{row}: {note}".replace("\n", ", ") for row, note in notes.items()]
    whole = [_described(data, row) for row in notes.index]
    more = {"customdata": notes.index} | charts.hover(
        [textwrap.fill(charts.shortened(text, 400), 50) for text in whole]
    )
    colours = np.where(notes.index == marked.selected, CHOSEN, MUTED)
    look = {"xanchor": "left", "align": "left", "xshift": 12, "font": {"size": 12}}

    def drawn(letters: int) -> Figure:
        texts = [f"{line}\n{charts.shortened(text, letters)}" for line, text in zip(lines, whole, strict=True)]
        return charts.figure(
            [charts.dots(np.zeros(len(notes)), range(len(notes)), "", colours, 12, more)],
            charts.axis("", charts.HIDDEN, range=[-0.03, 1], fixedrange=True),
            charts.axis("", charts.HIDDEN, range=[len(notes) - 0.5, -0.5], fixedrange=True),
            420,
            annotations=[charts.note(0, place, text, **look) for place, text in enumerate(texts)],
        )

    return charts.with_compact(drawn(85), drawn(40), 85 * LETTER)


def _described(data: Dataset, row: int) -> str:
    sample = data.modality.as_input(data.train[row])
    return sample if isinstance(sample, str) else ", ".join(data.modality.part_names(data.train[row])[:4])


@marked_rows.register
def _as_gallery(modality: Images, data: Dataset, marked: Marked) -> Figure:
    notes = marked.notes.head(MOST_PICTURES)
    rows, labels, numbers = data.train[notes.index], list(notes), list(notes.index)
    if marked.sample is not None:
        rows, labels, numbers = np.vstack([marked.sample, rows]), ["the sample", *labels], [None, *numbers]

    def drawn(columns: int) -> Figure:
        chart = images.gallery(modality.columns.decode(rows), labels, columns, numbers)
        if marked.selected in notes.index:
            images.outline_image(chart, numbers.index(marked.selected))
        return chart

    longest = max(len(line) for label in labels for line in label.split("\n"))
    chart = drawn(5)
    chart["layout"] |= {"height": charts.HEIGHT, "meta": {"min_width": 5 * LETTER * longest, "compact": drawn(3)}}
    return chart


@marked_rows.register
def _on_plane(modality: Table, data: Dataset, marked: Marked) -> Figure:
    if not all(marked.plane):
        return marked_rows.dispatch(Modality)(modality, data, marked)
    axes = [data.columns.position(name) for name in marked.plane]
    others = marked.labels.index[some_rows(len(marked.labels), MOST_POINTS)]
    if marked.effects is not None:  # the strongest are drawn too, and last, so that they lie on top
        sizes = marked.effects.abs()
        others = sizes[others.union(sizes.nlargest(MOST_POINTS // 4).index)].sort_values(kind="stable").index
    shown = others.append(marked.notes.index.difference(others))
    fills = pd.DataFrame(data.train[:, axes]).median().to_numpy()  # a blank is drawn where the models put it

    def places(rows: Array) -> Array:
        return np.where(np.isnan(rows[:, axes]), fills, rows[:, axes])

    def points(rows: pd.Index, name: str, colour: str, size: object, **look: object) -> Trace:
        words = [marked.notes.get(row, label_text(marked.labels[row])).replace("\n", ", ") for row in rows]
        more = {"customdata": rows} | charts.hover(
            [f"row {row}: {word}" for row, word in zip(rows, words, strict=True)]
        )
        return charts.dots_at(places(data.train[rows]), name, colour, size, more, **look)

    edge = {"line": {"color": PAPER, "width": 0.5}}
    if marked.effects is not None:
        effects = marked.effects[shown]
        sizes = 5 + 17 * np.sqrt(effects.abs() / (effects.abs().max() or 1))
        sides = {"raises it": (shown[effects >= 0], RAISES), "lowers it": (shown[effects < 0], LOWERS)}
        traces = [
            points(rows, name, colour, sizes[rows].round(1).to_numpy(), opacity=0.7, **edge)
            for name, (rows, colour) in sides.items()
        ]
    elif data.classes:
        traces = [
            points(shown[marked.labels[shown] == name], name, class_colour(index), 8, opacity=0.85, **edge)
            | {"showlegend": len(data.classes) <= MOST_NAMED}
            for index, name in enumerate(data.classes)
        ]
        # A row of another class may lie at the same place, so the marked ones are drawn again on top.
        colours = [class_colour(index) for index in data.y_train[marked.notes.index]]
        traces.append(charts.dots_at(places(data.train[marked.notes.index]), "", colours, 8, charts.SILENT))
    else:
        traces = [points(shown, "training rows", MUTED, 7, opacity=0.6)]
    ringed = marked.notes.index if marked.selected is None else pd.Index([marked.selected])
    x, y = places(data.train[ringed]).T
    size = 17 if marked.selected is None else 28
    traces.append(charts.ring(x, y, marked.name, size))
    if marked.sample is not None:
        x, y = places(marked.sample[None])[0]
        traces.append(charts.star(x, y, "sample"))
    across, up = (charts.axis(name, zeroline=False) for name in marked.plane)
    chart = charts.figure(traces, across, up)
    if marked.named is not None:
        x, y = places(data.train[[marked.named]])[0]
        look = {"yanchor": "bottom", "yshift": 11, "bgcolor": PAPER, "borderpad": 0, "font": {"size": 12}}
        chart["layout"]["annotations"] = [charts.note(x, y, f"row {marked.named}", **look)]
    return chart


def training_labels(data: Dataset, rows: pd.Index) -> pd.Series:
    """These training rows' classes by name, or their values."""
    y = data.y_train[rows]
    return pd.Series(np.array(data.classes, dtype=object)[y] if data.classes else y, rows)
