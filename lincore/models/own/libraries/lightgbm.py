"""LightGBM's own Booster."""

from functools import partial
from typing import Any

import pandas as pd

from lincore.models.own.adapter import Adapter, Levels, codes_at, name_key, recorded_columns

# With any other objective it gives values. A custom one has no name, and cross-entropy also fits shares.
_GIVES: dict[str, Any] = {
    "binary": "probabilities",
    "multiclass": "probabilities",
    "multiclassova": "scores",  # each class has a sigmoid of its own, and they do not sum to 1
    "cross_entropy": "unknown",
    "": "unknown",
}


def adapt(booster: Any) -> Adapter:
    objective = booster.dump_model(num_iteration=1).get("objective", "").partition(" ")[0]
    return Adapter(
        booster.predict,
        _GIVES.get(objective, "values"),
        find_codes=partial(codes_at, booster, _declared(booster)),
        find_categories=partial(_categories, booster),
        **recorded_columns(booster),
    )


def _declared(booster: Any) -> list[int]:
    """The positions of its categorical features. A Booster that was loaded keeps them under the second name."""
    found = booster.params.get("categorical_column") or booster.params.get("categorical_feature") or ()
    return [position for position in found if isinstance(position, int)]


def _categories(booster: Any, table: pd.DataFrame) -> Levels:
    """LightGBM lists the levels of its `category` columns in turn, without their names."""
    waiting = list(booster.pandas_categorical or ())
    declared = _declared(booster)  # these leave out ordered categories, and may include plain integer codes
    cells = {name_key(name): column for name, column in table.items()}
    found = {}
    for position, name in enumerate(booster.feature_name()):
        if not waiting:
            break
        column = cells.get(name_key(name), pd.Series([]))
        is_due = position in declared and len(waiting) >= sum(later >= position for later in declared)
        if is_due or _holds(column, waiting[0], position in declared):
            found[name] = waiting.pop(0)
    if waiting:
        raise ValueError(
            f"Cannot tell which column this LightGBM model knows by the levels {waiting[0][:5]}. "
            "Fit it with that column as numbers, or as an unordered category."
        )
    return found


def _holds(cells: pd.Series, levels: list[Any], is_declared: bool) -> bool:
    """A column of numbers could hold numeric levels by chance, so they count only in a declared `category`."""
    if is_declared and isinstance(cells.dtype, pd.CategoricalDtype):
        return bool(cells.isin(levels).any())
    words = [level for level in levels if isinstance(level, str) and not level.isdigit()]
    return bool(cells.isin(words).any())
