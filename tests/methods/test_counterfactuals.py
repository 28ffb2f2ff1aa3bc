import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy.special import softmax
from support import Counting, has_marks

import lincore
from benchmarks import whatif

RNG = np.random.default_rng(0)
PEOPLE = pd.DataFrame(
    {
        "a": RNG.uniform(0, 10, 300),
        "b": RNG.uniform(0, 100, 300),
        "years": RNG.integers(0, 21, 300),
        "job": pd.Categorical(RNG.choice(["cook", "nurse", "pilot"], 300), ["pilot", "nurse", "cook"]),
    }
)
X = pd.DataFrame({"a": [1.0], "b": [10.0], "years": [2], "job": ["cook"]}).astype(PEOPLE.dtypes)


def score(rows):
    """At X it is 4. The boundary is at 9.5."""
    assert (rows.dtypes == PEOPLE.dtypes).all()
    return rows["a"] + 0.1 * rows["b"] + rows["years"] + 6 * (rows["job"] == "pilot")


def linear(rows):
    return softmax(np.column_stack([np.full(len(rows), 9.5), score(rows)]), axis=1)


def test_one_free_feature_moves_to_the_boundary_and_no_further():
    found = lincore.counterfactuals(linear, X, PEOPLE, fixed=["b", "years", "job"])
    (a,) = found.rows["a"]
    assert 6.5 < a <= 6.5 + PEOPLE["a"].std() / 1000
    assert found.distances == pytest.approx([(a - 1) / PEOPLE["a"].std(ddof=0)])
    pd.testing.assert_frame_equal(found.rows.drop(columns="a"), X.drop(columns="a"))
    assert found.reason == ""


def test_they_differ_in_their_features_and_whole_numbers_still_flip():
    found = lincore.counterfactuals(linear, X, PEOPLE, count=10, fixed=["a", "b"])
    assert found.changes[["feature", "from", "to"]].to_numpy().tolist() == [["years", 2, 8], ["job", "cook", "pilot"]]
    assert found.distances == pytest.approx([6 / PEOPLE["years"].std(ddof=0), 1])
    assert has_marks(lincore.plot(found).to_json())


def test_two_changes_are_traded_until_the_cheaper_one_is_used_up():
    """A unit of score costs 1/2.9 by a or by b, and 1/6 by years. So years go to their limit, and a does the rest."""
    found = lincore.counterfactuals(linear, X, PEOPLE, fixed=["b", "job"], ranges={"years": (0, 5)})
    assert found.rows.loc[0, ["years", "a"]].tolist() == pytest.approx([5, 3.5], abs=0.01)


@settings(max_examples=8)
@example(low=1.8125, width=1.0, years=[0], seed=0)  # rounding the range's end once undid the flip
@given(st.floats(0, 4), st.floats(0, 3), st.lists(st.integers(0, 20), min_size=1, max_size=3), st.integers(0, 9))
def test_every_row_flips_and_keeps_to_its_ranges_even_where_the_sample_does_not(low, width, years, seed):
    ranges = {"a": (low, low + width), "years": years, "job": ["cook", "nurse"]}
    found = lincore.counterfactuals(linear, X, PEOPLE, ranges=ranges, random_state=seed)
    assert len(found.rows)
    assert (score(found.rows) > 9.5).all()
    assert found.rows["a"].between(low, low + width).all()
    assert found.rows["years"].isin(years).all()
    assert (found.rows["job"] != "pilot").all()
    assert list(found.distances) == sorted(found.distances)


def test_a_regressor_and_a_chosen_class():
    rows = lincore.counterfactuals(score, X, PEOPLE, target=(7, 7.01)).rows
    assert score(rows).between(7, 7.01).all()
    assert len(rows) > 1

    def thirds(rows):
        return np.eye(3)[np.digitize(rows[:, 0], [3, 7])]

    numbers = PEOPLE[["a", "b"]].to_numpy()
    assert lincore.counterfactuals(thirds, [1, 10], numbers, target=2).rows.to_numpy().tolist() == [[7, 10]]
    assert lincore.counterfactuals(thirds, [1, 10], numbers).rows.to_numpy().tolist() == [[3, 10]]


def test_it_climbs_to_a_corner_that_no_random_row_reaches():
    def weakest_pairs(rows):
        """No single change moves it."""
        return np.minimum(rows[:, :6], rows[:, 6:]).sum(axis=1)

    background = RNG.random((200, 12))
    found = lincore.counterfactuals(weakest_pairs, np.full(12, 0.0), background, target=(4.8, 6))
    assert weakest_pairs(background).max() < 4.5
    assert weakest_pairs(found.rows.to_numpy())[0] == pytest.approx(4.8, abs=1e-3)


def test_among_many_features_it_takes_the_steepest():
    """Each feature can add its weight, at a distance of 2. The five largest weights add up to 9.9."""
    background = np.tile([[0.0], [1.0]], 101) + 1e-9
    weights = RNG.permutation(np.linspace(1, 2, 101))
    found = lincore.counterfactuals(lambda rows: rows @ weights, background[0], background, target=(9.89, np.inf))
    assert found.distances[0] == pytest.approx(10, abs=0.02)


def test_a_search_that_finds_nothing_stops_and_says_why():
    model = Counting(linear)
    found = lincore.counterfactuals(model, X, PEOPLE, fixed=["b", "years", "job"], ranges={"a": (0, 6)})
    assert list(found.rows) == list(PEOPLE)
    assert found.rows.empty
    assert sum(model.batches[3:]) - 1 == found.tried < 25_000
    assert found.reason.startswith(f"None of {found.tried:,} changes to a,")
    assert "fixed" in lincore.counterfactuals(linear, X, PEOPLE, fixed=list(PEOPLE)).reason
    assert "already" in lincore.counterfactuals(linear, X, PEOPLE, target=0).reason
    with pytest.raises(ValueError, match="None of"):
        lincore.plot(found)


def test_a_users_pipeline_keeps_its_blanks_and_gives_the_same_rows_again(penguins, by_name):
    x = penguins.X_test.iloc[[0]].assign(body_mass_g=np.nan)
    found = lincore.counterfactuals(by_name.predict_proba, x, penguins.X_train)
    assert (by_name.predict(found.rows) != by_name.predict(x)).all()
    assert found.rows["body_mass_g"].isna().all()
    assert found.rows.equals(lincore.counterfactuals(by_name.predict_proba, x, penguins.X_train).rows)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"fixed": ["age"]}, "no feature 'age'"),
        ({"target": 2}, "from 0 to 1"),
        ({"target": (0, 1)}, "class's position"),
        ({"count": 0}, "count"),
        ({"ranges": {"a": (3, 1)}}, "low, high"),
        ({"ranges": {"a": []}}, "list of allowed"),
        ({"ranges": {"a": ["x"]}}, "must hold numbers"),
        ({"ranges": {"job": ["king"]}}, "king"),
        ({"ranges": {"years": (1.2, 1.8)}}, "whole numbers"),
        ({"ranges": {"a": (2, 3)}, "fixed": "a"}, "outside its range"),
        ({"predict_fn": score}, "as a regressor does"),
    ],
)
def test_bad_arguments_are_named(options, cause):
    with pytest.raises(ValueError, match=cause):
        lincore.counterfactuals(**{"predict_fn": linear, "x": X, "background": PEOPLE} | options)


DEGREES = pd.DataFrame(
    [("school", 9)] * 200 + [("college", 13)] * 150 + [("doctorate", 16)] * 4, columns=["degree", "years"]
).assign(age=np.resize(np.arange(20, 60), 354))


def deciding(formula):
    return lambda rows: np.eye(2)[np.asarray(formula(rows), dtype=int)]


@pytest.mark.parametrize(("least", "degree", "years"), [(11, "college", 13), (14, "doctorate", 16)])
def test_years_of_schooling_come_with_their_degree_however_rare_it_is(least, degree, years):
    model = deciding(lambda rows: rows["years"] >= least)
    x = DEGREES.iloc[[10]]
    any_row = lincore.counterfactuals(model, x, DEGREES, realistic=False).rows
    assert any_row.to_numpy().tolist() == [["school", least, 30]]
    assert lincore.counterfactuals(model, x, DEGREES).rows.to_numpy().tolist() == [[degree, years, 30]]
    stuck = lincore.counterfactuals(model, x, DEGREES, fixed=["degree"])
    assert stuck.rows.empty
    assert "realistic=False" in stuck.reason


@pytest.mark.parametrize(("name", "may_fall"), [("age", False), ("Age (years)", False), ("mileage", True)])
def test_age_does_not_fall_unless_it_is_asked_to(name, may_fall):
    people = DEGREES.rename(columns={"age": name})
    model = deciding(lambda rows: (rows[name] < 29) | (rows[name] > 40))

    def advice(**options):
        return lincore.counterfactuals(model, people.iloc[[10]], people, **options).rows[name].tolist()

    assert advice() == [28 if may_fall else 41]
    assert advice(realistic=False) == advice(ranges={name: (20, 59)}) == [28]


def test_a_clash_that_the_sample_already_has_does_not_bar_other_changes():
    odd = {"degree": "school", "years": 13, "age": 30}
    found = lincore.counterfactuals(deciding(lambda rows: rows["age"] > 40), odd, DEGREES)
    assert found.rows.to_numpy().tolist() == [["school", 13, 41]]


@pytest.mark.thorough
def test_they_are_valid_as_often_as_dices_and_no_farther():
    pytest.importorskip("dice_ml")
    run = lincore.load_experiment(dataset="adult", model="boosting")
    background = run.data.X_train

    def search(x):
        found = lincore.counterfactuals(run.model, x, background, fixed=whatif.FIXED)
        np.testing.assert_allclose(found.distances, whatif.distances(found.rows, x, background))
        return found.rows

    ours = whatif.judged(search, run, people=5)
    theirs = whatif.judged(whatif.dice_search(run), run, people=5)
    assert (ours["valid"] >= theirs["valid"]).all()
    assert (ours["nearest"] <= theirs["nearest"]).all()


def test_a_search_that_fails_names_the_blanks_that_it_left_alone():
    people = pd.DataFrame({"income": [np.nan, 10, 60], "debt": [0, 5, 10]})

    def approve(rows):
        yes = rows["income"] > 25
        return np.column_stack([~yes, yes])

    assert lincore.counterfactuals(approve, people.iloc[0], people).reason.endswith("none changes income.")
