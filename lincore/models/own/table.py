"""Match a table in memory to a user's model: which columns it takes, under which names, and which as categories."""

from collections.abc import Hashable, Sequence
from typing import Any

import pandas as pd

from lincore.data.in_memory import Samples, as_frame, read_frames
from lincore.data.inputs import ArrayInputs, FrameInputs, Inputs
from lincore.data.modality import Table
from lincore.domains.domain import some_of
from lincore.models.own.adapter import Adapter, name_key
from lincore.networks.layout import Layout


def read_table_for(
    adapter: Adapter, X: Any, X_train: Any, feature_names: Sequence[Hashable] | None
) -> tuple[Adapter, Samples, tuple[str, ...]]:
    """The adapter for this table, the samples with every column of X, and the names of those that the model takes."""
    is_frame = isinstance(X, pd.DataFrame)
    names = list(X.columns) if is_frame else list(adapter.features or range(X.shape[1]))
    titles = _titles(names, feature_names, is_named=is_frame or bool(adapter.features))
    test = as_frame(X, names, "X")
    adapter, taken, codes = match_columns(adapter, test, is_frame)
    train = None if X_train is None else _training_frame(X_train, test, taken)

    coded = {titles[names.index(name)] for name in codes}
    every_column, matrices = read_frames(
        test.set_axis(titles, axis=1), None if train is None else train.set_axis(titles, axis=1), coded
    )
    position_of = {name: position for position, name in enumerate(names)}
    positions = [position_of[name] for name in taken]
    columns = every_column.select(positions)
    inputs: Inputs = FrameInputs(columns, ())
    if is_frame or adapter.features:
        blanks = {
            position: column[column.isna()].iloc[0]
            for position, (_, column) in enumerate(test[taken].items())
            if column.dtype == object and column.hasnans
        }
        inputs = FrameInputs(columns, adapter.features or tuple(taken), blanks)
    elif X.dtype.kind in "iuf" and columns.numeric.all():
        inputs = ArrayInputs(Layout(columns.shape), X.dtype)

    unused = [titles[position] for position in sorted(set(range(len(names))) - set(positions))]
    notes = (f"Your model does not take {some_of(unused)}, by which rows can only be grouped.",) if unused else ()
    samples = Samples(Table(every_column), matrices[0], matrices[-1], inputs, notes)
    return adapter, samples, tuple(map(str, columns.names))


def match_columns(adapter: Adapter, table: pd.DataFrame, has_names: bool) -> tuple[Adapter, list[Any], list[Any]]:
    """The adapter for this table, the columns that the model takes in its order, and the columns that hold codes."""
    taken = adapter.columns_of(list(table.columns))
    if has_names or adapter.features:
        adapter = adapter.for_table(table)
    return adapter, taken, _coded_columns(adapter, table)


def _coded_columns(adapter: Adapter, table: pd.DataFrame) -> list[Any]:
    """The columns of numbers that the model reads as labels, so that no method may move them by a fraction."""
    known = adapter.label_columns(table)
    levels = {name: known[name_key(name)] for name in table if name_key(name) in known} if known else {}
    return [
        name
        for name, values in levels.items()
        if table[name].infer_objects().dtype.kind in "iuf"
        # An encoder that comes after another step, such as binning, knows other values than the column's.
        and (values is None or table[name].isin(values).mean() > 0.5)
    ]


def _titles(names: list[Any], feature_names: Sequence[Hashable] | None, is_named: bool) -> list[str]:
    """What panels call the columns."""
    if feature_names is None:
        titles = [str(name) if is_named else f"x{position}" for position, name in enumerate(names)]
    elif len(feature_names) != len(names):
        raise ValueError(f"feature_names has {len(feature_names)} names, and X has {len(names)} columns.")
    else:
        titles = list(map(str, feature_names))
    is_repeated = pd.Index(titles).duplicated()
    if is_repeated.any():
        raise ValueError(f"The column name {titles[is_repeated.argmax()]!r} is repeated.")
    return titles


def _training_frame(X_train: Any, test: pd.DataFrame, taken: list[Any]) -> pd.DataFrame:
    """X_train with the columns of `test`. It may lack those that the model does not take."""
    is_unnamed = all(isinstance(name, int) for name in test.columns)
    if isinstance(X_train, pd.DataFrame) and is_unnamed and set(test.columns).isdisjoint(X_train.columns):
        X_train = X_train.to_numpy()
    present = [name for name in test if name in taken or name in getattr(X_train, "columns", ())]
    train = as_frame(X_train, present if isinstance(X_train, pd.DataFrame) else taken, "X_train")
    for name in train:
        is_number = [part[name].infer_objects().dtype.kind in "iuf" for part in (test, train)]
        is_category = any(isinstance(part[name].dtype, pd.CategoricalDtype) for part in (test, train))
        is_blank = any(part[name].isna().all() for part in (test, train))
        if is_number[0] != is_number[1] and not is_category and not is_blank:
            raise ValueError(f"The column {name!r} holds numbers in one of X and X_train, and text in the other.")
    blank = test.iloc[:0].drop(columns=train.columns).reindex(train.index)
    return pd.concat([train, blank], axis=1)[test.columns]
