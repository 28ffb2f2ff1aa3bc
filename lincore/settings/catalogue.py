"""Each setting once: name, label, help, values and default. A setting may depend only on those above it."""

from collections.abc import Callable
from dataclasses import replace

from lincore.data.catalogue import DATASETS, DEFAULT_NOISE
from lincore.data.reader import OWN_DATA
from lincore.data.slices import slice_options
from lincore.domains import Amount, Choice, Domain, Edits, Ladder, Place, Range, Subset, Switch
from lincore.methods.splits import SCHEMES
from lincore.models.catalogue import KNOBS, MODELS, Knob, models_for
from lincore.models.encoder import MOST_LEVELS
from lincore.models.remedies import REMEDIES
from lincore.settings.values import Setting, Settings

PREDICTED, ANY = "(predicted)", "(any)"
DEFAULT_SAMPLES = 50
PATCHES = 49
PENALTIES = Ladder.of_powers(-3, 0, 0.1)

Idle = Callable[[Settings], str]


def _unless(applies: Callable[[Settings], object], reason: str) -> Idle:
    return lambda settings: "" if applies(settings) else reason


def _first(*reasons: Idle) -> Idle:
    return lambda settings: next((reason for idle in reasons if (reason := idle(settings))), "")


TABLES_ONLY = _unless(lambda s: not s.source.is_image, "Images have pixels, not named features.")
IMAGES_ONLY = _unless(lambda s: s.source.is_image, "This is for images.")
CLASSES_ONLY = _unless(lambda s: s.source.classes, "A regression has no classes: its output is used as it is.")


def _datasets(s: Settings) -> Choice:
    own = {OWN_DATA: s.own.title} if s.own else {}
    return Choice({name: source.title for name, source in DATASETS.items()} | own, "iris")


def _features(s: Settings) -> Subset:
    names = s.source.table_features
    return Subset(names, s.source.default_features or names, least=min(1, len(names)))


def _models(s: Settings) -> Choice:
    return Choice({name: MODELS[name].label for name in models_for(s.source)}, "svm")


def _knob(knob: Knob) -> Setting:
    def domain(s: Settings) -> Domain:
        rows = len(s.source.train)
        if knob.name == "k" and isinstance(knob.domain, Range) and rows < knob.domain.high:
            return replace(knob.domain, high=rows, default=min(knob.domain.default, rows))
        return knob.domain

    return Setting(knob.name, knob.label, knob.help, domain)


def _nb_samples(s: Settings) -> Range:
    most = min(200, len(s.source.train)) if s.method == "knn" else 200
    return Range(2, most, 1, min(DEFAULT_SAMPLES, most), or_exact=s.method == "grid")


def _positive(s: Settings) -> Choice:
    return Choice.of(s.source.classes, s.source.default_positive or "".join(s.source.classes[-1:]))


def _sample(s: Settings) -> Range:
    return Range(0, len(s.source.test) - 1, 1, s.source.default_sample)


def _edits(s: Settings) -> Edits:
    levels = [None if found is None else tuple(map(str, found)) for found in s.data.columns.levels]
    return Edits(dict(zip(s.data.table_features, levels, strict=False)))


def _other(names: tuple[str, ...], taken: str, preferred: str) -> Choice:
    return Choice.of([name for name in names if name != taken], preferred)


def budget_range(s: Settings) -> Range:
    return Range(0.0, 5.0, 0.1, 1.0) if s.source.is_image and s.norm == "l2" else Range(0.0, 0.3, 0.01, 0.05)


def _components(s: Settings) -> Range:
    inputs = sum(1 if levels is None else min(len(levels), MOST_LEVELS) for levels in s.data.columns.levels)
    most = min(200, inputs, len(s.source.train))
    return Range(0, most, 1, min(20, max(1, most // 2)))


def _named(name: str, label: str, help: str, domain: Callable[[Settings], Domain], idle: Idle) -> Setting:
    """A setting that names a feature or a class of the dataset."""
    return Setting(name, label, help, domain, idle, per_dataset=True)


_EXPERIMENT = [
    Setting("dataset", "Dataset", "The data that the model learns from.", _datasets),
    Setting(
        "noise",
        "Noise in the data",
        "The standard deviation of the scatter that is added to generated points.",
        Range(0.0, 0.5, 0.05, DEFAULT_NOISE),
        _unless(lambda s: s.dataset in DATASETS and DATASETS[s.dataset].generated, "Only generated data has it."),
    ),
    _named(
        "features",
        "Features",
        "The columns that the model is trained on. With more than two, the map is a slice.",
        _features,
        _first(TABLES_ONLY, _unless(lambda s: not s.source.own_model, "Your model's features are fixed.")),
    ),
    Setting("model", "Model", "Trained here on the training rows, unless it says pre-trained.", _models),
    *map(_knob, KNOBS.values()),
    Setting(
        "seed", "Seed", "Fixes the model's training and all sampling, but not the split.", Range(0, 2**31 - 1, 1, 0)
    ),
]

_LINEARITY = [
    Setting(
        "method",
        "L sampling method",
        "grid takes neighbours from a box around the point; knn takes the nearest training rows.",
        Choice.of(["grid", "knn"]),
    ),
    Setting(
        "epsilon",
        "L epsilon",
        "How far the box of neighbours reaches, as a share of each feature's range.",
        Range(0.01, 0.3, 0.01, 0.04),
        _unless(lambda s: s.method == "grid", "knn takes training rows, however far away."),
    ),
    Setting(
        "res",
        "L resolution",
        "Steps across each feature's range. A neighbour is a whole number of steps away, and the box is at least two.",
        lambda s: Range(10, 80, 1, 50) if s.source.is_image else Range(10, 200, 1, 100),
    ),
    Setting("nb_samples", "L nb_samples", "How many neighbours each point draws. More give less noise.", _nb_samples),
    Setting(
        "agg",
        "L aggregation",
        "pairwise mixes the point with each neighbour in turn; global mixes all the neighbours at once.",
        Choice.of(["pairwise", "global"]),
    ),
    Setting(
        "scale",
        "L output scale",
        "What is measured: log p, log p minus its mean over classes, one class's log-odds, or p itself.",
        Choice.of(["log", "centered", "logit", "probability"]),
        CLASSES_ONLY,
    ),
    _named(
        "logit_class",
        "Class for the logit scale",
        "The logit scale has one output: this class against the rest.",
        _positive,
        _first(CLASSES_ONLY, _unless(lambda s: len(s.source.classes) > 2, "Two classes have only one logit.")),
    ),
    _named(
        "x_feature",
        "Across",
        "The feature along the map's horizontal axis.",
        lambda s: Choice.of(s.data.movable_features, s.source.default_plane[0]),
        TABLES_ONLY,
    ),
    _named(
        "y_feature",
        "Up",
        "The feature along the map's vertical axis.",
        lambda s: _other(s.data.movable_features, s.x_feature, s.source.default_plane[1]),
        TABLES_ONLY,
    ),
    Setting(
        "colour_max",
        "Hold colour scale",
        "Keep today's colour bar, so that a slider changes the picture and not just the bar.",
        Amount(),
        per_dataset=True,
    ),
    Setting("log_colour", "Log colours", "Spread three decades of L over the colours, to see faint bends.", Switch()),
    Setting(
        "point",
        "Point",
        "The place on the map to look into, in shares of its width and height.",
        Place(),
        per_dataset=True,
    ),
    Setting(
        "snap", "Snap to the boundary", "Move the point exactly onto the nearest jump, kink or sharpest bend.", Switch()
    ),
    Setting(
        "alpha",
        "α (the neighbour's share)",
        "Where on the segment the two inputs are mixed. The map always uses ½.",
        Range(0.05, 0.95, 0.05, 0.5),
        _unless(lambda s: s.agg == "pairwise", "global gives every neighbour the same share."),
    ),
    Setting(
        "pair",
        "Pair to draw",
        "Which neighbour to follow, counting from the one with the largest gap.",
        lambda s: Range(1, min(s.nb_samples or 16, 200), 1, 1),
    ),
    Setting("relative", "Relative to the output's change", "Divide L by how far each layer's output moves.", Switch()),
    Setting(
        "blend", "Share of the second image", "How much of the second image is mixed in.", Range(0.0, 1.0, 0.05, 0.5)
    ),
    Setting(
        "other",
        "Second image",
        "The test image to blend with.",
        lambda s: replace(_sample(s), default=min(1, len(s.source.test) - 1)),
        per_dataset=True,
    ),
]

_SAMPLE = [
    Setting("sample", "Test sample", "The held-out row that is explained.", _sample, per_dataset=True),
    _named("edits", "What if", 'New values for the sample, as JSON: {"age": 40}.', _edits, TABLES_ONLY),
    _named(
        "greyed",
        "Greyed-out patches",
        "Patches of 4 × 4 pixels, numbered row by row from 0, that are painted grey.",
        lambda s: Subset(tuple(map(str, range(PATCHES))) if s.source.is_image else ()),
        IMAGES_ONLY,
    ),
    _named(
        "explain",
        "Class to explain",
        "The class whose probability is explained.",
        lambda s: Choice.of([PREDICTED, *s.source.classes]),
        CLASSES_ONLY,
    ),
    _named("positive", "Positive class", "This class stands against all the others.", _positive, CLASSES_ONLY),
]

_EXPLANATIONS = [
    _named(
        "feature",
        "Feature",
        "The feature to look at.",
        lambda s: Choice.of(s.data.table_features, s.x_feature),
        TABLES_ONLY,
    ),
    _named(
        "second_feature",
        "Second feature",
        "The feature that varies with it.",
        lambda s: _other(s.data.table_features, s.feature, s.y_feature),
        TABLES_ONLY,
    ),
    Setting(
        "small_unit", "Measure it in a unit 100 times smaller", "As from metres to centimetres.", Switch(), TABLES_ONLY
    ),
    Setting(
        "penalty",
        "Lasso penalty",
        "As a share of the smallest penalty that sets every weight to 0.",
        PENALTIES,
    ),
    Setting("noise_column", "Add a column of pure noise", "It has nothing to do with the target.", Switch()),
    Setting("near_copy", "Add a near-copy of the top feature", "The same values, slightly blurred.", Switch()),
    Setting("together", "Shuffle correlated features together", "Those with a rank correlation above 0.8.", Switch()),
    Setting("centred", "Centre the curves", "Start every curve at 0, to compare their shapes.", Switch()),
    Setting(
        "kernel_width",
        "LIME kernel width",
        "How far from the sample a perturbed copy still counts, in standard deviations a feature.",
        Range(0.1, 3.0, 0.05, 0.75),
    ),
    Setting(
        "lime_samples",
        "LIME samples",
        "How many perturbed copies the local model is fitted on.",
        lambda s: Ladder((50, 100, 200, 500, 1000, 2000, 5000), 1000 if s.source.is_image else 5000),
    ),
    Setting("ridge", "LIME ridge penalty", "Shrinks the local model's weights.", Ladder.of_powers(-2, 4, 1.0, 2)),
    Setting(
        "on_off",
        "1. Features go on and off",
        "A feature keeps the sample's value or takes the background's, as superpixels do.",
        Switch(),
        _unless(lambda s: not s.source.is_image, "Superpixels already go on and off."),
    ),
    Setting(
        "shapley_kernel",
        "2. Shapley kernel",
        "Coalitions that are nearly empty or nearly full count most.",
        Switch(),
        _unless(lambda s: s.on_off or s.source.is_image, "It needs switch 1."),
    ),
    Setting(
        "add_up",
        "3. Weights must add up",
        "Least squares with no penalty, whose weights sum to the prediction minus the base value.",
        Switch(),
        _unless(lambda s: s.shapley_kernel and (s.on_off or s.source.is_image), "It needs switch 2."),
    ),
    Setting(
        "baseline",
        "Integrated-gradients baseline",
        "Where the path starts.",
        Choice({"mean": "The training mean", "zero": "All zeros (black)", "maximum": "The maximum (white)"}),
    ),
    Setting("steps", "Steps along the path", "More give a smaller error.", Ladder((2, 4, 8, 16, 32, 64, 128, 256), 64)),
    Setting(
        "attack",
        "Attack",
        "FGSM takes one step and PGD ten. The virtual attack uses no label.",
        Choice({"fgsm": "FGSM", "pgd": "PGD", "virtual": "Virtual"}),
    ),
    Setting(
        "norm",
        "Attack norm",
        "L∞ limits each feature's change; L2 the length of all.",
        Choice({"linf": "L∞", "l2": "L2"}),
    ),
    Setting("budget", "Attack budget", "The largest change allowed, as a share of each feature's range.", budget_range),
]

_JUDGING = [
    Setting("shares", "Row shares", "Show each row of the matrix as shares of its true class.", Switch(), CLASSES_ONLY),
    Setting("threshold", "Threshold", "Predict positive at or above this probability.", Range(0.0, 1.0, 0.01, 0.5)),
    Setting("prevalence", "Share of positives", "Reweights the test rows to this share.", Range(0.01, 0.5, 0.01, 0.05)),
    _named(
        "true_class", "True class", "The matrix's row.", lambda s: Choice.of([ANY, *s.source.classes]), CLASSES_ONLY
    ),
    _named(
        "predicted_class",
        "Predicted class",
        "The matrix's column.",
        lambda s: Choice.of([ANY, *s.source.classes]),
        CLASSES_ONLY,
    ),
    Setting("outliers", "Share of outliers", "These predictions are thrown far off.", Range(0.0, 0.1, 0.005, 0.0)),
    Setting("rescale", "Rescale the predictions", "Multiplies every prediction.", Range(0.1, 3.0, 0.1, 1.0)),
    Setting("clusters", "k (clusters)", "How many clusters k-means looks for.", Range(2, 20, 1, 3)),
    Setting("components", "Components", "How many principal components are kept.", _components, per_dataset=True),
    Setting("scheme", "Scheme", "How the training rows are split.", Choice(SCHEMES, "k-fold")),
    Setting("folds", "Folds", "How many times the model is fitted and validated.", Range(2, 10, 1, 5)),
    Setting(
        "grid_size",
        "Grid points a side",
        "Values of C, and of gamma, from 0.01 to 100.",
        Ladder((3, 5, 6, 11, 21), 6),
        _unless(lambda s: s.model == "svm", "This model has a fixed grid."),
    ),
    Setting("tries", "Random-search budget", "How many random settings are tried.", Range(1, 60, 1, 10)),
    _named(
        "slice_by",
        "Group or slice by",
        "Text is cut by its values, and numbers into thirds.",
        lambda s: Choice.of(slice_options(s.source), s.source.default_slice),
        lambda s: "",
    ),
    Setting("remedy", "Remedy", "The remedy to look into.", Choice(dict(list(REMEDIES.items())[1:]), "odds")),
    Setting(
        "cut_african_american",
        "High risk from: African-American",
        "The lowest decile score that counts as high risk. ProPublica used 5.",
        Range(2, 10, 1, 5),
    ),
    Setting(
        "cut_caucasian",
        "High risk from: Caucasian",
        "The lowest decile score that counts as high risk. ProPublica used 5.",
        Range(2, 10, 1, 5),
    ),
    Setting("projector", "Projector", "Large type and thick lines, for the back row.", Switch()),
]

SETTINGS = {setting.name: setting for setting in (*_EXPERIMENT, *_LINEARITY, *_SAMPLE, *_EXPLANATIONS, *_JUDGING)}
