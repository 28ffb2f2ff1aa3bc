"""The values that a setting may take, and how each is written in a link or a flag."""

from lincore.domains.choices import Choice, Subset, Switch
from lincore.domains.domain import Domain
from lincore.domains.numbers import Amount, Ladder, Range, RowNumber
from lincore.domains.sample import Edits, Place, Sentence
from lincore.domains.typed import Typed

__all__ = [
    "Amount",
    "Choice",
    "Domain",
    "Edits",
    "Ladder",
    "Place",
    "Range",
    "RowNumber",
    "Sentence",
    "Subset",
    "Switch",
    "Typed",
]
