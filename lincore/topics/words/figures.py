"""Figures of pairs of words, of a corpus's words, and of swapped words."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from lincore.base import Array
from lincore.figures import charts, theme
from lincore.figures.theme import INK, MUTED, SERIES, SYMBOLS, Figure
from lincore.figures.word_charts import BAR, LONGEST_WORD, sentence_bars
from lincore.methods.ranking import STANDARD_ERRORS
from lincore.words import number


def pair_and_matrix(
    sentences: Sequence[str], scores: Array, interactions: pd.DataFrame, output: str, limit: float
) -> Figure:
    """The scores with neither word of a pair, with each and with both. Beside them are all pairs' interactions."""
    neither, first, second, both = scores
    added_up = first + second - neither
    four = sentence_bars(sentences, scores, output, span=[added_up])
    narrow = four["layout"]["meta"]["compact"]
    for chart in (four, narrow):
        place = 3 + BAR / 2
        edge = {"color": theme.PAPER, "width": 1}
        chart["data"].append(charts.line([both, added_up], [place, place], "", INK, "dot", 2, **charts.SILENT))
        chart["data"].append(charts.dots([added_up], [place], "if they added up", INK, 13, symbol="diamond", line=edge))
        chart["layout"]["showlegend"] = True

    labels = [charts.shortened(word, 12) for word in interactions.index]
    cells = charts.matrix(pd.DataFrame(interactions.to_numpy(), labels, labels), "", theme.SIGNED, span=(-limit, limit))
    cells["data"][0]["text"] = [
        ["" if np.isnan(cell) else number(cell, 2) for cell in row] for row in interactions.values
    ]
    cells["layout"]["height"] = charts.HEIGHT
    whole = charts.side_by_side({"One pair": narrow, "Interaction of each pair": charts.own_colours(cells)}, gap=0.13)
    whole["layout"] |= {"showlegend": True, "meta": {"min_width": 680, "compact": narrow}}
    return whole


def both_ways(values: pd.Series, errors: pd.Series, counts: pd.Series, title: str, each_way: int) -> Figure:
    """The words that raise the output most, beside those that lower it most. Both have the same scale."""
    raising = values[values > 0].nlargest(each_way).index
    lowering = values[values < 0].nsmallest(each_way).index
    is_sampled = errors[raising.append(lowering)].any()
    reach = (1.05 if is_sampled else 1.2) * (values.abs() + STANDARD_ERRORS * errors)[raising.append(lowering)].max()

    def bars(words: pd.Index) -> Figure:
        labels = [f"{charts.shortened(word, LONGEST_WORD)} ({counts[word]:,})" for word in words]
        whiskers = STANDARD_ERRORS * errors[words] if is_sampled else None
        chart = charts.bars(values[words].set_axis(labels), title, errors=whiskers, signed=True)
        chart["layout"]["height"] = charts.HEIGHT
        return chart

    few = each_way * 2 // 3
    compact = bars(raising[:few].append(lowering[:few][::-1]))
    if raising.empty or lowering.empty:
        return bars(raising.append(lowering))
    sides = {"Lower it": bars(lowering), "Raise it": bars(raising)}
    for side, ends in zip(sides.values(), ([-reach, 0], [0, reach]), strict=True):
        side["layout"]["xaxis"]["range"] = ends
        side["layout"]["yaxis"]["range"] = [max(len(raising), len(lowering)) - 0.5, -0.5]
    sides["Raise it"]["layout"]["yaxis"]["side"] = "right"
    return charts.with_compact(charts.side_by_side(sides, gap=0.03), compact, 600)


def swaps(outputs: pd.DataFrame, flips: Array, title: str, is_probability: bool, threshold: float | None) -> Figure:
    """One row a sentence, and one marker a word. A sentence whose decision flips has a dark line."""
    rows = np.arange(len(outputs))
    traces = []
    for chosen, name, colour in [(flips, "the decision flips", INK), (~flips, "", MUTED)]:
        ends = np.column_stack([outputs.min(axis=1), outputs.max(axis=1), np.full(len(rows), np.nan)])[chosen]
        if chosen.any():
            look = (name, colour, "solid", 3 if name else 1)
            traces.append(charts.line(ends.ravel(), rows[chosen].repeat(3), *look, **charts.SILENT))
    offsets = np.linspace(-0.22, 0.22, outputs.shape[1])  # words that tie would hide each other
    for place, (word, values) in enumerate(outputs.items()):
        hover = charts.hover([f"{word}: {number(value)}" for value in values])
        traces.append(charts.dots(values, rows + offsets[place], word, SERIES[place], 9, hover, symbol=SYMBOLS[place]))

    def drawn(labels: list[str]) -> Figure:
        across = charts.axis(title, range=[-0.03, 1.03] if is_probability else None, zeroline=False)
        down = charts.labelled("", labels, range=[len(rows) - 0.5, -0.5])
        return charts.figure(
            traces, across, down, charts.HEIGHT, shapes=[] if threshold is None else [charts.rule(x=threshold)]
        )

    chart = drawn([" ".join(sentence.split()) for sentence in outputs.index])
    endings = [charts.shortened("… " + " ".join(sentence.split()[-3:]), 22) for sentence in outputs.index]
    return charts.with_compact(chart, drawn(endings), 560)
