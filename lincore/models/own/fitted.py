"""Wrap a user's model as a `Fitted`, so that panels can call it as they call a built-in model."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import scipy
from sklearn.pipeline import Pipeline

from lincore.base import Array, NotApplicable, refusing
from lincore.data.dataset import Dataset, some_rows
from lincore.data.inputs import Inputs, TextInputs
from lincore.methods.batches import in_chunks
from lincore.models.adapters import FittedNetwork
from lincore.models.fitted import Fitted
from lincore.models.own import model_check
from lincore.models.own.adapter import SEVERAL_TARGETS, Adapter, name_key
from lincore.models.own.libraries.scikit_learn import last_step, starts_with_vectoriser
from lincore.models.text import FittedText, Vectors
from lincore.networks import differences
from lincore.networks.convert import as_network
from lincore.networks.differences import FiniteDifferences
from lincore.networks.text_classifier import TextClassifier
from lincore.runtime.cache import THE_USERS, cached
from lincore.runtime.progress import track
from lincore.words import number

CHECKED_ROWS = 2_000
NUDGED_ROWS = 20
TEXTS_AT_ONCE = 5_000
TEXTS_FOR_A_FUNCTION = 256
NOMINAL_BYTES = 2**22  # what the cache counts for a user's model, which it may be unable to pickle


@dataclass(frozen=True, eq=False)
class FittedOwn(Fitted):
    """This gives a user's model its rows in the form that it was fitted on, and checks what comes back."""

    adapter: Adapter = field(metadata=THE_USERS)
    form: Inputs = field(metadata=THE_USERS)  # turns rows of the matrix into the model's columns
    nbytes = NOMINAL_BYTES

    @property
    def has_probabilities(self) -> bool:
        return self.adapter.gives != "scores"

    @property
    def has_own_rule(self) -> bool:
        return self.is_classifier and self.adapter.decide is not None

    def known_outputs(self, rows: Array) -> Array:
        return self._in_chunks(self._outputs_for, rows)

    def decisions(self, rows: Array) -> Array:
        if not self.has_own_rule:
            return super().decisions(rows)
        return self.known_classes[self._in_chunks(self._positions_for, rows)]

    def _in_chunks(self, ask: Callable[[Any], Array], rows: Array) -> Array:
        return in_chunks(lambda part: ask(self.form.samples(part)), rows, max(rows.shape[1], self.class_count))

    def _outputs_for(self, batch: Any) -> Array:
        found = self.adapter.outputs(batch)
        if not np.isfinite(found).all():
            raise NotApplicable("Your model returns NaN or infinity for some of the inputs that this needs.")
        if self.adapter.gives == "probabilities":
            model_check.require_probabilities(found)
        if found.shape[1] != max(1, len(self.adapter.classes)):
            raise NotApplicable(SEVERAL_TARGETS.format(found.shape[1]))
        return found

    def _positions_for(self, batch: Any) -> Array:
        assert self.adapter.decide is not None
        predicted = self.adapter.ask(self.adapter.decide, batch)
        if predicted.size != len(batch):
            raise NotApplicable(SEVERAL_TARGETS.format(predicted.size // len(batch)))
        return pd.Index(self.adapter.classes).get_indexer(predicted.ravel())


class FittedOwnText(FittedText, FittedOwn):
    """A user's model of texts."""

    @property
    def transformer(self) -> TextClassifier | None:
        return self.adapter.call if isinstance(self.adapter.call, TextClassifier) else None  # not after model_output

    @property
    def is_quick(self) -> bool:
        return starts_with_vectoriser(self.adapter.estimator)

    @property
    def normalises_counts(self) -> bool:
        estimator = self.adapter.estimator
        parameters = estimator.get_params() if hasattr(estimator, "get_params") else {}
        return any(name.endswith("__norm") and value for name, value in parameters.items())

    def known_text_outputs(self, texts: list[str]) -> Array:
        """Each distinct text is asked about once. A function may pad its batch, so it gets texts of like length."""
        distinct = sorted(dict.fromkeys(texts), key=len)
        is_function = self.adapter.estimator is None and self.adapter.transformer is None
        size = TEXTS_FOR_A_FUNCTION if is_function else TEXTS_AT_ONCE
        found = [self._outputs_for(distinct[start : start + size]) for start in track(range(0, len(distinct), size))]
        row_of = {text: row for row, text in enumerate(distinct)}
        return np.vstack(found)[[row_of[text] for text in texts]]

    def text_decisions(self, texts: Sequence[str]) -> Array:
        if not self.has_own_rule:
            return super().text_decisions(texts)
        return self.known_classes[self._positions_for(list(texts))]

    def vectors(self, texts: list[str]) -> Vectors | None:
        """What the last step of a scikit-learn pipeline is given."""
        pipeline = self.adapter.estimator
        if not isinstance(pipeline, Pipeline) or len(pipeline) < 2:
            return None
        with refusing():
            matrix = pipeline[:-1].transform(self.adapter.prepare(texts))
        last = replace(self.adapter, call=getattr(pipeline[-1], self.adapter.call.__name__), template=None)
        if scipy.sparse.issparse(matrix):
            return Vectors.of_sparse(matrix, last.outputs)
        is_numbers = isinstance(matrix, np.ndarray) and matrix.ndim == 2 and matrix.dtype.kind in "iuf"
        return Vectors(matrix.astype(float), last.outputs) if is_numbers else None


def wrapper_for(inputs: Inputs) -> type[FittedOwn]:
    return FittedOwnText if isinstance(inputs, TextInputs) else FittedOwn


@dataclass(frozen=True, eq=False)
class FittedSmooth(FittedOwn):
    """A user's smooth model, which is `Differentiable` by finite differences."""

    slopes: FiniteDifferences
    gradient_note = "Gradients are by finite differences."

    def logits(self, rows: Array) -> Array:
        return self.slopes.logits(rows)

    def pull_back(self, rows: Array, at_logits: Array) -> Array:
        return self.slopes.pull_back(rows, at_logits)


class FittedModule(FittedNetwork):
    """A user's PyTorch module."""

    nbytes = NOMINAL_BYTES


@cached
def fitted_own(data: Dataset) -> Fitted:
    """The user's model with the best gradients that it allows: autograd, a checked copy, or finite differences."""
    adapter = data.own_model.adapter
    count = len(data.classes)
    shared = (data.columns, count, np.arange(count), len(data.train) if data.has_training_rows else 0)
    if adapter.network is not None:
        return FittedModule(*shared, adapter.network)
    rows = checked_rows(data)
    model = wrapper_for(data.own_model.inputs)(*shared, adapter, data.own_model.inputs)
    model.outputs(rows[: model_check.CHECKED_ROWS])  # which raises if they are unfit for use
    model = with_own_threshold(model, rows)
    if data.is_text:
        return model

    is_table_of_numbers = data.modality.has_units and data.columns.numeric.all() and not np.isnan(data.test).any()
    if is_table_of_numbers and model.threshold is None and adapter.estimator is not None:
        with suppress(ValueError):  # then it cannot be copied
            network = as_network(adapter.estimator, rows)
            if not contrary_rows(model, rows):
                return FittedNetwork(*shared, network)

    if 0 < np.count_nonzero(data.spans) <= differences.MOST_INPUTS:
        steps = differences.steps_for(data.spans, data.precision)
        slopes = FiniteDifferences(model.outputs, steps, model.is_classifier, model.has_probabilities)
        with suppress(NotApplicable):  # it may refuse a count that is not whole
            if slopes.is_smooth(rows[some_rows(len(rows), NUDGED_ROWS)]):
                return FittedSmooth(*shared, adapter, model.form, slopes, threshold=model.threshold)
    return model


def as_model_sees(source: Dataset) -> Dataset:
    """The dataset with only the columns that the model takes."""
    return source.select(source.default_features or source.table_features)


def checked_rows(data: Dataset) -> Array:
    return data.test[some_rows(len(data.test), CHECKED_ROWS)]


def contrary_rows(model: Fitted, rows: Array) -> int:
    """How many of its decisions do not follow from its outputs, as with an SVC's votes."""
    if not model.has_own_rule:
        return 0
    return int(np.sum(model.decisions(rows) != model.decide(model.outputs(rows))))


def with_own_threshold(model: FittedOwn, rows: Array) -> FittedOwn:
    """Find the threshold on the second class's output that gives the model's decisions, if it has one."""
    if model.class_count != 2 or not model.has_own_rule:
        return model
    first, second = model.outputs(rows).T
    says_yes = model.decisions(rows) == 1
    stated = _stated_threshold(last_step(model.adapter.estimator)[1])
    if stated is not None:
        for cut in (stated, np.nextafter(1 - stated, 1)):  # it may have been set for either class
            if np.array_equal(second >= cut, says_yes):
                return replace(model, threshold=float(cut))
    if np.array_equal(second > first, says_yes):
        return model
    ends = (0, 1) if model.has_probabilities else (second.min() - 1, second.max() + 1)
    highest_no = second[~says_yes].max(initial=ends[0])
    lowest_yes = second[says_yes].min(initial=ends[1])
    return replace(model, threshold=float(highest_no + lowest_yes) / 2) if highest_no < lowest_yes else model


def _stated_threshold(estimator: Any) -> float | None:
    """The threshold of scikit-learn's FixedThresholdClassifier or TunedThresholdClassifierCV."""
    stated = getattr(estimator, "best_threshold_", getattr(estimator, "threshold", None))
    is_of_probability = getattr(estimator, "response_method", None) in ("auto", "predict_proba")
    return float(stated) if is_of_probability and isinstance(stated, float | np.floating) else None


def notes_on(source: Dataset) -> tuple[str, ...]:
    """What the user should know about how their model is read."""
    data = as_model_sees(source)
    notes = (*data.own_model.adapter.notes, *_unknown_level_notes(data), *_decision_notes(data))
    return tuple(note for note in notes if note)


def _unknown_level_notes(data: Dataset) -> list[str]:
    known = {name_key(name): levels for name, levels in data.own_model.adapter.categories.items()}
    notes = []
    for name, levels in zip(data.columns.names, data.columns.levels, strict=True):
        if name_key(name) in known and levels is not None:
            unknown = [level for level in levels if level not in known[name_key(name)]]
            notes += [f'Your model does not know "{level}" in "{name}", and gets a blank.' for level in unknown[:1]]
    return notes


def _decision_notes(data: Dataset) -> list[str]:
    """Notes for a model whose outputs are not probabilities, or whose largest output does not decide."""
    model = fitted_own(data)
    rows = checked_rows(data)
    notes = []
    if not data.has_probabilities:
        notes.append("Your model has no predict_proba, so panels show the scores of its decision function.")
    likeliest = "most probable" if data.has_probabilities else "highest-scoring"
    output = data.output_noun
    if contrary := contrary_rows(model, rows):
        notes.append(
            f"On {contrary:,} of {len(rows):,} rows your model does not predict its {likeliest} class. "
            f"Accuracy counts its own predictions; maps and explanations show each class's {output}."
        )
    elif model.threshold is not None:
        notes.append(f'Your model predicts "{data.classes[1]}" from a {output} of {number(model.threshold)} upwards.')
    return notes
