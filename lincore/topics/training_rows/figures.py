"""Figures of foretold and real changes, of the search for wrong labels, and of prototypes' scores."""

import numpy as np
import pandas as pd

from lincore.base import Array
from lincore.figures import charts
from lincore.figures.bar_labels import short_label, write_beside
from lincore.figures.curves import band
from lincore.figures.theme import MUTED, SERIES, Figure
from lincore.methods.ranking import STANDARD_ERRORS
from lincore.words import number, percent

MOST_BARS = 10
CURVE_POINTS = 101
LOWER_HEIGHT = 220  # pixels
GAP = 110


def beside(parts: dict[str, Figure], split: float = 0.56) -> Figure:
    """The rows on the left, and a smaller chart on the right. A narrow card has them under each other."""
    (title, rows), (other_title, other) = parts.items()
    narrow = rows["layout"].get("meta", {})
    narrowest = max(560, round(narrow.get("min_width", 0) / split))
    whole = charts.side_by_side(parts, narrowest=narrowest, domains=[[0, split], [split + 0.14, 1]])

    rows = narrow.get("compact", rows)
    stacked = charts.side_by_side({title: rows, other_title: other}, columns=1)
    height = rows["layout"]["height"] + GAP + LOWER_HEIGHT
    stacked["layout"]["height"] = height
    stacked["layout"]["yaxis"]["domain"] = [(LOWER_HEIGHT + GAP) / height, 1]
    stacked["layout"]["yaxis2"]["domain"] = [0, LOWER_HEIGHT / height]
    return charts.with_compact(whole, stacked)


def one_refit(foretold: float, refitted: float, title: str) -> Figure:
    values = [foretold, refitted]
    bars = {"type": "bar", "x": [0, 1], "y": values, "marker": {"color": [MUTED, SERIES[0]]}, "cliponaxis": False}
    bars |= {"text": [number(value) for value in values], "textposition": "outside", "constraintext": "none"}
    reach = [1.25 * min(0, *values), 1.25 * max(0, *values)] if any(values) else [-1, 1]
    return charts.figure(
        [bars | charts.named("") | charts.SILENT],
        charts.labelled("", ["foretold", "refitted"], tickangle=0),
        charts.axis(title, range=reach, nticks=6),
    )


def bend(table: pd.DataFrame, chosen: float, title: str) -> Figure:
    """The real change against the foretold one. If the method were exact, all points would lie on the straight line."""
    foretold, refitted = (np.append(0, table[column]) for column in ("foretold", "refitted"))
    ends = [foretold.min(), foretold.max()]
    notes = ["no row", *(f"{count:,} rows: {number(real)}" for count, _, real in table.itertuples(index=False))]
    curve = charts.line(foretold, refitted, "refitted", SERIES[0], mode="lines+markers", marker={"size": 8})
    now = table.loc[chosen]
    traces = [
        charts.line(ends, ends, "as foretold", MUTED, "dash", **charts.SILENT),
        curve | charts.hover(notes),
        charts.ring([now["foretold"]], [now["refitted"]], f"{percent(chosen)} left out", 20),
    ]
    return charts.figure(traces, charts.axis(f"foretold {title}", autorange="reversed"), f"real {title}")


def search(found: Array, checked: float) -> Figure:
    """`found` is the share of the spoiled labels among the 0, 1, 2… most suspect rows."""
    shares = np.linspace(0, 1, CURVE_POINTS)
    curve = np.interp(shares, np.linspace(0, 1, len(found)), found)
    traces = [
        charts.line([0, 1], [0, 1], "by chance", MUTED, "dash", **charts.SILENT),
        charts.line(shares, curve, "by loss", SERIES[0]),
    ]
    across = charts.axis("rows checked", charts.SHARE, dtick=0.5)
    return charts.figure(
        traces, across, charts.axis("spoiled labels found", charts.SHARE), shapes=[charts.rule(x=checked)]
    )


def by_slice(table: pd.DataFrame, overall: float) -> Figure:
    shown = table[table.index.isin(table["share"].nlargest(MOST_BARS).index)]
    shares, reach = shown["share"].rename(short_label), STANDARD_ERRORS * shown["error"].rename(short_label)
    chart = charts.bars(shares, "suspect rows", errors=reach, shares=True)
    write_beside(chart, [percent(share) for share in shares], shares, shares + reach)
    chart["layout"]["xaxis"]["tickvals"] = [0, 0.5, 1] if shares.max() > 0.6 else None
    chart["layout"]["shapes"] = [charts.rule(x=overall)]
    return chart


def nearest_scores(table: pd.DataFrame, count: int, metric: str, *, shares: bool) -> Figure:
    counts = table.index.to_numpy()
    traces = [
        band(counts, table["from"].to_numpy(), table["to"].to_numpy(), "", MUTED),
        charts.line(counts, table["random rows"], "random rows", MUTED, "dash"),
        charts.line(counts, table["prototypes"], "prototypes", SERIES[0]),
    ]
    up = charts.axis(f"held-out {metric}", charts.SHARE if shares else {})
    return charts.figure(traces, "rows kept", up, shapes=[charts.rule(x=count)])


def largest_rows(values: pd.Series) -> Figure:
    """The result of `influence` or `suspect_labels`."""
    shown = values.iloc[np.argsort(-values.abs().to_numpy(), kind="stable")[:MOST_BARS]]
    return charts.bars(shown, str(values.name), "training row", signed=bool((values < 0).any()))
