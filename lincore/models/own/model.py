"""A user's model as a dataset carries it, and the watch that notices when it has been trained again."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from lincore.base import Array, generator
from lincore.data.dataset import Dataset, some_rows
from lincore.data.inputs import Inputs
from lincore.domains import Choice
from lincore.models.own.adapter import Adapter
from lincore.models.own.fitted import as_model_sees
from lincore.models.own.model_check import agree, attempt
from lincore.models.own.several import NamedModels
from lincore.networks.pytorch import fingerprint
from lincore.runtime.cache import THE_USERS

WATCHED_ROWS = 128
WATCHED_NUMBERS = 20_000
WATCHED_TEXTS = 2  # for a transformer, which is slow, and all of whose outputs move when it learns
PAUSE = 1.0  # seconds between two looks for cards and pages, which ask many times in one drag


@dataclass(frozen=True, eq=False)
class OwnModel:
    adapter: Adapter = field(metadata=THE_USERS)
    inputs: Inputs  # from rows of the matrix to the model's columns
    name: str
    watch: "Watch | None" = None  # a model from a file cannot change
    title: str = ""  # what the user calls it, if it is one of several
    among: NamedModels | None = field(default=None, metadata=THE_USERS)

    @property
    def estimator(self) -> Any:
        """The user's estimator, or None if scikit-learn cannot clone it."""
        return self.adapter.estimator

    def samples(self, rows: Array) -> Any:
        """Rows of the matrix as the model is given them."""
        return self.adapter.prepare(self.inputs.samples(rows))


class Watch:
    """A watch builds the dataset again when the model changes. Its new key hides all cached results."""

    def __init__(self, model: Any, build: Callable[["Watch"], Dataset]) -> None:
        self._model = model
        self._build = build
        self._turn = threading.RLock()
        self._looked = 0.0
        self._rebuild()

    def dataset(self, pause: float = 0) -> Dataset:
        """The dataset for the model as it is now, or as it was at most `pause` seconds ago."""
        with self._turn:
            if time.monotonic() - self._looked >= pause:
                if self._has_changed():
                    self._rebuild()
                self._looked = time.monotonic()
            return self._data

    def _rebuild(self) -> None:
        self._data = self._build(self)
        self._rows = _watched_rows(self._data)
        self._outputs = self._ask()
        if self._outputs is None:  # it may refuse the rows that are made up
            self._rows = self._rows[: len(self._rows) // 2]
            self._outputs = self._ask()
        self._parts = _learnt_parts(self._model)
        self._weights = fingerprint(self._model)
        self._looked = time.monotonic()

    def _has_changed(self) -> bool:
        parts = _learnt_parts(self._model)
        if list(map(id, parts)) != list(map(id, self._parts)) or fingerprint(self._model) != self._weights:
            return True
        outputs = self._ask()
        if outputs is None or self._outputs is None:
            return outputs is not self._outputs
        return not agree(self._outputs, outputs, self._data.precision)

    def _ask(self) -> Array | None:
        own = self._data.own_model
        return attempt(lambda: own.adapter.outputs(own.inputs.samples(self._rows)))


def _watched_rows(source: Dataset) -> Array:
    """Real rows, and as many with shuffled columns. Two good models agree on the first, and seldom on the second."""
    count = int(np.clip(WATCHED_NUMBERS // source.test.shape[1], 1, WATCHED_ROWS))
    if source.own_model.adapter.transformer is not None:
        count = WATCHED_TEXTS
    rows = as_model_sees(source).test[some_rows(len(source.test), count)]
    return np.vstack([rows, generator(0, "watched rows").permuted(rows, axis=0)])


def _learnt_parts(model: Any) -> list[Any]:
    """An estimator's parameters, and the attributes that each `fit` replaces, through all its steps."""
    if not hasattr(model, "get_params"):
        return []
    parts = []
    for estimator in (model, *model.get_params().values()):
        if hasattr(estimator, "get_params") and not isinstance(estimator, type):
            names = {*estimator.get_params(deep=False), "_Booster"}
            parts += [value for name, value in vars(estimator).items() if name in names or name.endswith("_")]
    return parts


def current(data: Dataset, pause: float = 0, model: str | None = None) -> Dataset:
    """The dataset itself, unless it carries a user's model that has changed since.

    Of several models, `model` chooses one. Any other name, such as that of a built-in model, chooses the first.
    """
    if data.own_model is None or data.own_model.watch is None:
        return data
    if among := data.own_model.among:
        names = Choice.of(list(among.datasets))
        try:
            name = names.parse(data.own_model.title if model is None else model)
        except ValueError:
            name = names.default
        datasets = {title: current(each, pause) for title, each in among.datasets.items()}
        return NamedModels(datasets).dataset(name, data.origin)
    latest = data.own_model.watch.dataset(pause)
    return data if latest.own_model is data.own_model else replace(latest, origin=data.origin)
