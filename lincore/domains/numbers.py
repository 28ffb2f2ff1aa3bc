"""Domains of numbers."""

import math
from dataclasses import dataclass
from typing import Any

from lincore.domains.domain import number_in, some_of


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
