"""Several of a user's models on the same rows. Each has its own dataset, just as if it had been given alone."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lincore.base import Array
from lincore.data.dataset import Dataset
from lincore.data.inputs import Inputs
from lincore.domains.domain import some_of
from lincore.methods.tables import Columns
from lincore.models.own.adapter import Adapter
from lincore.models.own.fitted import as_model_sees
from lincore.runtime.cache import cached

MOST_MODELS = 10


@dataclass(frozen=True, eq=False)
class NamedModels:
    datasets: Mapping[str, Dataset]

    @property
    def key(self) -> Hashable:
        return tuple(data.key for data in self.datasets.values())

    @cached
    def dataset(self, name: str, origin: tuple[tuple[str, str], ...] = ()) -> Dataset:
        """One model's dataset. Its key changes with any of the models, since a panel may compare them all."""
        data = self.datasets[name]
        own = replace(data.own_model, title=name, among=self)
        return replace(data, key=(data.key, self.key), own_model=own, origin=origin)


def dataset_of_several(models: Mapping[Any, Any], dataset_of: Callable[[Any], Dataset]) -> Dataset:
    """The first model's dataset, from which the others can be reached."""
    if not 1 <= len(models) <= MOST_MODELS:
        raise ValueError(f"Give from 1 to {MOST_MODELS} named models, not {len(models)}.")
    for name in models:
        if not isinstance(name, str) or not name or name != name.strip():
            raise ValueError(f"A model's name must be text, with no space at either end, not {name!r}.")
    datasets = {}
    for name, model in models.items():
        try:
            datasets[name] = dataset_of(model)
        except ValueError as problem:
            raise ValueError(f"Model {name!r}: {problem}") from problem
    first, *others = datasets
    for name in others:
        if set(datasets[name].classes) != set(datasets[first].classes):
            raise ValueError(
                f"The models must predict the same thing, but {first!r} predicts {_predicted(datasets[first])} "
                f"and {name!r} predicts {_predicted(datasets[name])}."
            )
    return NamedModels(datasets).dataset(first)


def _predicted(data: Dataset) -> str:
    return some_of(data.classes) if data.classes else "a number"


@cached
def on_shared_columns(source: Dataset, name: str) -> Dataset:
    """The rows of `source` with the model of this name. They have each column that any of the models takes.

    Every model can then be asked about the same rows, even if they take other columns, or read them differently.
    """
    among = source.own_model.among
    seen = {title: as_model_sees(among.dataset(title)) for title in among.datasets}
    if all(_reads_alike(source, data) for data in seen.values()):
        return seen[name]
    taken = {feature for data in seen.values() for feature in data.table_features}
    shared = source.select([feature for feature in source.table_features if feature in taken])
    own = seen[name].own_model
    inputs = own.inputs if source.is_text else _Translated(own.inputs, shared.columns, seen[name].columns)
    own = replace(own, adapter=_in_order(own.adapter, seen[name].classes, shared.classes), inputs=inputs)
    return replace(shared, key=(shared.key, name), own_model=own, default_features=())


def _reads_alike(source: Dataset, data: Dataset) -> bool:
    ours = as_model_sees(source)
    has_same_names = ours.table_features == data.table_features and ours.classes == data.classes
    has_same_kinds = np.array_equal(ours.columns.numeric, data.columns.numeric)
    return has_same_names and has_same_kinds and np.array_equal(ours.test, data.test, equal_nan=True)


def _in_order(adapter: Adapter, classes: tuple[str, ...], wanted: tuple[str, ...]) -> Adapter:
    """The model as a plain function with its classes in the wanted order. Its own parts expect its own columns."""
    plain = replace(adapter, estimator=None, network=None)
    if classes == wanted:
        return plain
    order = [classes.index(name) for name in wanted]
    labels = tuple(adapter.classes[position] for position in order)
    return replace(plain, call=lambda batch: adapter.outputs(batch)[:, order], classes=labels)


@dataclass(frozen=True, eq=False)
class _Translated:
    """This gives a model its own columns, from rows that have the shared ones."""

    inputs: Inputs
    shared: Columns
    own: Columns

    def samples(self, rows: Array) -> Any:
        table = self.shared.frame(rows)[list(self.own.names)]
        for name, levels in zip(self.own.names, self.own.levels, strict=True):
            if levels is not None and self.shared.numeric[self.shared.position(name)]:
                table[name] = _nearest(table[name].to_numpy(float), np.asarray(levels, float))
        return self.inputs.samples(self.own.encode(table))


def _nearest(amounts: Array, known: Array) -> Array:
    """A model that reads the hour as a category knows nothing of 7.4, so it gets 7."""
    known = np.sort(known)
    nearest = known[np.searchsorted((known[:-1] + known[1:]) / 2, amounts)]
    return np.where(np.isnan(amounts), np.nan, nearest)
