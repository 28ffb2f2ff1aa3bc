"""Write and read the key, which says which case each student got."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from lincore.cases.proof import Proof
from lincore.cases.roster import read_class_list
from lincore.cases.verdict import FLAWS, NOWHERE, Verdict
from lincore.export.tables import csv_file, to_csv

KEY_COLUMNS = ("student", "flaw", "where", "case", "case_file", "story", "panel", "reasoning")
VERSION_2_COLUMNS = ("key_version", "evidence")  # each row has its own version, since a key keeps earlier rows


@dataclass(frozen=True)
class KeyRow:
    student: str
    answer: Verdict
    case: str
    case_file: str
    story: str
    panel: str
    reasoning: str
    others: dict[str, str]
    proof: Proof | None = None  # a case of version 1 has none


def key_file(rows: Sequence[KeyRow]) -> bytes:
    table = []
    for row in rows:
        ours = (row.student, row.answer.flaw, row.answer.where, row.case, row.case_file, row.story, row.panel)
        cells = dict(zip(KEY_COLUMNS, (*ours, row.reasoning), strict=True))
        cells |= {"key_version": "2" if row.proof else "1", "evidence": str(row.proof or "")}
        others = _others(row.others, KEY_COLUMNS)
        table.append(cells | {f"roster {name}" if name.casefold() in cells else name: others[name] for name in others})
    return csv_file(to_csv(pd.DataFrame(table)))


def _others(cells: dict[Any, str], ours: Sequence[str]) -> dict[str, str]:
    return {name: text for name, text in cells.items() if name.casefold() not in ours}


def _proof(row: pd.Series, place: str) -> Proof | None:
    version = row.get("key_version", "1")
    if version == "1":
        return None
    if version != "2":
        raise ValueError(f'{place}: "key_version" is "{version[:20]}", and this lincore reads versions 1 and 2.')
    try:
        return Proof.parse(row.get("evidence", ""))
    except ValueError as cause:
        raise ValueError(f'{place}: "evidence" cannot be read: {cause}.') from None


def read_key(path: Path, encoding: str | None = None, sheet: str | None = None) -> tuple[list[KeyRow], list[str]]:
    """Read a key, which may have been sorted, or saved again by a spreadsheet."""
    listed = read_class_list(path, encoding, sheet, is_roster=False)
    table = listed.students
    has_version = "key_version" in map(str.casefold, table.columns)
    ours = KEY_COLUMNS + VERSION_2_COLUMNS if has_version else KEY_COLUMNS
    table = table.rename(columns=lambda name: name.casefold() if name.casefold() in ours else name)
    for name in ("flaw", "where", "case"):
        if list(table.columns).count(name) != 1:
            raise ValueError(f'{path} needs one column "{name}". Give the key.csv that `lincore cases` wrote.')
    rows: dict[str, KeyRow] = {}
    for line, row in table.iterrows():
        flaw = row["flaw"].casefold()
        case = row["case"].casefold()
        where = NOWHERE if flaw == "none" else row["where"]
        if flaw not in FLAWS:
            raise ValueError(f'{path}, line {line}: the flaw "{row["flaw"][:40]}" is not one of {", ".join(FLAWS)}.')
        if not case or not where:
            raise ValueError(f'{path}, line {line}: "case" and "where" must be filled in.')
        if case in rows:
            raise ValueError(f"{path}, line {line}: the case {case} is there twice.")
        optional = {name: row.get(name, "") for name in ("case_file", "story", "panel", "reasoning")}
        others = _others(row.to_dict(), ours)
        proof = _proof(row, f"{path}, line {line}")
        rows[case] = KeyRow(row["student"], Verdict(flaw, where), case, **optional, others=others, proof=proof)
    return list(rows.values()), listed.notes
