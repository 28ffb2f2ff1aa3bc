"""How the methods' contributions are drawn side by side, for each modality."""

from functools import singledispatch

import numpy as np
import pandas as pd

from lincore.figures import charts, images, theme
from lincore.figures.images import RELATIVE, relative
from lincore.methods.gradients.integrated import input_gradient
from lincore.methods.ranking import differs
from lincore.methods.tables import column_spread
from lincore.panels.displays.base import Display, Shown
from lincore.panels.displays.images import ImageDisplay
from lincore.panels.displays.texts import TextDisplay
from lincore.panels.explaining import largest, shown_note
from lincore.topics.lime.steps import LimeOptions, lime_slopes
from lincore.topics.shapley.steps import shapley_for
from lincore.words import sentences

MOST_COMPARED = 6


@singledispatch
def show_methods(display: Display, table: pd.DataFrame, options: LimeOptions) -> Shown:
    """`table` has one row a part and one column a method. A table's contributions stand beside its slopes."""
    fit = lime_slopes(display.run, display.sample, options)
    slopes = pd.DataFrame({"LIME": np.where(fit.is_slope, fit.weights, 0.0)}, table.index)
    if "gradient" in table:
        gradient = input_gradient(display.run.model, display.sample.row, class_index=display.sample.class_index)
        slopes["gradient"] = gradient * column_spread(display.run.data.train)
    order = largest(table["Shapley"], MOST_COMPARED)
    figure = charts.bars(table.iloc[order], f"added to {display.sample.output_name}")
    finding = ""
    # A number that another seed could reverse has no sign to oppose.
    shapley = shapley_for(display.run, display.sample, options.off)
    is_sure = np.array([differs(*pair) for pair in zip(slopes["LIME"], fit.weight_errors, strict=True)])
    is_sure &= [differs(*pair) for pair in zip(shapley.values, shapley.errors, strict=True)]
    opposed = int((is_sure & (slopes["LIME"] * table["Shapley"] < 0)).sum())
    if fit.is_slope.any():
        right = charts.bars(slopes.iloc[order], "change for +1 SD", palette=theme.SERIES[1:])  # as on the left
        figure = charts.side_by_side({"Contributions": figure, "Slopes": right}, share_y=True)
    if opposed:
        finding = (
            f"A slope answers another question: LIME's has the opposite sign to the Shapley value for {opposed} "
            f"of {fit.is_slope.sum()} numeric features."
        )
    details = sentences(
        options.discretize and "LIME's contributions come from quartile bins, and its slopes from a fit without.",
        shown_note(len(table), MOST_COMPARED),
    )
    return Shown(charts.without_numbers(figure), finding, details, slopes.add_suffix(" slope"), {"opposed": opposed})


@show_methods.register
def _on_image(display: ImageDisplay, table: pd.DataFrame, options: LimeOptions) -> Shown:
    parts = {}
    for name in table:
        values = relative(table[name].to_numpy())
        if name == "attention":
            parts["attention (yellow)"] = images.spotlight(display.image, values[display.segments])
        else:
            parts[name] = images.overlay(display.image, values, RELATIVE, display.segments)
            parts[name]["layout"]["annotations"] = images.segment_numbers(display.segments, largest(table[name], 1))
    details = "Gradients are summed by superpixel. Each map numbers its strongest."
    return Shown(charts.side_by_side(parts, gap=0.02, row_height=300), display.all_off_note(), details)


@show_methods.register
def _on_text(display: TextDisplay, table: pd.DataFrame, options: LimeOptions) -> Shown:
    figure = charts.bars(table.iloc[largest(table["Shapley"], MOST_COMPARED)], f"added to {display.sample.output_name}")
    details = sentences(
        "Deleting a word alone leaves all the others in place, so it finds little where the model is sure.",
        shown_note(len(table), MOST_COMPARED),
    )
    return Shown(charts.without_numbers(figure), details=details)
