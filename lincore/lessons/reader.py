"""Read lessons from TOML files. The format is described in docs/lessons.md."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lincore.data.dataset import Dataset
from lincore.lessons import prose, steps
from lincore.lessons.lesson import Lesson
from lincore.lessons.old_defaults import with_old_defaults

BUNDLED = Path(__file__).parent
VERSION = 3  # of the format. A file that names none is version 1
MOST_BYTES = 1_000_000
MOST_STEPS = 100


def _document(path: Path) -> dict[str, Any]:
    """The file's keys, if it is of a version that can be read."""
    size = path.stat().st_size
    if size > MOST_BYTES:
        raise ValueError(f"it has {size:,} bytes, and a lesson may have {MOST_BYTES:,}.")
    try:
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise ValueError("it is in another encoding: save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        is_escape = "\\" in str(error) or "hex value" in str(error)
        hint = prose.QUOTES_HINT if is_escape else "Save it as plain text, with straight quotes round words."
        raise ValueError(f"it is not TOML: {error}. {hint}") from None

    # The version comes first, since a newer one may have keys that this one lacks.
    version = document.setdefault("version", 1)
    if isinstance(version, bool) or not isinstance(version, int | float):
        raise ValueError('"version" must be a number without quotes, such as 3.')
    if version not in range(1, VERSION + 1):
        raise ValueError(f"its format is version {version}, and this lincore reads versions 1 to {VERSION}.")
    steps.require_keys(document, "version", "title", "summary", "settings", "step")
    return document


def _step_tables(document: Mapping[str, Any]) -> list[dict[str, Any]]:
    tables = document.get("step")
    if not isinstance(tables, list) or not tables or not all(isinstance(table, dict) for table in tables):
        raise ValueError("it has no steps. Start each one with [[step]].")
    if len(tables) > MOST_STEPS:
        raise ValueError(f"it has {len(tables):,} steps, and a lesson may have {MOST_STEPS}. Split it into several.")
    return tables


def read_lesson(path: Path, own: Dataset | None = None) -> Lesson:
    """Any mistake is a ValueError that names the file, the step and the cause."""
    where = str(path)
    try:
        document = _document(path)
        title = prose.tidied(steps.text_of(document, "title"))
        summary = prose.tidied(steps.text_of(document, "summary", ""))
        shared = steps.settings_of(document)
        found = []
        for position, table in enumerate(_step_tables(document), 1):
            where = f"{path}, step {position}"
            step = steps.read_step(table, shared, own, document["version"])
            if step:
                found.append(step if document["version"] == VERSION else with_old_defaults(step, own))
    except (ValueError, OSError) as error:
        raise ValueError(f"{where}: {error}") from None
    return Lesson(re.sub(r"^\d+-", "", path.stem), title, summary, tuple(found), int(document["version"]))


def read_folder(folder: Path, own: Dataset | None = None) -> dict[str, Lesson]:
    """In the order of the files' names. A leading number, as in 01-intro.toml, is not part of a lesson's name."""
    files = [path for path in folder.glob("*") if not path.name.startswith(".")]  # macOS leaves ._ files beside others
    if misnamed := [path for path in files if path.name.lower().endswith(".toml.txt")]:
        raise ValueError(f"{misnamed[0]}: a lesson's name must end in .toml. Take the .txt off.")
    paths = sorted(path for path in files if path.suffix.lower() == ".toml")
    if not paths:
        raise ValueError(f"{folder} is not a folder with .toml lessons in it.")
    read = {path: read_lesson(path, own) for path in paths}
    if any(lesson.version > 1 for lesson in read.values()):  # version 1 sorts letter by letter, with 10 before 9
        paths.sort(key=_in_order)
    lessons: dict[str, Lesson] = {}
    for path in paths:
        lesson = read[path]
        if lesson.name in lessons:
            raise ValueError(f'{path}: another file is already the lesson "{lesson.name}".')
        lessons[lesson.name] = lesson
    return {name: lesson for name, lesson in lessons.items() if lesson.steps}  # `if_offered` may leave none


def _in_order(path: Path) -> str:
    """Leading numbers are padded, so that 10 comes after 9."""
    return re.sub(r"^\d+", lambda number: number[0].zfill(10), path.name)
