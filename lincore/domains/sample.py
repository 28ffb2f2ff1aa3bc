"""Domains that move the selected sample: to a place on the map, to new values, or to a typed sentence."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from lincore.domains.domain import number_in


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
        if len(text) > self.longest:
            raise ValueError(f"expected at most {self.longest:,} characters, not {len(text):,}")
        return text.encode(errors="replace").decode()  # half of an emoji cannot be written to a file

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
