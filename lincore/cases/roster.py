"""Read a list of students, as a lecturer types it or as a learning platform exports it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from lincore.cases.identity import is_identifier, unmarked
from lincore.data.files.cells import Cells, lines_named, tidy
from lincore.data.files.reader import UserFile
from lincore.domains import Subset
from lincore.export.tables import without_guard

MOST_STUDENTS = 1_000
LONGEST_NAME = 200
# The columns that may hold a student's name, the best first.
NAME_COLUMNS = (
    ("student",),  # our own, and Canvas's gradebook
    ("first name", "last name"),  # Moodle, Blackboard and Brightspace
    ("first name", "surname"),  # older versions of Moodle
    ("firstname", "lastname"),  # Canvas, with the names split
    ("full name",),  # Moodle's grading worksheet
    ("student name",),
    ("name",),
    ("username",),  # Brightspace exports names only if asked
    ("orgdefinedid",),
    ("identifier",),  # Moodle's grading worksheet, when marking is anonymous
)
_LONGEST_STEM = 100  # bytes, which leaves a learning platform room for its prefix
_UNSAFE = re.compile(r'[<>:"/\\|?*]')
_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)  # no file on Windows may have these names
_NO_NAME = re.compile(r"(grand )?totals?\b.*|`+|points possible|(source|notes?|exported|generated)\b.*[:\d].*")


@dataclass(frozen=True)
class Student:
    name: str
    namesakes_before: int
    case_file: str
    others: dict[str, str]  # the roster's other columns, which go on into the key and the marks
    line: int


def file_stem(name: str) -> str:
    """Turn a student's name into a file name that every file system and shell accepts."""
    printable = "".join(letter if letter.isprintable() else "_" for letter in tidy(name))
    stem = _UNSAFE.sub("_", printable).encode()[:_LONGEST_STEM].decode(errors="ignore")
    stem = re.sub(r"^[.\-~]+", "_", stem).rstrip(". ") or "_"
    return f"_{stem}" if _DEVICES.fullmatch(stem) else stem


def _on_disk(stem: str) -> str:
    """Windows and macOS treat two names as one if they differ only in case, or in how an accent is encoded."""
    return unicodedata.normalize("NFKC", stem).casefold()


@dataclass(frozen=True, eq=False)
class ClassList:
    """A roster, a key or a gradebook. Both tables are indexed by line number."""

    cells: Cells  # all rows, as they stand in the file
    students: pd.DataFrame  # the rows that name a student, with the whole name in a column called `student`
    notes: list[str]


def read_class_list(
    path: Path, encoding: str | None, sheet: str | None, name_column: str | None = None, *, is_roster: bool = True
) -> ClassList:
    """`name_column` is the column that holds the names, or several columns with commas between them."""
    choices: Sequence[Sequence[str]] = NAME_COLUMNS if is_roster else NAME_COLUMNS[:1]
    if name_column:
        choices = [[name_column], Subset.split(name_column)]
    try:
        known = [tidy(column) for columns in choices for column in columns]
        file = UserFile.open(path, known_columns=known, encoding=encoding, sheet=sheet)
        columns = _name_columns(file, choices)
    except ValueError as cause:
        advice = " Give the column of names as --name-column." if is_roster and "no column" in str(cause) else ""
        raise ValueError(str(cause) if str(path) in str(cause) else f"{path}: {cause}{advice}") from None
    if len(file.cells.table) > MOST_STUDENTS:
        raise ValueError(f"{path} has {len(file.cells.table):,} rows, and the limit is {MOST_STUDENTS:,} students.")

    table = _with_names(file.cells.table.map(lambda cell: without_guard(tidy(cell))), columns)
    notes = [note for note in file.cells.notes if "read as the column names" not in note]
    names = table["student"].str.casefold()
    left_out = {
        "no student is named there": names == "",
        "the header again": names == " ".join(columns).casefold(),
        "a total or a note": names.map(lambda name: bool(_NO_NAME.fullmatch(name))),
    }
    if is_roster:  # in a key, the row stands for a case that has been dealt
        is_from_canvas = "SIS Login ID" in table.columns
        left_out["Canvas's test student"] = (names == "student, test") | (is_from_canvas & (names == "test student"))
        left_out["Blackboard's preview user"] = names.str.endswith("_previewuser")
    for why, is_left_out in left_out.items():
        if is_left_out.any():
            notes.append(f"Left out {lines_named(names.index[is_left_out])} of {path.name}: {why}.")
            table = table.drop(index=names.index[is_left_out])
    if table.empty:
        raise ValueError(f"{path} names no student.")
    return ClassList(file.cells, table, notes)


def _name_columns(file: UserFile, choices: Sequence[Sequence[str]]) -> list[str]:
    """Take the first choice that the file has in full. If there is none, `find` says what is missing."""
    headings = {heading.casefold() for heading in file.cells.table}
    present = [columns for columns in choices if all(tidy(column).casefold() in headings for column in columns)]
    missing = max(choices, key=lambda columns: sum(column.casefold() in headings for column in columns))
    return [file.find(column) for column in (present[0] if present else missing)]


def _with_names(table: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """Join the columns of names into one. A user name or a number also stays, since it identifies the student."""
    names = table[columns].map(unmarked).agg(" ".join, axis=1).str.strip()
    spent = [column for column in columns if not is_identifier(column)]
    empty = [column for column in table if column.startswith("Unnamed: ") and (table[column] == "").all()]
    others = table.drop(columns=spent + empty).rename(columns={"student": "roster student"})
    return others.assign(student=names)


def other_cells(row: pd.Series) -> dict[str, str]:
    return {str(heading): text for heading, text in row.items() if heading != "student"}


def read_roster(
    path: Path, encoding: str | None = None, sheet: str | None = None, name_column: str | None = None
) -> tuple[list[Student], list[str]]:
    """Return the students, and notes for the lecturer."""
    roster = read_class_list(path, encoding, sheet, name_column)
    table = roster.students
    own_names = {_on_disk(file_stem(name)) for name in table["student"]}
    taken: set[str] = set()
    seen: Counter[str] = Counter()
    students = []
    for line, (_, row) in zip(table.index, table.iterrows(), strict=True):
        name = row["student"]
        if len(name) > LONGEST_NAME:
            raise ValueError(f"{path}: the name on line {line} is longer than {LONGEST_NAME} characters.")
        stem = file_stem(name)
        if _on_disk(stem) in taken:
            numbered = [f"{stem} ({number})" for number in range(2, len(table) + 2)]
            stem = next(free for free in numbered if _on_disk(free) not in taken and _on_disk(free) not in own_names)
        students.append(Student(name, seen[name], f"{stem}.zip", other_cells(row), line))
        taken.add(_on_disk(stem))
        seen[name] += 1
    return students, roster.notes


def numbered_files(students: Sequence[Student]) -> list[str]:
    """Return a note on each student whose file is not simply named after them."""
    return [
        f'"{one.name}" on line {one.line} gets {one.case_file}, since another name is the same or much like it.'
        for one in students
        if one.case_file != f"{file_stem(one.name)}.zip"
    ]
