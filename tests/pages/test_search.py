"""The search finds a method as a syllabus names it, and opens it where it applies."""

from dataclasses import replace

import pytest
from applying import BUNDLED
from sklearn.datasets import load_wine
from sklearn.metrics import r2_score
from sklearn.svm import LinearSVC

import lincore
from lincore.__main__ import main
from lincore.base import APP_FOLDER
from lincore.cards.layout import unmet_need
from lincore.cards.opening import opening, opening_of_match
from lincore.cards.pages import TABS
from lincore.catalogue.panels import PANELS
from lincore.catalogue.resolve import resolve_strictly
from lincore.catalogue.search import search
from lincore.catalogue.usual_names import MODEL_OF_NAME, SETTINGS_OF_NAME, usual_name, with_usual_name
from lincore.export import handout
from lincore.hosts.classroom import Classroom
from lincore.lessons.finding import lesson_on

SYLLABUS = {
    "PDP": "partial-dependence",
    "ice": "partial-dependence",
    "ALE": "accumulated-effects",
    "SHAP": "shapley-values",
    "ROC": "threshold",
    "CV": "validation-splits",
    "FGSM": "adversarial-example",
    "Partial Dependence Plots (PDP)": "partial-dependence",
    "ICE curves": "partial-dependence",
    "Scoped Rules (Anchors)": "anchor",
    "Local Surrogate (LIME)": "lime",
    "Pixel Attribution (Saliency Maps)": "gradients",
    "GAMs": "additive-shapes",
    "k-fold cross validation": "validation-splits",
    "equalized odds": "fairness-criteria",
    "gradcam": "grad-cam",
    "kernel shap": "lime-to-shap",
    "R²": "regression-scores",
    "why this prediction": "lime",
    "counterfac": "counterfactuals",
    "shapely": "shapley-values",
    "partail dependance": "partial-dependence",
    "lmie": "lime",
}


@pytest.mark.parametrize("text", SYLLABUS)
def test_a_name_an_abbreviation_a_question_or_a_typo_finds_its_panel_first(text):
    assert search(text)[0].panel.name == SYLLABUS[text]


@pytest.mark.parametrize("text", ["t-SNE", "UMAP", "MDS", "word2vec", "", "the", "<?>"])
def test_what_is_not_here_finds_nothing(text):
    assert search(text) == []


def test_every_panel_has_a_short_name_and_is_found_by_each_of_its_names():
    for name, panel in PANELS.items():
        assert 0 < len(usual_name(name)) <= 35
        for text in (*panel.names, panel.title, name):
            assert panel in [match.panel for match in search(text)[:2]], text


def test_a_name_may_stand_for_settings():
    assert search("PGD")[0].settings == {"attack": "pgd"}
    assert search("attack")[0].settings == {}
    for name, settings in SETTINGS_OF_NAME.items():
        (match, *_) = search(name)
        assert match.settings == settings
        assert set(settings) <= set(match.panel.reads)
        assert {name: resolve_strictly(settings).text(name) for name in settings} == settings


def test_a_models_name_opens_that_model_on_data_that_suits_it():
    for name, model in MODEL_OF_NAME.items():
        found = opening_of_match(search(name)[0], {"dataset": "fashion-mnist", "model": "cnn"})
        assert resolve_strictly(found.chosen).model == model
        assert "needs" in found.reason
    kept = opening_of_match(search("points score")[0], {"dataset": "moons", "model": "rule-list"})
    assert (kept.chosen, kept.reason) == ({"dataset": "moons", "model": "points-score"}, "")
    assert search("conditional permutation")[0].settings == {"conditional": "on"}


def test_poisson_regression_opens_with_features_that_hold_on_held_out_rows():
    run = lincore.load_experiment(**opening_of_match(search("poisson")[0], {"feature": "sepal width (cm)"}).chosen)
    assert r2_score(run.data.y_test, run.model(run.data.X_test)) > 0.5


def test_a_panel_of_ones_own_needs_no_usual_name(monkeypatch):
    own = replace(
        PANELS["threshold"], name="lift-chart", title="Whom should we telephone?", page="validation", names=()
    )
    monkeypatch.setitem(PANELS, own.name, own)
    assert search("lift")[0].panel is search("telephone")[0].panel is own
    assert with_usual_name(own.title, own.name) == own.title
    assert (opening(own, {}).page, opening(own, {}).tab) == ("validation", "")


def test_the_visitors_settings_stay_where_the_panel_applies():
    chosen = {"dataset": "penguins", "model": "tree", "feature": "island", "seed": "2"}
    found = opening(PANELS["partial-dependence"], chosen)
    assert (found.page, found.tab, found.chosen, found.reason) == ("effects", "dependence", chosen, "")


def test_only_what_stands_in_the_way_changes_and_the_reason_is_given():
    found = opening(PANELS["gradients"], {"dataset": "penguins", "model": "tree", "projector": "on"})
    assert found.chosen == {"dataset": "penguins", "model": "mlp", "projector": "on"}
    assert "flat between its jumps" in found.reason


def test_a_model_of_ones_own_that_cannot_serve_gives_way_to_a_bundled_one():
    X, y = load_wine(return_X_y=True, as_frame=True)
    own = lincore.explore(LinearSVC().fit(X, y), X, y).data
    assert opening(PANELS["confusion-matrix"], {"dataset": "own-data"}, own).chosen == {"dataset": "own-data"}
    assert opening(PANELS["output-scales"], {"dataset": "own-data"}, own).chosen["dataset"] == "iris"


def test_the_map_opens_on_the_overview_with_the_projector_too():
    assert {opening(PANELS["linearity-map"], {"projector": text}).page for text in ("on", "off")} == {"overview"}


@pytest.mark.thorough
@pytest.mark.parametrize(
    "start",
    [{}, {"dataset": "bikes", "model": "tree"}, {"dataset": "fashion-mnist", "model": "mlp"}, {"method": "knn"}],
    ids=str,
)
def test_every_panel_opens_on_a_tab_that_shows_it(start):
    for panel in BUNDLED.values():
        found = opening(panel, start)
        settings = resolve_strictly(found.chosen)
        (tab,) = [tab for tab in TABS[found.page] if tab.name == found.tab]
        assert tab.when(settings)
        assert panel in tab.panels(settings)
        assert unmet_need(panel, settings) is None, panel.name


def test_a_panels_lesson_is_the_one_about_it():
    lessons = Classroom().lessons.values()
    lesson, number = lesson_on(PANELS["partial-dependence"], lessons)
    assert lesson.name == "effects-and-interactions"
    assert PANELS["partial-dependence"] in lesson.steps[number - 1].panels
    assert lesson_on(PANELS["threshold"], lessons)[0].name == "judging-a-model"
    nearby, number = lesson_on(PANELS["silhouette"], lessons)  # no step shows it, but one shows its page
    assert (nearby.name, number) == ("which-rows-taught-it", 4)
    assert lesson_on(PANELS["silhouette"], [lesson for lesson in lessons if lesson is not nearby]) is None


def test_lessons_are_listed_in_the_order_of_the_teachers_guide():
    guide = (APP_FOLDER / "docs" / "teaching.md").read_text(encoding="utf-8")
    weeks = [row.split("|") for row in guide.split("## Fourteen weeks")[1].split("## ")[0].splitlines() if "|" in row]
    titles = [title.strip() for week in weeks[2:] for title in week[3].split(";") if title.strip()]
    assert [lesson.title for lesson in Classroom().lessons.values()] == titles


def test_notebooks_and_handouts_show_the_usual_name():
    heading = "Which classes does it confuse? · Confusion matrix"
    (card,) = lincore.show("confusion-matrix").start["layout"]["cards"]
    assert card["title"] == heading
    assert heading in handout.of_panels("Scores", [PANELS["confusion-matrix"]], resolve_strictly({})).decode()


def test_the_command_lists_the_matches_or_says_that_there_are_none(capsys):
    assert main(["panels", "accumulated", "local", "effects"]) == 0
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()] == ["accumulated-effects"]
    assert main(["panels", "t-SNE"]) == 0
    assert capsys.readouterr().out.startswith("None of the panels matches “t-SNE”.")
    assert main(["panels", "x" * 201]) == 2
    assert "200 characters" in capsys.readouterr().err
