"""Pins, verdicts and answers as one zip, which loads again. The format is described in docs/snapshots.md."""

import io
import re
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from lincore.export import handout, packing, pictures
from lincore.export.checks import require_harmless
from lincore.export.chrome import find_chrome
from lincore.export.snapshot import Snapshot
from lincore.export.tables import csv_file

MOST_PINS = 40
MAX_ZIP_BYTES = 50 * 10**6  # the dashboard accepts no larger upload
MAX_UNPACKED_BYTES = 200 * 2**20
FORMAT = packing.Format("lincore-snapshots", 3, "snapshots.json", largest_manifest=MAX_UNPACKED_BYTES)
_TEXTS = ("panel", "title", "caption", "working", "note")


@dataclass(frozen=True)
class Answers:
    """What a student has written beside their pins."""

    verdicts: dict[str, dict[str, str]] = field(default_factory=dict)  # the draft for each case
    lessons: dict[str, dict[str, Any]] = field(default_factory=dict)  # each lesson's `step` and `answers`


NO_ANSWERS = Answers()


def to_zip(
    snapshots: Sequence[Snapshot], answers: Answers = NO_ANSWERS, *, attached: Mapping[str, bytes] | None = None
) -> bytes:
    """Pack the snapshots with what a person needs to read them: a handout and, if Chrome is there, images."""
    extras = dict(attached or {})
    left_out = []
    if snapshots:
        extras["handout.html"] = handout.of_snapshots(snapshots)
    if snapshots and find_chrome():
        try:
            files = pictures.to_pngs([snapshot.picture() for snapshot in snapshots])
            extras |= {f"{stem}.png": file for stem, file in zip(_stems(snapshots), files, strict=True)}
        except ValueError as cause:  # a broken Chrome must not keep anyone from saving their work
            left_out.append(f"The images: {cause}")
    file = io.BytesIO(to_bare_zip(snapshots, answers))
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED) as archive:
        for name, content in extras.items():
            if _has_room(archive, content):
                archive.writestr(name, content)
            else:
                left_out.append(f"{name}: with it, this zip would be too large to load again.")
        if left_out:
            archive.writestr("left-out.txt", "\n".join(left_out))
    return file.getvalue()


def to_files(snapshots: Sequence[Snapshot], answers: Answers = NO_ANSWERS) -> dict[str, bytes]:
    """Return only the files that loading needs."""
    files: dict[str, bytes] = {}
    entries = []
    for stem, snapshot in zip(_stems(snapshots), snapshots, strict=True):
        entry = {name: getattr(snapshot, name) for name in (*_TEXTS, "details", "settings")}
        entries.append(entry | {"figure": f"{stem}.json", "table": f"{stem}.csv"})
        files |= {f"{stem}.json": snapshot.spec.encode(), f"{stem}.csv": csv_file(snapshot.csv)}
    return files | FORMAT.write({"snapshots": entries, **vars(answers)})


def to_bare_zip(snapshots: Sequence[Snapshot], answers: Answers = NO_ANSWERS) -> bytes:
    return packing.pack(to_files(snapshots, answers))


def _stems(snapshots: Sequence[Snapshot]) -> list[str]:
    return [f"{number:02}-{re.sub(r'[^a-z0-9]+', '-', pin.panel)}" for number, pin in enumerate(snapshots, 1)]


def _has_room(archive: zipfile.ZipFile, content: bytes) -> bool:
    bookkeeping = 50_000  # the zip's own list of its members
    packed = sum(member.compress_size for member in archive.infolist()) + len(zlib.compress(content))
    unpacked = sum(member.file_size for member in archive.infolist()) + len(content)
    return packed + bookkeeping <= MAX_ZIP_BYTES and unpacked + bookkeeping <= MAX_UNPACKED_BYTES


def from_zip(content: bytes) -> list[Snapshot]:
    return read(content)[0]


def read(source: bytes | Mapping[str, bytes]) -> tuple[list[Snapshot], Answers]:
    """Load a zip, or the files that were unpacked from one."""
    try:
        files = packing.unpack(source, FORMAT.manifest, MAX_UNPACKED_BYTES) if isinstance(source, bytes) else source
        manifest = FORMAT.read(files)
        entries = packing.field(manifest, "snapshots", list)
        if len(entries) > MOST_PINS:
            raise ValueError(f"It holds more than {MOST_PINS}, which is the limit.")
        labelled = {f"snapshot {number}": entry for number, entry in enumerate(entries, 1)}
        names = [packing.field(labelled[label], part, str, label) for label in labelled for part in ("figure", "table")]
        # Many entries may name one file, which then counts each time.
        packing.require_within(sum(len(files.get(name, b"")) for name in names), MAX_UNPACKED_BYTES, "Unpacked, it")
        snapshots = [_snapshot(entry, files, label) for label, entry in labelled.items()]
        return snapshots, _answers(manifest) if manifest["version"] >= 3 else NO_ANSWERS
    except Exception as error:  # a damaged zip can fail in zipfile, zlib, json, pandas or Plotly
        cause = str(error).strip().partition("\n")[0][:200].rstrip(".")
        raise ValueError(f"This file cannot be loaded as snapshots: {cause[:1].lower()}{cause[1:]}.") from None


def _answers(manifest: dict[str, Any]) -> Answers:
    verdicts = packing.field(manifest, "verdicts", dict)
    lessons = packing.field(manifest, "lessons", dict)
    for verdict in verdicts.values():
        for name in ("flaw", "where", "notes"):
            packing.field(verdict, name, str, "a verdict")
    for lesson in lessons.values():
        packing.field(lesson, "step", int, "a lesson")
        packing.field(lesson, "answers", dict, "a lesson")
    return Answers(verdicts, lessons)


def _snapshot(entry: dict[str, Any], files: Mapping[str, bytes], label: str) -> Snapshot:
    entry = {"details": ""} | entry  # the first zips have none
    texts = {name: packing.field(entry, name, str, label) for name in (*_TEXTS, "details")}
    settings = {name: str(text) for name, text in packing.field(entry, "settings", dict, label).items()}
    try:
        for name in (entry["figure"], entry["table"]):
            if name not in files:
                raise ValueError(f"{name[:60]} is missing")
        spec = files[entry["figure"]].decode("utf-8-sig")
        require_harmless(spec)
        table = files[entry["table"]].decode("utf-8-sig")
        pd.read_csv(io.StringIO(table), nrows=20)
    except ValueError as error:
        raise ValueError(f"in {label}, {str(error).strip()}") from None
    return Snapshot(**texts, settings=settings, spec=spec, csv=table)
