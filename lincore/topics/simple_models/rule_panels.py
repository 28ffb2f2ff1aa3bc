"""Models that fit on a card: a rule list and a points score."""

from typing import Any

import numpy as np
import pandas as pd

from lincore.base import Array, NotApplicable
from lincore.data.dataset import Dataset
from lincore.experiment import Experiment, Sample
from lincore.methods.ranking import differs
from lincore.methods.simple_models.conditions import Condition, holding
from lincore.methods.simple_models.points_score import PointsScore
from lincore.methods.simple_models.rule_list import RuleList
from lincore.methods.simple_models.trees import cut_text
from lincore.models.adapters import FittedEstimator
from lincore.models.catalogue import ModelSpec
from lincore.models.encoder import Encoder
from lincore.panels import needs
from lincore.panels.model_scores import best_on_test_rows
from lincore.panels.panel import View, panel
from lincore.panels.samples import SAMPLE
from lincore.settings.sample import PREDICTED
from lincore.topics.simple_models import rule_figures as figures
from lincore.topics.simple_models.settings import Settings
from lincore.words import counted, percent, sentences

CARDS = ("rule-list", "points-score")


def _card_model(run: Experiment, settings: Settings) -> None:
    if run.spec.name in CARDS:
        return
    needs.our_models(run)
    offer = needs.offer_model(run, "rule-list")
    raise NotApplicable(f"{run.spec.kind.title} is no rule list and no points score.", **offer)


def in_words(condition: Condition, encoder: Encoder, data: Dataset) -> str:
    """A condition on an input of the model, in the data's own names and units."""
    position = int(encoder.sources[condition.position])
    name = data.feature_names[position]
    if not data.columns.numeric[position]:
        code = encoder.dummy_codes[condition.position - len(encoder.numbers)]
        return f"{name} {'is' if condition.is_above else 'is not'} {data.columns.values(position, np.array([code]))[0]}"
    cut = condition.cut * encoder.spread[condition.position] + encoder.mean[condition.position]
    return f"{name} {'>' if condition.is_above else '≤'} {cut_text(cut, data.spans[position])}"


def _scores(run: Experiment) -> tuple[str, dict[str, Any]]:
    """The card's accuracy between its two yardsticks: always giving the commonest class, and boosting."""
    data = run.data
    boosting = run.with_model(ModelSpec.of("boosting", {}))
    commonest = np.bincount(data.y_train).argmax()
    facts = {"accuracy": run.test_score, "boosting": boosting.test_score, "guess": np.mean(data.y_test == commonest)}
    is_tie = len(best_on_test_rows({"card": run, "boosting": boosting})) == 2
    same = not differs(facts["accuracy"] - facts["boosting"])
    rival = (
        "as for boosting"
        if same
        else f"{'a tie with' if is_tie else 'against'} boosting's {percent(facts['boosting'])}"
    )
    return (
        f"Held-out accuracy is {percent(facts['accuracy'])}, {rival}. "
        f"Always saying {data.classes[commonest]} gets {percent(facts['guess'])}."
    ), facts


def _rules(run: Experiment, model: RuleList, encoder: Encoder, sample: Sample, inputs: Array) -> View:
    data = run.data
    conditions = [" and ".join(in_words(condition, encoder, data) for condition in rule) for rule in model.rules_]
    place = int(model.apply(inputs)[0])
    rows = model.counts_.sum(axis=1)
    table = pd.DataFrame(
        {
            "condition": [*conditions, ""],
            "then": np.array(data.classes)[model.classes_[model.counts_.argmax(axis=1)]],
            "rows": rows.astype(int),
            "share": model.counts_.max(axis=1) / rows,
            "holds": np.arange(len(rows)) == place,
        },
        pd.RangeIndex(1, len(rows) + 1, name="rule"),
    )
    rule = (
        f"rule {place + 1} of {len(conditions)} is the first that holds" if place < len(conditions) else "no rule holds"
    )
    scores, facts = _scores(run)
    details = sentences(
        "Read from the top, and stop at the first rule that holds. Its share counts only the training rows that no",
        "earlier rule has taken.",
        len(conditions) < model.rules
        and f"It stops at {counted(len(conditions), 'rule')}, since no further one helps.",
        np.isnan(sample.row).any() and "A blank number counts as the median.",
    )
    caption = f"For {sample.name} {rule}, so the list says {table['then'].iloc[place]}. {scores}"
    return View(figures.rule_list(table, data.classes), table, caption, details=details, **facts)


def _points(run: Experiment, model: PointsScore, encoder: Encoder, sample: Sample, inputs: Array) -> View:
    data = run.data
    if not model.items_:
        raise NotApplicable(
            "No single condition tells these classes apart, so no item gives points.", model="rule-list"
        )
    table = pd.DataFrame(
        {
            "condition": [in_words(item, encoder, data) for item in model.items_],
            "points": model.points_,
            "holds": holding(model.items_, inputs)[0] > 0,
        },
        pd.RangeIndex(1, len(model.items_) + 1, name="item"),
    )
    total = int(model.totals(inputs)[0])
    risks = pd.Series(model.risk(np.arange(model.points_.sum() + 1)))
    scores, facts = _scores(run)
    finding = f"the total is {counted(total, 'point')}, so {data.output_name(1)} is {percent(risks[total])}"
    caption = f"For {sample.name} {finding}. {scores}"
    details = sentences(
        (risks > 0.5).any() and f"From {counted(int((risks > 0.5).idxmax()), 'point')} on, it says {data.classes[1]}.",
        "The points are a logistic regression's weights, rounded. The lit items hold for the sample.",
        np.isnan(sample.row).any() and "A blank number counts as the median.",
    )
    figure = figures.points_score(table, risks, total, data.output_name(1))
    return View(figure, table, caption, details=details, total=total, risk=risks[total], **facts)


@panel(
    "rule-list",
    "Does the model fit on a card?",
    "interpretable",
    *SAMPLE,
    requires=[needs.table("rules about single pixels cannot be read"), needs.classes("A rule list"), _card_model],
    names="Rule list and points score; rule list; decision list; decision rules; if-then rules; points score; "
    "scoring system; risk score; scorecard",
)
def rule_list(run: Experiment, settings: Settings) -> View:
    """A rule list is read from the top, and the first rule that holds decides. A points score adds a few whole numbers,
    and looks the total up. Both can be worked by hand, and nothing is approximated. Judge their accuracy between two
    yardsticks: a flexible model, and always giving the commonest class. A later rule is true only of the rows that the
    earlier ones leave."""
    model, sample = run.model, run.sample(settings, PREDICTED)
    assert isinstance(model, FittedEstimator)
    assert isinstance(model.front, Encoder)
    if len(model.known_classes) < 2:
        raise NotApplicable("All the training rows are of one class, so there is no rule to learn.")
    draw = _rules if isinstance(model.estimator, RuleList) else _points
    return draw(run, model.estimator, model.front, sample, model.front.forward(sample.row[None]))
