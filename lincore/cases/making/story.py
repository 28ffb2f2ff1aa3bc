"""The made-up stories that cases are set in. Each is a TOML file in ../stories/, which docs/cases.md describes."""

import tomllib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lincore.cases.verdict import SHAPES

Words = dict[str, Any]  # one column's entry in a story


@dataclass(frozen=True)
class Story:
    title: str
    story: str
    dataset: str  # the bundled dataset that it draws on; empty for a lecturer's own table
    flaws: list[str]  # those that it can have, "none" among them
    settings: dict[str, str]
    outcome: Words
    symptoms: list[Words]
    base: list[dict[str, str]] = field(default_factory=list)  # the dataset's own columns, in bundles that stay together
    timed: list[Words] = field(default_factory=list)  # columns that may be filled in before the outcome, or after it
    personal: list[Words] = field(default_factory=list)  # columns that may tell groups apart
    groups: list[Words] = field(default_factory=list)
    records: list[Words] = field(default_factory=list)  # how each record was made
    steady: list[Words] = field(default_factory=list)  # columns with which the outcome should only rise, or only fall
    marks: list[Words] = field(default_factory=list)  # on images, or words in texts
    text: Words = field(default_factory=dict)  # the column of texts, if the story is about those
    own: list[Words] = field(default_factory=list)  # a lecturer's columns that are not among the steady ones
    pools: dict[str, pd.DataFrame] = field(default_factory=dict)  # values of a lecturer's columns, with their effects

    def symptom(self, flaw: str, rng: np.random.Generator) -> str:
        """Choose a symptom. Each fits several flaws and a sound model, so it only says where to start."""
        fitting = [symptom["text"] for symptom in self.symptoms if flaw in (*symptom["fits"], *SHAPES)]
        return str(rng.choice(fitting))


@cache
def stories() -> dict[str, Story]:
    paths = sorted(Path(__file__).parent.with_name("stories").glob("[!_]*.toml"))
    return {path.stem: Story(**tomllib.loads(path.read_text(encoding="utf-8"))) for path in paths}


def some(entries: list[Any], count: int, rng: np.random.Generator) -> list[Any]:
    """Choose up to `count` entries, in a random order."""
    return [entries[position] for position in rng.permutation(len(entries))[:count]]
