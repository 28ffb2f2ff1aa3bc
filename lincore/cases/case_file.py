"""A case as one zip of data and settings. docs/cases.md describes the format."""

import io
import math
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lincore.base import Array
from lincore.cases.case import ROLES, Brief, Case, Column
from lincore.cases.verdict import Verdict
from lincore.data.slices import MOST_GROUPS
from lincore.export import packing
from lincore.export.packing import field, require_within
from lincore.networks.pretrained import SHAPE

FORMAT = packing.Format("lincore-case", 2, "case.json")
TABLE = "table.csv"
IMAGES = "images.bin"
MOST_BYTES = 10 * 10**6  # zipped or not
ROWS = range(100, 20_001)
MOST_COLUMNS = 50


def to_zip(case: Case) -> bytes:
    manifest = {"id": case.id, "student": case.student, **asdict(case.brief)}
    manifest["text"] = [name for name, values in case.table.items() if values.dtype.kind not in "if"]
    files = {TABLE: case.table.to_csv(index=False, lineterminator="\n").encode()}
    if case.images is not None:
        manifest["image_shape"] = case.images.shape[1:]
        files[IMAGES] = case.images.tobytes()
    return packing.pack(FORMAT.write(manifest) | files)


def from_zip(content: bytes, name: str) -> Case:
    try:
        require_within(len(content), MOST_BYTES, "It")
        return _read(packing.unpack(content, FORMAT.manifest, MOST_BYTES))
    except ValueError as cause:
        raise ValueError(f"{name} cannot be opened as a case. {cause}") from None


def _read(files: Mapping[str, bytes]) -> Case:
    manifest = FORMAT.read(files)
    brief = _brief(manifest)
    has_images = "image_shape" in manifest
    text: list[str] = []
    if manifest["version"] >= 2:
        brief = replace(brief, suspect=_suspect(manifest), steady=_steady(manifest, brief))
        text = list(map(str, field(manifest, "text", list)))
    names = [brief.target] if has_images else [column.name for column in brief.columns]
    if brief.text:
        names = text = [brief.text, brief.target]
    table = _table(files, names, text, brief.text)
    _require_outcome(table[brief.target], brief.classes, has_images or bool(brief.text))
    images = _images(files, field(manifest, "image_shape", list), len(table)) if has_images else None
    case = Case(field(manifest, "id", str), field(manifest, "student", str), brief, table, images)
    if brief.suspect and not case.could_have(brief.suspect):
        raise ValueError("Its `suspect` is not a flaw and a place that this case could have.")
    case.dataset().settings()  # bad settings are refused now
    return case


def _brief(manifest: dict[str, Any]) -> Brief:
    entries = field(manifest, "columns", list)
    if len(entries) > MOST_COLUMNS:
        raise ValueError(f"It has {len(entries):,} columns, and the limit is {MOST_COLUMNS}.")
    columns = tuple(Column(*(field(entry, name, str) for name in ("name", "role", "about"))) for entry in entries)
    roles = [column.role for column in columns]
    if not set(roles) <= set(ROLES) or roles.count("outcome") != 1 or "input" not in roles:
        raise ValueError(f"It needs one outcome and an input, and each `role` must be one of {', '.join(ROLES)}.")
    if roles.count("text") > 1 or ("text" in roles and "image_shape" in manifest):
        raise ValueError("It may have one column with the `role` text, and then no images.")
    settings = field(manifest, "settings", dict)
    if "dataset" in settings:
        raise ValueError("Its `settings` name a dataset, but a case brings its own.")
    return Brief(
        title=field(manifest, "title", str),
        story=field(manifest, "story", str),
        symptom=field(manifest, "symptom", str),
        columns=columns,
        settings={name: field(settings, name, str) for name in settings},
        classes=tuple(map(str, field(manifest, "classes", list))),
    )


def _suspect(manifest: dict[str, Any]) -> Verdict | None:
    if manifest.get("suspect") is None:
        return None
    suspect = field(manifest, "suspect", dict)
    return Verdict(field(suspect, "flaw", str), field(suspect, "where", str))


def _steady(manifest: dict[str, Any], brief: Brief) -> dict[str, str]:
    steady = field(manifest, "steady", dict)
    if not all(name in brief.named("input") and way in ("rise", "fall") for name, way in steady.items()):
        raise ValueError('Its `steady` must give "rise" or "fall" for columns that the model sees.')
    return steady


def _table(files: Mapping[str, bytes], names: list[str], text: list[str], free_text: str) -> pd.DataFrame:
    """The columns in `text` stay text, even if their words look like numbers. `free_text` may hold any words."""
    if TABLE not in files:
        raise ValueError(f"It holds no {TABLE}.")
    content = files[TABLE]
    if content.partition(b"\n")[0].count(b",") >= MOST_COLUMNS:
        raise ValueError(f"Its {TABLE} has more than {MOST_COLUMNS} columns, which is the limit.")
    try:
        kinds = dict.fromkeys(text, str)
        table = pd.read_csv(io.BytesIO(content), nrows=ROWS.stop, na_filter=False, dtype=kinds)
    except ValueError as error:
        raise ValueError(f"Its {TABLE} cannot be read ({str(error).strip()[:80]}).") from None
    if list(table.columns) != names:
        raise ValueError(f"The columns of its {TABLE} are not those that {FORMAT.manifest} describes.")
    if len(table) not in ROWS:
        raise ValueError(f"Its {TABLE} must have from {ROWS[0]} to {ROWS[-1]:,} rows.")
    for name, values in table.items():
        is_numeric = values.dtype.kind in "if"
        is_usable = np.isfinite(values).all() if is_numeric else values.nunique() <= MOST_GROUPS
        if not is_usable and name != free_text:
            raise ValueError(f'Its column "{name}" must hold only numbers, or at most {MOST_GROUPS} different words.')
    return table


def _require_outcome(outcome: pd.Series, classes: tuple[str, ...], needs_classes: bool) -> None:
    if outcome.nunique() < 2:
        raise ValueError("Its outcome is the same in every row.")
    is_regression = not classes and not needs_classes and outcome.dtype.kind in "if"
    if not is_regression and sorted(classes) != sorted(outcome.unique()):
        raise ValueError("Its `classes` are not the words that its outcome holds.")


def _images(files: Mapping[str, bytes], shape: list[Any], count: int) -> Array:
    if shape != list(SHAPE):
        raise ValueError(f"Its `image_shape` must be {list(SHAPE)}.")
    if len(files.get(IMAGES, b"")) != count * math.prod(SHAPE):
        raise ValueError(f"Its {IMAGES} does not hold one image for each of the {count:,} rows.")
    return np.frombuffer(files[IMAGES], np.uint8).reshape(count, *SHAPE)


def from_path(path: Path) -> Case:
    """Read a zip or its folder, since Safari unpacks a zip as it downloads it."""
    parts = [path / name for name in (FORMAT.manifest, TABLE, IMAGES) if (path / name).exists()]
    try:
        content = packing.pack({part.name: _read_file(part) for part in parts}) if path.is_dir() else _read_file(path)
    except OSError as error:
        raise ValueError(f"Cannot read {error.filename}: {error.strerror}.") from None
    return from_zip(content, path.name)


def _read_file(path: Path) -> bytes:
    require_within(path.stat().st_size, MOST_BYTES, path.name)
    return path.read_bytes()
