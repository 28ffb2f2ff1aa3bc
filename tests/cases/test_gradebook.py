"""Each platform's export serves as a roster, and comes back with the marks in it and nothing else changed."""

import csv
import io
from dataclasses import replace
from pathlib import Path, PurePosixPath

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lincore.cases.gradebook import Gradebook
from lincore.cases.hand_in import HandIn
from lincore.cases.key import KeyRow
from lincore.cases.marking import Mark, Sent
from lincore.cases.roster import read_roster
from lincore.cases.senders import Sender, Senders
from lincore.cases.verdict import Verdict

ANSWER = Verdict("leak", "fee")
VERDICTS = {2: ANSWER, 1: Verdict("leak", "age"), 0: Verdict("proxy", "age")}

# Each has Zoë Example and two called Bo Sample. {} stands where their marks belong.
MOODLE = """\
"First name","Last name","ID number","Email address","Quiz: Week 1 (Real)","Quiz: Week 1 (Real)",\
"Assignment: Case 1 (Real)","Course total (Real)","Last downloaded from this course"
Zoë,Example,007,zoe@example.org,5.00,1.00,{},6.00,1798900000
Bo,Sample,,bo1@example.org,-,2.00,{},2.00,1798900000
Bo,Sample,,bo2@example.org,7.50,-,{},7.50,1798900000
"""
WORKSHEET = """\
Identifier,"Full name","Email address",Status,"Online text",Grade,"Maximum Grade","Grade can be changed"
"Participant 11","Zoë Example",zoe@example.org,Submitted,"Two
""lines"", here",{},100.00,Yes
"Participant 12","Bo Sample",bo1@example.org,Submitted,,{},100.00,Yes
"Participant 13","Bo Sample",bo2@example.org,Submitted,,{},100.00,Yes
"""
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (76),Case 1 (77),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,10.00,5.00,(read only)
"Example, Zoë",11,007,zoe,A,9.00,{},90.00
"Sample, Bo",12,,bo1,A,,{},
"Sample, Bo",13,,bo2,A,EX,{},
"Student, Test",14,,9f,A,,,
"""
CANVAS_SPLIT = """\
LastName;FirstName;ID;SIS Login ID;Section;Case 1 (77);Current Score
    Points Possible;;;;;5,00;(read only)
Example;Zoë;11;zoe;A;{};90,00
Sample;Bo;12;bo1;A;{};
Sample;Bo;13;bo2;A;{};
Student;Test;14;9f;A;;
"""
BLACKBOARD = """\
"Last Name"\t"First Name"\t"Username"\t"Student ID"\t"Total [Total Pts: up to 10 Score] |1"\t\
"Case 1 [Total Pts: 10 Score] |2"
"Example"\t"Zoë"\t"zoe"\t"007"\t""\t"{}"
"Sample"\t"Bo"\t"bo1"\t""\t""\t"{}"
"Sample"\t"Bo"\t"bo2"\t""\t""\t"{}"
"Teacher_PreviewUser"\t"Any"\t"teacher_previewuser"\t""\t""\t""
"""
BRIGHTSPACE = """\
OrgDefinedId,Username,Last Name,First Name,Case 1 Points Grade <Numeric MaxPoints:20 Weight:5>,End-of-Line Indicator
#007,#zoe,Example,Zoë,{},#
#008,#bo1,Sample,Bo,{},#
#009,#bo2,Sample,Bo,{},#
"""
NAMELESS = "Username,Case 1 Points Grade <Numeric MaxPoints:20>,End-of-Line Indicator\n#zoe,{},#\n#bo1,{},#\n#bo2,{},#"
PARTICIPANTS = """\
"First name",Surname,"Email address",Groups
Bo,Sample,bo2@example.org,
Bo,Sample,bo1@example.org,A
Zoë,Renamed,ZOE@example.org,A
"""


def saved(text, grades=("", "", ""), encoding="utf-8", ending="\n"):
    return text.format(*grades).replace("\n", ending).encode(encoding)


def key_of(path):
    students, _ = read_roster(path)
    row = KeyRow("", ANSWER, "", "", "", "", "", {})
    return [replace(row, student=s.name, case=f"c{s.line}", case_file=s.case_file, others=s.others) for s in students]


def marks_of(path, points):
    sender = Sender(frozenset(), (), PurePosixPath())
    return [
        Mark(row, [] if earned is None else [Sent("", hand_in(row.case, earned), sender)])
        for row, earned in zip(key_of(path), points, strict=True)
    ]


def hand_in(case, points):
    return HandIn(case, "", VERDICTS[points], "", ())


@pytest.fixture
def fill(tmp_path):
    def filled(roster, export, points=(2, 1, 0), column=None):
        (tmp_path / "roster.csv").write_bytes(roster)
        (tmp_path / "export.csv").write_bytes(export)
        marks = marks_of(tmp_path / "roster.csv", points)
        content, notes = Gradebook.open(tmp_path / "export.csv", column).filled(marks)
        return content, " ".join(notes)

    return filled


@pytest.mark.parametrize(
    ("text", "encoding", "ending", "blank", "names", "grades"),
    [
        (MOODLE, "utf-8", "\n", "-", ("Zoë Example", "Bo Sample"), ("2", "1", "0")),
        (WORKSHEET, "utf-8-sig", "\r\n", "", ("Zoë Example", "Bo Sample"), ("100", "50", "0")),
        (CANVAS, "cp1252", "\r", "", ("Example, Zoë", "Sample, Bo"), ("5", "2.5", "0")),
        (CANVAS_SPLIT, "utf-8-sig", "\n", "", ("Zoë Example", "Bo Sample"), ("5", "2,5", "0")),
        (BLACKBOARD, "utf-16", "\r\n", "Needs Grading", ("Zoë Example", "Bo Sample"), ("10", "5", "0")),
        ("\ufeff" + BLACKBOARD, "utf-16-be", "\n", "", ("Zoë Example", "Bo Sample"), ("10", "5", "0")),
        (BRIGHTSPACE, "utf-8-sig", "\r\n", "", ("Zoë Example", "Bo Sample"), ("20", "10", "0")),
        (NAMELESS, "utf-8", "\r\n", "", ("zoe", "bo1"), ("20", "10", "0")),
    ],
    ids=["moodle", "worksheet", "canvas", "canvas-split", "blackboard", "big-endian", "brightspace", "nameless"],
)
def test_an_export_is_a_roster_and_takes_the_marks(fill, tmp_path, text, encoding, ending, blank, names, grades):
    export = saved(text, [blank] * 3, encoding, ending)
    content, told = fill(export, export)
    assert tuple(row.student for row in key_of(tmp_path / "roster.csv"))[:2] == names
    assert content == saved(text, grades, encoding, ending)
    assert "Filled 3 of 3 rows" in told


def test_addresses_match_namesakes_in_another_order_and_a_changed_name(fill):
    assert fill(saved(PARTICIPANTS), saved(MOODLE))[0] == saved(MOODLE, "012")
    assert fill(saved(NAMELESS), saved(BLACKBOARD))[0] == saved(BLACKBOARD, ("10", "5", "0"))


def test_whoever_cannot_be_matched_is_named(fill):
    roster = b"student\nZoe Example\nBo Sample\nBo Sample\nCy Absent"
    content, told = fill(roster, saved(CANVAS), (2, 1, 0, 2))
    assert content == saved(CANVAS, ("5", "", ""))
    assert "Bo Sample (Bo Sample.zip, 1 of 2 points): no e-mail address" in told
    assert "Bo Sample (Bo Sample (2).zip, 0 of 2 points)" in told
    assert "Cy Absent (Cy Absent.zip, 2 of 2 points): no row fits" in told
    assert "Sample, Bo on line 6 matches nobody" in told


def test_neither_a_chance_number_nor_a_strangers_name_is_a_match(fill):
    roster = "student,id,login\nCy Absent,12,cy\nZoë Example,1,another\nBo Sample,2,bo2".encode()
    assert fill(roster, saved(CANVAS), (2, 2, 1))[0] == saved(CANVAS, ("", "", "2.5"))


def test_grades_are_replaced_only_in_a_named_column_and_never_for_the_excused_or_missing(fill):
    export = saved(CANVAS, ("1.00", "EX", "3.00"))
    with pytest.raises(ValueError, match=r'no empty columns.*"Quiz \(76\)", "Case 1 \(77\)"\.'):
        fill(export, export)
    content, told = fill(export, export, (2, 2, None), "case 1")
    assert content == saved(CANVAS, ("5", "EX", "3.00"))
    assert "Example, Zoë (line 4) had 1.00, and now has 5." in told
    assert "Sample, Bo (line 5) is excused" in told


@pytest.mark.parametrize(
    ("column", "cause"),
    [("Week 1", "has 2 columns"), ("Case 2", "has no columns"), ("Course total (Real)", "takes no points")],
)
def test_a_wrong_column_is_refused(fill, column, cause):
    with pytest.raises(ValueError, match=cause):
        fill(saved(MOODLE), saved(MOODLE), column=column)


def test_a_workbook_and_another_classs_gradebook_are_refused(fill):
    book = openpyxl.Workbook()
    for row in csv.reader(saved(MOODLE).decode().splitlines()):
        book.active.append(row)
    book.save(content := io.BytesIO())
    assert fill(content.getvalue(), saved(MOODLE))[0] == saved(MOODLE, "210")
    with pytest.raises(ValueError, match="Export the gradebook as CSV"):
        fill(saved(MOODLE), content.getvalue())
    with pytest.raises(ValueError, match="No student of the key was found"):
        fill(b"student\nCy Absent", saved(MOODLE), [2])


def test_an_unnamed_column_and_a_short_row_do_not_shift_the_mark(fill):
    export = b"Title\n\n,student,note,Grade\n,Al Example\n,Bo Sample,x,\n"
    assert fill(export, export, (2, 1))[0] == b"Title\n\n,student,note,Grade\n,Al Example,,2\n,Bo Sample,x,1\n"


@settings(max_examples=15, deadline=None)
@given(st.lists(st.text('a,"\n\r é', max_size=6), min_size=2, max_size=2), st.sampled_from([0, 1]))
def test_the_csv_module_finds_only_the_marks_changed(tmp_path_factory, comments, quoting):
    def written(*grades):
        rows = zip(["Al Example", "Bo Sample"], comments, grades, comments, strict=True)
        csv.writer(text := io.StringIO(), quoting=quoting).writerows([["student", "a", "Grade", "b"], *rows])
        return text.getvalue().encode()

    path = tmp_path_factory.mktemp("gradebook") / "export.csv"
    path.write_bytes(written("", ""))
    assert Gradebook.open(path).filled(marks_of(path, (2, 1)))[0] == written("2", "1")


@pytest.mark.parametrize(
    ("text", "sent"), [(CANVAS, "samplebo_13_90210_x.zip"), (WORKSHEET, "Bo Sample_13_assignsubmission_file/x.zip")]
)
def test_a_platforms_number_tells_which_namesake_sent_a_file(tmp_path, text, sent):
    (tmp_path / "roster.csv").write_bytes(saved(text))
    key = key_of(tmp_path / "roster.csv")
    assert Senders(key).of(PurePosixPath(sent)).cases == {key[2].case}


def test_the_command_writes_the_gradebook_and_the_evidence(run):
    Path("key.csv").write_text("student,flaw,where,case,username\nBo Sample,leak,fee,c1,bo2\nCy Absent,none,,c2,cy")
    Path("in").mkdir()
    Path("in/sent.zip").write_bytes(hand_in("c1", 2).to_zip())
    Path("export.xls").write_bytes(saved(BLACKBOARD, encoding="utf-16"))
    words = ("mark", "in", "--key", "key.csv", "--gradebook", "export.xls")
    status, told = run(*words, "--grade-column", "Case 1", "--out", "upload.xls")
    assert status == 0
    assert Path("upload.xls").read_bytes() == saved(BLACKBOARD, ("", "", "10"), "utf-16")
    assert "Not filled in: Cy Absent" in told
    assert "Bo Sample" in Path("upload.html").read_text(encoding="utf-8")
    assert "would overwrite the input" in run(*words, "--out", "export.xls")[1]
    assert "needs --gradebook" in run(*words[:4], "--grade-column", "Case 1", "--out", "marks.csv")[1]
