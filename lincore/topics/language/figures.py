"""Grids of layers and tokens, the path of one patch, and a steered text."""

import textwrap
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd

from lincore.base import Array
from lincore.figures import charts, chords, theme
from lincore.figures.theme import INK, MUTED, RAISES, SERIES, Figure
from lincore.methods.language.heads import Head, HeadScores
from lincore.methods.language.patching import Patching
from lincore.words import percent

ROW = 17  # the least height of a row with a label, in pixels
LINE = 32  # the height of a line of steered text, on a projector
LEAST_HEIGHT = 300
MOST_WRITTEN = 30  # cells. In a larger grid, only those that stand out show their numbers
NOTABLE = 0.2
PALE = [[0, "#f2f5f7"], [1, "#6fa8d0"]]  # black type can be read on all of it


def shown(token: str) -> str:
    """A token as a label. Its first space is left out, and other blanks and control characters become visible."""
    text = (token.removeprefix(" ") or token).replace("\n", "↵").replace(" ", "␣")
    return charts.shortened("".join(letter if letter.isprintable() else "�" for letter in text), 12) or "∅"


def _token_axis(title: str, tokens: Sequence[str], **more: Any) -> dict[str, Any]:
    is_short = max(map(len, tokens)) <= 3
    return charts.labelled(title, tokens, tickangle=0 if is_short else -60, **more)


def _rows(title: str, labels: Sequence[Any]) -> dict[str, Any]:
    return charts.labelled(title, labels, range=[len(labels) - 0.5, -0.5])


def _height(rows: int, row: int = ROW, least: int = LEAST_HEIGHT) -> int:
    """No more than the rows need, so that the caption stays on a projector's screen."""
    return max(least, 90 + row * rows)


def _cells(values: Array, written: Any = None, **more: Any) -> theme.Trace:
    """Shares as a heatmap. `written` replaces the numbers in its cells."""
    if written is None:
        is_written = (abs(values) >= NOTABLE) | ((values.size <= MOST_WRITTEN) & (values.shape[1] <= 4))
        unit = "%" if values.shape[1] <= 4 else ""
        numbers = [[f"{round(100 * value)}{unit}".replace("-", "−") for value in row] for row in values]
        written = np.where(is_written, numbers, "")
    look = {
        "text": written,
        "texttemplate": "%{text}",
        "textfont": {"size": 16 if len(values) <= 4 else 12},
        "xgap": 1,
        "ygap": 1,
    }
    return charts.heat(values, **look, **charts.hover([[percent(value) for value in row] for row in values])) | more


def _outline(cell: tuple[int, int], colour: str = RAISES) -> dict[str, Any]:
    row, column = cell
    return charts.rectangle([column - 0.5, column + 0.5], [row - 0.5, row + 0.5], line={"color": colour, "width": 3})


def _share_bar(title: str) -> dict[str, Any]:
    return charts.colour_bar(title, theme.AMOUNT, 0, 1, **charts.SHARE)


def attention(tokens: Sequence[str], pattern: Array, name: str, next_token: pd.DataFrame) -> Figure:
    """A head's attention, and beside each row the probability that the model gives to the real next token."""
    labels = [shown(token) for token in tokens]
    seen = np.where(np.tri(len(tokens), dtype=bool), pattern, np.nan)
    hints = [
        [f"{a} → {b}: {percent(share)}" for b, share in zip(labels, row, strict=True)]
        for a, row in zip(labels, pattern, strict=True)
    ]
    cells = charts.heat(seen, xgap=1, ygap=1, hoverongaps=False, **charts.hover(hints))
    down = _rows("this token…", labels)
    grid = charts.figure([cells], _token_axis("…looks at this one", labels), down, coloraxis=_share_bar("attention"))

    *before, now = next_token.columns
    rows = range(len(next_token))
    bar = {"type": "bar", "orientation": "h", "x": next_token[now], "y": rows, "marker": {"color": SERIES[0]}}
    traces = [bar | charts.named(now) | charts.hover([percent(share) for share in next_token[now]])]
    for column in before:
        hover = charts.hover([percent(share) for share in next_token[column]]) | {"cliponaxis": False}
        traces.append(charts.dots(next_token[column], rows, column, INK, 7, hover, symbol="diamond"))
    across = charts.axis("its probability", charts.SHARE, range=[0, 1], tickvals=[0, 1], tickangle=0)
    bars = charts.figure(traces, across, _rows("", [*labels[1:], ""]))

    parts = {f"Head {name}": charts.own_colours(grid), "Next token": bars}
    height = _height(len(tokens), row=13, least=285)
    domains = [[0, 0.66], [0.71 + 0.012 * min(8, max(map(len, labels))), 0.98]]
    return charts.side_by_side(parts, row_height=height, narrowest=max(300, 22 * len(tokens)), domains=domains)


def head_scores(scores: HeadScores, chosen: Head, off: Collection[Head]) -> Figure:
    def grid(values: Array) -> Figure:
        layers, heads = values.shape
        crosses = [
            {"type": "line", "xref": "x", "yref": "y", "line": {"color": RAISES, "width": 2}}
            | {"x0": head - 0.5, "x1": head + 0.5, "y0": layer - side, "y1": layer + side}
            for layer, head in off
            for side in (-0.5, 0.5)
        ]
        cells = _cells(values) if heads <= 4 else _cells(values, texttemplate=None)
        for head in off:  # a cross stands in place of its number
            cells["text"][head] = ""
        across = charts.axis("head", dtick=1 if heads <= 4 else 2, showgrid=False, zeroline=False, tickangle=0)
        marks: dict[str, Any] = {
            "shapes": [_outline(chosen, SERIES[0]), *crosses],
            "coloraxis": _share_bar("share of its attention"),
        }
        return charts.figure([cells], across | {"range": [-0.5, heads - 0.5]}, _rows("layer", range(layers)), **marks)

    parts = {"Previous token": grid(scores.previous), "Induction": grid(scores.induction)}
    return charts.side_by_side(parts, share_y=True, row_height=_height(len(scores.previous)), narrowest=280)


def lens(tokens: Sequence[str], top: Sequence[Sequence[str]], probability: Array) -> Figure:
    """The likeliest next token at each layer and position. The prompt is at the top, and flows down."""
    cells = _cells(probability, [[shown(token) for token in row] for row in top])
    cells["textfont"]["color"] = "#000000"
    widest = max(len(shown(token)) for row in (tokens, *top) for token in row)
    title = "the next token after… (darker is likelier)"  # a low card has no colour bar
    across = charts.labelled(title, [shown(token) for token in tokens], side="top", tickangle=0)
    down = _rows("", ["embedding", *(f"layer {layer}" for layer in range(len(top) - 1))])
    colours = charts.colour_bar("its probability", PALE, 0, 1, **charts.SHARE)
    chart = charts.figure([cells], across, down, _height(len(top) + 4), coloraxis=colours)
    chart["layout"]["meta"] = {"min_width": 150 + len(tokens) * (6 + 7 * widest)}
    return chart


def lens_by_layer(table: pd.DataFrame) -> Figure:
    names = [f"{layer}: {shown(token)}" for layer, token in table["top"].items()]
    return charts.bars(table["probability"].set_axis(names), "probability", "layer: its top token", shares=True)


def patching(result: Patching, chosen: tuple[int, int] | None = None) -> Figure:
    layers, columns = result.values.shape
    if result.part == "heads":
        across, rows = charts.labelled("head", range(columns), tickangle=0), "layer"
    else:
        pairs = zip(result.corrupted_tokens, result.clean_tokens, strict=True)
        labels = [shown(new) if old == new else f"{shown(old)}→{shown(new)}" for old, new in pairs]
        across, rows = _token_axis("position (corrupted→clean)", labels), "before layer"
    reach = max(1.0 if result.part == "residual" else 0.01, abs(result.values).max())
    colours = charts.colour_bar("restored", theme.SIGNED, -reach, reach, **charts.SHARE)
    marks: dict[str, Any] = {"coloraxis": colours, "shapes": [_outline(chosen, INK)] if chosen else []}
    height = _height(layers + 1, least=240)
    chart = charts.figure([_cells(result.values)], across, _rows(rows, range(layers)), height, **marks)
    chart["layout"]["meta"] = {"min_width": 130 + 26 * columns}
    return chart


def path(alphas: Array, restored: Array, estimate: float, widest: int) -> Figure:
    """What a patch restores on its way, beside the tangent and the chord. `widest` is the place of L's gap."""
    at, on_path, on_chord = alphas[widest], restored[widest], alphas[widest] * restored[-1]
    traces = [
        charts.line(alphas, restored, "model", INK),
        charts.line([0, 1], [0, estimate], "tangent", SERIES[0], "dash"),
        charts.line([1, 1], [estimate, restored[-1]], "its miss", SERIES[0], width=5),
        charts.line([0, 1], [0, restored[-1]], "chord", chords.CHORD, "dot"),
        charts.line([at, at], [on_chord, on_path], "L's gap", RAISES, width=5),
    ]
    low, high = min(0, estimate, restored.min()), max(0.01, estimate, restored.max())
    room = 0.05 * (high - low)
    up = charts.axis("restored", tickformat=".3~%", range=[low - room, high + room])
    return charts.figure(
        traces, charts.axis("α, from corrupted to clean", range=[-0.02, 1.03], dtick=0.25), up, LEAST_HEIGHT
    )


def one_line(text: str) -> str:
    return " ".join("".join(letter if letter.isprintable() else " " for letter in text.replace("\n", "↵")).split())


def steering(table: pd.DataFrame, strength: float, title: str, prompt: str) -> Figure:
    """The logit at every strength, under the text that the chosen one gives."""
    leaning = table["logit difference"]
    traces = [
        charts.line(leaning.index, leaning, "", INK),
        charts.dots([strength], [leaning[strength]], "", SERIES[0], 16),
    ]
    start = one_line(prompt)
    start = start if len(start) <= 36 else f"…{start[-35:]}"
    wrapped = table["text"].map(lambda text: textwrap.wrap(one_line(text) or "␣", 30, max_lines=3, placeholder="…"))
    room = int(wrapped.map(len).max())  # lines, for every strength, so that nothing jumps during a drag
    lines = [*wrapped[strength], *[" "] * room][:room]
    above = {"xref": "paper", "yref": "paper", "yanchor": "bottom"}
    written = [
        charts.note(0.5, 1, f"{start} …", font={"size": 15, "color": MUTED}, yshift=LINE * room + 4, **above),
        charts.note(0.5, 1, "\n".join(lines), font={"size": 18, "weight": 600}, **above),
    ]
    chart = charts.figure(traces, "strength", title, annotations=written)
    chart["layout"]["margin"]["t"] = LINE * room + 28
    return chart
