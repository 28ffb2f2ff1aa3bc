"""The model's most confident test samples: a table's rows as bars, and images and texts as themselves."""

from functools import singledispatch

import numpy as np
import pandas as pd

from lincore.data.dataset import Dataset
from lincore.data.modality import Images, Modality
from lincore.data.texts import Texts
from lincore.figures import charts, images, sentences
from lincore.figures.theme import CHOSEN, PAPER, Figure
from lincore.words import number, percent


def _short(name: str) -> str:
    return name if len(name) <= 16 else f"{name[:15]}…"


@singledispatch
def confident_samples(modality: Modality, data: Dataset, table: pd.DataFrame, selected: int) -> tuple[Figure, int]:
    """A figure of the first test samples that `table` lists, with the selected one outlined, and how many it shows."""
    rows = table.head(10)
    labels = [f"{sample}: {_short(row['true class'])} → {_short(row['predicted'])}" for sample, row in rows.iterrows()]
    title = "P(predicted class)" if data.has_probabilities else "score(predicted class)"
    confidence = rows["confidence"].set_axis(labels)
    chart = charts.bars(confidence, title, "sample: true → predicted", shares=data.has_probabilities)
    (bars,) = chart["data"]
    bars["customdata"] = rows.index
    bars["marker"]["line"] = {"color": CHOSEN, "width": np.where(rows.index == selected, 4, 0)}
    # Plotly reports no click on an axis. So the labels lie on the bars, and a click anywhere in a row counts.
    look = {"xanchor": "left", "xshift": 5, "bgcolor": PAPER, "borderpad": 0, "font": {"size": 12}}
    chart["layout"]["annotations"] = [charts.note(0, row, label, **look) for row, label in enumerate(labels)]
    chart["layout"]["yaxis"] |= {"showticklabels": False, "ticks": ""}
    chart["layout"]["hovermode"] = "y"
    return chart, len(rows)


@confident_samples.register
def _as_gallery(modality: Images, data: Dataset, table: pd.DataFrame, selected: int) -> tuple[Figure, int]:
    rows = table.head(12)
    write = percent if data.has_probabilities else number
    labels = [f"{row['true class']} →\n{row['predicted']}\n{write(row['confidence'])}" for _, row in rows.iterrows()]
    chart = images.gallery(modality.columns.decode(data.test[rows.index]), labels, 4, rows.index)
    if selected in rows.index:
        images.outline_image(chart, list(rows.index).index(selected))
    return chart, len(rows)


@confident_samples.register
def _as_list(modality: Texts, data: Dataset, table: pd.DataFrame, selected: int) -> tuple[Figure, int]:
    rows = table.head(5)
    write = percent if data.has_probabilities else number
    headings = [
        f"{sample}: {_short(row['true class'])} → {_short(row['predicted'])}, {write(row['confidence'])}"
        for sample, row in rows.iterrows()
    ]
    outlines = {"color": CHOSEN, "width": np.where(rows.index == selected, 4, 0)}
    texts = modality.columns.decode(data.test[rows.index])
    return sentences.listed(headings, texts, 78, rows.index, outlines), len(rows)
