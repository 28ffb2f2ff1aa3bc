"""The values that a setting may take, and how each is written in a link or a flag."""

import csv
import io
import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from lincore.domains.domain import Domain as Domain
from lincore.domains.domain import number_in, some_of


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


@dataclass(frozen=True)
class Range:
    low: float
    high: float
    step: float
    default: Any
    or_exact: bool = False  # the word "exact" stands for None

    @property
    def rungs(self) -> tuple[float, ...]:
        return tuple(round(self.low + self.step * n, 9) for n in range(round((self.high - self.low) / self.step) + 1))

    def parse(self, text: str) -> Any:
        if self.or_exact and text.strip().lower() == "exact":
            return None
        value = number_in(text)
        steps = (value - self.low) / self.step
        if not self.low <= value <= self.high or abs(steps - round(steps)) > 1e-6:
            exact = ", or exact" if self.or_exact else ""
            raise ValueError(f"expected {self.low} to {self.high} in steps of {self.step}{exact}")
        return round(value) if isinstance(self.step, int) else round(value, 9)

    def write(self, value: float | None) -> str:
        return "exact" if value is None else f"{value:.10g}"


@dataclass(frozen=True)
class RowNumber(Range):
    """A row's number, or the name of a rule that picks one."""

    names: tuple[str, ...] = ()

    def parse(self, text: str) -> Any:
        if text.strip().lower() in self.names:
            return text.strip().lower()
        try:
            return super().parse(text)
        except ValueError as expected:
            raise ValueError(f"{expected}, or one of {some_of(self.names)}") from None

    def write(self, value: float | str | None) -> str:
        return value if isinstance(value, str) else super().write(value)


@dataclass(frozen=True)
class Ladder:
    """Uneven steps, such as a logarithmic slider's."""

    rungs: tuple[float, ...]
    default: float

    @classmethod
    def of_powers(cls, low: int, high: int, default: float, per_decade: int = 5) -> "Ladder":
        powers = range(low * per_decade, high * per_decade + 1)
        return cls(tuple(float(f"{10 ** (power / per_decade):.3g}") for power in powers), default)

    def parse(self, text: str) -> float:
        value = number_in(text)
        for rung in self.rungs:
            if math.isclose(value, rung, rel_tol=0.005):
                return rung
        raise ValueError(f"choose from {', '.join(map(self.write, self.rungs))}")

    def write(self, value: float) -> str:
        return f"{value:g}"


@dataclass(frozen=True)
class Amount:
    """Any number above 0, or "auto"."""

    default: None = None

    def parse(self, text: str) -> float | None:
        if text != "auto" and not 1e-30 < number_in(text) < 1e30:
            raise ValueError("expected a number above 0, or auto")
        return None if text == "auto" else float(text)

    def write(self, value: float | None) -> str:
        return "auto" if value is None else f"{value:.4g}"


@dataclass(frozen=True)
class Typed:
    """A line of free text, such as a prompt."""

    default: str
    longest: int  # in characters. A short text gets a narrow field

    def parse(self, text: str) -> str:
        if len(text) > self.longest:
            raise ValueError(f"expected at most {self.longest:,} characters, not {len(text):,}")
        if not text:  # a link leaves out an empty setting, so it would come back as the default
            raise ValueError("it is empty")
        return text.encode(errors="replace").decode()  # half of an emoji cannot be written to a file

    def write(self, value: str) -> str:
        return value


@dataclass(frozen=True)
class Place:
    """A place on the map, as shares of its width and height, or "sample"."""

    default: None = None

    def parse(self, text: str) -> tuple[float, ...] | None:
        shares = tuple(map(number_in, text.split(",")))
        if text != "sample" and (len(shares) != 2 or not all(0 <= share <= 1 for share in shares)):
            raise ValueError("expected two shares from 0 to 1, such as 0.4,0.6, or sample")
        return None if text == "sample" else shares

    def write(self, value: Sequence[float] | None) -> str:
        return "sample" if value is None else ",".join(f"{share:.6g}" for share in value)


@dataclass(frozen=True)
class Sentence:
    """A typed text of at most `longest` characters. An empty one stands for the sample's own."""

    longest: int
    default: str = ""

    def parse(self, text: str) -> str:
        if text and not self.longest:
            raise ValueError("this dataset holds no texts")
        return Typed(self.default, self.longest).parse(text) if text else ""

    def write(self, value: str) -> str:
        return value


@dataclass(frozen=True)
class Edits:
    """New values for a sample's features, written as a JSON object. null is a blank."""

    levels: Mapping[str, tuple[str, ...] | None]  # None for a number
    default: tuple[tuple[str, Any], ...] = ()

    def parse(self, text: str) -> tuple[tuple[str, Any], ...]:
        try:
            edits = json.loads(text, parse_int=float)
        except (ValueError, RecursionError):
            edits = None
        if not isinstance(edits, dict) or not all(self._allows(name, value) for name, value in edits.items()):
            raise ValueError('expected this model\'s features with their new values, such as {"age": 40}')
        return tuple(sorted(edits.items()))

    def value_of(self, name: str, number: float) -> float | str | None:
        """What a number in a dataset's row stands for, as an edit would give it."""
        if math.isnan(number):
            return None
        levels = self.levels[name]
        return float(number) if levels is None else levels[int(number)]

    def _allows(self, name: str, value: Any) -> bool:
        if name not in self.levels or value is None:
            return name in self.levels
        levels = self.levels[name]
        return isinstance(value, float) and abs(value) < 1e15 if levels is None else value in levels

    def write(self, value: Sequence[tuple[str, Any]]) -> str:
        return json.dumps(dict(value), ensure_ascii=False, separators=(",", ":"))
