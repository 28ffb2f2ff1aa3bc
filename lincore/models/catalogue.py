"""The built-in models. To add one, add an entry to `MODELS`."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from lincore.base import Array
from lincore.data.dataset import Dataset
from lincore.data.no_labels import NO_LABELS
from lincore.domains import Ladder, Range
from lincore.models.language_models import classifiers
from lincore.networks import pretrained
from lincore.networks.text_classifier import TextClassifier
from lincore.runtime import lazy_sklearn as sklearn

OWN_MODEL = "own-model"
LINEAR_MODELS = ("logistic", "linear", "poisson")
MOST_CLASSES = 50  # for our own models to be trained beside a user's
MOST_INPUTS = 4096
TRANSFORMER_TEXTS = 300
NO_TRAINING_ROWS = (
    "This panel needs training rows, and your model comes with held-out rows only. "
    "Give them with their labels: explore(model, X, y, train=(X_train, y_train))."
)


@dataclass(frozen=True)
class Knob:
    """A hyperparameter. Each becomes a setting, with a slider, a flag and a link parameter."""

    name: str
    label: str
    help: str
    domain: Range | Ladder
    sweep: tuple[float, ...]  # the values that a sweep or a search tries


@dataclass(frozen=True)
class Job:
    """What a model's builder may know."""

    knobs: Mapping[str, Any]
    regression: bool
    images: bool
    inputs: Array  # the encoded training rows
    seed: int
    texts: bool = False  # then `inputs` is a sparse matrix of word counts


@dataclass(frozen=True)
class ModelKind:
    title: str
    build: Callable[[Job], Any] | None = None  # an unfitted scikit-learn estimator
    knobs: tuple[Knob, ...] = ()
    max_rows: int = 50_000  # keeps fitting and predicting quick enough for a slider
    smooth: bool = False  # has gradients, through `networks.convert`
    votes: bool = False  # its probabilities are shares of votes, with no logits behind them
    counts: bool = False  # predicts counts, which it must be given unscaled
    compress_images: bool = False  # too slow on raw pixels, so PCA goes first
    reads_text: bool = False  # can learn from sparse counts of words
    load: Callable[[], Any] | None = None  # instead of `build`, for a pre-trained network
    refit: Callable[..., Any] | None = None  # instead of `build`, for a user's estimator
    offered: Callable[[Dataset], bool] = lambda data: True
    compared: bool = True  # stands in the panels that compare all models

    @property
    def label(self) -> str:
        return f"{self.title} (pre-trained)" if self.load else self.title


C = Knob(
    "c",
    "C (inverse penalty)",
    "A larger C punishes large weights less, so the model follows the training rows more closely.",
    Ladder.of_powers(-2, 2, 1.0),
    (0.01, 0.0631, 0.251, 1, 3.98, 15.8, 100),
)
GAMMA = Knob(
    "gamma",
    "gamma (kernel sharpness)",
    "A larger gamma makes each support vector's bump narrower. 1 is scikit-learn's default width.",
    Ladder.of_powers(-2, 4, 1.0),
    (0.01, 0.1, 1, 10, 100, 1000, 10000),
)
DEPTH = Knob("depth", "Depth", "The most questions that a tree may ask.", Range(1, 20, 1, 12), (1, 2, 3, 5, 8, 12, 20))
TREES = Knob("trees", "Trees", "How many trees vote.", Range(10, 200, 10, 100), (10, 30, 100))
ROUNDS = Knob("rounds", "Rounds", "How many small trees are added up.", Range(5, 150, 5, 50), (5, 10, 25, 50, 100, 150))
RATE = Knob(
    "learning_rate",
    "Learning rate",
    "How much each round may add.",
    Ladder((0.01, 0.03, 0.1, 0.3), 0.1),
    (0.03, 0.1, 0.3),
)
K = Knob("k", "k (neighbours that vote)", "How many training rows vote.", Range(1, 50, 1, 5), (1, 2, 5, 10, 20, 50))
WIDTH = Knob(
    "width",
    "Width",
    "ReLU units in each hidden layer.",
    Ladder((2, 4, 8, 16, 32, 64, 128), 64),
    (2, 4, 8, 16, 32, 64, 128),
)
LAYERS = Knob("layers", "Hidden layers", "How many ReLU layers follow each other.", Range(1, 3, 1, 2), (1, 2, 3))
RULES = Knob("rules", "Rules", "The most rules that the list may hold.", Range(1, 8, 1, 3), (1, 2, 3, 5, 8))
ITEMS = Knob("score_items", "Items", "The most items that may give points.", Range(1, 8, 1, 5), (1, 2, 3, 5, 8))


def _linear(job: Job) -> Any:
    if job.regression:
        return sklearn.linear_model.Ridge(alpha=1 / job.knobs["c"])
    return sklearn.linear_model.LogisticRegression(C=job.knobs["c"], max_iter=100 if job.images else 500)


def _tree(job: Job) -> Any:
    kind = sklearn.tree.DecisionTreeRegressor if job.regression else sklearn.tree.DecisionTreeClassifier
    return kind(max_depth=job.knobs["depth"], random_state=job.seed)


def _forest(job: Job) -> Any:
    kind = sklearn.ensemble.RandomForestRegressor if job.regression else sklearn.ensemble.RandomForestClassifier
    features = 0.5 if job.regression and job.inputs.shape[1] < 50 else "sqrt"
    return kind(job.knobs["trees"], max_depth=job.knobs["depth"], max_features=features, random_state=job.seed)


def _boosting(job: Job) -> Any:
    ensemble = sklearn.ensemble
    kind = ensemble.HistGradientBoostingRegressor if job.regression else ensemble.HistGradientBoostingClassifier
    return kind(
        max_iter=job.knobs["rounds"],
        learning_rate=job.knobs["learning_rate"],
        max_depth=5 if job.regression else 4,
        min_samples_leaf=5,
        max_bins=63 if job.images else 255,
        early_stopping=False,
        random_state=job.seed,
    )


def _additive(job: Job) -> Any:
    """Boosting in which each tree may ask about one input only."""
    return _boosting(job).set_params(interaction_cst="no_interactions")


# These three are imported on first use, since they load scikit-learn.
def _rule_list(job: Job) -> Any:
    from lincore.methods.simple_models.rule_list import RuleList

    return RuleList(job.knobs["rules"])


def _points_score(job: Job) -> Any:
    from lincore.methods.simple_models.points_score import PointsScore

    return PointsScore(job.knobs["score_items"])


def _poisson(job: Job) -> Any:
    from lincore.methods.simple_models.poisson import PoissonRegression

    return PoissonRegression(job.knobs["c"])


def _svm(job: Job) -> Any:
    gamma = job.knobs["gamma"] / (job.inputs.var(axis=0).sum() or 1)
    return (sklearn.svm.SVR if job.regression else sklearn.svm.SVC)(C=job.knobs["c"], gamma=gamma)


def _knn(job: Job) -> Any:
    kind = sklearn.neighbors.KNeighborsRegressor if job.regression else sklearn.neighbors.KNeighborsClassifier
    return kind(min(job.knobs["k"], len(job.inputs)))


def _mlp(job: Job) -> Any:
    kind = sklearn.neural_network.MLPRegressor if job.regression else sklearn.neural_network.MLPClassifier
    rows = job.inputs.shape[0]
    hidden = (int(job.knobs["width"]),) * job.knobs["layers"]
    if job.texts:  # after some 30 steps, it starts to learn the texts by heart
        steps = {"batch_size": math.ceil(rows / 15), "max_iter": 2}
        return kind(hidden_layer_sizes=hidden, alpha=0.01, learning_rate_init=0.003, random_state=job.seed, **steps)
    return kind(
        hidden_layer_sizes=hidden,
        alpha=0.01 if rows >= 1000 else 0.2,  # few rows need a firm penalty, or every probability saturates
        learning_rate_init=0.002 if job.images else 0.005,
        batch_size=min(rows, 100 if job.images else 200),
        max_iter=20 if job.images else min(300, max(10, 150_000 // rows)),
        random_state=job.seed,
    )


def _fits_pretrained(data: Dataset) -> bool:
    """A pre-trained network knows only images of the size that it was trained on."""
    return data.own_model is None and data.columns.shape == pretrained.SHAPE


def _has_counts(data: Dataset) -> bool:
    """Whether a table's target is whole and never negative."""
    if not data.is_regression or not data.table_features:
        return False
    return bool(data.y_train.min() >= 0 and (data.y_train == data.y_train.round()).all())


MODELS = {
    "logistic": ModelKind(
        "Logistic regression", _linear, (C,), smooth=True, reads_text=True, offered=lambda d: not d.is_regression
    ),
    "linear": ModelKind(
        "Linear regression", _linear, (C,), smooth=True, reads_text=True, offered=lambda d: d.is_regression
    ),
    "tree": ModelKind("Decision tree", _tree, (DEPTH,), votes=True),
    "random-forest": ModelKind("Random forest", _forest, (DEPTH, TREES), max_rows=10_000, votes=True),
    "boosting": ModelKind("Boosting", _boosting, (ROUNDS, RATE), compress_images=True),
    "additive": ModelKind(
        "Additive model", _additive, (ROUNDS, RATE), offered=lambda d: not d.is_image, compared=False
    ),
    "rule-list": ModelKind(
        "Rule list",
        _rule_list,
        (RULES,),
        votes=True,
        offered=lambda d: bool(d.classes and d.table_features),
        compared=False,
    ),
    "points-score": ModelKind(
        "Points score",
        _points_score,
        (ITEMS,),
        offered=lambda d: len(d.classes) == 2 and bool(d.table_features),
        compared=False,
    ),
    "poisson": ModelKind(
        "Poisson regression", _poisson, (C,), smooth=True, counts=True, offered=_has_counts, compared=False
    ),
    "svm": ModelKind("RBF SVM", _svm, (GAMMA, C), max_rows=3_000, smooth=True, compress_images=True),
    "knn": ModelKind("k-NN", _knn, (K,), max_rows=3_000, votes=True, compress_images=True),
    "mlp": ModelKind("MLP", _mlp, (WIDTH, LAYERS), max_rows=25_000, smooth=True, reads_text=True),
    "cnn": ModelKind("CNN", load=pretrained.cnn, smooth=True, offered=_fits_pretrained),
    "attention": ModelKind("Attention", load=pretrained.attention, smooth=True, offered=_fits_pretrained),
    OWN_MODEL: ModelKind("Your model", reads_text=True, offered=lambda d: d.own_model is not None),
}
KNOBS = {knob.name: knob for kind in MODELS.values() for knob in kind.knobs}


def all_kinds() -> dict[str, ModelKind]:
    """The built-in models, and then the text classifiers that were added with `--language-model`."""
    kinds = dict(MODELS)
    for name, added in classifiers().items():
        load = partial(TextClassifier.of, added.model, added.tokenizer)
        kind = ModelKind(added.title, load=load, reads_text=True, offered=lambda d: d.is_text, compared=False)
        kinds[f"{name}-transformer" if name in MODELS else name] = kind
    return kinds


def held_out_count(name: str, data: Dataset) -> int:
    """How many of the held-out rows the model of this name is shown. A transformer would need minutes for all."""
    is_added = name not in MODELS and name not in named_models(data)
    return min(len(data.test), TRANSFORMER_TEXTS) if is_added else len(data.test)


def named_models(data: Dataset) -> list[str]:
    """The names that a user gave to several models. Otherwise there are none."""
    return list(data.own_model.among.datasets) if data.own_model and data.own_model.among else []


def model_menu(data: Dataset) -> dict[str, str]:
    """Each model's label by its name. A user's models come first."""
    named = named_models(data)
    kinds = [name for name in models_for(data) if not (named and name == OWN_MODEL)]
    return {name: name for name in named} | {name: all_kinds()[name].label for name in kinds}


def knobs_of(name: str, data: Dataset) -> tuple[Knob, ...]:
    """The hyperparameters that are settings, for a name in the menu. A user's model has none."""
    return () if name in named_models(data) or name not in MODELS else MODELS[name].knobs


def models_for(data: Dataset) -> list[str]:
    """The kinds that a name can choose. A user's model that is called "tree" takes that name from ours."""
    taken = {name.casefold() for name in named_models(data)}
    return [name for name in kinds_for(data) if name not in taken]


def kinds_for(data: Dataset) -> list[str]:
    """A user's model comes first."""
    if why_no_training(data):
        return [OWN_MODEL, *(name for name in all_kinds() if name not in MODELS and data.is_text)]
    kinds = all_kinds().items()
    offered = [name for name, kind in kinds if kind.offered(data) and (kind.reads_text or not data.is_text)]
    return sorted(offered, key=lambda name: name != OWN_MODEL)


def why_no_training(data: Dataset) -> str:
    """Why none of our models can be trained beside a user's. Empty if they can."""
    if data.own_model is None:
        return ""
    if not data.has_training_rows or data.y_train is NO_LABELS:
        return NO_TRAINING_ROWS
    if len(data.classes) > MOST_CLASSES or data.train.shape[1] > MOST_INPUTS:
        return (
            f"This trains our own models, which take at most {MOST_CLASSES} classes and {MOST_INPUTS:,} numbers a "
            "sample. Try it on a smaller problem."
        )
    return ""


@dataclass(frozen=True)
class ModelSpec:
    """A model with its hyperparameters: all that is needed to train it, but for rows and a seed."""

    name: str
    knobs: tuple[tuple[str, Any], ...] = ()  # of a user's model, only those that differ from how it came
    own_kind: ModelKind | None = field(default=None, compare=False)  # what a user's model allows

    @classmethod
    def of(cls, name: str, values: Mapping[str, Any]) -> "ModelSpec":
        knobs = all_kinds()[name].knobs
        return cls(name, tuple((knob.name, values.get(knob.name, knob.domain.default)) for knob in knobs))

    @classmethod
    def from_menu(cls, name: str, values: Mapping[str, Any], data: Dataset) -> "ModelSpec":
        return cls.of(OWN_MODEL if name in named_models(data) else name, values)

    @property
    def kind(self) -> ModelKind:
        return self.own_kind or all_kinds()[self.name]

    def value(self, knob: Knob) -> Any:
        return dict(self.knobs).get(knob.name, knob.domain.default)

    def changed(self, **values: Any) -> "ModelSpec":
        if self.own_kind:
            return replace(self, knobs=tuple((dict(self.knobs) | values).items()))
        return ModelSpec.of(self.name, dict(self.knobs) | values)
