"""A model and data from a user's own Python, as a dataset that carries the model."""

import uuid
from collections.abc import Hashable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from lincore.base import Array, NotApplicable, collected, is_tensor, plain
from lincore.data.containers import precision_of, take
from lincore.data.dataset import Dataset, some_rows
from lincore.data.files.options import OWN_DATA
from lincore.data.given_groups import read_groups, with_groups
from lincore.data.in_memory import Samples, as_batch, as_frame, as_texts, most_samples, read_images, read_texts
from lincore.data.inputs import ArrayInputs
from lincore.data.no_labels import NO_LABELS
from lincore.domains.domain import some_of
from lincore.models.catalogue import MOST_CLASSES
from lincore.models.main_features import main_features
from lincore.models.own import entrance, labels, texts
from lincore.models.own.adapter import Adapter
from lincore.models.own.fitted import as_model_sees, fitted_own, notes_on
from lincore.models.own.labels import Meaning
from lincore.models.own.model import OwnModel, Watch
from lincore.models.own.model_check import rows_to_check
from lincore.models.own.table import read_table_for
from lincore.networks.pytorch import is_module
from lincore.runtime.cache import freeze

WORDS_ALONE = (
    "To explain its words, hold the other columns at one row's values: explore(lambda texts: "
    'model.predict_proba(X.iloc[[0] * len(texts)].assign(**{{"{name}": list(texts)}})), X["{name}"]). To explain the '
    "others, pass X without it, and a function that puts one text back."
)


@dataclass(frozen=True, eq=False)
class _Part:
    """The held-out or the training samples that are worked on."""

    X: Any  # a DataFrame or an array, which for texts is flat
    checked: Any  # the rows on which the model is tried, in the user's own type. For texts, that type with no rows
    y: pd.Series | None
    all_y: pd.Series | None  # of every row, so that no unknown label hides outside the subset
    groups: pd.DataFrame | None
    notes: list[str]


def dataset_of(
    model: Any,
    X: Any,
    y: Any = None,
    *,
    train: Any = None,
    group: Any = None,
    class_names: Sequence[Any] | None = None,
    feature_names: Sequence[Hashable] | None = None,
    task: str | None = None,
    model_output: Any = None,
) -> Dataset:
    """The arguments are those of `explore`. Whatever is left out or assumed is said in the result's `notes`."""
    model = entrance.whole_model(model)
    X = collected(X)
    class_names = _listed(class_names, "class_names")
    feature_names = _listed(feature_names, "feature_names")
    is_by_name = isinstance(group, str) or (isinstance(group, list | tuple) and _are_names(group, X, feature_names))
    names = copy(group) if is_by_name else None
    column = texts.text_column(model, X)
    if column is not None and is_by_name:  # the table's other columns are not kept
        group, is_by_name = as_frame(plain(X), [group] if isinstance(group, str) else list(group), "X"), False
    test = _part(X, y, None if is_by_name else group, "X", "y", "held-out", column)
    training = None if train is None else _training_part(train, y is not None, column)
    if training is not None and (training.X.ndim == 1) != (test.X.ndim == 1):
        raise ValueError("One of X and X_train holds texts, and the other does not.")
    meaning = Meaning(test.all_y, class_names, task, model_output)

    def build(watch: Watch) -> Dataset:
        try:
            adapter, samples, features = _entered(model, test, training, meaning, feature_names)
            own = OwnModel(adapter, samples.inputs, getattr(model, "__name__", type(model).__name__), watch)
            data = _assembled(own, samples, features, class_names, test, training)
            if group is not None:
                data = with_groups(data, names if is_by_name else test.groups, training.groups if training else None)
            notes = (*test.notes, *(training.notes if training else ()), *samples.notes, *notes_on(data))
        except NotApplicable as reason:
            cause = str(reason).replace("refuses the inputs that this needs", "cannot predict X")
            raise ValueError(cause + _advice(model, test.X)) from reason
        if len(data.classes) > 2:  # of which most may never occur
            data = replace(data, default_positive=_last_that_occurs(as_model_sees(data)))
        return freeze(replace(data, notes=notes, default_plane=main_features(data)))

    return Watch(model, build).dataset(pause=np.inf)


def _entered(
    model: Any, test: _Part, training: _Part | None, meaning: Meaning, feature_names: Sequence[Hashable] | None
) -> tuple[Adapter, Samples, tuple[str, ...]]:
    """The checked model, the samples as matrices, and the names of the columns that the model takes."""
    train_X = training.X if training else None
    features: tuple[str, ...] = ()
    if test.X.ndim == 1:
        if feature_names is not None:
            raise ValueError("feature_names are for tables, and X holds texts.")
        adapter = entrance.settle(*texts.enter_texts(model, list(test.X), test.checked, meaning), meaning)
        return adapter, read_texts(test.X, train_X), features
    if test.X.ndim == 2:
        adapter = entrance.adapter_for(model, test.checked, meaning)
        adapter, samples, features = read_table_for(adapter, test.X, train_X, feature_names)
    elif feature_names is not None:
        raise ValueError("feature_names are for tables, and X holds images.")
    else:
        samples = read_images(test.X, train_X, prefers_channels_first=is_module(model) or is_tensor(test.checked))
        assert isinstance(samples.inputs, ArrayInputs)
        adapter = entrance.adapter_for(model, test.checked, meaning, samples.inputs.layout)
    rows = samples.test[rows_to_check(test.X)]
    taken = [samples.columns.position(name) for name in features]
    if features:
        rows = rows[:, taken]
    rebuilt = samples.inputs.samples(rows)
    adapter = entrance.settle(*entrance.check(adapter, test.checked, rebuilt), meaning)
    if features:
        columns = samples.columns.select(taken)
        notes = texts.require_text_unused(adapter, samples.inputs, columns, samples.test[:, taken], WORDS_ALONE)
        samples = replace(samples, notes=(*samples.notes, *notes))
    # NumPy has no bfloat16, so only a tensor knows how coarse it is.
    of_inputs = precision_of(adapter.template if is_tensor(adapter.template) else rebuilt)
    return replace(adapter, precision=max(adapter.precision, of_inputs)), samples, features


def _advice(model: Any, X: Any) -> str:
    """Advice on the two usual ways to pass X in another form than the model was trained on."""
    if is_module(model) and getattr(X, "ndim", 0) == 3:
        return " If it expects a channel axis, pass X[:, None]."
    if isinstance(X, np.ndarray) and X.dtype == object and X.ndim == 2:
        return " If it was fitted on a DataFrame, pass one: an array has lost the columns' types."
    return ""


def _last_that_occurs(data: Dataset) -> str:
    """The last class that occurs, or the commonest if there are many."""
    found = data.y_test if data.has_labels else fitted_own(data).decisions(data.test[rows_to_check(data.test)])
    return data.classes[np.bincount(found).argmax() if len(data.classes) > MOST_CLASSES else found.max()]


def _listed(names: Any, what: str) -> list[Any] | None:
    if names is None:
        return None
    if isinstance(names, dict):  # as Hugging Face's `id2label` is
        return [names[key] for key in sorted(names)]
    if isinstance(names, str) or not hasattr(names, "__len__"):
        raise ValueError(f"{what} must be a list of names, not {names!r}.")
    return list(names)


def _are_names(group: Sequence[Any], X: Any, feature_names: Sequence[Hashable] | None) -> bool:
    """A list as long as X holds one value a row, unless each of its entries names a column."""
    known = {*getattr(X, "columns", ()), *(feature_names or ())}
    is_text = all(isinstance(name, str) for name in group)
    return is_text and (set(group) <= known or len(group) <= 3 < _count(X))


def _count(X: Any) -> int:
    return len(X) if as_texts(X, "X") is not None else as_batch(X, "X").shape[0]


def _training_part(train: Any, has_labels: bool, column: Any) -> _Part:
    if not isinstance(train, tuple | list) or len(train) not in (2, 3):
        raise ValueError("train must be (X_train, y_train), or (X_train, y_train, groups).")
    X, y, *groups = train
    if y is None and has_labels:
        raise ValueError("train needs its labels too: train=(X_train, y_train).")
    return _part(X, y, groups[0] if groups else None, "X_train", "y_train", "training", column)


def _part(X: Any, y: Any, group: Any, X_name: str, y_name: str, kind: str, column: Any) -> _Part:
    """`column` names the texts, if they are in a table and the model takes nothing else."""
    is_in_table = column is not None and hasattr(X, "columns")
    found = as_texts(as_frame(plain(X), [column], X_name)[column] if is_in_table else X, X_name)
    template = X[:0] if found is not None and hasattr(X, "shape") else None
    X = as_batch(X, X_name) if found is None else found
    noun = {1: "texts", 2: "rows"}.get(len(X.shape), "images")
    count = X.shape[0]
    rows = np.arange(count)
    notes = []
    strata = None
    if y is not None:
        y = labels.one_a_row(y, y_name, count)
        rows = np.flatnonzero(y.notna())
        if len(rows) == 0:
            raise ValueError(f"{y_name} is blank in every row.")
        if len(rows) < count:
            notes.append(f"Left out {count - len(rows):,} of {count:,} {kind} {noun}, which have no label.")
        codes, values = pd.factorize(y.iloc[rows])
        if len(values) <= most_samples(X) // 10:  # so that no class is lost
            strata = codes
    if len(rows) > most_samples(X):
        notes.append(f"Working on a random {most_samples(X):,} of the {len(rows):,} {kind} {noun}.")
        rows = rows[some_rows(len(rows), most_samples(X), strata)]
    if notes and kind == "held-out":
        notes[-1] += f" Sample numbers count the {noun} that are kept."
    groups = None if group is None else read_groups(plain(group), count).take(rows).reset_index(drop=True)
    kept = take(X, rows)
    samples = plain(kept)
    samples = samples.reset_index(drop=True) if isinstance(samples, pd.DataFrame) else samples
    checked = take(kept, rows_to_check(kept)) if found is None else template
    return _Part(samples, checked, None if y is None else y.iloc[rows], y, groups, notes)


def _assembled(
    own: OwnModel,
    samples: Samples,
    features: tuple[str, ...],
    class_names: Sequence[Any] | None,
    test: _Part,
    training: _Part | None,
) -> Dataset:
    classes = own.adapter.classes
    if class_names is not None and not classes:
        raise ValueError(
            f"Your model predicts a number, so it has no classes called {some_of(list(map(str, class_names)))}."
        )
    titles = labels.class_titles(own.adapter.titles or classes, class_names) if classes else ()

    def targets(part: _Part, name: str) -> Array:
        if part.y is None or part.all_y is None:
            return NO_LABELS
        if not classes:
            return labels.amounts(part.y, name)
        labels.positions(part.all_y.dropna().drop_duplicates(), classes, titles, name)
        return labels.positions(part.y, classes, titles, name)

    y_test = targets(test, "y")
    target = None if test.y is None else test.y.name
    return Dataset(
        name=OWN_DATA,
        title="your data",
        key=uuid.uuid4().hex,  # the same model may be trained further between two calls
        modality=samples.modality,
        train=samples.train,
        test=samples.test,
        y_train=targets(training, "y_train") if training else y_test,
        y_test=y_test,
        classes=titles,
        target=target if isinstance(target, str) else "class" if classes else "value",
        default_features=features,
        own_model=own,
        has_training_rows=training is not None,
    )
