"""The value of every setting, each checked against the ones before it."""

import copy
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from lincore.cache import cached
from lincore.data.catalogue import load_dataset
from lincore.data.dataset import Dataset
from lincore.data.reader import OWN_DATA
from lincore.domains import Domain


@dataclass(frozen=True)
class Setting:
    name: str
    label: str
    help: str
    domain: Domain | Callable[["Settings"], Domain]
    idle: Callable[["Settings"], str] = lambda settings: ""  # why it has no effect now, if it has none
    per_dataset: bool = False  # its value means nothing for another dataset


@cached
def _built_in(name: str, noise: float) -> Dataset:
    return load_dataset(name, noise=noise)


@cached
def _selected(source: Dataset, features: tuple[str, ...]) -> Dataset:
    return source.select(features)


class Settings(Mapping[str, Any]):
    """Read a value as `settings.epsilon` or `settings["epsilon"]`."""

    def __init__(self, values: Mapping[str, Any], domains: Mapping[str, Domain], own: Dataset | None) -> None:
        self._values, self.domains, self.own = values, domains, own
        self._source: Dataset | None = None
        self._data: Dataset | None = None

    def __getitem__(self, name: str) -> Any:
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._values:
            raise AttributeError(f"No setting {name!r} here. A panel must list the settings that it reads.")
        return self._values[name]

    @property
    def source(self) -> Dataset:
        """The dataset with all its columns."""
        if self._source is None:
            self._source = self.own if self.own and self.dataset == OWN_DATA else _built_in(self.dataset, self.noise)
        return self._source

    @property
    def data(self) -> Dataset:
        """The dataset as the model sees it."""
        if self._data is None:
            features = self.source.default_features if self.source.own_model else self.features
            self._data = self.source if features == self.source.table_features else _selected(self.source, features)
        return self._data

    def text(self, name: str) -> str:
        """The value as a link or a flag spells it."""
        return self.domains[name].write(self[name])

    def only(self, names: Collection[str]) -> "Settings":
        """A view that hides all other settings, so that nothing can depend on one without saying so."""
        view = copy.copy(self)
        view._values = {name: self[name] for name in names}
        return view
