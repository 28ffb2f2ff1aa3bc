"""Figures of values by word: on the text itself, and as bars under whole sentences."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from lincore.base import Array
from lincore.figures import charts, theme
from lincore.figures.sentences import coloured_words
from lincore.figures.theme import Figure
from lincore.methods.text.splitting import SplitText
from lincore.words import number

LONGEST_WORD = 24  # letters, in a caption or a label
LETTERS = {"wide": 66, "narrow": 38}  # of a sentence above its bar
WIDE = 470  # pixels
BAR = 0.36  # a bar's thickness, in rows. Its sentence takes the rest of the row.


def quoted(word: object) -> str:
    return f"“{charts.shortened(str(word), LONGEST_WORD)}”"


def words_in_colour(split: SplitText, values: Array, title: str) -> Figure:
    """`values` has one entry a word, which colours all its occurrences. Punctuation stays plain."""
    pieces: list[tuple[str, float]] = []
    done = 0
    for (start, end), word in zip(split.spans, split.word_of_span, strict=True):
        pieces += [(split.text[done:start], np.nan), (split.text[start:end], values[word])]
        done = end
    pieces.append((split.text[done:], np.nan))
    shown, colours = zip(*[piece for piece in pieces if piece[0].strip()], strict=True)
    return coloured_words(shown, np.array(colours), title)


def beside_its_words(chart: Figure, titles: tuple[str, str], split: SplitText, values: Array) -> Figure:
    """`chart`, which gives the numbers, with the coloured text beside it. A narrow card shows only the chart."""
    words = words_in_colour(split, values, "")
    words["layout"] |= {"height": chart["layout"]["height"], "annotations": []}  # the chart is the key
    rows = words["layout"]["yaxis"]["range"]
    spare = max(0, chart["layout"]["height"] / 40 - (rows[0] - rows[1])) / 2  # so that the boxes do not swell
    words["layout"]["yaxis"]["range"] = [rows[0] + spare, rows[1] - spare]
    both = charts.side_by_side(dict(zip(titles, (chart, words), strict=True)), gap=0.05)
    return charts.with_compact(both, chart["layout"].get("meta", {}).get("compact", chart), 860)


def sentence_bars(
    sentences: Sequence[str], values: Array, title: str, *, colour: Any = None, span: Sequence[float] = ()
) -> Figure:
    """One bar a sentence, which stands above it. Without a `colour`, the sign gives one."""
    paint = np.where(values >= 0, theme.RAISES, theme.LOWERS) if colour is None else colour
    wide, narrow = (_sentence_bars(sentences, values, title, paint, span, letters) for letters in LETTERS.values())
    return charts.with_compact(wide, narrow, WIDE)


def _sentence_bars(
    sentences: Sequence[str], values: Array, title: str, paint: Any, span: Sequence[float], letters: int
) -> Figure:
    rows = range(len(values))
    texts = [" ".join(sentence.split()) or "(no words)" for sentence in sentences]
    bars = {"type": "bar", "orientation": "h", "x": values, "y": rows, "offset": 0, "width": BAR, "showlegend": False}
    bars |= {"marker": {"color": paint}} | charts.hover([number(value) for value in values])
    above = {"xref": "x domain", "yanchor": "bottom", "borderpad": 0}
    notes = [charts.note(0, row, charts.shortened(texts[row], letters), xanchor="left", **above) for row in rows]
    notes += [charts.note(1, row, number(values[row]), xanchor="right", **above) for row in rows]
    ends = pd.Series([0, *span, *values])
    room = 0.04 * (ends.max() - ends.min() or 1)
    across = charts.axis(title, range=[ends.min() - room, ends.max() + room], showgrid=False, zeroline=False)
    down = charts.HIDDEN | {"range": [len(rows) - 0.5, -0.6], "fixedrange": True}
    return charts.figure([bars], across, down, max(300, 70 + 38 * len(rows)), annotations=notes)
