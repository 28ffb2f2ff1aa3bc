"""Gradient methods on the selected sample: where they start from, and all of them side by side on the logit."""

from contextlib import suppress
from functools import singledispatch

import numpy as np
import pandas as pd

from lincore.data.modality import Images, Modality
from lincore.figures.theme import Figure
from lincore.methods.gradients.grad_cam import grad_cam
from lincore.methods.gradients.saliency_check import SaliencyCheck, saliency_check
from lincore.methods.gradients.smoothgrad import COPIES
from lincore.methods.tables import column_mean
from lincore.panels.displays import Display
from lincore.panels.explaining import largest
from lincore.panels.kit import Array, Dataset, Experiment, NotApplicable, Sample, cached, charts
from lincore.topics.gradients import figures
from lincore.topics.gradients.settings import Settings
from lincore.words import number

BASELINES = {"mean": "the {} mean", "zero": "all zeros", "maximum": "the {} maximum"}
MOST_FEATURES = 6


def movable(data: Dataset, row: Array) -> Array:
    return data.columns.numeric & ~np.isnan(row)


def has_numeric_input(run: Experiment, settings: Settings) -> None:
    if not movable(run.data, run.edited_row(settings)).any():
        raise NotApplicable("A gradient is a slope along a number, and this sample has only text and blanks.")


def held_note(data: Dataset, sample: Sample) -> str:
    if movable(data, sample.row).all():
        return ""
    return "Text and blanks stay as they are, and get 0."


def baseline_for(data: Dataset, sample: Sample, name: str) -> Array:
    values = np.zeros(len(data.ranges))
    if name == "mean":
        values = column_mean(data.train)
    if name == "maximum":
        values = data.ranges[:, 1]
    return np.where(movable(data, sample.row), values, sample.row)


def copies_for(data: Dataset) -> int:
    return 20 if data.modality.is_huge else COPIES


def logit_name(run: Experiment, class_index: int) -> str:
    """The name of a class's logit. A regressor's value and a classifier's score keep their own names."""
    if run.data.is_regression or not run.data.has_probabilities:
        return run.output_name(class_index)
    return f"logit({run.data.classes[class_index]})"


@singledispatch
def comparison_figure(modality: Modality, display: Display, table: pd.DataFrame, title: str) -> Figure:
    """Draw the methods side by side. `table` has a column for each, in the same unit."""
    shown = table.set_axis(display.players()).iloc[largest(table.abs().max(axis=1), MOST_FEATURES)]
    chart = charts.bars(shown.rename(columns=lambda name: f"{name}: sum {number(table[name].sum())}"), title)
    return charts.without_numbers(chart)


@comparison_figure.register
def _with_grad_cam(modality: Images, display: Display, table: pd.DataFrame, title: str) -> Figure:
    image = modality.as_input(display.sample.row)
    cam = None
    if display.run.model.network is not None:
        with suppress(NotApplicable):
            cam = grad_cam(display.run.model, image, class_index=display.sample.class_index)
    values = {f"{name}\nsum {number(table[name].sum())}": modality.as_input(table[name].to_numpy()) for name in table}
    return figures.on_one_scale(image, values, title, cam)


@cached
def saliency_check_for(run: Experiment, sample: Sample) -> SaliencyCheck:
    return saliency_check(run.model, run.as_input(sample.row), class_index=sample.class_index, random_state=run.seed)
