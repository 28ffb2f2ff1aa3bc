"""The commands that deal cases and mark them."""

import argparse
import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lincore.cases import case_file
from lincore.cases.dealing import Dealer
from lincore.cases.delivery import delivered
from lincore.cases.evidence import evidence_page
from lincore.cases.gradebook import Gradebook
from lincore.cases.key import KeyRow, key_file, read_key
from lincore.cases.making.mix import Mix, bundled_mix
from lincore.cases.marking import mark
from lincore.cases.namesakes import as_dealt_before
from lincore.cases.own_table import own_mix, own_story, read_story_file
from lincore.cases.proof import proof_of
from lincore.cases.roster import numbered_files, read_roster
from lincore.cases.solution import solution
from lincore.catalogue.own_data import open_own_data
from lincore.commands.parser import CASE_TABLE_FLAGS
from lincore.commands.request import input_files, tell
from lincore.domains import Subset
from lincore.export import files
from lincore.runtime import progress

SHORT_SECRET = 12  # characters
SECRET_FILE = "secret.txt"


@contextmanager
def _showing_progress(doing: str) -> Iterator[None]:
    """A terminal gets one line that counts up, and a log gets a line for each tenth."""
    on_terminal = sys.stderr.isatty()
    step = 1 if on_terminal else 10
    shown = -1

    def report(share: float, news: str) -> None:
        nonlocal shown
        percent = int(100 * share) // step * step
        if percent > shown:
            print(f"lincore: {doing}: {percent}%", end="\r" if on_terminal else "\n", file=sys.stderr, flush=True)
            shown = percent

    try:
        with progress.listening(report):
            yield
        report(1, "")
    finally:
        if on_terminal:
            print(file=sys.stderr)


def _listed(text: str | None) -> list[str]:
    return [name.strip().casefold() for name in Subset.split(text or "")]


def _mix(options: argparse.Namespace) -> Mix:
    given = vars(options)
    flaws = _listed(options.flaws)
    data = open_own_data({option: given.get(name) for name, option in CASE_TABLE_FLAGS.items()})
    if data is None:
        if "story_file" in given:
            raise ValueError("--story-file describes your own table, so it needs --csv and --target.")
        return bundled_mix(_listed(options.stories), flaws)
    if options.stories:
        raise ValueError("--stories chooses among the bundled stories, so it cannot go with --csv. See --story-file.")
    story, notes = own_story(data, read_story_file(Path(options.story_file)) if "story_file" in given else {})
    tell(*data.notes, *notes)
    tell(f"Trying each flaw on {data.title}.")
    mix, notes = own_mix(story, flaws)
    tell(*notes)
    return mix


def _secret(given: str | None, kept: Path) -> str:
    """Take the secret that is given, or else the one that an earlier run kept, or else make one."""
    if given is None and not kept.exists():
        return secrets.token_hex(16)
    secret = kept.read_text(encoding="utf-8-sig").strip() if given is None else given
    if not secret.strip():
        raise ValueError(f"{kept if given is None else '--secret'} is empty. Give a few words that nobody can guess.")
    if len(secret) < SHORT_SECRET:
        tell("The secret is short. A student who guesses it can work out every answer, so a few words are safer.")
    return secret


def deal_cases(options: argparse.Namespace) -> None:
    roster = Path(options.roster)
    folder = Path(options.out)
    key = folder / "key.csv"
    secret_file = folder / SECRET_FILE
    secret = _secret(options.secret, secret_file)
    students, notes = read_roster(
        roster, vars(options).get("encoding"), vars(options).get("sheet"), options.name_column
    )
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"--out {folder} is a file, and must be a folder.")
    mix = _mix(options)
    inputs = [roster, *input_files(options)]
    folder.mkdir(parents=True, exist_ok=True)
    files.require_writable(key, inputs)
    earlier = read_key(key)[0] if key.is_file() else []
    students = as_dealt_before(students, earlier)
    for student in students:
        files.require_writable(folder / student.case_file, inputs)
    tell(*notes, *numbered_files(students))

    dealer = Dealer(secret, mix)
    zips = {}
    rows = []
    with _showing_progress("Dealing"):
        for student in progress.track(students):
            case, answer = dealer.deal(student.name, student.namesakes_before)
            solved = solution(case, answer)
            about = (case.brief.title, solved.exhibits[0].panel, solved.reasoning)
            proof = proof_of(case, answer)
            rows.append(KeyRow(student.name, answer, case.id, student.case_file, *about, student.others, proof))
            _require_same_case(rows[-1], earlier, key)
            zips[student.case_file] = case_file.to_zip(case)

    # Those who have left the roster may still hand in, so the key keeps them.
    dealt = {row.case for row in rows}
    kept = [row for row in earlier if row.case not in dealt]
    if options.secret is None and not secret_file.exists():
        secret_file.touch(0o600)
        files.write_whole(secret_file, f"{secret}\n".encode())
        tell(f"Made a secret, and wrote it to {secret_file}. Keep it with the key: it deals the same cases again.")
    files.write_whole(key, key_file([*rows, *kept]))
    for name, content in zips.items():
        files.write_whole(folder / name, content)
    if kept:
        tell(f"The key keeps {len(kept)} from before who are not on this roster, such as {kept[0].student}.")
    tell(f"Wrote {len(rows)} case files to {folder}. Give each student their own, and keep {key.name} to yourself.")


def _require_same_case(row: KeyRow, earlier: list[KeyRow], key: Path) -> None:
    """A file that students may already have must not lose its answer."""
    for old in earlier:
        if old.case_file.casefold() == row.case_file.casefold() and old.case != row.case:
            raise ValueError(
                f"{key} has another case for {old.case_file}, from another secret, roster, table, choice of flaws "
                "or version of lincore. Nothing was written. Give --out a new folder."
            )


def _gradebook(options: argparse.Namespace) -> Gradebook | None:
    if options.gradebook is not None:
        encoding = vars(options).get("encoding")
        return Gradebook.open(Path(options.gradebook), options.grade_column, options.name_column, encoding)
    if options.grade_column or options.name_column:
        raise ValueError(f"{'--grade-column' if options.grade_column else '--name-column'} needs --gradebook.")
    return None


def mark_cases(options: argparse.Namespace) -> None:
    source = Path(options.handins)
    key = Path(options.key)
    out = Path(options.out)
    gradebook = _gradebook(options)
    inputs = [key, gradebook.path] if gradebook else [key]
    ending = gradebook.path.suffix.lower() if gradebook else ".csv"
    if out.suffix.lower() != ending:
        raise ValueError(f"--out {out} must end in {ending}.")
    page = out.with_suffix(".html")
    for path in (out, page):
        files.require_writable(path, [*inputs, source])
    rows, notes = read_key(key, None if gradebook else vars(options).get("encoding"), vars(options).get("sheet"))
    tell(*notes)

    with _showing_progress("Marking"):
        marks = mark(delivered(source, ignored=[*inputs, out, page]), rows, is_one_zip=source.is_file())
    table, gradebook_notes = gradebook.filled(marks.students) if gradebook else (marks.to_csv(), [])
    files.write_whole(out, table)
    files.write_whole(page, evidence_page(marks))

    for found in marks.students:
        if found.status != "marked" or found.remarks:
            tell(" ".join([f"{found.key.student}: {found.status}.", *found.remarks]))
    for remark in marks.strays:
        tell(f"No student's: {remark}")
    tell(*gradebook_notes)
    tell(f"{marks.summary()}. Wrote {out} and {page}.")
