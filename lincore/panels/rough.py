"""A first picture for a slow panel: the same panel, drawn for a smaller problem, while the full one is computed."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from lincore.base import NotApplicable
from lincore.data.dataset import Dataset, some_rows
from lincore.experiment import Experiment
from lincore.panels.panel import Panel, View
from lincore.runtime import progress
from lincore.runtime.cache import cached
from lincore.settings.shared import Settings
from lincore.words import listing

PATIENCE = 0.4  # CPU seconds, after which the time that a panel needs is estimated from its progress
SLOW = 1.5  # a panel that will need more gets a rough picture
LONGEST = 2.0  # CPU seconds. A rough picture that needs more is given up
ROWS = 200
FEATURES = 10
WIDE = 30  # a table with more features keeps only some
LIGHTER = {"trees": 10, "rounds": 10, "folds": 2, "tries": 1}


class _Slow(BaseException):
    """It stops the work. The steps that were finished stay in the cache."""


def draw_rough_first(panel: Panel, settings: Settings, show: Callable[[View, str], None]) -> View:
    """The panel's view. If that proves slow, `show` first gets a rough one, and words to stand in for its caption."""
    if not _can_shrink(panel, settings):
        return panel.draw(settings)
    with suppress(_Slow):
        return _draw_unless_slow(panel, settings, PATIENCE)
    if found := rough_view(panel, settings):
        show(*found)
    return panel.draw(settings)


def _draw_unless_slow(panel: Panel, settings: Settings, patience: float, instead: Dataset | None = None) -> View:
    start = time.thread_time()

    def stop_if_slow(share: float) -> None:
        spent = time.thread_time() - start
        if spent > patience and spent > share * SLOW:
            raise _Slow

    with progress.checking(stop_if_slow):
        return panel.draw(settings, instead)


def _can_shrink(panel: Panel, settings: Settings) -> bool:
    if panel.needs == "nothing" or settings.source.own_model:  # a user's model needs all its columns
        return False
    is_pretrained = panel.needs == "model" and Experiment.of(settings).spec.kind.load
    return not is_pretrained and (len(settings.data.train) > 2 * ROWS or len(settings.data.table_features) > WIDE)


def rough_view(panel: Panel, settings: Settings) -> tuple[View, str] | None:
    """The panel for a smaller problem, and a note that says so. None if that is slow too, or cannot be drawn."""
    names = panel.setting_names(settings)
    named = {settings[name] for name in names if isinstance(settings[name], str)}
    edited = {name for name, _ in settings.edits} if "edits" in names else set()
    full = settings.data
    data = _smaller(full, frozenset((named | edited) & set(full.table_features)))
    lighter = {name: most for name, most in LIGHTER.items() if name in names and settings[name] > most}
    for name, value in lighter.items():
        settings = settings.with_value(name, value)
    try:
        view = _draw_unless_slow(panel, settings, LONGEST, instead=data)
    except (_Slow, NotApplicable):
        return None
    except Exception:  # the full picture may still be fine
        logging.getLogger("lincore").exception("The rough picture of %s failed", panel.name)
        return None
    return view, _note(full, data, lighter)


def _note(full: Dataset, data: Dataset, lighter: dict[str, int]) -> str:
    """The note states no finding, since one about the smaller problem need not hold for the full one."""
    parts = []
    if len(data.train) < len(full.train):
        parts.append(f"{len(data.train):,} of {len(full.train):,} training {full.modality.sample_noun}s")
    if len(data.table_features) < len(full.table_features):
        parts.append(f"{len(data.table_features)} of {len(full.table_features)} features")
    parts += [f"{value} {'try' if name == 'tries' else name}" for name, value in lighter.items()]
    return f"Rough picture, from a smaller problem: {listing(parts, most=len(parts))}. The full one may differ."


@cached
def _smaller(data: Dataset, needed: frozenset[str]) -> Dataset:
    """Fewer training rows, and of a wide table the features that correlate most with the target."""
    names = data.table_features
    if len(names) > WIDE:
        with np.errstate(all="ignore"):  # a constant column has no correlation
            strength = pd.DataFrame(data.train, columns=names).corrwith(pd.Series(data.y_train)).abs()
        kept = needed | set(strength.fillna(0).nlargest(FEATURES).index)
        data = data.select([name for name in names if name in kept])
    rows = some_rows(len(data.train), ROWS, data.y_train if data.classes else None)
    return replace(data, key=(data.key, "rough"), train=data.train[rows], y_train=data.y_train[rows])
