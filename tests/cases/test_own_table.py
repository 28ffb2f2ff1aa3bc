"""Cases on a lecturer's own table, and marks for evidence."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from solving import by_effects, by_importance_and_rates

import lincore
from lincore.cases import case_file
from lincore.cases.dealing import make_case
from lincore.cases.hand_in import HandIn
from lincore.cases.key import read_key
from lincore.cases.own_table import own_story
from lincore.cases.proof import pin_id, points
from lincore.cases.solution import solution
from lincore.cases.verdict import FLAWS, SHAPES, SOUND
from lincore.catalogue.own_data import open_own_data
from lincore.catalogue.panels import PANELS
from lincore.export.snapshot import Snapshot


def customers(count=3000):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "age": rng.integers(18, 80, count),
            "bill, monthly": rng.gamma(6, 12, count).round(2),
            "tenure": rng.uniform(0, 120, count),
            "contacts": rng.poisson(2, count),
            "plan": rng.choice(["01", "02", "gold"], count),
            "sex": rng.choice(["f", "m"], count),
        }
    )
    pull = table["bill, monthly"] / 30 - table["tenure"] / 40 + table["contacts"] / 2 + rng.normal(size=count)
    return table.assign(left=(pull > 3).astype(int))


def houses(count=3000):
    rng = np.random.default_rng(1)
    area, year, rooms = rng.gamma(8, 12, count).round(1), rng.integers(1900, 2020, count), rng.integers(1, 7, count)
    price = np.exp(11 + area / 150 + rooms / 10 + 0.2 * rng.normal(size=count)).round()
    return pd.DataFrame(
        {"area": area, "year": year, "rooms": rooms, "town": rng.choice([*"abc"], count), "price": price}
    )


def story_of(table, folder, **options):
    table.to_csv(folder / "mine.csv", index=False)
    return own_story(open_own_data({"csv": str(folder / "mine.csv"), "target": table.columns[-1], **options}), {})


def deal(run, table, *flags, students=1, out="dealt"):
    table.to_csv("mine.csv", index=False)
    Path("roster.csv").write_text("\n".join(["student", *(f"{out} {number}" for number in range(students))]))
    return run("cases", "roster.csv", "--out", out, "--csv", "mine.csv", "--target", table.columns[-1], *flags)


def blind_guesses(case, too_late):
    """Each strategy that looks at no figure, as the verdicts among which it draws."""
    places = case.places | {"leak": [column.name for column in case.brief.columns if column.about in too_late]}
    guesses = {flaw: [replace(SOUND, flaw=flaw, where=where) for where in places[flaw]] for flaw in places}
    anything = [verdict for verdicts in guesses.values() for verdict in verdicts]
    return guesses | {"the suspect": [case.brief.suspect], "anything": anything}


@pytest.mark.thorough
def test_in_sixty_cases_the_intended_panels_earn_every_mark_and_short_cuts_do_not(run, tmp_path):
    too_late = {words["after"] for words in story_of(houses(), tmp_path)[0].timed}
    earned = defaultdict(list)
    flaws = []
    is_top = []
    for out, table, flags in [("customers", customers(), ["--group", "sex"]), ("houses", houses(), [])]:
        status, told = deal(run, table, "--secret", "sixty cases in all", *flags, students=30, out=out)
        assert status == 0, told
        Path(f"{out}-in").mkdir()
        for row in read_key(Path(out, "key.csv"))[0]:
            study = lincore.open_case(f"{out}/{row.case_file}")
            case, answer = study.data.case, row.answer
            flaws.append(answer.flaw)
            is_shape = answer.flaw in SHAPES
            assert by_importance_and_rates(study, too_late) == (set() if is_shape else {answer} - {SOUND}), row
            if is_shape or answer == SOUND:
                assert by_effects(study) == {answer} - {SOUND}, row
            if answer.flaw in ("reversal", "cliff"):
                losses = study.panel("permutation-importance").table.iloc[:, 0]
                is_top.append(losses[list(case.brief.steady)].idxmax() == answer.where)
            if answer.flaw == "reversal" and case.brief.classes:
                rates = study.panel("fairness-rates", slice_by=answer.where).table["selection_rate"]
                assert rates.is_monotonic_increasing or rates.is_monotonic_decreasing

            shown = solution(case, answer).exhibits[0]
            pin = Snapshot.take(PANELS[shown.panel], study.data.settings(shown.settings))
            hand_in = HandIn(case.id, case.student, answer, "", (pin,), nominated=(pin_id(pin),))
            Path(f"{out}-in", row.case_file).write_bytes(hand_in.to_zip())
            for name, guesses in blind_guesses(case, too_late).items():  # a lucky guess gets the evidence too
                scores = [sum(points(one, (), answer, None)) + 2 * (one == answer) for one in guesses]
                earned[name].append(np.mean(scores) / 4)
        assert run("mark", f"{out}-in", "--key", f"{out}/key.csv", "--out", "marks.csv")[0] == 0
        assert pd.read_csv("marks.csv")["points"].tolist() == [4] * 30

    shares = {name: round(float(np.mean(marks)), 3) for name, marks in earned.items()}
    print("Blind strategies earn", shares, "Top of the steady columns:", sum(is_top), "of", len(is_top))
    assert set(flaws) == set(FLAWS) - {"tag", "shortcut"}
    assert flaws.count("none") <= 12
    assert max(shares.values()) < 0.25
    assert np.mean(is_top) < 0.6  # chance is a third


def test_no_real_row_rare_word_or_extreme_value_reaches_a_case(tmp_path):
    table = customers(1000)
    table.loc[0, ["bill, monthly", "plan"]] = [98765.0, "the mayor's"]
    table.loc[1:50, "tenure"] = np.nan
    table.insert(0, "twin", 2 * table["age"])
    story, notes = story_of(table, tmp_path)
    case, _ = make_case(story, "none", np.random.default_rng(0))
    assert 3600 <= len(case.table) <= 4400
    assert case.table["bill, monthly"].max() <= table["bill, monthly"].nlargest(10).min() + 1
    assert set(case.table["plan"]) <= {"01", "02", "gold", "(other)"}
    assert abs(case.table["twin"].corr(case.table["age"])) < 0.06
    assert case.table.astype(object).merge(table.drop(columns=["left", "tenure"]).astype(object)).empty
    assert not case.table.isna().any(axis=None)
    assert "filled cells of tenure" in " ".join(notes)
    assert (case.brief.steady["bill, monthly"], case.brief.steady["tenure"]) == ("rise", "fall")

    # Classes that look like numbers stay words, and an added column does not replace the lecturer's.
    opened = case_file.from_zip(case_file.to_zip(case), "case.zip")
    assert (opened.digest, opened.brief.classes) == (case.digest, ("0", "1"))
    assert case.table["contacts"].max() <= table["contacts"].max()


def test_a_table_of_words_with_three_classes_gets_steady_columns_and_is_told_so(tmp_path):
    table = houses(300)[["rooms", "town"]]
    story, notes = story_of(table, tmp_path)
    assert story.outcome["classes"] == [f"not {table['town'].mode()[0]}", table["town"].mode()[0]]
    assert len(story.steady) == 3
    assert "the table has 0. So cases also get readiness_index" in " ".join(notes)


def test_a_story_file_gives_the_words_and_a_secret_is_made_once(run):
    Path("story.toml").write_text('title = "Homes"\nstory = "An agent."\n[columns]\narea = "In m²."', "utf-8-sig")
    flags = ("--story-file", "story.toml", "--flaws", "cliff")
    status, told = deal(run, houses(), *flags)
    assert status == 0, told
    first = Path("dealt/dealt 0.zip").read_bytes()
    secret = Path("dealt/secret.txt").read_text().strip()
    assert len(secret) >= 32
    assert secret not in told
    brief = case_file.from_zip(first, "").brief
    assert (brief.title, brief.story) == ("Homes", "An agent.")
    assert next(column.about for column in brief.columns if column.name == "area").startswith("In m². The prediction")
    assert brief.suspect is not None
    assert deal(run, houses(), *flags)[0] == 0
    assert Path("dealt/dealt 0.zip").read_bytes() == first


@pytest.mark.parametrize(
    ("rows", "flags", "cause"),
    [
        (300, ["--flaws", "proxy"], 'cannot carry the flaw "proxy": it needs a column of groups (--group)'),
        (300, ["--flaws", "tag"], 'cannot carry the flaw "tag": it needs images'),
        (300, ["--flaws", "clif"], 'no flaw called "clif"'),
        (300, ["--stories", "loans"], "--stories"),
        (300, ["--story-file", "story.toml"], 'no usable column called "aera"'),
        (60, [], "has 60 rows. Cases need 100"),
    ],
)
def test_what_cannot_be_dealt_is_refused_before_anything_is_written(run, rows, flags, cause):
    Path("story.toml").write_text('[columns]\naera = "In square metres."')
    status, told = deal(run, houses(rows), *flags)
    assert status != 0
    assert cause in told
    assert not Path("dealt").exists()
