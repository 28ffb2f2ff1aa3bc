"""A link to a released tab opens the tab that holds its panels now."""

import interface
import pytest
from support import go_to, open_page

from lincore.cards.pages import TABS, tabs_with
from lincore.cards.tab_links import FORMER_TABS
from lincore.catalogue.panels import PAGES, panels_of
from lincore.hosts.streamlit import render

# What each tab of da1f19b and 1bb48ff drew.
RELEASED = {
    "linearity?anatomy": "anatomy-map anatomy decision-regions",
    "linearity?neighbours": "anatomy-map neighbourhoods",
    "linearity?epsilon-and-samples": "anatomy-map epsilon-slope sampling-noise",
    "linearity?play": "epsilon-play",
    "linearity?output-scales": "output-scales",
    "linearity?surface": "output-surface",
    "compare?all-models": "model-maps model-ranking",
    "compare?one-hyperparameter": "hyperparameter-sweep linearity-map decision-regions",
    "network?layers": "layer-linearity layer-class logit-estimates",
    "network?classes": "class-linearity extreme-images",
    "network?between-images": "image-blend class-pairs",
    "network?patches": "patch-linearity",
    "importance?weights": "linear-weights",
    "importance?selection": "lasso-path feature-selection",
    "importance?permutation-and-impurity": "importance-compared",
    "importance?dependence": "partial-dependence partial-dependence-2d",
    "prediction?what-if": "what-if lime shapley-values",
    "prediction?lime-step-by-step": "lime-samples lime-fit lime lime-stability",
    "prediction?shapley-values": "shapley-values lime-to-shap",
    "prediction?gradients": "gradients integrated-gradients deeplift",
    "prediction?attention": "attention",
    "prediction?side-by-side": "methods-compared rank-agreement deletion-curve",
    "prediction?trust": "explanation-trust trust-neighbourhoods",
    "adversarial?one-sample": "adversarial-example attack-step",
    "adversarial?many-samples": "attack-curve",
    "adversarial?other-models": "attack-transfer",
    "adversarial?defence": "adversarial-training",
    "performance?scores": "confusion-matrix classification-scores",
    "performance?threshold": "threshold",
    "performance?imbalance": "class-imbalance",
    "performance?mistakes": "confusion-matrix mistakes",
    "performance?errors": "regression-fit regression-scores",
    "performance?robustness": "robustness",
    "unlabelled?clusters": "silhouette-by-k silhouette cluster-agreement",
    "unlabelled?compression": "pca-error pca-reconstruction",
    "validation?splits": "validation-splits",
    "validation?all-schemes": "validation-schemes",
    "validation?search": "grid-search linearity-map",
    "fairness?rates": "fairness-rates group-matrices group-roc",
    "fairness?definitions": "fairness-criteria group-calibration",
    "fairness?remedies": "remedies remedy-rates",
    "fairness?linearity": "group-linearity",
    "fairness?compas": "compas-rates compas-calibration compas-model",
    "importance?shuffle-or-refit": "importance-compared",
    "importance?accumulated-effects": "accumulated-effects",
    "importance?interactions": "interactions partial-dependence-2d",
    "summaries?shapley-summary": "shapley-summary shapley-dependence",
    "summaries?coalitions": "shapley-coalitions",
    "summaries?tree": "tree-diagram",
    "summaries?additive": "additive-shapes",
    "summaries?surrogate": "surrogate-tree surrogate-fidelity surrogate-map",
    "summaries?fooling-lime": "lime-fooled",
    "prediction?counterfactuals": "counterfactuals counterfactual-map",
    "prediction?anchors": "anchor anchor-map",
    "prediction?where-it-looks": "attention grad-cam",
    "prediction?sanity-check": "saliency-check",
    "adversarial?patch": "adversarial-patch",
    "validation?leaks-in-time": "validation-blocks",
}


@pytest.mark.parametrize("link", RELEASED)
def test_a_link_opens_the_tab_with_its_panels_and_no_notice(link, monkeypatch):
    monkeypatch.setattr(render, "_fill_card", lambda name: None)  # which cards stand there is known without drawing
    page, tab = link.split("?")
    settings = {"model": "logistic"}
    if page == "network":
        settings = {"dataset": "fashion-mnist", "model": "mlp"}
    if tab in ("attention", "where-it-looks", "sanity-check", "patch"):
        settings = {"dataset": "fashion-mnist", "model": "attention"}
    if tab in ("errors", "leaks-in-time"):
        settings = {"dataset": "bikes", "model": "linear"}
    if tab in ("tree", "additive"):
        settings["model"] = tab
    app = open_page(page, tab=tab, **interface.QUICK, **settings)
    assert [warning.value for warning in app.warning] == []
    assert set(RELEASED[link].split()) <= app.session_state["visit"].drawn


@pytest.mark.parametrize(
    "link", ["linearity?anatomy", "compare?all-models", "fairness?rates", "summaries?shapley-summary"]
)
def test_a_link_without_a_tab_opens_the_panels_of_what_was_the_first(link, monkeypatch):
    monkeypatch.setattr(render, "_fill_card", lambda name: None)
    assert open_page(link.split("?")[0], model="logistic").session_state["visit"].drawn == set(RELEASED[link].split())


def test_the_menu_opens_one_screen_and_the_address_keeps_it_so(monkeypatch):
    monkeypatch.setattr(render, "_fill_card", lambda name: None)
    app = open_page(model="logistic")
    app.query_params.clear()
    visit = go_to(app, "compare").run().session_state["visit"]
    assert visit.drawn == open_page("compare", **visit.address_bar).session_state["visit"].drawn == {"model-maps"}


def test_a_tab_that_has_moved_keeps_the_links_settings(monkeypatch):
    monkeypatch.setattr(render, "_fill_card", lambda name: None)
    visit = open_page("importance", tab="interactions", model="tree", seed=3).session_state["visit"]
    assert visit.page == "effects"
    assert visit.address_bar == {"dataset": "iris", "model": "tree", "seed": "3", "tab": "interactions"}


def test_a_pages_handout_keeps_its_panels():
    shown_on_two_pages = {"lime", "linearity-map", "decision-regions", "confusion-matrix", "fairness-rates"}
    for link, names in RELEASED.items():
        assert set(names.split()) - shown_on_two_pages <= {panel.name for panel in panels_of(link.split("?")[0])}


def test_a_former_name_gives_way_to_the_present_one_in_the_address(monkeypatch):
    monkeypatch.setattr(render, "_fill_card", lambda name: None)
    app = open_page("importance", tab="permutation-and-impurity")
    assert app.session_state["visit"].address_bar["tab"] == "shuffle-or-refit"


@pytest.mark.parametrize("page", PAGES)
def test_every_tab_has_one_question_and_every_name_one_tab(page):
    tabs = TABS[page]
    names = [*(tab.name for tab in tabs), *FORMER_TABS]
    assert len(names) == len(set(names)) > 0
    for tab in tabs if len(tabs) > 1 else ():
        questions = [tab.asks] if tab.asks else [card.panel.title for card in tab.cards()]
        assert "".join(questions).count("?") == 1, tab.label


def test_a_panels_tabs_are_known_without_a_page():
    places = [(page, tab.name) for page, tab in tabs_with("confusion-matrix")]
    assert places == [("overview", "overview"), ("performance", "scores"), ("performance", "mistakes")]
