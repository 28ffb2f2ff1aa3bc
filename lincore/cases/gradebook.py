"""Fill marks into a learning platform's own export. Every other byte stays, so the platform takes the file back."""

import codecs
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from lincore.cases.identity import is_identifier, matches, people
from lincore.cases.marking import Mark
from lincore.cases.roster import ClassList, other_cells, read_class_list
from lincore.data.files.cells import Cells, tidy
from lincore.data.files.numerals import numbers_in
from lincore.data.files.options import DECIMALS, SEPARATORS

# The headings of columns that take points. `most` is the column's maximum, where the heading has it.
_GRADE_HEADINGS = (
    r"(?P<title>Grade)",  # Moodle's grading worksheet
    r"(?:\w+: )?(?P<title>.+) \(Real\)(?: #\d+)?",  # Moodle: Assignment: Case 1 (Real)
    r"(?P<title>.+) \(\d+\)",  # Canvas: Case 1 (4711)
    r"(?P<title>.+) \[Total Pts: (?P<most>[\d.,]+)(?: Score)?\](?: ?\|\d+)?",  # Blackboard
    r"(?P<title>.+) Points Grade(?: <.*?Max ?Points:(?P<most>[\d.,]+).*>)?",  # Brightspace
)
# The headings of totals, and of columns that hold something other than points.
_NO_POINTS = re.compile(
    r" total \(Real\)| \((Percentage|Letter|Feedback)\)|(Current|Final) (Score|Points|Grade)"
    r"|\[Total Pts: (up to|[\d.,]+ (?!Score))|(Weighted|Text) Grade|(Grade|Scheme) Symbol|End-of-Line Indicator",
    re.IGNORECASE,
)
_EXCUSED = ("ex", "exempt", "n/a")  # Canvas writes N/A for a student to whom the work was not assigned
_BYTE_ORDERS = {codecs.BOM_UTF8: "utf_8", codecs.BOM_UTF16_LE: "utf_16_le", codecs.BOM_UTF16_BE: "utf_16_be"}


@dataclass(frozen=True, eq=False)
class Gradebook:
    path: Path
    rows: ClassList
    column: str  # the one that gets the marks

    @classmethod
    def open(
        cls, path: Path, column: str | None = None, name_column: str | None = None, encoding: str | None = None
    ) -> "Gradebook":
        rows = read_class_list(path, encoding, None, name_column)
        if rows.cells.sheet:
            raise ValueError(f"{path} is a workbook. Export the gradebook as CSV, which is what the platforms import.")
        table = rows.students.drop(columns="student")
        return cls(path, rows, _named_column(path, table, column) if column else _empty_column(path, table))

    def filled(self, marks: Sequence[Mark]) -> tuple[bytes, list[str]]:
        """Return the file with the marks in it, and notes that name everyone whose mark could not be filled in."""
        by_line, notes = self._matched(marks)
        maximum = self._maximum()
        point = DECIMALS[self.rows.cells.decimal.name][0]
        grades = {}
        for line, mark in by_line.items():
            if mark.points is None:
                continue
            row = self.rows.students.loc[line]
            old = row[self.column]
            who = f"{mark.key.student} (line {line})"
            if old.casefold() in _EXCUSED or row.get("Grade can be changed") == "No":
                notes.append(f"Not filled in: {who} is excused, or the grade is locked.")
                continue
            grade = round(sum(mark.points) / mark.most_points * (maximum or mark.most_points), 2)
            grades[line] = f"{grade:g}".replace(".", point)
            if re.search(r"\d", old) and self._number([old]) != grade:
                notes.append(f"{who} had {old}, and now has {grades[line]}.")

        scale = f"scaled to its maximum of {maximum:g}" if maximum else _unscaled(marks)
        notes.append(f'Filled {len(grades)} of {len(self.rows.students)} rows of "{self.column}", {scale}.')
        position = list(self.rows.cells.table.columns).index(self.column)
        return _with_cells(self.path.read_bytes(), self.rows.cells, position, grades), [*self.rows.notes, *notes]

    def _matched(self, marks: Sequence[Mark]) -> tuple[dict[int, Mark], list[str]]:
        """Return the mark for each line, and notes on those who are in only one of the two lists."""
        students = self.rows.students
        ours = people([(mark.key.student, mark.key.others) for mark in marks])
        theirs = people([(row["student"], other_cells(row)) for _, row in students.iterrows()])
        found = matches(ours, theirs)
        claims = Counter(found.values())
        by_line = {}
        notes = []
        for position, mark in enumerate(marks):
            if position in found and claims[found[position]] == 1:
                by_line[int(students.index[found[position]])] = mark
                continue
            has_name = any(ours[position].spellings & other.spellings for other in theirs)
            why = "no e-mail address, user name or number settles which row is theirs" if has_name else "no row fits"
            points = f"{sum(mark.points)} of {mark.most_points} points" if mark.points else mark.status
            notes.append(f"Not filled in: {mark.key.student} ({mark.key.case_file or mark.key.case}, {points}): {why}.")
        if not by_line:
            raise ValueError(" ".join([f"No student of the key was found in {self.path}.", *notes[:3]]))
        for line, name in students["student"].drop(index=list(by_line)).items():
            notes.append(f"Left as it was: {name} on line {line} matches nobody in the key.")
        return by_line, notes

    def _maximum(self) -> float:
        """Return the most points that the column takes, or 0 if the export does not say."""
        table = self.rows.cells.table
        heading = _grade_heading(self.column)
        if heading and (most := heading.groupdict().get("most")):
            return self._number([most]) or float(most.replace(",", "."))
        if self.column.casefold() == "grade":
            return self._number([table[name].iloc[0] for name in table if name.casefold() == "maximum grade"])
        return self._number(list(table.loc[table.eq("Points Possible").any(axis=1), self.column]))

    def _number(self, cells: list[str]) -> float:
        """Return the first number among the cells, or 0."""
        numbers = numbers_in(pd.Series([*cells, "0"]), self.rows.cells.decimal.name)
        return float(numbers.dropna().iloc[0])


def _unscaled(marks: Sequence[Mark]) -> str:
    most = " or ".join(sorted({str(mark.most_points) for mark in marks}))
    return f"with points out of {most}. The export states no maximum, so check that the platform has the same"


def _grade_heading(heading: str) -> re.Match[str] | None:
    return next(filter(None, (re.fullmatch(pattern, heading, re.IGNORECASE) for pattern in _GRADE_HEADINGS)), None)


def _grade_columns(table: pd.DataFrame) -> list[str]:
    return [heading for heading in table.columns if _grade_heading(heading) and not _NO_POINTS.search(heading)]


def _which(headings: Sequence[str]) -> str:
    listed = ", ".join(f'"{heading}"' for heading in headings[:30])
    return f"Give --grade-column one of: {listed}." if headings else "Add the item on the platform, and export again."


def _empty_column(path: Path, table: pd.DataFrame) -> str:
    """Only a column without grades is chosen unasked, so that no other work's grades are lost."""
    columns = _grade_columns(table)
    empty = [heading for heading in columns if not table[heading].str.contains(r"\d").any()]
    if len(empty) != 1:
        headings = columns or [heading for heading in table.columns if not is_identifier(heading)]
        raise ValueError(f"{path} has {len(empty) or 'no'} empty columns for points. {_which(headings)}")
    return empty[0]


def _named_column(path: Path, table: pd.DataFrame, name: str) -> str:
    """`name` is a whole heading, or the title in it."""
    wanted = tidy(name).casefold()
    columns = _grade_columns(table)
    whole = [heading for heading in table.columns if heading.casefold() == wanted]
    titled = [found.string for found in map(_grade_heading, columns) if found and found["title"].casefold() == wanted]
    fitting = whole or titled
    if len(fitting) != 1:
        raise ValueError(f'{path} has {len(fitting) or "no"} columns "{name}". {_which(fitting or columns)}')
    if is_identifier(fitting[0]) or _NO_POINTS.search(fitting[0]):
        raise ValueError(f'{path}: the column "{fitting[0]}" takes no points. {_which(columns)}')
    return fitting[0]


def _with_cells(content: bytes, cells: Cells, position: int, texts: dict[int, str]) -> bytes:
    """Replace one cell in each of some lines. A CSV writer would also change the quotes and the line endings."""
    codec = next((codec for start, codec in _BYTE_ORDERS.items() if content.startswith(start)), cells.encoding)
    text = content.decode(codec)
    separator = SEPARATORS.get(cells.separator, cells.separator)
    cell = re.compile(rf'(?: *"(?:[^"]|"")*")?[^{re.escape(separator)}\r\n]*')
    line_starts = [0, *(ending.end() for ending in re.finditer(r"\r\n?|\n", text))]
    for line in sorted(texts, reverse=True):  # from the end, so that the earlier lines stay where they are
        end = line_starts[line - 1] - 1
        for column in range(position + 1):
            start, end = next(cell.finditer(text, end + 1)).span()
            if column < position and not text.startswith(separator, end):  # the row ends early
                text = text[:end] + separator + text[end:]
        needs_quotes = text.startswith('"', start) or separator in texts[line]
        text = text[:start] + (f'"{texts[line]}"' if needs_quotes else texts[line]) + text[end:]
    return text.encode(codec)
