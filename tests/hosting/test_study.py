"""A study, and the kernel's side of its cards. The browser's side is in tests/browser/test_jupyterlab.py."""

import html
import json
import socket
import threading

import numpy as np
import pytest

import lincore
from lincore.catalogue.panels import PANELS
from lincore.catalogue.resolve import resolve_strictly
from lincore.hosts.notebook import controls
from lincore.hosts.notebook.jobs import Jobs
from lincore.hosts.notebook.study import Study
from lincore.runtime import progress


@pytest.fixture(scope="module")
def study(penguins, by_name):
    return lincore.explore(by_name, penguins.X_test, np.array(penguins.class_names)[penguins.y_test], group="sex")


def ask(cards, **question):
    """Ask as the browser does, until there is an answer."""
    replies = []
    cards.send = lambda reply: replies.append(json.loads(json.dumps(reply, allow_nan=False)))
    asks = {"1": question}
    while not (replies and replies[-1]["answers"]):
        cards._hear(cards, {"view": "a view", "asks": asks, "dropped": []}, [])
        asks = {}
    return replies[-1]["answers"]["1"]


def names(found):
    return [part["name"] for part in found]


def test_a_study_of_our_own_model_starts_from_its_defaults(penguins):
    study = Study(penguins, {"model": "tree", "depth": 2})
    for settings in ({}, {"depth": 1}, {"model": "knn"}):
        expected = lincore.draw_panel(
            "confusion-matrix", **{"dataset": "penguins", "model": "tree", "depth": 2} | settings
        )
        assert study.panel("confusion-matrix", **settings).spec == expected.spec


def test_cards_show_what_their_settings_draw(study):
    cards = study.show(sample=3)
    assert {"linearity-map", "lime", "confusion-matrix", "fairness-rates"} <= set(cards.start["frames"])
    for name, frame in cards.start["frames"].items():
        view = study.panel(name, **cards.settings)
        assert (frame["spec"], frame["caption"], frame["details"]) == (view.spec, view.caption, view.details)
    assert cards.settings["sample"] == "3"


def test_without_labels_the_overview_has_only_cards_that_draw(penguins, by_name):
    study = lincore.explore(by_name, penguins.X_test)
    assert all(frame["spec"] for frame in study.show().start["frames"].values())
    assert "labels" in study.show("confusion-matrix").start["frames"]["confusion-matrix"]["caption"]


@pytest.mark.parametrize(
    ("use", "cause"),
    [
        (lambda study: study.show("lime", "lemon"), "no panel called 'lemon'"),
        (lambda study: study.show(["lime"]), "one by one"),
        (lambda study: study.show(epsilom=0.1), "no setting called epsilom"),
        (lambda study: study.show(sample=10**6), "sample=1000000 cannot be used"),
        (lambda study: study.handout("out.pdf"), "must end in .html"),
        (lambda study: study.handout("no such folder/out.html"), "there is no folder"),
        (lambda study: study.serve(port=70_000), "port must be"),
        (lambda study: Study(study.data, {"model": "lemon"}), "model=lemon cannot be used"),
    ],
)
def test_bad_input_is_named(study, use, cause):
    with pytest.raises(ValueError, match=cause):
        use(study)


def test_a_handout_holds_the_page_at_the_settings_given(study, tmp_path):
    study.handout(tmp_path / "out.html", sample=5)
    assert html.escape(study.panel("lime", sample=5).caption) in (tmp_path / "out.html").read_text(encoding="utf-8")


def test_a_moved_slider_is_answered_with_that_frame(study):
    cards = study.show("linearity-map")
    (card,) = cards.start["layout"]["cards"]
    frame = ask(cards, panel="linearity-map", question=card["settings"] | {"epsilon": "0.2"})["result"]
    assert frame["spec"] == study.panel("linearity-map", **cards.settings, epsilon=0.2).spec
    assert frame["spec"] != cards.start["frames"]["linearity-map"]["spec"]


def test_a_click_picks_the_sample_and_drops_the_last_ones_edits(study):
    cards = study.show("linearity-map", edits={"year": 2000})
    click = {"x": 0, "y": 0, "sample": 9}
    layout = ask(cards, chosen=cards.start["layout"]["chosen"], panel="linearity-map", click=click)["result"]
    assert cards.start["layout"]["isEdited"]
    assert not layout["isEdited"]
    assert layout["cards"][0]["settings"]["sample"] == cards.settings["sample"] == "9"


def test_a_new_dataset_brings_its_cards_and_a_bad_value_changes_nothing():
    cards = lincore.show(model="tree", explain="setosa", res=10)
    chosen = cards.start["layout"]["chosen"]
    assert "expected 0 to 44" in ask(cards, chosen=chosen, changes={"sample": "45"})["error"]
    layout = ask(cards, chosen=chosen, changes={"dataset": "bikes"})["result"]
    assert "regression-fit" in names(layout["cards"])
    assert layout["chosen"] == {"model": "tree", "res": "10", "dataset": "bikes"}


def test_a_control_stands_once_and_beside_the_only_card_that_it_moves(study):
    layout = study.show("linearity-map", "lime").start["layout"]
    on_map, on_lime = (names(card["controls"]) for card in layout["cards"])
    assert "sample" in names(layout["top"])
    assert "epsilon" in on_map
    assert "kernel_width" in on_lime
    everywhere = names(layout["top"]) + names(layout["fold"]) + on_map + on_lime
    assert len(everywhere) == len(set(everywhere))
    assert not {"dataset", "features", "off"} & set(everywhere)  # they would move nothing here


def test_every_panels_controls_can_be_sent():
    kinds = set()
    settings = resolve_strictly({"dataset": "penguins"})
    for panel in PANELS.values():
        for place in controls.placed([panel], settings).values():
            kinds |= {
                json.loads(json.dumps(controls.control(name, settings), allow_nan=False))["kind"] for name in place
            }
    assert kinds == {"slider", "choice", "switch", "number", "subset", "edits", "text"}


def test_a_dropped_job_reports_its_progress_and_then_ends():
    is_halfway = threading.Event()
    go_on = threading.Event()
    steps = []

    def work():
        for step in progress.track(range(4)):
            steps.append(step)
            if step == 2:
                is_halfway.set()
                go_on.wait()

    jobs = Jobs()
    jobs.start("long", work)
    jobs.start("next", lambda: "done")
    is_halfway.wait()
    reply = jobs.collect()
    jobs.drop(["long"])
    go_on.set()
    assert reply == {"answers": {}, "share": 0.5, "news": ""}
    assert jobs.open["next"].future.result() == {"result": "done"}
    assert steps == [0, 1, 2]


def test_a_port_that_is_taken_is_named(study):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(ValueError, match="Cannot listen on port"):
        study.serve(taken.getsockname()[1])
