"""A decision tree, drawn from the top down with one row's path lit. A deep tree shows its top and that path."""

import textwrap
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from lincore.figures import charts, maps
from lincore.figures.theme import INK, MUTED, PAPER, Figure, Trace, class_colour
from lincore.methods.simple_models.surrogate import SurrogateTree
from lincore.methods.simple_models.trees import Node
from lincore.words import number

TOP = 3  # levels of questions that are drawn in full: eight boxes fit under them
LEVEL = 78  # pixels
LINE = 22
LIT = "#6C63D9"
WIDEST = (60, 44, 26, 15)  # letters in a box's line, at each level


def answer(node: Node, classes: Sequence[str]) -> str:
    return classes[int(node.value.argmax())] if classes else number(node.value[0])


def counts(node: Node, classes: Sequence[str]) -> str:
    """A node's rows in each class. For many classes, or fractional counts, it gives the largest share instead."""
    rows = f"{node.rows:,} {'row' if node.rows == 1 else 'rows'}"
    if not classes:
        return rows
    by_class = node.value * node.rows
    if len(classes) > 3 or not np.allclose(by_class, by_class.round(), atol=1e-3):
        return f"{node.value.max():.0%} of {rows}"
    return " / ".join(f"{count:,.0f}" for count in by_class)


def _tint(node: Node, classes: Sequence[str], values: Sequence[float]) -> str:
    """A class's colour, stronger where it is purer. For a regression, stronger where the value is higher."""
    if classes:
        colour = class_colour(int(node.value.argmax()))
        strength = (node.value.max() * len(classes) - 1) / max(1, len(classes) - 1)
    else:
        colour = "#6f96b0"
        strength = (node.value[0] - min(values)) / (np.ptp(values) or 1)
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{0.1 + 0.5 * np.clip(strength, 0, 1):.2f})"


def _box_text(node: Node, classes: Sequence[str]) -> str:
    widest = WIDEST[node.depth]
    said = charts.shortened(answer(node, classes), widest)
    if node.question is None:
        return f"{said}\n{counts(node, classes)}"
    if node.depth == TOP:
        return f"{said} …\n{counts(node, classes)}"
    asked = str(node.question)
    if len(asked) > widest:
        asked = "\n".join(charts.shortened(part, widest) for part in (node.question.feature, f"{node.question.test}?"))
    below = counts(node, classes) if classes else f"{counts(node, classes)}, mean {said}"
    return f"{asked}\n{below}"


def _boxes(x: float, y: float, text: str, hover: str, tint: str, is_lit: bool) -> list[dict[str, Any]]:
    """A node's box, as two notes. The lower one hides the lines, which would show through the tint."""
    border = {"bordercolor": LIT if is_lit else MUTED, "borderwidth": 3 if is_lit else 1, "borderpad": 3}
    box = charts.note(x, y, text, font={"size": 12}, **border)
    return [box | {"bgcolor": PAPER}, box | {"bgcolor": tint, "hovertext": hover}]


def _places(nodes: Sequence[Node]) -> dict[int, float]:
    """The x position, from 0 to 1, of each top node. A node has half its parent's room, so no boxes overlap."""
    places = {0: 0.5}
    for index, node in enumerate(nodes):  # a parent comes before its children
        if index in places and node.question and node.depth < TOP:
            step = 0.5 ** (node.depth + 2)
            places[node.yes] = places[index] - step
            places[node.no] = places[index] + step
    return places


def _path_lines(
    nodes: Sequence[Node], path: Sequence[int], classes: Sequence[str], x: float, y: float, values: Sequence[float]
) -> tuple[Trace, list[dict[str, Any]]]:
    """One line for each question on the path, with its answer and the rows that are left."""
    notes = []
    for line, (above, below) in enumerate(pairwise(path)):
        node = nodes[below]
        reply = "yes" if nodes[above].yes == below else "no"
        asked = str(nodes[above].question)
        left = counts(node, classes) if node.question else f"{answer(node, classes)}, {counts(node, classes)}"
        text = f"{charts.shortened(asked, 40)} {reply} → {left}"
        boxes = _boxes(x, y + line * LINE, text, asked, _tint(node, classes, values), is_lit=True)
        notes += [box | {"borderwidth": 1.5, "borderpad": 1} for box in boxes]
    return charts.line([x, x], [y, y + (len(path) - 2) * LINE], "", LIT, width=4, **charts.SILENT), notes


def _on_blank_axes(traces: list[Trace], notes: list[dict[str, Any]], depth: float, classes: Sequence[str]) -> Figure:
    keys = maps.class_keys(range(len(classes)), tuple(classes))
    across = charts.axis("", charts.HIDDEN, range=[0, 1], fixedrange=True)
    down = charts.axis("", charts.HIDDEN, range=[depth + 26, -26], fixedrange=True)
    return charts.figure(traces + keys, across, down, int(depth) + 100, annotations=notes)


def diagram(nodes: Sequence[Node], classes: Sequence[str], path: Sequence[int] = ()) -> Figure:
    """Draw a tree. A box's counts are in the order of `classes`, which is empty for a regression."""
    places = _places(nodes)
    values = [nodes[index].value[0] for index in places]
    edges: dict[bool, list[list[float]]] = {False: [], True: []}
    notes = []
    for index, x in places.items():
        node = nodes[index]
        y = node.depth * LEVEL
        edges[index in path] += [[x, y], [np.nan, np.nan]]
        for reply, child in (("yes", node.yes), ("no", node.no)):
            if child in places:
                edges[child in path] += [[x, y], [places[child], y + LEVEL], [np.nan, np.nan]]
                middle = ((x + places[child]) / 2, y + 0.53 * LEVEL)
                notes.append(charts.note(*middle, reply, bgcolor=PAPER, borderpad=0, font={"size": 12, "color": INK}))
        hover = textwrap.fill(f"{node.question or ''} {node.rows:,} rows: {answer(node, classes)}".strip(), 60)
        notes += _boxes(x, y, _box_text(node, classes), hover, _tint(node, classes, values), index in path)

    levels = max(nodes[index].depth for index in places)
    depth = levels * LEVEL
    traces = []
    if len(path) > TOP + 1:
        x = float(np.clip(places[path[TOP]], 0.25, 0.75))
        edges[True] += [[places[path[TOP]], depth], [places[path[TOP]], depth + 38], [x, depth + 38]]
        spine, lines = _path_lines(nodes, path[TOP:], classes, x, depth + 38, values)
        traces.append(spine)
        notes += lines
        depth = lines[-1]["y"]
    if edges[False]:
        traces.append(charts.line_through(np.array(edges[False]), "", MUTED, width=1.5, **charts.SILENT))
    if path:
        traces.append(charts.line_through(np.array(edges[True]), "selected sample", LIT, width=4, **charts.SILENT))
    chart = _on_blank_axes(traces, notes, depth, classes)

    if len(path) < 2:
        return chart
    spine, lines = _path_lines(nodes, path, classes, 0.5, 0, values)  # a narrow card has room for the path alone
    return charts.with_compact(chart, _on_blank_axes([spine], lines, lines[-1]["y"], classes), 220 * levels)


def surrogate(result: SurrogateTree) -> Figure:
    chart = diagram(result.nodes, [f"class {index}" for index in range(result.class_count)])
    heading = charts.note(0, 0, f"fidelity {number(result.fidelity)}", xanchor="left")
    chart["layout"]["annotations"].append(heading)
    return chart
