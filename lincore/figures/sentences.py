"""Figures of texts: one with its words coloured, and several in a list."""

import textwrap
import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np

from lincore.base import Array
from lincore.figures import charts, theme
from lincore.figures.theme import Figure, Trace
from lincore.words import number

MOST_WORDS = 120  # that are drawn
LONGEST_WORD = 22  # letters
LETTERS = {"wide": 50, "narrow": 30, "close": 43}  # on a line
SMALL_LINES = {"narrow": 6, "close": 9}  # that a small card can hold
NARROW = 460  # pixels
FEWEST_LINES = 4  # so that a short sentence's boxes do not swell
PADDING = 1.2  # letters, in a word's box
SPACE = 0.35  # letters, between boxes


def coloured_words(words: Sequence[str], values: Array, title: str) -> Figure:
    """Red words raise the output and blue ones lower it. NaN has no colour."""
    values = np.asarray(values, dtype=float)
    limit = float(np.nanmax(np.abs(values), initial=0)) or 1.0
    shown = [charts.shortened(" ".join(word.split()), LONGEST_WORD) for word in words[:MOST_WORDS]]
    values = values[:MOST_WORDS]
    if len(words) > MOST_WORDS:
        shown.append(f"(and {len(words) - MOST_WORDS:,} more)")
        values = np.append(values, np.nan)
    chart, compact = _wrapped(shown, values, LETTERS["wide"]), _narrow(shown, values)
    for layout in (chart["layout"], compact["layout"]):
        layout["coloraxis"] = {"colorscale": theme.SIGNED_WORDS, "cmin": -limit, "cmax": limit, "showscale": False}
        layout["annotations"] = _key(title)
        layout["margin"] = {"l": 2, "r": 2, "t": 2, "b": 26}
    return charts.with_compact(chart, compact, NARROW)


def _key(title: str) -> list[dict[str, Any]]:
    """One line under the words, since a small card has no room for a colour bar."""
    below = {"xref": "x domain", "yref": "y domain", "yanchor": "top", "yshift": -4, "font": {"size": 12}}
    (_, blue), _, (_, red) = theme.SIGNED_WORDS
    return [
        charts.note(0, 0, "lowers", xanchor="left", bgcolor=blue, **below),
        charts.note(0.5, 0, charts.shortened(title, 32), **below),
        charts.note(1, 0, "raises", xanchor="right", bgcolor=red, **below),
    ]


def excerpt(text: str, letters: int, lines: int) -> str:
    """The text in lines of so many letters, and cut if it needs more of them."""
    flat = " ".join(text[: 4 * letters * lines].split())
    return textwrap.fill(flat, letters, max_lines=lines, placeholder=" …") or "(empty)"


def listed(
    headings: Sequence[str], texts: Sequence[str], letters: int, numbers: Any = None, outlines: Any = None
) -> Figure:
    """Texts under each other, each below its heading. A click on one tells its number.

    A line has so many `letters`, or fewer in a narrow card.
    """

    def at_width(letters: int) -> Figure:
        rows = {"type": "bar", "orientation": "h", "x": [1] * len(texts), "y": range(len(texts)), "width": 0.94}
        rows |= {"marker": {"color": "rgba(128,132,145,0.1)", "line": outlines}, "customdata": numbers}
        rows |= charts.hover([excerpt(text, 45, 12) for text in texts])
        look = {"xanchor": "left", "yanchor": "top", "xshift": 4, "align": "left"}
        notes = []
        for row, (heading, text) in enumerate(zip(headings, texts, strict=True)):
            notes.append(charts.note(0, row - 0.47, heading, font={"size": 12, "weight": 600}, **look))
            notes.append(charts.note(0, row - 0.17, excerpt(text, letters, 2), font={"size": 12}, **look))
        across = charts.HIDDEN | {"range": [0, 1], "fixedrange": True}
        down = charts.HIDDEN | {"range": [len(texts) - 0.5, -0.5], "fixedrange": True}
        return charts.figure([rows], across, down, 20 + 66 * len(texts), annotations=notes)

    return charts.with_compact(at_width(letters), at_width(50), 6 * letters)


def _narrow(words: list[str], values: Array) -> Figure:
    """A long sentence is set closer, in small type. Plotly would shrink it further, to fit a small card's lines."""
    usual, close = (_wrapped(words, values, LETTERS[name]) for name in ("narrow", "close"))
    if _lines(usual) <= SMALL_LINES["narrow"]:
        return usual
    if _lines(close) <= SMALL_LINES["close"]:
        for boxes in close["data"]:
            boxes |= {"constraintext": "none", "textfont": boxes["textfont"] | {"size": 12}}
    return close


def _lines(figure: Figure) -> int:
    return max(boxes["y"].max(initial=0) for boxes in figure["data"]) + 1


def _wrapped(words: list[str], values: Array, letters: int) -> Figure:
    """Each word is a bar, since Plotly shrinks a bar's text to fit on any screen."""
    widths = np.array([_width(word) for word in words]) + np.where(np.isnan(values), SPACE, PADDING)
    starts, lines = np.zeros(len(words)), np.zeros(len(words), dtype=int)
    for position in range(1, len(words)):
        start = starts[position - 1] + widths[position - 1] + SPACE
        is_full = start + widths[position] > letters
        starts[position] = 0 if is_full else start
        lines[position] = lines[position - 1] + is_full

    def boxes(chosen: Array) -> Trace:
        text = [word for word, is_chosen in zip(words, chosen, strict=True) if is_chosen]
        bars = {"type": "bar", "orientation": "h", "base": starts[chosen], "x": widths[chosen], "y": lines[chosen]}
        look = {"textposition": "inside", "insidetextanchor": "middle", "textangle": 0, "width": 0.88}
        return bars | look | {"text": text, "textfont": {"size": 18, "color": theme.INK}, "showlegend": False}

    has_value = ~np.isnan(values)
    coloured = boxes(has_value) | {"marker": {"color": values[has_value], "coloraxis": "coloraxis"}}
    coloured["marker"]["line"] = {"color": theme.FAINT, "width": 1}
    coloured |= charts.hover([f"{w}: {number(v)}" for w, v in zip(coloured["text"], values[has_value], strict=True)])
    plain = boxes(~has_value) | {"marker": {"color": "rgba(0,0,0,0)", "line": {"width": 0}}} | charts.SILENT
    plain |= {
        "constraintext": "none",
        "textfont": {"size": 14, "color": theme.INK},
    }  # or a comma would shrink to nothing

    used = lines.max(initial=0) + 1
    spare = max(0, FEWEST_LINES - used) / 2
    ends = [-SPACE, max(letters, widths.max(initial=0)) + SPACE]
    across = charts.HIDDEN | {"range": ends[::-1] if _reads_from_the_right(words) else ends, "fixedrange": True}
    down = charts.HIDDEN | {"range": [used - 0.5 + spare, -0.5 - spare], "fixedrange": True}
    return charts.figure([coloured, plain], across, down, 40 + 38 * max(FEWEST_LINES, used), barmode="overlay")


def _reads_from_the_right(words: list[str]) -> bool:
    """Whether most letters are of a script such as Arabic or Hebrew."""
    directions = [unicodedata.bidirectional(letter) for letter in "".join(words)]
    return directions.count("R") + directions.count("AL") > directions.count("L")


def _width(word: str) -> float:
    """About how many average letters wide a word is. Chinese characters and emoji are twice as wide."""
    return sum(
        2 if ord(letter) > 0x2E7F else 1.5 if letter in "mwMW" else 0.6 if letter in "iljt'.," else 1 for letter in word
    )
