"""Keep students of one name with their own cases when a changed roster is dealt again."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from lincore.cases.identity import matches, people
from lincore.cases.key import KeyRow
from lincore.cases.roster import Student, file_stem


def as_dealt_before(students: Sequence[Student], earlier: Sequence[KeyRow]) -> list[Student]:
    """A case follows from a student's place among their namesakes, which a new export may have changed."""
    placed = list(students)
    files = {one.case_file.casefold() for one in students} | {row.case_file.casefold() for row in earlier}
    for name in dict.fromkeys(row.student for row in earlier):
        positions = [at for at, student in enumerate(students) if student.name == name]
        rows = [row for row in earlier if row.student == name]
        if len(positions) < 2 and len(rows) < 2:
            continue
        rows.sort(key=lambda row: (len(row.case_file), row.case_file))  # the order in which they were dealt
        now = people([(name, students[at].others) for at in positions])
        before = people([(name, row.others) for row in rows])
        if not any(one.identifiers for one in now) or not any(one.identifiers for one in before):
            continue  # nothing but their order tells them apart
        places = matches(now, before)
        files -= {students[at].case_file.casefold() for at in positions} - {row.case_file.casefold() for row in earlier}
        new_places = count(len(rows))
        for index, at in enumerate(positions):
            if index in places:
                place = places[index]
                case_file = rows[place].case_file
            else:
                place = next(new_places)
                numbered = (f"{file_stem(name)} ({number}).zip" for number in count(2))
                case_file = next(free for free in numbered if free.casefold() not in files)
                files.add(case_file.casefold())
            placed[at] = replace(students[at], namesakes_before=place, case_file=case_file)
    return placed
