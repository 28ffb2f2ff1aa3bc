"""A dataset, a model fitted on it, and a selected sample: what every panel describes."""

from collections.abc import Hashable
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from lincore.base import Array
from lincore.data.dataset import Dataset, some_rows
from lincore.methods.evaluation.scores import headline_score
from lincore.models.adapters import FittedEstimator, FittedNetwork
from lincore.models.catalogue import OWN_MODEL, ModelKind, ModelSpec, held_out_count
from lincore.models.fitted import Fitted
from lincore.models.own.fitted import fitted_own
from lincore.models.own.refit import own_kind
from lincore.models.own.several import on_shared_columns
from lincore.models.text import FittedText
from lincore.models.training import train, training_rows
from lincore.models.transformer import FittedTransformer, matching_note
from lincore.networks.pretrained import TRAINING_IMAGES
from lincore.runtime.cache import cached
from lincore.runtime.progress import announce
from lincore.settings.sample import PREDICTED
from lincore.settings.shared import Settings
from lincore.words import number, percent, sentences

GREY = 0.5


@dataclass(frozen=True, eq=False)
class Sample:
    """A test row after the user's edits, and the output that is explained."""

    number: int
    row: Array
    edited: bool
    outputs: Array
    class_index: int
    output_name: str
    text: str = ""  # for a dataset of texts. It may be typed, and `row` is then a blank

    @property
    def key(self) -> Hashable:
        return self.row.tobytes(), self.text, self.class_index

    @property
    def output(self) -> float:
        return float(self.outputs[self.class_index])

    @property
    def name(self) -> str:
        return f"{'edited ' if self.edited else ''}sample {self.number}"


@dataclass(frozen=True, eq=False)
class Experiment:
    source: Dataset  # with all its columns
    data: Dataset  # as the model sees it
    spec: ModelSpec
    seed: int
    is_rough: bool = False  # `data` is a small part, for a first picture, and steps may cut other corners

    @classmethod
    def of(cls, settings: Settings) -> "Experiment":
        spec = _with_own_kind(ModelSpec.from_menu(settings.model, settings, settings.source), settings.source)
        if (count := held_out_count(settings.model, settings.source)) < len(settings.source.test):
            fewer = _first_held_out(settings.source, count)
            return cls(fewer, fewer, spec, settings.seed)
        return cls(settings.source, settings.data, spec, settings.seed)

    @property
    def key(self) -> Hashable:
        return self.data.key, self.spec, self.seed

    @property
    def model(self) -> Fitted:
        """The model is fitted on first use, once for all visitors. Call it as a `predict_fn`."""
        return _fit(self)

    def with_model(self, spec: ModelSpec) -> "Experiment":
        return replace(self, spec=_with_own_kind(spec, self.source))

    def with_named_model(self, name: str) -> "Experiment":
        """One of a user's several models, on rows that can be given to any of them."""
        data = on_shared_columns(self.source, name)
        return replace(self, data=data, spec=ModelSpec(OWN_MODEL, own_kind=ModelKind(name)))

    @property
    @cached
    def test_outputs(self) -> Array:
        return _fit(self).outputs(self.data.test)

    @property
    @cached
    def predicted(self) -> Array:
        model = _fit(self)
        return model.decisions(self.data.test) if model.has_own_rule else model.decide(self.test_outputs)

    @property
    def labels(self) -> Array:
        """The test rows' true labels, or else the predictions: to colour and choose rows by, never to score."""
        return self.data.y_test if self.data.has_labels else self.predicted

    def output_name(self, index: int) -> str:
        return self.data.output_name(index)

    def output_text(self, value: float) -> str:
        """A class's output, as a caption gives it."""
        return percent(value) if self.data.has_probabilities else f"score {number(value)}"

    @property
    def metric(self) -> str:
        return "R²" if self.data.is_regression else "accuracy"

    @property
    def test_score(self) -> float:
        return headline_score(self.data.y_test, self.predicted, self.data.is_regression)

    def seen_rows(self, most: int = 2000) -> Array:
        """Some of the training rows that the model was really fitted on."""
        seen = training_rows(self.data, self.spec)
        return seen[some_rows(len(seen), most)]

    def score(self, rows: Array, truth: Array) -> float:
        return headline_score(truth, self.model.decisions(rows), self.data.is_regression)

    def edited_row(self, settings: Settings) -> Array:
        row, columns = self.data.test[settings.sample].copy(), self.data.columns
        for name, value in settings.edits:
            position = columns.position(name)
            levels = columns.levels[position]
            row[position] = np.nan if value is None else value if levels is None else levels.astype(str).get_loc(value)
        for patch in settings.greyed:
            row[self.data.modality.blocks[int(patch)]] = GREY
        return row

    def text(self, settings: Settings) -> str:
        """The typed sentence, or else the test sample's. Empty for a table or for images."""
        return (settings.sentence or self.as_input(self.data.test[settings.sample])) if self.data.is_text else ""

    def sample(self, settings: Settings, explain: str | None = None) -> Sample:
        """`explain` stands in for the setting of that name, in a panel that does not list it."""
        row, classes = self.edited_row(settings), self.data.classes
        model, text = self.model, self.text(settings)
        if isinstance(model, FittedText):  # one text is quickly read, and all the test texts may take minutes
            edited = text != self.as_input(row)
            row = np.full(1, np.nan) if edited else row
            outputs = model.read([text])[0]
        else:
            edited = settings.is_edited
            outputs = model.outputs(row[None])[0] if edited else self.test_outputs[settings.sample]
        explain = explain or settings.explain
        if explain != PREDICTED:
            index = classes.index(explain)
        elif classes and isinstance(model, FittedText):
            index = int(model.text_decisions([text])[0])
        elif classes:
            index = int(self.model.decisions(row[None])[0] if edited else self.predicted[settings.sample])
        else:
            index = 0  # a regressor has one output
        return Sample(settings.sample, row, edited, outputs, index, self.output_name(index), text)

    def outputs_for(self, sample: Sample) -> Array:
        """This model's outputs for a sample, which may come from another experiment."""
        model = self.model
        return (model.read([sample.text]) if isinstance(model, FittedText) else model.outputs(sample.row[None]))[0]

    def decision_for(self, sample: Sample) -> Any:
        model = self.model
        if isinstance(model, FittedText):
            return model.text_decisions([sample.text])[0]
        return model.decisions(sample.row[None])[0]

    def as_input(self, row: Array) -> Any:
        """One row of the matrix as a user would pass it: a one-row DataFrame, an image or a string."""
        return self.data.modality.as_input(row)

    def describe(self) -> str:
        data, title = self.data, self.spec.kind.title
        if self.spec.name == OWN_MODEL:
            verb = "judged" if data.has_labels else "shown"
            return f"{title}, {verb} on all {len(data.test):,} {data.modality.sample_noun}s of {data.title}."
        if self.spec.kind.load and data.is_text:
            origin = f"{title}, on the first {len(data.test):,} test texts, which it may have seen in training."
            return sentences(origin, matching_note(data, self.spec.kind.load()))
        if self.spec.kind.load:
            trained = f"pre-trained on all {TRAINING_IMAGES:,} Fashion-MNIST training images"
        else:
            used = len(training_rows(data, self.spec))
            share = f"{used:,}" if used == len(data.train) else f"{used:,} of {len(data.train):,}"
            trained = f"trained on {share} {data.modality.sample_noun}s of {data.title}"
        return f"{title}, {trained}; {len(data.test):,} are held out."


class HandedOut(Experiment):
    """An experiment for a user's own code. Its estimator is a copy, so that fitting it again alters no panel."""

    @cached_property
    def model(self) -> Fitted:
        shared = _fit(self)
        return replace(shared, estimator=deepcopy(shared.estimator)) if isinstance(shared, FittedEstimator) else shared


@cached
def _first_held_out(data: Dataset, count: int) -> Dataset:
    y_test = data.y_test[:count] if data.has_labels else data.y_test
    groups = None if data.image_groups is None else data.image_groups[:count].remove_unused_categories()
    return replace(data, key=(data.key, count), test=data.test[:count], y_test=y_test, image_groups=groups)


def _with_own_kind(spec: ModelSpec, source: Dataset) -> ModelSpec:
    return replace(spec, own_kind=own_kind(source)) if spec.name == OWN_MODEL and not spec.own_kind else spec


@cached
def _fit(experiment: Experiment) -> Fitted:
    data, spec, count = experiment.data, experiment.spec, len(experiment.data.classes)
    has_added_column = not set(data.table_features) <= set(experiment.source.table_features)
    if spec.name == OWN_MODEL and not spec.knobs and not has_added_column:
        return fitted_own(data)
    if spec.kind.load and data.is_text:
        return FittedTransformer.on(data, spec.kind.load())
    if spec.kind.load:
        return FittedNetwork(data.columns, count, np.arange(count), TRAINING_IMAGES, spec.kind.load())
    announce(f"Training: {spec.kind.title}")
    rows = training_rows(data, spec)
    return train(spec, data.modality, data.train[rows], data.y_train[rows], count, experiment.seed)
