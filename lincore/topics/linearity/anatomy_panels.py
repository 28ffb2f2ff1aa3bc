"""L at one point of the map, and the numbers behind it."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from lincore.figures import charts, maps
from lincore.figures.chords import segment
from lincore.methods.linearity.mixing import AGGREGATIONS, Anatomy, bend
from lincore.methods.linearity.neighbourhoods import METHODS
from lincore.panels.kit import Array, Click, Experiment, View, panel
from lincore.panels.map.map import COLOURS, ModelMap, colours_for
from lincore.panels.map.measure import MEASURE, Measure, without_rounding
from lincore.topics.linearity import captions, figures, map_figures, point_steps
from lincore.topics.linearity.settings import Settings
from lincore.words import all_of, measured, sentences

MOST_PRINTED = 20  # outputs in a line of arithmetic


def _move_point(run: Experiment, settings: Settings, click: Click) -> Mapping[str, str]:
    low, high = ModelMap.of(run, settings).plane.bounds.T
    shares = np.clip((np.array([click.x, click.y]) - low) / (high - low), 0, 1)
    return {"point": settings.domains["point"].write(shares)}


@panel(
    "anatomy-map",
    "Where does it bend? Click to look inside",
    "linearity",
    *point_steps.POINT,
    *MEASURE,
    *COLOURS,
    on_click=_move_point,
    draws_map=True,
    names="Linearity map",
    on_text=True,
)
def anatomy_map(run: Experiment, settings: Settings) -> View:
    """The map of L, with the point that the other panels of this page take apart. Until you click, that point is the
    selected test sample."""
    model_map = ModelMap.of(run, settings)
    measure = Measure.of(settings)
    result = model_map.map(measure)
    place = point_steps.focus(model_map, settings)
    cell = model_map.nearest_cell(place)
    here = result.values.flat[cell]
    top = float(result.values.max())
    colours = colours_for(settings, top)

    layers = maps.bend_layers(model_map.plane, result, colours) + model_map.boundaries()
    labels = []
    if measure.method == "grid":
        layers.append(maps.box_round_star(place, model_map.reach(measure), "neighbourhood"))
        labels.append(map_figures.reach_label(*captions.reach_texts(model_map, measure)))
    layers += maps.draggable(model_map.plane, place, "the point", "point")
    figure = model_map.figure(
        layers, mark_sample=False, coloraxis=colours.bar(measure.title(run.data)), annotations=labels
    )

    if result.saturated.flat[cell]:
        found = point_steps.SATURATED
    elif top == 0:
        found = captions.all_flat(model_map, measure)
    else:
        found = f"At the star, L is {measured(here)}. Where the map is brightest, it is {measured(top)}."
    caption = sentences(found, captions.caveat(model_map, measure), captions.held_note(settings))
    table = partial(result.to_frame, *model_map.plane.labels)
    return View(figure, table, caption, details=captions.details(model_map, measure), largest=top, here=here)


def _printed(values: Array, smallest: float) -> str:
    """With enough decimals to work out a difference as small as `smallest` to four digits."""
    decimals = max(0, 4 - math.floor(math.log10(smallest or np.abs(values).max() or 1)))
    texts = [np.format_float_positional(round(value, decimals) + 0.0, trim="-") for value in values.tolist()]
    if len(texts) > MOST_PRINTED:
        texts = [*texts[:MOST_PRINTED], f"… {len(texts) - MOST_PRINTED} more"]
    return f"({', '.join(texts)})"


def _working(parts: Anatomy, pair: int, gaps: Array, agg: str, alpha: float) -> str:
    """The arithmetic behind L, one line a step."""
    gap = gaps[pair]
    chord = parts.chord[0, pair]
    at_mixed = parts.at_mixed[0, pair]
    difference = _printed(chord - at_mixed if gap else np.zeros_like(chord), gap)
    if agg == "pairwise":
        x = parts.x[0]
        v = parts.neighbours[0, pair]
        move = np.abs(v - x)
        step = move[move > 0].min() if move.any() else 0
        steps = {
            "x": _printed(x, step),
            "v": _printed(v, step),
            "M(x)": _printed(parts.at_x[0], gap),
            "M(v)": _printed(parts.at_neighbours[0, pair], gap),
            f"{1 - alpha:g}·M(x) + {alpha:g}·M(v)": _printed(chord, gap),
            f"M({1 - alpha:g}·x + {alpha:g}·v)": _printed(at_mixed, gap),
            "difference": difference,
            "gap = ‖difference‖": measured(gap),
            f"L = mean of {len(gaps)} gaps": measured(gaps.mean()),
        }
    else:
        count = parts.neighbours.shape[1]
        steps = {
            f"mean of {count} v": _printed(parts.mixed[0, 0], np.ptp(parts.neighbours[0], axis=0).min()),
            f"mean of {count} M(v)": _printed(chord, gap),
            "M(mean of v)": _printed(at_mixed, gap),
            "difference": difference,
            "L = ‖difference‖": measured(gap),
        }
    width = max(map(len, steps))
    return "\n".join(f"{name:>{width}} = {text}" for name, text in steps.items())


@panel(
    "anatomy",
    "What is L at this point made of?",
    "linearity",
    *point_steps.POINT,
    *MEASURE,
    "alpha",
    "pair",
    names="Superposition test; anatomy of L; convex combination",
    on_text=True,
)
def anatomy(run: Experiment, settings: Settings) -> View:
    """L = ‖ Σ αᵢ M(vᵢ) − M(Σ αᵢ vᵢ) ‖, with Σ αᵢ = 1. The first term mixes outputs and lies on the straight line. The
    second mixes inputs and lies on the model. With several outputs, each has its own gap, and the figure draws the
    widest. Together they count as the square root of the sum of their squares."""
    model_map = ModelMap.of(run, settings)
    measure = Measure.of(settings)
    parts = point_steps.dissect_cell(model_map, point_steps.focus(model_map, settings), measure, settings.alpha)
    gaps = without_rounding(parts.gaps[0], run.data)
    value = float(gaps.mean())
    pair = int(np.argsort(-gaps, kind="stable")[settings.pair - 1]) if measure.agg == "pairwise" else 0

    misses = np.abs(parts.chord[0, pair] - parts.at_mixed[0, pair]) if gaps[pair] else np.zeros(parts.at_x.shape[1])
    column = int(misses.argmax())
    output = measure.output_name(run.data, column)
    missed_by = measured(misses[column])
    if len(misses) > 1 and gaps[pair]:
        missed_by += f", and {all_of(len(misses))} outputs together by {measured(gaps[pair])}"
    labels = model_map.plane.labels
    reach = model_map.reach(measure) if measure.method == "grid" else None
    table = pd.DataFrame(parts.neighbours[0], columns=list(labels))

    if measure.agg == "pairwise":
        table.insert(2, "gap", gaps, allow_duplicates=True)
        outputs = point_steps.outputs_along(model_map, measure, parts.x[0], parts.neighbours[0, pair])
        chords = outputs[0] + point_steps.ALONG[:, None] * (outputs[-1] - outputs[0])
        distances = without_rounding(bend(chords, outputs), run.data)
        figure = figures.one_pair(
            figures.neighbourhood(parts, labels, reach, pair),
            segment(point_steps.ALONG, outputs[:, column], settings.alpha, misses[column], output),
            figures.magnified(point_steps.ALONG, distances, settings.alpha, gaps[pair], len(misses)),
        )
        caption = sentences(
            f"In this pair, {output} misses the straight line by {missed_by}.",
            f"The mean of {len(gaps)} such gaps is L = {measured(value)}.",
            settings.alpha != 0.5 and "The map uses α = ½, so its L may differ.",
        )
    else:
        left = figures.neighbourhood(parts, labels, reach)
        right = figures.cloud(parts, column, misses[column], labels[0], output)
        figure = charts.side_by_side({"The neighbourhood": left, "One output": right}, gap=0.16, narrowest=480)
        caption = (
            f"At the mean of {len(table)} neighbours, {output} misses the mean of their outputs by {missed_by}. "
            "That gap is L."
        )
    if point_steps.is_saturated(model_map, measure, parts):
        caption = point_steps.SATURATED
    details = sentences(
        "These are the map's cell nearest to the point, and the very neighbours that the map used.",
        captions.reach_note(model_map, measure),
    )
    return View(
        figure, table, caption, _working(parts, pair, gaps, measure.agg, settings.alpha), details=details, L=value
    )


@panel(
    "neighbourhoods",
    "Which neighbours, mixed how?",
    "linearity",
    *point_steps.POINT,
    *MEASURE,
    names="Neighbourhood sampling; grid or knn; pairwise or global",
)
def neighbourhoods(run: Experiment, settings: Settings) -> View:
    """`grid` moves each feature by whole steps, so its neighbours fill a box. `knn` takes real training rows, which may
    be far away where data is thin. `pairwise` mixes x with each neighbour; `global` mixes them all into one point."""
    model_map = ModelMap.of(run, settings)
    measure = Measure.of(settings)
    place = point_steps.focus(model_map, settings)
    box = model_map.reach(replace(measure, method="grid"))
    table = pd.DataFrame(0.0, pd.Index(METHODS, name="method"), list(AGGREGATIONS))
    drawings = {}
    for method in METHODS:
        for agg in AGGREGATIONS:
            parts = point_steps.dissect_cell(model_map, place, replace(measure, method=method, agg=agg))
            value = without_rounding(parts.values, run.data)[0]
            table.loc[method, agg] = value
            drawings[f"{method}, {agg}: L = {measured(value)}"] = figures.neighbourhood(
                parts, model_map.plane.labels, box
            )

    nearest = model_map.nearest_rows(parts.x[0], measure.samples)
    steps = (np.abs(nearest - parts.x[0]) / model_map.lattice.steps).max()
    if table.any(axis=None):
        least, most = (measured(value) for value in (table.min(axis=None), table.max(axis=None)))
        found = f"One point has an L from {least} to {most}, so compare L only under the same method and aggregation."
    else:
        found = "L is 0 at this point, whichever neighbours are mixed, and however."
    caption = sentences(
        found,
        f"The box reaches {measure.reach} steps;",
        f"the {len(nearest)} nearest {run.data.reference} rows reach {steps:.0f}.",
    )
    figure = charts.side_by_side(drawings, 2, share_y=True, row_height=200, narrowest=420)
    return View(figure, table, caption, details=model_map.view.note)
