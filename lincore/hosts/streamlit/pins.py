"""A visitor's pins. Their browser keeps them; this is one tab's copy, and what it has yet to tell the browser."""

import base64
import json
import re
import secrets
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

from lincore.export import archive
from lincore.export.snapshot import Snapshot

MOST_BYTES = 45 * 10**6  # all pins, packed. With their notes they then fit a zip that loads again
LARGEST_BYTES = 12 * 10**6  # one pin, packed, which has to fit one message from the browser
RECORD_VERSION = 1
DRAFT = "case-"  # a note whose name starts so belongs to no pin: it is the draft of a verdict
_NAME = re.compile(r"[0-9a-f]{24}")
_OVER_LIMIT = (
    f"The limit is {archive.MOST_PINS} snapshots, and {MOST_BYTES // 10**6} MB in all. Download some, then remove them."
)


@dataclass(frozen=True)
class Pin:
    snapshot: Snapshot  # without its note, which is kept apart because it changes
    packed: bytes  # the same as a zip, which is how the browser keeps it

    @classmethod
    def of(cls, snapshot: Snapshot) -> Self:
        """Check the pin now as it will be checked on its return, so that nothing is stored that would not load."""
        return cls.unpack(archive.to_bare_zip([replace(snapshot, note="")]))

    @classmethod
    def unpack(cls, packed: bytes) -> Self:
        if len(packed) > LARGEST_BYTES:
            raise ValueError(f"One snapshot may take {LARGEST_BYTES // 10**6} MB at most.")
        snapshots = archive.from_zip(packed)
        if len(snapshots) != 1:
            raise ValueError("It does not hold exactly one snapshot.")
        return cls(snapshots[0], packed)

    @classmethod
    def of_record(cls, record: Any) -> Self:
        if not isinstance(record, dict) or not isinstance(record.get("zip"), str):
            raise ValueError("It has no `zip`.")
        if record.get("version") != RECORD_VERSION:
            raise ValueError(f"It is version {record.get('version')}, and this lincore reads version {RECORD_VERSION}.")
        return cls.unpack(base64.b64decode(record["zip"]))

    def record(self) -> dict[str, Any]:
        return {"version": RECORD_VERSION, "size": self.size, "zip": base64.b64encode(self.packed).decode()}

    @cached_property
    def size(self) -> int:
        """The bytes that count against `MOST_BYTES`. An unpacked zip has a second limit, four times as high."""
        unpacked = len(self.snapshot.spec.encode()) + len(self.snapshot.csv.encode())
        return max(len(self.packed), unpacked // 4)


def _fits(sizes: Sequence[int]) -> bool:
    return len(sizes) <= archive.MOST_PINS and sum(sizes) <= MOST_BYTES


def _new_name(position: int) -> str:
    """Names sort by age, and two tabs never choose the same."""
    return f"{time.time_ns() + position:016x}{secrets.token_hex(4)}"


@dataclass
class Pins:
    held: dict[str, Pin] = field(default_factory=dict)  # by name
    notes: dict[str, str] = field(default_factory=dict)
    stored: dict[str, int] = field(default_factory=dict)  # the size of each that the browser last said it had
    unreadable: dict[str, str] = field(default_factory=dict)  # stored ones that fail the check, with the cause
    unreadable_zips: dict[str, bytes] = field(default_factory=dict)  # another lincore may read them
    removed: dict[str, tuple[Pin, str]] = field(default_factory=dict)  # with their notes, for Undo
    drafts: dict[str, str] = field(default_factory=dict)
    lessons: dict[str, Any] = field(default_factory=dict)  # the browser sends them only for a zip
    lessons_begun: int = 0  # in how many lessons the browser holds progress
    problem: str = ""  # "off" or "full", if the browser's store is
    edits_heard: int | None = None  # how many edits of notes the browser had counted at its last report

    # The orders that the browser has yet to confirm. `turn` changes with them, so that an old answer is told apart.
    to_save: set[str] = field(default_factory=set)
    to_delete: set[str] = field(default_factory=set)
    to_clear: bool = False
    to_load: archive.Answers = archive.NO_ANSWERS
    turn: str = field(default_factory=secrets.token_hex)

    def snapshots(self) -> list[Snapshot]:
        return [replace(self.held[name].snapshot, note=self.notes.get(name, "")) for name in sorted(self.held)]

    def to_zip(self) -> bytes:
        """Pack all that the browser stores."""
        verdicts = {name.removeprefix(DRAFT): json.loads(text) for name, text in self.drafts.items()}
        attached = {f"unreadable-{name}.zip": content for name, content in self.unreadable_zips.items()}
        return archive.to_zip(self.snapshots(), archive.Answers(verdicts, self.lessons), attached=attached)

    def load(self, answers: archive.Answers) -> None:
        """The browser takes the verdicts that it lacks, and the answers to steps that it has none for."""
        self.to_load = answers
        self.turn = secrets.token_hex()

    @property
    def sizes(self) -> dict[str, int]:
        return self.stored | {name: pin.size for name, pin in self.held.items()}

    @property
    def only_here(self) -> set[str]:
        """The pins that the browser could not store. They last as long as this tab."""
        return self.held.keys() - self.stored.keys() - self.to_save

    @property
    def missing(self) -> list[str]:
        """The pins that the browser has stored and not yet sent."""
        return sorted(self.stored.keys() - self.held.keys() - self.unreadable.keys())

    @property
    def is_loading(self) -> bool:
        return self.edits_heard is None or bool(self.missing)

    @property
    def has_orders(self) -> bool:
        return bool(self.to_save or self.to_delete or self.to_clear or self.to_load != archive.NO_ANSWERS)

    def add(self, snapshots: Sequence[Snapshot]) -> None:
        """Add all the snapshots, or add none and raise a ValueError."""
        pins = [Pin.of(snapshot) for snapshot in snapshots]
        self._require_room(pins)
        for position, (pin, snapshot) in enumerate(zip(pins, snapshots, strict=True)):
            self._put(_new_name(position), pin, snapshot.note)
        self.removed.clear()

    def remove(self, name: str) -> None:
        if name not in self.held:  # the second click of a double click
            return
        self.removed[name] = (self.held[name], self.notes.get(name, ""))
        self._delete(name)
        self.to_save |= self.only_here  # there may be room for them now

    def undo(self, name: str) -> None:
        if name in self.removed:
            self._require_room([self.removed[name][0]])
            self._put(name, *self.removed.pop(name))

    def _require_room(self, new: Sequence[Pin]) -> None:
        if not _fits([*self.sizes.values(), *(pin.size for pin in new)]):
            raise ValueError(_OVER_LIMIT)

    def _put(self, name: str, pin: Pin, note: str) -> None:
        self.held[name] = pin
        self.notes[name] = note
        self.to_delete.discard(name)
        self.to_save.add(name)
        self.turn = secrets.token_hex()

    def _delete(self, name: str) -> None:
        del self.held[name]
        self.stored.pop(name, None)
        self.to_save.discard(name)
        self.to_delete.add(name)
        self.turn = secrets.token_hex()

    def orders(self) -> dict[str, Any]:
        """Return the orders for the browser. Carrying them out twice does no harm."""
        return {
            "turn": self.turn,
            "clear": self.to_clear,
            "drafts": {DRAFT + name: json.dumps(verdict) for name, verdict in self.to_load.verdicts.items()},
            "lessons": self.to_load.lessons,
            "delete": sorted(self.to_delete),
            "save": {name: {"record": self.held[name].record(), "note": self.notes[name]} for name in self.to_save},
        }

    def hear(self, report: Mapping[str, Any]) -> list[str]:
        """Take in what the browser has, after our orders. Returns what there is to tell the visitor."""
        self.lessons_begun = int(report.get("lessons") or 0)
        if report["turn"] != self.turn:
            return []
        stored = {name: int(size) for name, size in report["stored"].items() if _NAME.fullmatch(name)}
        if report["problem"] != "off":
            for name in self.stored.keys() - stored.keys() - self.to_save:  # removed in another tab
                self.held.pop(name, None)
                self.unreadable.pop(name, None)
                self.unreadable_zips.pop(name, None)
        new = self.to_save
        self.to_save = set()
        self.to_delete = set()
        self.to_clear = False
        self.to_load = archive.NO_ANSWERS
        self.stored = stored
        self.problem = report["problem"]
        self.edits_heard = report["edits"]
        self.lessons = report.get("progress") or {}
        for name, record in report["records"].items():
            if _NAME.fullmatch(name) and name not in self.held and name not in self.unreadable:
                self._restore(name, record)
        self.notes |= {name: str(note) for name, note in report["notes"].items() if name in self.sizes}
        self.drafts = {name: str(note) for name, note in report["notes"].items() if name.startswith(DRAFT)}
        return self._confirm(new) if new else []

    def _restore(self, name: str, record: Any) -> None:
        try:
            pin = Pin.of_record(record)
            if not _fits([pin.size, *(other.size for other in self.held.values())]):
                raise ValueError(_OVER_LIMIT)
            self.held[name] = pin
        except ValueError as cause:
            self.unreadable[name] = str(cause)
            with suppress(TypeError, KeyError, ValueError):  # then it holds no zip to keep
                self.unreadable_zips[name] = base64.b64decode(record["zip"])

    def _confirm(self, new: set[str]) -> list[str]:
        if not _fits(list(self.sizes.values())):  # with those from earlier visits, which we have only now heard of
            for name in new:
                self._delete(name)
            return [f"Nothing was added. {_OVER_LIMIT}"]
        if new & self.only_here:
            return [f"Pinned, but only while this tab is open: this browser's store is {self.problem}."]
        return [f"Pinned. The Snapshots page, under Class, now holds {len(self.sizes)}."]
