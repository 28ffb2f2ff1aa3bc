import io
import json
import random
import shutil
import zipfile
from dataclasses import replace
from datetime import UTC, datetime
from html.parser import HTMLParser
from pathlib import Path

import pandas as pd
import pytest

from lincore.cases import delivery
from lincore.cases.hand_in import HandIn
from lincore.cases.key import read_key
from lincore.cases.marking import mark
from lincore.cases.verdict import SOUND, Verdict
from lincore.export import archive, packing

KEY = """student,flaw,where,case,email
Ada Lovelace,leak,bureau_score,c1,alove@example.org
"Curie, Marie",labels,branch = Dale,c2,m_curie@example.org
Émile Zola,none,nowhere,c3,ezola@example.org
"""
ANSWERS = {"c1": Verdict("leak", "bureau_score"), "c2": Verdict("labels", "branch = Dale"), "c3": SOUND}
WHEN = "attempt_2026-03-01-10-15-00"
PLATFORMS = {
    "plain": ["Ada Lovelace hand-in.zip", "Marie Curie/answer.zip", "week 3/Emile_Zola.zip"],
    "Moodle": [
        "Ada Lovelace_11_assignsubmission_file/a.zip",
        "Marie Curie_12_assignsubmission_file_/a.zip",
        "E\u0301mile Zola_13_assignsubmission_file_a.zip",
    ],
    "Canvas": ["lovelaceada_11_901_a.zip", "curiemarie_LATE_12_902_a-1.zip", "zolaemile_13_903_a.ZIP"],
    "Blackboard": [f"Case_1_alove_{WHEN}_a.zip", f"Case_1_m_curie_{WHEN}_a.zip", f"Case_1_ezola_{WHEN}_a.zip"],
    "Brightspace": [
        "10001-500001 - Ada Lovelace - Oct 10, 2025 1022 AM/a.zip",
        "10002-500001 - Marie Curie - Oct 10, 2025 926 PM - a - final.zip",
        "10003-500001 - Émile Zola - 10 October 2025 2126/a.zip",
    ],
}
# What each way of collecting puts before a file's own name.
PREFIXES = {
    "plain": "{name}/",
    "Moodle": "{name}_{id}_assignsubmission_file/",
    "Moodle, flat": "{name}_{id}_assignsubmission_file_",
    "Moodle, anonymous": "Participant_{id}_assignsubmission_file/",
    "Canvas": "{sortable}_{id}_90{id}_",
    "Canvas, nicknames": "nick{id}_LATE_{id}_90{id}_",
    "Canvas, anonymous": "anon_x{id}Kq_90{id}_",
    "Blackboard": f"CS_101_2026_Case_1_{{user}}_{WHEN}_",
    "Blackboard, other user names": f"Case 1_u{{id}}_{WHEN}_",
    "Brightspace": "{id}-500001 - {name} - Oct 10, 2025 1022 AM/",
    "unknown folders": "u{id}/",
}
PEOPLE = {
    "c1": {"name": "Ada Lovelace", "sortable": "lovelaceada", "user": "alove", "id": 11},
    "c2": {"name": "Marie Curie", "sortable": "curiemarie", "user": "m_curie", "id": 12},
    "c3": {"name": "Émile Zola", "sortable": "zolaemile", "user": "ezola", "id": 13},
}
DOWNLOADS = ["CS_101_2026_Fall-Case 1-4711.zip", "submissions_2026_03_01.zip", "2025-26 - ML - Case 1.zip", "a.zip"]


def hand_in(case, verdict=None, day=1, **fields):
    made = datetime(2026, 3, day, tzinfo=UTC)
    return replace(HandIn(case, "Someone", verdict or ANSWERS[case], "", (), made), **fields).to_zip()


def files_of(content, folder=""):
    return {folder + name: text for name, text in packing.unpack(content, "verdict.json", 10**8).items()}


def edited(content, **fields):
    files = files_of(content)
    return packing.pack(files | {"verdict.json": json.dumps(json.loads(files["verdict.json"]) | fields).encode()})


@pytest.fixture
def marked(run):
    """Marks these files, and gives the marks by student and what was told."""

    def mark(files, key=KEY, source="in"):
        shutil.rmtree("in", ignore_errors=True)
        Path("in").mkdir()
        for name, content in files.items():
            Path("in", name).parent.mkdir(parents=True, exist_ok=True)
            Path("in", name).write_bytes(content)
        Path("key.csv").write_text(key, encoding="utf-8")
        status, told = run("mark", source, "--key", "key.csv", "--out", "marks.csv")
        assert status == 0, told
        return pd.read_csv("marks.csv", dtype=str, na_filter=False), told

    return mark


def test_the_kind_and_the_place_get_one_point_each(marked):
    verdicts = {"c1": Verdict("proxy", "bureau_score"), "c2": Verdict("labels", "branch = Elm"), "c3": SOUND}
    marks, told = marked({f"{case}.zip": hand_in(case, verdict) for case, verdict in verdicts.items()})
    assert list(marks.columns[:5]) == ["student", "status", "points", "flaw_point", "where_point"]
    assert marks.iloc[:, :5].to_numpy().tolist() == [
        ["Ada Lovelace", "marked", "1", "0", "1"],
        ["Curie, Marie", "marked", "1", "1", "0"],
        ["Émile Zola", "marked", "2", "1", "1"],
    ]
    assert marks["email"][0] == "alove@example.org"
    assert "Marking: 100%" in told
    assert marked({"a.zip": hand_in("c1", SOUND)})[0]["points"].tolist() == ["0", "", ""]


@pytest.mark.parametrize("names", PLATFORMS.values(), ids=PLATFORMS)
def test_a_platforms_names_say_who_sent_what(marked, names):
    clutter = {".DS_Store": b"", "__MACOSX/._a.zip": b"", f"Case_1_alove_{WHEN}.txt": b"Name: Ada"}
    marks, told = marked(dict(zip(names, map(hand_in, ANSWERS), strict=True)) | clutter)
    assert marks[["status", "points", "remarks"]].to_numpy().tolist() == [["marked", "2", ""]] * 3
    assert "No student's" not in told

    marks, _ = marked(dict(zip(names, [hand_in("c1"), hand_in("c1"), b"PK damaged"], strict=True)))
    assert marks["status"].tolist() == ["marked", "someone else's", "broken"]
    assert marks["points"].tolist() == ["2", "", ""]
    assert marks["remarks"][1] == f"{names[1]}: It answers the case of Ada Lovelace."


def test_hand_ins_are_found_unpacked_zipped_again_and_inside_the_classs_zip(marked):
    ada, marie, emile = (f"{name}_1_assignsubmission_file/" for name in ("Ada Lovelace", "Marie Curie", "Émile Zola"))
    files = files_of(hand_in("c1"), ada + "hand-in/") | {
        marie + "Archive.zip": packing.pack(files_of(hand_in("c2"), "my work\\") | {"__MACOSX/._verdict.json": b""}),
        emile + "outer.zip": packing.pack({"inner.zip": hand_in("c3")}),
    }
    whole = {"class.zip": packing.pack(files)}
    for marks, _ in (marked(files), marked(whole), marked(whole, source="in/class.zip")):
        assert marks[["status", "points"]].to_numpy().tolist() == [["marked", "2"]] * 3


def test_of_two_hand_ins_the_newer_counts_and_both_are_listed(marked):
    marks, told = marked({"a.zip": hand_in("c1", day=2), "b.zip": hand_in("c1", SOUND, day=1)})
    assert marks.loc[0, ["status", "points", "hand_in"]].tolist() == ["doubled", "2", "a.zip"]
    assert "Ada Lovelace: doubled. Not counted, since it is no newer: b.zip (Nothing is wrong)." in told
    assert "Émile Zola: missing." in told
    assert "1 doubled, 2 missing." in told


def nested(content, depth):
    return nested(packing.pack({"a.zip": content}), depth - 1) if depth else content


def test_nothing_that_is_broken_stops_the_run(marked, stored):
    good = hand_in("c1")
    broken = {
        "It is not a zip that can be read": good[:-30],
        "It is empty": packing.pack({}),
        "It is version 3, and this lincore reads up to version 2": edited(good, version=3),
        "Its `flaw` is 'gremlins'": edited(good, flaw="gremlins"),
        "a `notes` that is not text": edited(good, notes=None),
        "not a date and time": edited(good, made="today"),
        "not valid JSON": packing.pack({"verdict.json": b"\xff{"}),
        "It is the case file": (stored / "table-case.zip").read_bytes(),
        "It holds pins from the Snapshots page": archive.to_bare_zip([]),
        "report.pdf: It is not a hand-in's zip": packing.pack({"report.pdf": b"%PDF"}),
        "inside 4 other zips": nested(good, 4),
    }
    for cause, content in broken.items():
        marks, told = marked({"Ada Lovelace.zip": content, "nobody.zip": content, "c.zip": hand_in("c3")})
        assert marks["status"].tolist() == ["broken", "missing", "marked"], cause
        assert cause in marks["remarks"][0]
        assert "No student's: nobody.zip" in told
        assert "nobody.zip" in Path("marks.html").read_text(encoding="utf-8")


def test_a_zip_bomb_is_listed_and_costs_nobody_else_a_mark(marked, monkeypatch):
    monkeypatch.setattr("lincore.cases.hand_in.MOST_UNPACKED_BYTES", 2 * 10**6)
    large = {"Ada Lovelace/verdict.json": bytes(3 * 10**6)}
    many = packing.pack({f"{number}.zip": packing.pack({"verdict.json": bytes(10**6)}) for number in range(6)})
    files = large | {"Marie Curie.zip": many, "c.zip": hand_in("c3")}
    for download in (files, {"class.zip": packing.pack(files)}):
        marks, _ = marked(download)
        assert "Unpacked, it is 3 MB, and the limit is 2 MB" in marks["remarks"][0]
        assert "It unpacks to more than 100 times its size" in marks["remarks"][1]
        assert marks["status"].tolist() == ["broken", "broken", "marked"]


def test_one_students_thousands_of_files_do_not_close_the_classs_zip(marked):
    files = {f"Marie Curie/venv/{number}.py": b"" for number in range(packing.MOST_MEMBERS)}
    marks, _ = marked({"class.zip": packing.pack(files | {"a.zip": hand_in("c1")})})
    assert marks["status"].tolist() == ["marked", "broken", "missing"]


@pytest.mark.parametrize("download", [*DOWNLOADS, "Marie Curie.zip", "curiemarie_2026_03_01.zip"])
def test_a_downloads_own_name_is_no_sender(marked, download):
    ada, marie, _ = PLATFORMS["Moodle"]
    content = packing.pack({ada: hand_in("c1"), marie: hand_in("c1", SOUND, day=2)})
    for name, source in [(download, "in"), (download, f"in/{download}"), ("no ending", "in/no ending")]:
        marks, _ = marked({name: content}, source=source)
        assert marks.loc[0, ["status", "points", "remarks"]].tolist() == ["marked", "2", ""]
        assert marks["status"][1] == "someone else's"


def test_canvass_typed_text_and_links_are_broken_hand_ins(marked):
    marks, _ = marked({"lovelaceada_11_text.html": b"<p>leak</p>", "curiemarie_LATE_12_link.html": b"<a>"})
    assert marks["status"].tolist() == ["broken", "broken", "missing"]


def test_a_stranger_neither_lowers_nor_raises_a_mark(marked):
    for own, strangers, points in [(None, SOUND, "2"), (SOUND, None, "0")]:
        files = {PLATFORMS["Moodle"][0]: hand_in("c1", own)}
        files["Eve_9_assignsubmission_file/Ada Lovelace hand-in.zip"] = hand_in("c1", strangers, day=2)
        marks, _ = marked(files)
        assert marks.loc[0, ["status", "points"]].tolist() == ["marked", points]
        assert marks["remarks"][0].startswith("Not counted, since someone else may have sent it: Eve_9")


@pytest.mark.parametrize("prefix", PREFIXES.values(), ids=PREFIXES)
def test_a_students_last_verdict_counts_even_if_it_is_worse(marked, prefix):
    ada = prefix.format(**PEOPLE["c1"])
    marks, _ = marked({ada + "a.zip": hand_in("c1", SOUND, day=2), ada + "b.zip": hand_in("c1")})
    assert marks.loc[0, ["status", "points"]].tolist() == ["doubled", "0"]


@pytest.mark.parametrize("way", PREFIXES)
def test_no_other_hand_in_and_no_name_of_a_zip_lowers_a_mark(tmp_path, way):
    """Ada's verdict is worth 0, 1 or 2. Her classmates send later ones on her case, under names that imitate hers."""
    rng = random.Random(way)
    (tmp_path / "key.csv").write_text(KEY, encoding="utf-8")
    key, _ = read_key(tmp_path / "key.csv")
    verdicts = [SOUND, Verdict("leak", "age"), ANSWERS["c1"]]
    early = [hand_in("c1", verdict) for verdict in verdicts]
    late = [hand_in("c1", verdict, day=2) for verdict in verdicts]
    imitations = [prefix.format(**PEOPLE["c1"]) for prefix in PREFIXES.values()]
    own_names = ["a.zip", "Ada Lovelace hand-in.zip", "case_1_2_final.zip"]
    names_senders = not any(word in way for word in ("anonymous", "nicknames", "other", "unknown"))

    for trial in range(40):
        points = rng.randrange(3)
        files = {PREFIXES[way].format(**PEOPLE["c1"]) + rng.choice(own_names): early[points]}
        for classmate in rng.choices(["c2", "c3"], k=rng.randint(1, 4)):
            name = rng.choice(["", *imitations]) + rng.choice(own_names)
            content = rng.choice([*late, *late, late[0][:-30], hand_in(classmate)])
            if "/" in name or rng.random() < 0.5:
                name, content = rng.choice(own_names), packing.pack({name: content})
            files[PREFIXES[way].format(**PEOPLE[classmate]) + name] = content
        folder = tmp_path / str(trial)
        folder.mkdir()
        download = folder / rng.choice([*DOWNLOADS, "Marie Curie.zip", "zolaemile_2026_03_01.zip"])
        download.write_bytes(packing.pack(files))
        source = rng.choice([download, folder]) if download.name in DOWNLOADS else download

        ada = mark(delivery.delivered(source), key, is_one_zip=source.is_file()).students[0]
        assert ada.points is not None, (download.name, *files)
        assert sum(ada.points) >= points, (download.name, *files)
        if names_senders and source == download:
            assert sum(ada.points) == points, (download.name, *files)


def test_a_case_that_was_dealt_to_canvass_test_student_is_still_marked(marked):
    marks, _ = marked({"a.zip": hand_in("c3")}, 'student,flaw,where,case\n"Student, Test",none,nowhere,c3')
    assert marks["points"].tolist() == ["2"]


def test_a_hand_in_for_a_case_outside_the_key_gets_no_points(marked):
    files = {"Ada Lovelace.zip": hand_in("c9", SOUND), "Marie Curie.zip": hand_in("1003", SOUND, student="")}
    marks, _ = marked(files | {"Eve_9_assignsubmission_file/a.zip": hand_in("c3")})
    assert marks["status"].tolist() == ["someone else's", "someone else's", "marked"]
    assert "a case of Someone that is not in this key" in marks["remarks"][0]
    assert "a practice case" in marks["remarks"][1]
    assert marks["remarks"][2] == "It was sent as Eve, a name that is not in the key."


def test_namesakes_are_told_apart_by_their_cases(marked):
    key = "student,flaw,where,case\nWei Zhang,leak,bureau_score,c1\nWei Zhang,none,nowhere,c3"
    files = {"zhangwei_1_1_a.zip": hand_in("c3"), "zhangwei_2_2_a.zip": hand_in("c1", SOUND)}
    assert marked(files, key)[0]["points"].tolist() == ["0", "2"]


def test_a_key_may_have_been_saved_by_a_spreadsheet(marked):
    key = (
        "Answers;;;\r\nCase;Student;Where;Flaw\r\nc3;Émile Zola;;None\r\nC1;Ada Lovelace;bureau_score ;leak\r\n;;;\r\n"
    )
    assert marked({"a.zip": hand_in("c1"), "c.zip": hand_in("c3")}, key)[0]["points"].tolist() == ["2", "2"]


def test_a_version_1_hand_in_is_marked_and_also_loads_as_snapshots(marked, stored):
    content = (stored / "hand-in.zip").read_bytes()
    marks, _ = marked({"a.zip": content}, (stored / "key.csv").read_text(encoding="utf-8-sig"))
    assert marks.loc[0, ["student", "status", "points", "pins", "remarks"]].tolist() == ["Ada", "marked", "2", "1", ""]
    (pin,) = archive.from_zip(content)
    assert pin.note in Path("marks.html").read_text(encoding="utf-8")


def test_a_damaged_pin_does_not_cost_the_verdict(marked, stored):
    files = files_of((stored / "hand-in.zip").read_bytes())
    figure = next(name for name in files if name.startswith("01-") and name.endswith(".json"))
    marks, _ = marked({"a.zip": packing.pack(files | {figure: b"{"})}, (stored / "key.csv").read_text("utf-8-sig"))
    assert marks.loc[0, ["status", "points", "pins"]].tolist() == ["marked", "2", "0"]
    assert marks["remarks"][0].startswith("Its pins are left out.")


class Read(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags = []
        self.texts = []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, text):
        self.texts.append(text)


def test_students_text_stays_text(marked, stored):
    nasty = "=1+1 '\"></script><img src=x onerror=alert(1)>"
    (pin,) = archive.from_zip((stored / "hand-in.zip").read_bytes())
    pin = replace(pin, title=nasty, caption=nasty, note=nasty, settings={"x": nasty})
    content = hand_in("c1", Verdict("leak", nasty), notes=nasty, pins=(pin,))
    key = "student,flaw,where,case\n\"'" + nasty.replace('"', '""') + '",none,nowhere,c1'
    marks, told = marked({"@<img>.zip": edited(content, notes=nasty + "\ud800"), "<img>\x1b.txt": b""}, key)
    assert marks.loc[0, ["student", "where", "hand_in"]].tolist() == [f"'{nasty}", f"'{nasty}", "'@<img>.zip"]
    assert marks["remarks"][0] == "Pins that were not made on this case: 1."
    assert "\x1b" not in told
    page = Read(Path("marks.html").read_text(encoding="utf-8"))
    assert "img" not in page.tags
    assert page.tags.count("script") == 2
    assert sum(nasty in text for text in page.texts) >= 8


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("in --key key.csv --out key.csv", "would overwrite the input"),
        ("in --key key.csv --out marks.xlsx", "must end in .csv"),
        ("absent --key key.csv --out marks.csv", "There is no folder or zip absent"),
        ("in --key roster.csv --out marks.csv", 'needs one column "flaw"'),
        ("in --key twice.csv --out marks.csv", "line 5: the case c1 is there twice"),
        ("in --key typo.csv --out marks.csv", 'line 2: the flaw "leek" is not one of'),
    ],
)
def test_marking_refuses_with_the_cause(run, words, cause):
    Path("in").mkdir()
    keys = {"key": KEY, "roster": "student\nAda", "twice": KEY + "Bo,none,,c1,", "typo": KEY.replace("leak", "leek")}
    for name, text in keys.items():
        Path(f"{name}.csv").write_text(text, encoding="utf-8")
    status, told = run("mark", *words.split())
    assert status == 2
    assert cause in told
    assert Path("key.csv").read_text(encoding="utf-8") == KEY
    assert not Path("marks.csv").exists()


def test_a_zip_with_a_password_is_named_as_such(marked):
    content = bytearray(hand_in("c1"))
    with zipfile.ZipFile(io.BytesIO(content)) as packed:
        content[packed.start_dir + 8] |= 1  # the first member's flag for encryption
    assert "It has a password" in marked({"Ada Lovelace.zip": bytes(content)})[0]["remarks"][0]
