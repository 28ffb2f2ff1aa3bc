"""A rule list or a points score as a card, with the lines that hold for one sample lit."""

import textwrap
from collections.abc import Sequence

import numpy as np
import pandas as pd

from lincore.figures import charts, maps
from lincore.figures.theme import FAINT, SERIES, Figure, class_colour
from lincore.topics.simple_models.tree_figures import LIT
from lincore.words import percent

LETTERS = 44  # in a line: it then fits a phone
LINE = 20  # pixels
GAP = 16


def card(texts: Sequence[str], is_lit: Sequence[bool], colours: Sequence[str], letters: int, size: int) -> Figure:
    """Boxes of text under each other, each with a coloured square."""
    wrapped = ["\n".join(textwrap.fill(line, letters) for line in text.split("\n")) for text in texts]
    heights = np.array([LINE * (text.count("\n") + 1) + GAP for text in wrapped])
    middles = heights.cumsum() - heights / 2
    boxes = [
        charts.rectangle(
            (0.005, 0.995),
            (middle - height / 2 + 3, middle + height / 2 - 3),
            line={"color": LIT if lit else FAINT, "width": 3 if lit else 1},
        )
        for middle, height, lit in zip(middles, heights, is_lit, strict=True)
    ]
    look = {"xanchor": "left", "align": "left", "xshift": 14, "font": {"size": size}}
    notes = [charts.note(0.04, middle, text, **look) for middle, text in zip(middles, wrapped, strict=True)]
    squares = charts.dots(np.full(len(texts), 0.04), middles, "", list(colours), 14, charts.SILENT, symbol="square")
    across = charts.axis("", charts.HIDDEN, range=[0, 1], fixedrange=True)
    down = charts.axis("", charts.HIDDEN, range=[heights.sum(), 0], fixedrange=True)
    return charts.figure([squares], across, down, int(heights.sum()) + 60, annotations=notes, shapes=boxes)


def rule_list(table: pd.DataFrame, classes: tuple[str, ...]) -> Figure:
    def drawn(letters: int, joint: str) -> Figure:
        texts = [
            (f"{'else if' if place else 'if'} {rule.condition}{joint}" if rule.condition else "else " if place else "")
            + f"{rule.then} ({percent(rule.share)} of {rule.rows:,} rows)"
            for place, rule in enumerate(table.itertuples())
        ]
        indices = [classes.index(name) for name in table["then"]]
        chart = card(
            texts, table["holds"], [class_colour(index) for index in indices], letters, 14 if letters > LETTERS else 12
        )
        chart["data"] += maps.class_keys(sorted(set(indices)), classes)
        return chart

    return charts.with_compact(drawn(100, ", then "), drawn(LETTERS, "\nthen "), 760)


def points_score(table: pd.DataFrame, risks: pd.Series, total: int, output: str) -> Figure:
    """The items, beside the risk for each total of points."""
    texts = [f"+{item.points}  {item.condition}" for item in table.itertuples()]
    colours = np.where(table["holds"], LIT, FAINT).tolist()
    curve = charts.line(risks.index, risks, "", SERIES[0], mode="lines+markers")
    traces = [
        curve | charts.hover([f"{points} points: {percent(risk)}" for points, risk in risks.items()]),
        charts.ring([total], [risks[total]], "", 20),
    ]
    across = charts.axis("total points", dtick=1 + len(risks) // 10)
    lookup = charts.figure(traces, across, charts.axis(output, charts.SHARE, range=[-0.05, 1.05]), 340)
    wide, narrow = (
        {"Add the points": card(texts, table["holds"], colours, LETTERS, size), "Look up the total": lookup}
        for size in (14, 12)
    )
    whole = charts.side_by_side(wide, narrowest=760)
    return charts.with_compact(whole, charts.side_by_side(narrow, columns=1))
