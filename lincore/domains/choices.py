"""Domains of names: one, several, or on and off."""

import csv
import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from lincore.domains.domain import some_of


@dataclass(frozen=True)
class Choice:
    labels: Mapping[str, str]  # from the name in a link to the words on screen
    preferred: str = ""

    @classmethod
    def of(cls, names: Sequence[str], preferred: str = "") -> "Choice":
        return cls({name: name for name in names}, preferred)

    @classmethod
    def without(cls, names: Sequence[str], taken: str, preferred: str) -> "Choice":
        return cls.of([name for name in names if name != taken], preferred)

    @property
    def default(self) -> str:
        return self.preferred if self.preferred in self.labels else next(iter(self.labels), "")

    def parse(self, text: str) -> str:
        for name in sorted(self.labels, key=lambda name: name != text):
            if name.casefold() == text.strip().casefold():
                return name
        raise ValueError(f"choose from {some_of(list(self.labels))}" if self.labels else "there is nothing to choose")

    def write(self, value: str) -> str:
        return value


@dataclass(frozen=True)
class Switch:
    default: bool = False

    def parse(self, text: str) -> bool:
        if text.lower() not in ("on", "off", "true", "false", "1", "0"):
            raise ValueError("expected on or off")
        return text.lower() in ("on", "true", "1")

    def write(self, value: bool) -> str:
        return "on" if value else "off"


@dataclass(frozen=True)
class Subset:
    """Several options, written as one line of CSV so that a name may hold a comma."""

    options: tuple[str, ...]
    default: tuple[str, ...] = ()
    least: int = 0

    def parse(self, text: str) -> tuple[str, ...]:
        if text == "all" and "all" not in self.options:
            return self.options
        chosen = set(self.split(text))
        if len(chosen) < self.least or not chosen <= set(self.options):
            raise ValueError(f"choose at least {self.least} of {some_of(self.options)}")
        return tuple(option for option in self.options if option in chosen)

    @staticmethod
    def split(text: str) -> list[str]:
        try:
            return next(csv.reader([text], skipinitialspace=True), [])
        except csv.Error:
            raise ValueError("expected names with commas between them") from None

    @staticmethod
    def write(value: Sequence[str]) -> str:
        line = io.StringIO()
        csv.writer(line, lineterminator="").writerow(value)
        return line.getvalue()
