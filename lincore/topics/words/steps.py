"""From an experiment to the results of the methods that delete or swap words."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

import numpy as np
import pandas as pd

from lincore.base import Array, NotApplicable, generator
from lincore.data.dataset import Dataset, some_rows
from lincore.data.texts import TextColumn, Texts
from lincore.experiment import Experiment, Sample
from lincore.methods.text.corpus import word_effects
from lincore.methods.text.fewest import FewestWords, fewest_words
from lincore.methods.text.pairs import WordPairs, word_pairs
from lincore.methods.text.splitting import Score, split_words
from lincore.panels import needs
from lincore.panels.whole_model import Watched
from lincore.panels.word_budget import word_budget
from lincore.runtime.cache import cached
from lincore.topics.words.settings import SHORTCUT, USUAL_TEXTS

Result = TypeVar("Result")

FEWEST_PAIRED = 8  # words, however slow the model
MOST_PAIRED = 40
CORPUS_BUDGET = 16_000  # deletions
CORPUS_CHARACTERS = 1_000_000  # in which words are counted


def score_of(run: Experiment, watched: Watched) -> Score:
    return lambda texts: watched.among(needs.text(run).read(texts))


def _on_logit_if_any(watched: Watched, compute: Callable[[Watched], Result]) -> tuple[Result, Watched]:
    """The result, and the output that it is about. A model that gives probabilities of exactly 0 has no logit."""
    try:
        return compute(watched), watched
    except NotApplicable as reason:
        if "on_logit" not in reason.offer:
            raise
    probability = replace(watched, is_logit=False)
    return compute(probability), probability


def pairs_for(run: Experiment, sample: Sample, on_logit: bool) -> tuple[WordPairs, Watched]:
    wanted = Watched(sample.class_index, on_logit and run.data.model_type == "classifier")
    return _on_logit_if_any(wanted, lambda watched: _pairs(run, sample.text, watched))


@cached
def _pairs(run: Experiment, text: str, watched: Watched) -> WordPairs:
    affordable = int(np.clip(np.sqrt(word_budget(run, len(text))), FEWEST_PAIRED, MOST_PAIRED))  # words, in every pair
    return word_pairs(score_of(run, watched), split_words(text), affordable)


@cached
def fewest_in(run: Experiment, text: str) -> FewestWords:
    model = needs.text(run)
    decide = model.text_decisions if model.has_own_rule else None
    return fewest_words(model.read, split_words(text), word_budget(run, len(text)), decide)


def corpus(run: Experiment) -> list[str]:
    """The test texts, or as many as can be counted at once."""
    texts = run.data.X_test
    affordable = len(texts) * CORPUS_CHARACTERS // max(1, sum(map(len, texts)))
    return [texts[row] for row in some_rows(len(texts), max(200, affordable))]


def summary_for(run: Experiment, wanted: Watched, least_texts: int) -> tuple[pd.DataFrame, Watched]:
    """A higher limit than the usual only leaves words out, so the model is not asked again."""
    table, watched = _on_logit_if_any(wanted, lambda watched: _effects(run, watched, min(least_texts, USUAL_TEXTS)))
    table = table[table["texts"] >= least_texts]
    if table.empty:
        raise NotApplicable(f"No word is in {least_texts} or more of the test texts.", least_texts=str(USUAL_TEXTS))
    return table, watched


@cached
def _effects(run: Experiment, watched: Watched, least_texts: int) -> pd.DataFrame:
    texts = corpus(run)
    budget = word_budget(run, float(np.mean([len(text) for text in texts])), CORPUS_BUDGET)
    return word_effects(score_of(run, watched), texts, least_texts, budget, run.seed)


def with_shortcut(run: Experiment, positive: int, share: float) -> Experiment:
    """The same experiment, on texts of which some positive ones end in a word that means nothing."""
    return replace(run, data=_planted(run.data, positive, share, run.seed))


@cached
def _planted(data: Dataset, positive: int, share: float, seed: int) -> Dataset:
    rng = generator(seed, "shortcut")

    def plant(texts: list[str], labels: Array) -> list[str]:
        is_planted = (labels == positive) & (rng.random(len(texts)) < share)
        return [f"{text} {SHORTCUT}" if chosen else text for text, chosen in zip(texts, is_planted, strict=True)]

    train = plant(data.X_train, data.y_train)
    test = plant(data.X_test, data.y_test)
    column = TextColumn.of(train + test)
    key = (data.key, SHORTCUT, positive, share, seed)
    return replace(data, key=key, modality=Texts(column), train=column.encode(train), test=column.encode(test))


@cached
def shortcut_facts(run: Experiment, positive: int, share: float) -> dict[str, float]:
    """What the planted word does to the other classes' test texts, and what it costs on texts without it."""
    model = needs.text(with_shortcut(run, positive, share))
    texts = run.data.X_test
    decisions = model.text_decisions(texts)
    is_other = run.data.y_test != positive
    marked = [f"{text} {SHORTCUT}" for text, other in zip(texts, is_other, strict=True) if other]
    return {
        "fooled_without": float(np.mean(decisions[is_other] == positive)),
        "fooled_with": float(np.mean(model.text_decisions(marked) == positive)),
        "accuracy": float(np.mean(decisions == run.data.y_test)),
        "clean_accuracy": run.test_score,
    }
