import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import inspection
from sklearn.datasets import load_iris
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression
from support import Counting

import lincore
from lincore.methods.games import deletion_curves, table_game
from lincore.methods.selection import greedy_selection, lasso_weights
from lincore.methods.shapley import fit_on_off
from lincore.methods.trust import fit_error

X, Y = load_iris(return_X_y=True)
FOREST = RandomForestClassifier(20, random_state=0).fit(X, Y)
SLOPES = np.array([1.0, -2, 0, 3])


def tangled(rows):
    return rows[:, 0] * rows[:, 1] + np.sin(rows[:, 2] * rows[:, 0]) + rows[:, 3] ** 2


def test_lime_weights_of_a_linear_model_are_slopes_for_one_standard_deviation():
    result = lincore.lime_tabular(lambda rows: rows @ SLOPES + 5, X[0], X)
    np.testing.assert_allclose(result.weights, SLOPES * X.std(axis=0), atol=0.005)
    assert result.intercept == pytest.approx(X[0] @ SLOPES + 5, abs=0.001)
    assert result.score > 0.9999


def test_lime_weight_of_text_is_keeping_it_against_drawing_the_background():
    background = pd.DataFrame({"island": ["Biscoe", "Dream", "Dream", "Dream"], "size": [1, 2, 3, 4]})
    result = lincore.lime_tabular(lambda rows: 4.0 * (rows["island"] == "Biscoe"), background.iloc[0], background)
    assert result.weights["island"] == pytest.approx(3, abs=0.1)


def test_a_sample_may_hold_a_value_that_the_background_lacks():
    background = pd.DataFrame({"island": ["Dream"] * 3, "size": [1, 2, 3]})
    result = lincore.shapley_values(
        lambda rows: 2.0 * (rows["island"] == "Biscoe"), {"size": 1, "island": "Biscoe"}, background
    )
    assert result.values.to_dict() == {"island": 2, "size": 0}


def test_explanations_repeat_whatever_ran_before():
    first = lincore.lime_tabular(FOREST.predict_proba, X[70], X).weights
    lincore.lime_tabular(FOREST.predict_proba, X[3], X)
    pd.testing.assert_series_equal(
        lincore.lime_tabular(FOREST.predict_proba, X[70], X).weights, first, check_exact=True
    )


def test_text_and_blanks_reach_a_pipeline_by_name_and_give_one_entry_a_column(penguins, by_name):
    rows = pd.concat([penguins.X_train, penguins.X_test], ignore_index=True)
    blank = rows[rows["body_mass_g"].isna()].iloc[0]
    labels = np.array(penguins.class_names)[np.append(penguins.y_train, penguins.y_test)]
    for result in (
        lincore.lime_tabular(by_name.predict_proba, blank, rows).weights,
        lincore.shapley_values(by_name.predict_proba, blank, rows.head(40)).values,
        lincore.permutation_importance(by_name, rows, labels).mean,
    ):
        assert list(result.index) == penguins.feature_names
        assert np.isfinite(result).all()
        assert abs(result["island"]) > 0.01
    for feature in ("island", "body_mass_g"):
        individual = lincore.partial_dependence(by_name.predict_proba, rows, feature).individual
        assert len(individual) == 344
        assert np.isfinite(individual).all()


def test_constant_and_nearly_constant_columns():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"x": rng.normal(size=9000), "fixed": 0.1, "rare": np.append(np.zeros(8910), rng.random(90))})
    target = rows["x"] + rows["rare"]
    model = LinearRegression().fit(rows, target)
    assert lincore.lime_tabular(model.predict, rows.iloc[0], rows).weights["fixed"] == 0
    assert lincore.permutation_importance(model, rows, target).mean["fixed"] == 0
    assert len(set(lincore.partial_dependence(model.predict, rows, "rare").grid)) == 50


def test_image_lime_gets_grey_images_and_finds_the_pixel_that_matters():
    image, shapes = lincore.load_dataset("fashion-mnist").X_test[0], set()
    result = lincore.lime_image(lambda batch: shapes.add(batch.shape[1:]) or batch[:, 14, 14], image)
    assert shapes == {(28, 28)}
    assert set(result.segments.ravel()) == set(range(len(result.weights)))
    assert len(result.weights) >= 24
    own = result.segments[14, 14]
    assert result.weights[own] == pytest.approx(image[14, 14] - image[result.segments == own].mean(), rel=0.02)
    assert np.abs(np.delete(result.weights, own)).max() < 0.01 * abs(result.weights[own])


def test_shapley_values_of_a_sum_are_its_terms():
    result = lincore.shapley_values(lambda rows: rows @ np.arange(1, 16), np.ones(15), np.zeros((20, 15)))
    np.testing.assert_allclose(result.values, np.arange(1, 16))


@pytest.mark.filterwarnings("ignore")  # shap's own
def test_shapley_values_agree_with_shap():
    import shap

    oracle = shap.KernelExplainer(FOREST.predict_proba, X[::6])
    result = lincore.shapley_values(FOREST.predict_proba, X[70], X[::6], class_index=1)
    np.testing.assert_allclose(result.values, oracle.shap_values(X[70], l1_reg=False, silent=True)[:, 1], atol=1e-9)
    assert result.base_value == pytest.approx(oracle.expected_value[1])


@given(st.integers(0, 149), st.sampled_from([None, 1, 8]))
def test_shapley_values_are_efficient_and_give_a_dummy_nothing(row, nb_samples):
    rows = np.column_stack([X, np.arange(150)])
    result = lincore.shapley_values(tangled, rows[row], rows[::15], nb_samples=nb_samples)
    assert result.values.sum() == pytest.approx(tangled(rows[[row]])[0] - tangled(rows[::15]).mean())
    assert result.values[4] == pytest.approx(0, abs=1e-12)


def test_shapley_values_are_symmetric():
    result = lincore.shapley_values(lambda rows: rows.prod(axis=1), [2, 2, 2], np.zeros((1, 3)))
    np.testing.assert_allclose(result.values, 8 / 3)


def test_sampled_shapley_values_lie_within_their_errors():
    exact, sampled = (lincore.shapley_values(FOREST.predict_proba, X[70], X[::6], nb_samples=n) for n in (None, 200))
    assert sampled.errors.max() > 0
    assert ((sampled.values - exact.values).abs() <= 4 * sampled.errors + 1e-12).all()


def test_the_three_switches_turn_lime_into_shapley_values():
    game, exact = table_game(tangled, X[70], X[::6]), lincore.shapley_values(tangled, X[70], X[::6]).values
    np.testing.assert_allclose(fit_on_off(game, shapley_kernel=True, add_up=True), exact)
    assert np.abs(fit_on_off(game, shapley_kernel=False, add_up=False) - exact).max() > 0.01


def test_a_deletion_curve_by_hand():
    game = table_game(lambda rows: rows @ [1, 5, 2], [1, 1, 1], np.zeros((1, 3)))
    assert deletion_curves(game, pd.DataFrame({"true": [1, 5, 2]}), 0)["true"].tolist() == [8, 3, 1, 0]


def test_permutation_importance_agrees_with_scikit_learn():
    for model, y in [(FOREST, Y), (LinearRegression().fit(X, Y), Y)]:
        ours = lincore.permutation_importance(model, X, y, n_repeats=60)
        theirs = inspection.permutation_importance(model, X, y, n_repeats=60, random_state=0)
        np.testing.assert_allclose(ours.mean, theirs.importances_mean, atol=0.03)
        np.testing.assert_allclose(ours.std, theirs.importances_std, atol=0.02)


def test_partial_dependence_agrees_with_scikit_learn_in_one_call():
    model = Counting(FOREST.predict_proba)
    ours = lincore.partial_dependence(model, X, 2)
    theirs = inspection.partial_dependence(FOREST, X, [2], kind="both", custom_values={2: ours.grid})
    np.testing.assert_allclose(ours.individual, theirs["individual"][2])
    np.testing.assert_allclose(ours.average, theirs["average"][2])
    assert len(model.batches) == 1


def test_joint_dependence_by_hand():
    table = lincore.joint_dependence(
        lambda rows: rows[:, 0] * rows[:, 1] + rows[:, 2], [[1, 10, 0], [2, 20, 2]], (0, 1)
    )
    assert table.to_dict() == {1: {10: 11, 20: 21}, 2: {10: 21, 20: 41}}


def test_an_integer_column_is_swept_on_whole_values():
    rows, kinds = pd.DataFrame({"age": np.arange(0, 333, 3), "x": 0.5}), set()
    result = lincore.partial_dependence(lambda frame: kinds.add(frame["age"].dtype.kind) or frame["age"], rows, "age")
    assert kinds == {"i"}
    np.testing.assert_array_equal(result.average, result.grid)


def test_the_lasso_soft_thresholds_orthogonal_inputs():
    inputs = np.array([[1, 1], [1, -1], [-1, 1], [-1, -1.0]])
    np.testing.assert_allclose(lasso_weights(inputs, inputs @ [4, 1], [0.1, 0.5, 1]), [[3.6, 0.6], [2, 0], [0, 0]])


def test_greedy_selection_by_hand():
    def score(kept):
        return sum([1, 5, 2][feature] for feature in kept)

    assert greedy_selection(score, "abc", forward=True)["step"].tolist() == ["add b", "add c", "add a"]
    assert greedy_selection(score, "abc", forward=False)["validation score"].tolist() == [8, 7, 5]


def test_the_error_of_a_line_through_a_parabola():
    points = np.array([[-1.0], [0], [1]])
    assert fit_error(points, points**2) == pytest.approx(np.sqrt(2) / 3)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: lincore.lime_tabular(FOREST.predict_proba, X[0], X, class_index=3), "class_index"),
        (lambda: lincore.lime_tabular(FOREST.predict_proba, X[:2], X), "one sample"),
        (lambda: lincore.shapley_values(FOREST.predict_proba, X[0, :3], X), "4 features"),
        (lambda: lincore.partial_dependence(FOREST.predict_proba, X, "petals"), "petals"),
        (lambda: lincore.permutation_importance(FOREST, X, Y[:5]), "150 rows"),
        (lambda: lincore.lime_image(FOREST.predict_proba, X[0]), "height"),
    ],
)
def test_refusals(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


def test_categories_keep_their_type_and_their_order():
    rows = pd.DataFrame({"size": pd.Categorical(["low", "mid", "high"], ["low", "mid", "high"], ordered=True)})

    def model(frame):
        return frame["size"].cat.codes

    assert lincore.partial_dependence(model, rows, "size").average.tolist() == [0, 1, 2]
    assert lincore.shapley_values(model, rows.iloc[2], rows[:2]).values["size"] == 1.5


def test_permutation_knows_a_dashboard_models_task_whatever_y_holds():
    bikes, iris = lincore.load_experiment(dataset="bikes", model="linear"), lincore.load_experiment()
    result = lincore.permutation_importance(bikes.model, bikes.data.X_test, bikes.data.y_test.astype(int), n_repeats=1)
    assert (result.metric, result.baseline) == ("R²", pytest.approx(bikes.test_score))
    with pytest.raises(ValueError, match="none of the model's classes"):
        lincore.permutation_importance(iris.model, iris.data.X_test, np.array(iris.data.classes)[iris.data.y_test])
