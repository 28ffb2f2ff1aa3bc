"""The data itself, before any model: a table from four sides, images as a gallery, or texts in a list."""

from functools import singledispatch

import numpy as np
import pandas as pd

from lincore.data.dataset import Dataset, some_rows
from lincore.data.modality import Images, Modality
from lincore.data.no_labels import NO_LABELS
from lincore.data.texts import LENGTH, Texts
from lincore.figures import charts, images, theme
from lincore.figures.sentences import listed
from lincore.methods.effects.association import bin_of, explained_share
from lincore.methods.ranking import leaders
from lincore.panels.displays.base import Shown
from lincore.panels.kit import Array, NotApplicable, cached, track
from lincore.topics.data_view import figures
from lincore.topics.data_view.settings import FEATURES_A_PAGE, IMAGES_A_PAGE, ROWS_A_PAGE, TEXTS_A_PAGE
from lincore.words import counted, listing, number, percent, rows_note, sentences

MOST_CLASSES = 8  # colours in a figure
MOST_DOTS = 500
MOST_COLUMNS = 7  # beside the target
MOST_BARS = 15
MOST_CORRELATED = 50  # features that are compared
MOST_IN_MATRIX = 12
RERANKED_ROWS = 5_000  # in a longer table, ranking each pair again without its blanks is too slow
SAME_SHARE = 0.01  # two features whose shares are closer than this tie
EXPLAINED = "explained alone"


def _kind(data: Dataset) -> str:
    """The samples that are shown. Held-out ones stay unseen where there are others to look at."""
    return f"{data.reference} {data.modality.sample_noun}s"


def _all_rows(data: Dataset) -> str:
    return f"{len(data.train):,} {_kind(data)}"


def _is_labelled(data: Dataset) -> bool:
    return data.y_train is not NO_LABELS


def _targets(data: Dataset, rows: Array) -> Array:
    return data.y_train[rows] if data.is_regression else np.array(data.classes, dtype=object)[data.y_train[rows]]


def _page(count: int, page: int, size: int) -> slice:
    return slice((page - 1) * size, min(count, page * size))


def _column(data: Dataset, name: str, rows: Array | slice = slice(None)) -> pd.Series:
    position = data.table_features.index(name)
    return pd.Series(data.columns.values(position, data.train[rows, position]))


def _balance(data: Dataset) -> str:
    if not _is_labelled(data):
        return ""
    if data.is_regression:
        return f"The target, {data.target}, runs from {number(data.y_train.min())} to {number(data.y_train.max())}."
    counts = np.bincount(data.y_train)
    present = np.count_nonzero(counts)
    commonest = np.flatnonzero(counts == counts.max())
    share = percent(counts.max() / counts.sum())
    if present == 1:
        return f"All are {data.classes[commonest[0]]}."
    if len(commonest) == present:
        return f"The {present:,} classes are equally common."
    names = listing([data.classes[index] for index in commonest], 2)
    if len(commonest) > 1:
        return f"Of {present:,} classes, {names} are the commonest ({share} each)."
    return f"Of {present:,} classes, {names} is the commonest ({share})."


@cached
def summary(data: Dataset) -> pd.DataFrame:
    """The table has one row a feature. With labels, the features that say most about the target come first."""
    found = {}
    for position, name in enumerate(track(data.table_features)):
        values = data.train[:, position]
        is_number = bool(data.columns.numeric[position])
        numbers = pd.Series(values if is_number else [np.nan])
        found[name] = {
            "kind": "number" if is_number else "category",
            "blanks": int(np.isnan(values).sum()),
            "distinct": pd.Series(values).nunique(),
            "min": numbers.min(),
            "mean": numbers.mean(),
            "max": numbers.max(),
        }
        if _is_labelled(data):
            found[name][EXPLAINED] = explained_share(bin_of(values, is_number), data.y_train, data.is_regression)
    table = pd.DataFrame.from_dict(found, orient="index").rename_axis("feature")
    return table.sort_values(EXPLAINED, ascending=False, kind="stable") if _is_labelled(data) else table


def _groups(data: Dataset) -> figures.Groups:
    if not _is_labelled(data):
        return {"": (theme.SERIES[0], np.ones(len(data.train), dtype=bool))}
    ranked = pd.Series(data.y_train).value_counts().index
    named = sorted(ranked if len(ranked) <= MOST_CLASSES else ranked[: MOST_CLASSES - 1])
    groups = {data.classes[index]: (theme.class_colour(index), data.y_train == index) for index in named}
    if len(named) < len(ranked):
        groups[f"{len(ranked) - len(named):,} other classes"] = (theme.MUTED, ~np.isin(data.y_train, named))
    return groups


def _best_feature(data: Dataset, shares: pd.Series) -> str:
    if shares.max() < SAME_SHARE:
        return f"No feature by itself explains even {percent(SAME_SHARE)} of the variation in {data.target}."
    best = leaders(shares, least=SAME_SHARE)
    share = f"{percent(shares.max())} of its variation"
    if len(best) == 1:
        return f"By itself, {best[0]} says most about {data.target}: {share}."
    return f"By themselves, {listing(best, 2)} tie in saying most about {data.target}: up to {share}."


def _features(data: Dataset, page: int) -> Shown:
    table = summary(data)
    shown = table.iloc[_page(len(table), page, FEATURES_A_PAGE)]
    has_dots = _is_labelled(data) and data.is_regression
    dots = some_rows(len(data.train), MOST_DOTS)
    groups = {} if has_dots else _groups(data)
    parts = {}
    for name, about in shown.iterrows():
        is_number = about["kind"] == "number"
        share = f" ({percent(about[EXPLAINED])})" if _is_labelled(data) else ""
        title = charts.shortened(name, 20) + share
        while title in parts:  # two long names may be cut alike
            title += " "
        if has_dots:
            parts[title] = figures.target_against(_column(data, name, dots), is_number, data.y_train[dots], data.target)
        else:
            parts[title] = figures.counts_by_class(_column(data, name), is_number, groups)
    finding = sentences(
        _is_labelled(data) and _best_feature(data, table[EXPLAINED]),
        f"There are {_all_rows(data)} and {counted(len(table), 'feature')}.",
        len(shown) < len(table) and f"This page has {len(shown)} of them.",
    )
    details = sentences(
        _balance(data),
        _is_labelled(data) and "Each title gives the share of the target's variation that the feature explains alone.",
        has_dots and f"The dots are {rows_note(len(dots), len(data.train), _kind(data))}.",
        (shown["blanks"][shown["kind"] == "number"] > 0).any() and "A blank number is not drawn.",
    )
    return Shown(figures.in_grid(parts), finding, details, table, {"rows": len(data.train)})


def _as_cell(value: object) -> str:
    if pd.isna(value):
        return figures.BLANK
    return f"{value:.6g}" if isinstance(value, float | np.floating) else str(value)


def _rows(data: Dataset, page: int) -> Shown:
    rows = np.arange(len(data.train))[_page(len(data.train), page, ROWS_A_PAGE)]
    table = pd.DataFrame({name: _column(data, name, rows) for name in data.table_features}).set_axis(rows)
    if _is_labelled(data):
        table.insert(0, data.target, _targets(data, rows), allow_duplicates=True)
    texts = table.iloc[:, : MOST_COLUMNS + 1].astype(object).map(_as_cell)
    finding = sentences(
        f"These are rows {rows[0]:,} to {rows[-1]:,} of the {_all_rows(data)}.",
        _balance(data),
        texts.shape != table.shape and f"The table has all {table.shape[1]:,} columns.",
    )
    return Shown(figures.rows(texts), finding, "", table.rename_axis("row"), {"rows": len(data.train)})


def _blanks(data: Dataset, page: int) -> Shown:
    counts = summary(data)["blanks"].sort_values(ascending=False, kind="stable")
    table = pd.DataFrame({"blanks": counts, "share": counts / len(data.train)})
    incomplete = int(np.isnan(data.train).any(axis=1).sum())
    finding = f"No value is blank in the {_all_rows(data)}."
    if incomplete:
        worst = list(counts.index[table["share"].map(percent) == percent(table["share"].max())])
        finding = (
            f"Blanks are commonest in {listing(worst, 2)} ({percent(table['share'].max())}). "
            f"Dropping every row with a blank would lose {incomplete:,} of the {_all_rows(data)}."
        )
    chart = charts.bars(table["share"].head(MOST_BARS), "share of rows that are blank", shares=True)
    if table["share"].max() < 0.1:
        chart["layout"]["xaxis"]["tickformat"] = ".1~%"
    details = f"The {MOST_BARS} with most blanks of {len(table):,} are drawn." if len(table) > MOST_BARS else ""
    return Shown(chart, finding, details, table, {"incomplete": incomplete})


def varying_numbers(data: Dataset) -> list[str]:
    about = summary(data)
    return list(about.index[(about["kind"] == "number") & (about["distinct"] > 1)])


def _correlations(data: Dataset, page: int) -> Shown:
    varying = varying_numbers(data)
    numbers = pd.DataFrame({name: data.train[:, data.table_features.index(name)] for name in varying[:MOST_CORRELATED]})
    table = numbers.corr("spearman") if len(numbers) <= RERANKED_ROWS else numbers.rank().corr()
    pairs = table.where(np.triu(np.ones(table.shape, dtype=bool), 1)).stack().dropna()
    if pairs.empty:
        raise NotApplicable("A correlation needs two numeric features that vary.", look="features")
    ranked = pairs.abs().sort_values(ascending=False, kind="stable")
    first, second = ranked.index[0]
    strongest = pairs[first, second]
    involved = list(dict.fromkeys(name for pair in ranked.index for name in pair))[:MOST_IN_MATRIX]
    drawn = [name for name in table.index if name in involved]
    chart = charts.matrix(table.loc[drawn, drawn].round(2), "rank correlation", theme.SIGNED, span=(-1, 1))
    compared = "numeric features" if len(table) == len(varying) else f"of the {len(table)} features compared"
    finding = sentences(
        f"No two {compared} go together more closely than {first} and {second}:",
        f"their rank correlation is {number(round(strongest, 2))}.",
        abs(strongest) > 0.8 and "A model can use either in place of the other.",
    )
    details = sentences(
        f"Spearman's correlation, on all {_all_rows(data)}.",
        len(table) < len(varying) and f"Only {len(table)} of the {len(varying):,} numeric features are compared.",
        len(drawn) < len(table) and f"The {len(drawn)} with the closest partners are drawn.",
    )
    return Shown(chart, finding, details, table.rename_axis("feature"), {"strongest": strongest})


_LOOKS = {"features": _features, "rows": _rows, "blanks": _blanks, "correlations": _correlations}


@singledispatch
def look_at(modality: Modality, data: Dataset, look: str, page: int) -> Shown:
    return _LOOKS[look](data, page)


def _classes_in_turn(data: Dataset) -> Array:
    """The training rows in an order that has one of each class, and then the second of each."""
    order = np.arange(len(data.train))
    if _is_labelled(data) and data.classes:
        return np.lexsort((data.y_train, pd.Series(order).groupby(data.y_train).cumcount()))
    return order


@look_at.register
def _texts(modality: Texts, data: Dataset, look: str, page: int) -> Shown:
    rows = _classes_in_turn(data)[_page(len(data.train), page, TEXTS_A_PAGE)]
    texts = data.columns.decode(data.train[rows])
    table = pd.DataFrame({"text": texts}, pd.Index(rows, name="row"))
    headings = [f"text {row}" for row in rows]
    if _is_labelled(data):
        table.insert(0, data.target, _targets(data, rows), allow_duplicates=True)
        headings = [charts.shortened(_as_cell(value), 40) for value in _targets(data, rows)]
    length = modality.read(LENGTH, data.train).median()
    finding = sentences(
        f"These are {rows_note(len(rows), len(data.train), _kind(data))}.",
        f"The median {LENGTH} is {length:,g}.",
        _balance(data),
    )
    return Shown(listed(headings, texts, 115), finding, "", table, {"texts": len(data.train), "median_length": length})


@look_at.register
def _gallery(modality: Images, data: Dataset, look: str, page: int) -> Shown:
    order = _classes_in_turn(data)
    rows = order[_page(len(order), page, IMAGES_A_PAGE)]
    table = pd.DataFrame({"mean pixel": data.train[rows].mean(axis=1)}, pd.Index(rows, name="image"))
    labels = [f"image {row}" for row in rows]
    if _is_labelled(data):
        table.insert(0, data.target, _targets(data, rows), allow_duplicates=True)
        labels = [charts.shortened(_as_cell(value), 14) for value in _targets(data, rows)]
    height, width, *channels = data.columns.shape
    colours = "colour" if channels and channels[0] > 1 else "grey"
    chart = images.gallery(data.columns.decode(data.train[rows]), labels, min(8, len(rows)))
    finding = sentences(
        f"These are {rows_note(len(rows), len(order), _kind(data))}, each of {height} × {width} {colours} pixels.",
        _balance(data),
    )
    return Shown(chart, finding, "", table, {"images": len(order)})
