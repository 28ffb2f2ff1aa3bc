"""Each claim of a bundled lesson, checked against the engine. `draw` applies the step's settings and any changes."""

from itertools import product

import pytest

import lincore
from lincore.classroom import Classroom
from lincore.lessons.reader import read_folder, read_lesson

LESSONS = Classroom().lessons
CLAIMS = {}


def claim(lesson, step):
    return lambda check: CLAIMS.setdefault((lesson, step), check)


@claim("what-linear-means", 1)
def the_gap_is_above_zero_and_closes_towards_the_ends(draw):
    assert draw().facts["L"] > max(0.01, draw(alpha=0.05).facts["L"], draw(alpha=0.95).facts["L"])


@claim("what-linear-means", 2)
def a_tree_is_mostly_flat_and_its_bands_widen(draw):
    flat, wider = ((draw(epsilon=epsilon).table["L"] == 0).mean() for epsilon in (0.04, 0.1))
    assert flat > max(0.5, wider)
    assert draw().facts["largest"] > 10


@claim("what-linear-means", 3)
def logistic_regression_is_flat_only_when_centered(draw):
    assert (draw().table["largest L"] > 0).to_dict() == {
        "log": True,
        "centered": False,
        "logit": True,
        "probability": True,
    }


@claim("what-linear-means", 4)
def the_slopes_are_two_one_and_zero(draw):
    assert [draw(model=model).facts["global"] for model in ("svm", "mlp", "tree")] == pytest.approx([2, 1, 0], abs=0.1)


@claim("which-models-bend", 1)
def forest_above_svm_above_logistic(draw):
    peaks = draw().table["largest L"]
    assert len(peaks) == 7
    assert peaks["Random forest"] > peaks["RBF SVM"] > peaks["Logistic regression"]


@claim("which-models-bend", 2)
def the_floor_swaps_forest_and_tree(draw):
    ahead = draw().table.loc["Random forest"] > draw().table.loc["Decision tree"]
    assert (ahead["mean L"], ahead["mean L under probability"]) == (True, False)


@claim("which-models-bend", 3)
def on_xor_the_straightest_is_worst(draw):
    table = draw().table
    assert table["mean L"].idxmin() == "Logistic regression"
    assert (
        table["test accuracy"]["Logistic regression"]
        < 0.65
        < 0.8
        < table["test accuracy"].drop("Logistic regression").min()
    )


@claim("which-models-bend", 4)
def mean_l_falls_as_over_fitting_peaks(draw):
    table = draw().table
    assert (table["training"] - table["test"]).idxmax() == table.index.max() > table["mean L"].idxmax()


@claim("inside-a-network", 1)
def bending_starts_at_the_first_relu(draw):
    assert draw().table["L"]["convolution 1"] == 0 < draw().table["L"]["ReLU 1"]


@claim("inside-a-network", 2)
def centered_recovers_the_centred_logits(draw):
    table = draw().table
    assert table["centered"].tolist() == pytest.approx(table["true logits, centred"].tolist())
    assert (table["centered"] <= table["true logits"]).all()
    assert abs(table["log"].mean() - table["centered"].mean()) > 0.01


@claim("inside-a-network", 3)
def probabilities_leave_the_line(draw):
    table = draw().table
    assert table["gap"].max() > 0.3
    assert table["predicted"].iloc[[0, -1]].tolist() == ["Ankle boot", "Trouser"]


@claim("inside-a-network", 4)
def many_inputs_do_not_bend(draw):
    assert draw().facts["largest"] == 0 < draw(model="mlp").facts["largest"]


@claim("lime-and-shapley", 1)
def a_narrow_kernel_fits_better_on_less(draw):
    assert draw("lime-fit", kernel_width=0.25).facts["error"] < draw("lime-fit").facts["error"]
    assert draw(kernel_width=0.25).facts["effective"] < draw().facts["effective"] / 3


@claim("lime-and-shapley", 2)
def more_copies_steady_the_weights(draw):
    assert 0 < draw(lime_samples=5000).facts["wobble"] < draw().facts["wobble"] / 3


@claim("lime-and-shapley", 3)
def the_shares_add_up(draw):
    assert draw().table["value"].sum() == pytest.approx(draw().facts["prediction"] - draw().facts["base_value"])


@claim("lime-and-shapley", 4)
def the_bars_land(draw):
    assert draw().facts["distance"] > 0.01
    assert draw(on_off=True, shapley_kernel=True, add_up=True).facts["distance"] < 1e-9


@claim("when-explanations-mislead", 1)
def only_the_raw_weight_has_a_unit(draw):
    ratio = draw().table.loc["bill_length_mm × 100"] / draw(small_unit=False).table.loc["bill_length_mm"]
    assert ratio.tolist() == pytest.approx([0.01, 1])


@claim("when-explanations-mislead", 2)
def noise_gets_credit_on_training_rows(draw):
    noise = draw().table.loc["pure noise"]
    assert noise["impurity"] > 0.1
    assert noise["training"] > max(0.02, noise["held-out"])


@claim("when-explanations-mislead", 3)
def twins_cover_for_each_other(draw):
    apart, together = draw().table["held-out"], draw(together=True).table["held-out"]
    (copy,) = (name for name in apart.index if name.startswith("copy of "))
    original = copy.removeprefix("copy of ")
    assert apart[original] < draw(near_copy=False).table["held-out"][original]
    assert together[f"{original} + {copy}"] > max(apart[original], apart[copy])


@claim("when-explanations-mislead", 4)
def l_foretells_the_error_on_its_own_neighbourhood(draw):
    assert draw().facts["same"] > max(0.7, draw().facts["wide"])


@claim("adversarial-examples", 1)
def aim_beats_noise(draw):
    clean = draw().table.iloc[0, 0]
    assert draw().facts["noisy"] > clean - 0.1
    assert draw().facts["attacked"] < clean / 2


@claim("adversarial-examples", 2)
def the_cnn_falls_too(draw):
    clean = draw().table.iloc[0, 0]
    assert draw().facts["attacked"] < clean / 2
    assert clean > draw(model="logistic").table.iloc[0, 0]


@claim("adversarial-examples", 3)
def the_attack_carries_over(draw):
    assert draw().facts["attacked"] < draw().facts["noisy"] - 0.1


@claim("adversarial-examples", 4)
def training_on_attacks_helps_up_to_its_budget(draw):
    before, after = (column for _, column in draw().table.items())
    assert after[0] > after[0.1] > max(before[0.1] + 0.2, after[0.3])


@claim("judging-a-model", 1)
def a_tree_remembers(draw):
    accuracy = draw().table.loc["accuracy"]
    assert accuracy["training"] > max(0.9, accuracy["held out"] + 0.1)


@claim("judging-a-model", 2)
def accuracy_flatters_a_useless_model(draw):
    accuracy, balanced = draw().table.loc["accuracy"], draw().table.loc["balanced accuracy"]
    assert accuracy["this model"] < accuracy["always says no"] == pytest.approx(0.95)
    assert balanced["this model"] > balanced["always says no"] == 0.5


@claim("judging-a-model", 3)
def sorted_folds_score_zero_and_five_hide_it(draw):
    assert draw().facts["mean"] == 0
    assert 0.4 < draw(folds=5).facts["mean"] < draw(scheme="stratified").facts["mean"] - 0.1


@claim("judging-a-model", 4)
def shuffled_folds_leak_the_future(draw):
    test_score = draw("regression-scores").table.loc["R²", "as predicted"]
    assert draw().facts["mean"] > max(test_score, draw(scheme="time-series").facts["mean"]) + 0.1


@claim("fairness", 1)
def errors_differ_by_sex(draw):
    men, women = draw().table.loc["Male"], draw().table.loc["Female"]
    assert [men[rate] > women[rate] for rate in ("fpr", "fnr", "base_rate")] == [True, False, True]


@claim("fairness", 2)
def proxies_keep_the_gap_and_thresholds_close_it(draw):
    gaps, accuracy = draw().table["gap in selection rate"], draw().table["accuracy"]
    assert gaps["drop the column"] > 0.75 * gaps["no remedy"]
    assert gaps["thresholds for equal selection"] < 0.03
    assert accuracy["thresholds for equal selection"] < accuracy["no remedy"]


@claim("fairness", 3)
def no_thresholds_meet_all_three(draw):
    assert draw().facts["precision_gap"] < 0.05 < 0.2 < draw().facts["fpr_gap"]
    for first, second in product(range(2, 11), repeat=2):
        facts = draw(cut_african_american=first, cut_caucasian=second, seed=0).facts
        assert max(facts["fpr_gap"], facts["fnr_gap"], facts["precision_gap"]) > 0.05


@claim("fairness", 4)
def equal_is_not_good(draw):
    before, after = draw().table.loc["without race"], draw().table.loc["with equalised odds"]
    assert abs(before["fpr"].diff().iloc[1]) > 0.1 > 0.03 > abs(after["fpr"].diff().iloc[1])
    assert (after["fnr"] > before["fnr"]).all()
    assert after["accuracy"] @ after["count"] < before["accuracy"] @ before["count"]


def test_there_are_eight_lessons_and_every_step_has_a_check():
    assert len(LESSONS) == 8
    assert set(CLAIMS) == {(name, step + 1) for name, lesson in LESSONS.items() for step in range(len(lesson.steps))}


@pytest.mark.parametrize(("lesson", "number"), CLAIMS)
@pytest.mark.parametrize("seed", range(3))
def test_claim(lesson, number, seed):
    step = LESSONS[lesson].steps[number - 1]

    def draw(name=step.panels[0].name, **changes):
        return lincore.draw_panel(name, **dict(step.settings) | {"seed": seed} | changes)

    CLAIMS[lesson, number](draw)


STEP = '[[step]]\ntitle = "t"\npredict = "p"\nexplain = "e"\npanels = ["lime"]\n'


@pytest.mark.parametrize(
    ("second_step", "cause"),
    [
        (STEP.replace("lime", "lemon"), "step 2: There is no panel called 'lemon'"),
        (STEP + "settings = { epsilon = 9 }", "step 2: epsilon=9 cannot be used"),
        (STEP + "settings = { colour = 9 }", "step 2: There is no setting called colour"),
        (STEP.replace("explain", "explian"), 'step 2: unknown key "explian"'),
        (STEP.replace('predict = "p"', ""), 'step 2: "predict" is missing'),
        ("[[step]\n", "line 7"),
    ],
)
def test_a_mistake_names_the_file_the_step_and_the_cause(tmp_path, second_step, cause):
    (tmp_path / "mine.toml").write_text(f'title = "Mine"\n{STEP}{second_step}')
    with pytest.raises(ValueError, match=rf"mine\.toml.*{cause}"):
        read_folder(tmp_path)


def test_a_lesson_saved_on_windows_reads_the_same(tmp_path):
    (tmp_path / "01-mine.toml").write_bytes(f'title = "Mîne"\n{STEP}'.replace("\n", "\r\n").encode("utf-8-sig"))
    lesson = read_lesson(tmp_path / "01-mine.toml")
    assert (lesson.name, lesson.title, len(lesson.steps)) == ("mine", "Mîne", 1)
