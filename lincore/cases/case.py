"""A case as its student has it: a brief, the data, and the settings of the model. Nothing here knows the answer."""

import hashlib
import json
from dataclasses import asdict, dataclass, field, fields, replace
from functools import cached_property
from itertools import combinations
from typing import Any

import pandas as pd

from lincore.base import Array
from lincore.cases.verdict import NOWHERE, RULE, Verdict, pair_name, slice_name
from lincore.catalogue.resolve import resolve_strictly
from lincore.data.dataset import Dataset, from_images, from_table, from_texts
from lincore.data.files.options import OWN_DATA
from lincore.experiment import Experiment

ROLES = {
    "text": "The model reads its words",
    "input": "The model sees it",
    "group": "Left out: a group of people",
    "record": "Left out: how the record was made",
    "outcome": "The outcome",
}


@dataclass(frozen=True)
class Column:
    """A table's column, something that can be seen on images, or a word that was added to texts."""

    name: str
    role: str
    about: str


@dataclass(frozen=True)
class Brief:
    title: str
    story: str
    symptom: str
    columns: tuple[Column, ...]
    settings: dict[str, str]  # those of the model, spelt as in a link
    classes: tuple[str, ...]  # none for a regression. Rates are about the last, unless the student picks another
    # A case of version 1 has neither of these.
    suspect: Verdict | None = None  # what someone in the story believes
    steady: dict[str, str] = field(default_factory=dict)  # whether the output should "rise" or "fall" with a column

    def named(self, role: str) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns if column.role == role)

    @property
    def target(self) -> str:
        return self.named("outcome")[0]

    @property
    def text(self) -> str:
        """The name of the column of texts. Empty for a table or for images."""
        return next(iter(self.named("text")), "")

    @property
    def pairs(self) -> dict[str, tuple[str, str]]:
        """Each pair of steady columns, under its name as a place."""
        return {pair_name(*pair): pair for pair in combinations(sorted(self.steady), 2)}

    @property
    def suspicion(self) -> str:
        return f"{self.suspect}. That is a colleague's guess, and may be wrong." if self.suspect else ""

    def __str__(self) -> str:
        suspect = [f"Suspect: {self.suspicion}"] if self.suspect else []
        columns = [f"- {column.name} ({ROLES[column.role].lower()}). {column.about}" for column in self.columns]
        return "\n".join(["", "", self.title, self.story, f"Symptom: {self.symptom}", *suspect, RULE, *columns])


@dataclass(frozen=True, eq=False)
class Case:
    id: str  # the key knows a hand-in by it
    student: str  # empty for a practice case
    brief: Brief
    table: pd.DataFrame  # for images, it holds only their labels; for texts, those and their labels
    images: Array | None = None  # (images, height, width), from 0 to 255

    @property
    def title(self) -> str:
        return f"Case of {self.student}" if self.student else f"Practice case {self.id}"

    @cached_property
    def digest(self) -> str:
        """Hash the contents, so that the digest does not depend on how the file was zipped or named."""
        brief = asdict(self.brief)
        if not self.brief.suspect:  # stored links and drafts know a case of version 1 by its digest
            del brief["suspect"], brief["steady"]
        words = json.dumps([self.id, self.student, brief, self.table.to_csv(lineterminator="\n")])
        pixels = b"" if self.images is None else self.images.tobytes()
        return hashlib.sha256(words.encode() + pixels).hexdigest()

    @cached_property
    def places(self) -> dict[str, list[str]]:
        """Each flaw that data of this sort could have, and every place where it could be."""
        brief = self.brief
        if self.images is not None:
            return {"tag": list(brief.classes), "none": [NOWHERE]}
        inputs = sorted(brief.named("input"))
        if brief.text:
            return {"shortcut": inputs, "none": [NOWHERE]}
        values = {name: map(str, self.table[name].dropna().unique()) for name in brief.named("record")}
        slices = [slice_name(name, value) for name in sorted(values) for value in sorted(values[name])]
        places = {"leak": inputs, "proxy": inputs if brief.named("group") else [], "labels": slices}
        steady = sorted(brief.steady)
        places |= {"reversal": steady, "pocket": list(brief.pairs), "cliff": steady, "none": [NOWHERE]}
        return {flaw: found for flaw, found in places.items() if found}

    def could_have(self, verdict: Verdict) -> bool:
        return verdict.where in self.places.get(verdict.flaw, ())

    def dataset(self, file: str = "", answer: Verdict | None = None) -> "CaseData":
        """The case as an upload, on which every page works. `file` is the name that links ask for."""
        brief = self.brief
        details: dict[str, Any] = {
            "name": OWN_DATA,
            "title": self.title,
            "key": ("case", self.digest),
            "origin": (("file", file or self.title), ("digest", self.digest[:12]), ("case", self.id)),
            "notes": (str(brief),),
        }
        # The classes keep the brief's order, which for garments is also that of the pre-trained networks' outputs.
        outcome = pd.Categorical(self.table[brief.target], brief.classes) if brief.classes else self.table[brief.target]
        if brief.text:
            data = from_texts(self.table[brief.text].tolist(), outcome, brief.target, **details)
        elif self.images is None:
            table = self.table.assign(**{brief.target: outcome})
            data = from_table(table, brief.target, regression=not brief.classes, **details)
            data = replace(data, default_features=brief.named("input"), groups=brief.named("group"))
        else:
            labels = pd.Categorical(outcome).codes.astype(int)
            data = from_images(self.images / 255, labels, brief.classes, brief.target, **details)
        return CaseData(**{part.name: getattr(data, part.name) for part in fields(data)}, case=self, answer=answer)


@dataclass(frozen=True, eq=False, kw_only=True)
class CaseData(Dataset):
    """A case's dataset. It carries the case along, so that whoever holds the upload also has its brief."""

    case: Case
    answer: Verdict | None  # known only for a practice case, which never leaves the server

    def settings(self, changes: dict[str, str] | None = None) -> Any:
        """Return the case's settings. They extend every topic's `Settings`, so no one class types them."""
        return resolve_strictly(self.case.brief.settings | (changes or {}), self)

    def experiment(self) -> Experiment:
        return Experiment.of(self.settings())
