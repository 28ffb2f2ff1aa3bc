"""Every page's tabs, and the cards on each. To add a tab, add a `Tab` to its page here."""

from lincore.cards.layout import Bar, Card, Column, ControlNames, Line, Note, PageLink, Preset, Row, SampleEditor, Tab
from lincore.data.catalogue import DATASETS
from lincore.data.modality import Table
from lincore.settings.shared import Settings
from lincore.topics.attacks.steps import ATTACK
from lincore.topics.concepts.settings import Settings as ConceptSettings
from lincore.topics.fairness.compas_panels import ABOUT, CUTS
from lincore.topics.language.settings import about_the_model
from lincore.topics.lime.steps import LIME
from lincore.topics.performance.settings import ANY
from lincore.topics.simple_models.rule_panels import CARDS
from lincore.topics.training_rows.settings import STRONGEST

FIRST_LESSON = "what-linear-means"
BROWARD = "Broward County, Florida, 2013 to 2014."
PLANE = ("x_feature", "y_feature")
SHUFFLES = ("conditional", "leaf_size")


def is_regression(settings: Settings) -> bool:
    return settings.data.is_regression


def has_classes(settings: Settings) -> bool:
    return not settings.data.is_regression


def has_named_features(settings: Settings) -> bool:
    return isinstance(settings.data.modality, Table)


def can_refit(settings: Settings) -> bool:
    return has_named_features(settings) and settings.data.has_training_rows


def unit_feature(settings: Settings) -> list[str]:
    return ["feature"] if settings["small_unit"] else []


def plane_if_wide(settings: Settings) -> list[str]:
    """With two numbers or fewer, there is no other plane to choose."""
    return list(PLANE) if len(settings.data.movable_features) > 2 else []


def if_many_classes(name: str) -> ControlNames:
    """Two classes mirror each other, so a crowded card need not offer the choice."""
    return lambda settings: [name] if len(settings.data.classes) > 2 else []


def how_to_read_the_map(settings: Settings) -> str:
    words = "**On the map, bright is bent and dark is straight.**"
    if settings.source.is_text:
        words += " Edit the sentence, or type your own."
    if has_named_features(settings):
        words += " Drag the star: the more it bends, the smaller the green box in which a line holds."
    return words


def on_the_same_rows(settings: Settings) -> str:
    return f"All on {settings.source.title}, with the same held-out rows."


def about_the_people(settings: Settings) -> str:
    name = settings.source.name
    about = DATASETS[name].about if name in DATASETS else "Ask how these groups and outcomes were recorded."
    return f"{about} No single measure settles whether a model is fair."


def may_want_people(settings: Settings) -> bool:
    """A student who is solving a case has no use for another dataset."""
    return not settings.source.groups and "case" not in dict(settings.source.origin)


def by_group(label: str, *rows: Row, asks: str = "", name: str = "", unlisted: bool = False) -> Tab:
    adult = Preset("These are slices, not people. Switch to Adult", dataset="adult", when=may_want_people)
    people = Note(about_the_people, when=lambda s: s.source.groups)
    return Tab(label, Line(Bar("slice_by", "positive"), adult), *rows, people, asks=asks, name=name, unlisted=unlisted)


MAP = Card("linearity-map", *PLANE)
GAP = Card("linearity-gap")
EXPLANATION = Card("lime", "explain")
SCORES = (
    Card("permutation-importance", "rows", "importance_loss", lambda s: SHUFFLES if s.conditional else []),
    Card("confusion-matrix", "shares", when=has_classes),
    Card("regression-fit", when=is_regression),
)
GROUP_SCORES = (
    Card("fairness-rates", "positive", "slice_by", when=has_classes),
    Card("group-errors", "slice_by", when=is_regression),
)
DATA_TAB = Tab("The data", Card("data-view", "look", "data_page"), unlisted=True)
WEIGHTS = Tab(
    "Weights",
    Card("linear-weights", "positive", "small_unit", unit_feature, "weight_errors", "cluster_by"),
    Line(
        Preset("Trap: schooling twice on Adult", dataset="adult", model="logistic"),
        Preset(
            "Trap: textbook errors for counts",
            dataset="bikes",
            model="poisson",
            features="hr,workingday,weathersit,temp",
            weight_errors="textbook",
        ),
    ),
    when=lambda s: not s.data.is_image,
)


def beside_the_map(label: str, *companion: Card) -> Tab:
    panel = companion[0].panel
    row = Row(MAP, *companion, key="lecture")
    return Tab(label, row, asks=panel.title, when=lambda s: s.projector, name=f"map-and-{panel.name}")


# On a projector, the Overview is the map and one companion, which these tabs switch.
COMPANIONS = (
    beside_the_map("What is L?", GAP),
    beside_the_map("LIME", EXPLANATION),
    beside_the_map("Importance", SCORES[0]),
    beside_the_map("Errors", *SCORES[1:]),
    beside_the_map("Fairness", *GROUP_SCORES),
)

TABS: dict[str, list[Tab]] = {}

TABS["overview"] = [
    Tab(
        "Overview",
        Line(
            Note(how_to_read_the_map, is_lead=True),
            PageLink("Take a first lesson →", "lessons", {"lesson": FIRST_LESSON}),
            key="lead",
        ),
        Row(Column(MAP, GAP), Row(EXPLANATION, *SCORES, *GROUP_SCORES, key="small-cards"), key="first-screen"),
        asks="What has the model learnt?",
        when=lambda s: not s.projector,
    ),
    *COMPANIONS,
    DATA_TAB,
]

TABS["linearity"] = [
    Tab(
        "Anatomy",
        Row(Card("anatomy-map", *PLANE, height=400), Card("anatomy", "alpha", "pair", "snap", wide=True, height=300)),
        asks="What does L measure?",
        name="one-point",
    ),
    Tab(
        "Neighbours",
        Row(Card("anatomy-map", *PLANE, height=400), Card("neighbourhoods", "snap", wide=True)),
        asks="Which points is L measured on?",
        when=lambda s: not s.data.is_text,
    ),
    Tab(
        "Epsilon and samples",
        Bar(*PLANE, "snap"),
        Row(Card("anatomy-map", height=350), Card("epsilon-slope", height=350), Card("sampling-noise", height=350)),
        asks="How do its settings change L?",
    ),
    Tab("Play", Card("epsilon-play", *PLANE, height=400)),
    Tab("Output scales", Card("output-scales", *PLANE, "logit_class")),
    Tab("Surface", Card("output-surface", "positive", *PLANE, height=400)),
    Tab("Decision regions", Card("decision-regions", *PLANE, height=400), unlisted=True),
]

TABS["compare"] = [
    Tab("All models", Card("model-maps", *PLANE), about=on_the_same_rows, name="maps"),
    Tab("Ranking", Card("model-ranking"), about=on_the_same_rows),
    Tab(
        "Disagreement",
        Card("disagreement", "rival", "slice_by", "sample", *PLANE),
        Preset("Explain the most disputed row", sample="disputed"),
        about=lambda s: f"Both on {s.source.title}, with the same held-out rows.",
    ),
    Tab(
        "One hyperparameter",
        Row(Card("hyperparameter-sweep", Settings.knob_names, wide=True), Card("linearity-map", height=400)),
        asks="What makes one model bend more?",
        name="hyperparameter",
    ),
    Tab("Decision regions", Card("decision-regions", Settings.knob_names, height=400), name="regions"),
]

TABS["network"] = [
    Tab(
        "Layers",
        Row(Card("layer-linearity", "relative"), Card("layer-class", wide=True, height=400)),
        asks="Which layer does the bending?",
        name="by-layer",
    ),
    Tab(
        "Classes", Row(Card("class-linearity"), Card("extreme-images", wide=True)), asks="On which images does it bend?"
    ),
    Tab("Between images", Card("image-blend", "other", "blend"), name="blend"),
    Tab("Patches", Card("patch-linearity")),
    Tab("Transformer layers", Card("transformer-layers")),
    Tab("Between classes", Card("class-pairs"), unlisted=True),
    Tab("Logits", Card("logit-estimates"), unlisted=True),
]

TABS["interpretable"] = [
    WEIGHTS,
    Tab("Tree", Card("tree-diagram")),
    Tab(
        "Rules and points",
        Card("rule-list", lambda s: s.knob_names() if s.model in CARDS else []),
        Line(
            Preset("A rule list on Adult", dataset="adult", model="rule-list"),
            Preset("A points score on Adult", dataset="adult", model="points-score"),
        ),
        name="rules",
    ),
    Tab("Additive", Card("additive-shapes", "positive")),
    Tab("Surrogate", Card("surrogate-tree", "surrogate_depth", "surrogate_copy"), name="surrogate-tree"),
    Tab(
        "Fidelity",
        Bar("surrogate_depth", "surrogate_copy", *PLANE),
        Row(Card("surrogate-fidelity", height=350), Card("surrogate-map", height=350)),
        asks="Can a tree stand in for the model?",
    ),
]

TABS["importance"] = [
    WEIGHTS,
    Tab(
        "Selection",
        Row(Card("lasso-path", "positive", "penalty"), Card("feature-selection")),
        when=has_named_features,
        asks="How few features would do?",
    ),
    Tab("Permutation", Card("permutation-importance", "rows", "importance_loss", *SHUFFLES), when=can_refit),
    Tab(
        "Shuffle or refit",
        Card("importance-compared", "noise_column", "near_copy", "together", "lofo", "importance_loss", when=can_refit),
        Card("permutation-importance", "rows", "importance_loss", *SHUFFLES, when=lambda s: not can_refit(s)),
        asks="Which features does the score need?",
    ),
]

TABS["effects"] = [
    Tab(
        "Dependence",
        Bar("feature", "second_feature", "positive", "rows"),
        Row(Card("partial-dependence", "colour_by", "centred"), Card("partial-dependence-2d")),
        asks="What happens as a feature is swept?",
    ),
    Tab(
        "Accumulated effects",
        Card("accumulated-effects", "feature", "positive", "rows", "effect_bins", height=350),
        Preset("Trap: two thermometers on Bikes", dataset="bikes", model="mlp", feature="temp", rows="training"),
    ),
    Tab(
        "Interactions",
        Bar("feature", "positive", "rows", "every_feature", "on_logit"),
        Row(Card("interactions", wide=True, height=350), Card("partial-dependence-2d", "second_feature", height=300)),
        asks="Do the effects just add up?",
    ),
]

TABS["prediction"] = [
    Tab(
        "What if",
        SampleEditor(),
        Bar("explain", "discretize", "off"),
        Row(Card("what-if", height=250), Card("lime", height=250), Card("shapley-values", height=250)),
        asks="What moves this prediction?",
    ),
    Tab("Pairs of words", Card("word-pairs", if_many_classes("explain"), "on_logit", height=350)),
    Tab("Fewest words", Card("fewest-words", height=300), when=has_classes),
    Tab(
        "Counterfactuals",
        Bar("fixed", "realistic", "wanted", "wanted_change", *PLANE, "refit"),
        Row(Card("counterfactuals", height=350), Card("counterfactual-map", height=350)),
        asks="What would change it?",
        when=lambda s: not s.data.is_image,
    ),
    Tab(
        "Anchors",
        Row(Card("anchor", "anchor_precision", height=350), Card("anchor-map", *PLANE, height=350)),
        asks="What would not change it?",
        when=lambda s: not s.data.is_image,
    ),
    Tab(
        "LIME",
        Bar(*LIME, "explain", *PLANE),
        Row(Card("lime-samples", height=300), Card("lime", height=300)),
        asks="How does LIME get its weights?",
    ),
    Tab(
        "LIME's fit",
        Bar(*LIME, "explain"),
        Row(Card("lime-fit", height=300), Card("lime-stability", height=300)),
        asks="Can LIME's weights be relied on?",
        name="lime-fit",
    ),
    Tab(
        "Side by side",
        Bar("explain", "discretize", "off"),
        Row(Card("methods-compared", wide=True, height=350), Card("rank-agreement", height=350)),
        asks="Which method is right?",
        name="methods",
    ),
    Tab(
        "Influence",
        Bar("explain", plane_if_wide),
        Row(Card("influence", wide=True, height=350), Card("influence-groups", "group_share", "group_of", height=300)),
        Preset("Back to the strongest row", when=lambda s: not s.is_default("left_out"), left_out=STRONGEST),
        asks="Which rows taught it?",
    ),
    Tab("Linear range", Card("linear-range", "explain")),
    Tab("Deletion", Card("deletion-curve", "explain", "discretize", "off"), unlisted=True),
    Tab(
        "Trust",
        Bar("kernel_width", "epsilon", "explain"),
        Row(Card("explanation-trust"), Card("trust-neighbourhoods")),
        asks="When does a line fit?",
        name="local-fit",
    ),
    Tab(
        "Fooling LIME",
        Card("lime-fooled", "hidden_feature", "decoy_feature", "disguise", "discretize"),
        Note("The trick needs real rows that can be told from noisy ones.", when=lambda s: s.dataset != "adult"),
        Preset("Trap: hide sex on Adult", dataset="adult", when=lambda s: s.dataset != "adult"),
        unlisted=True,
    ),
]

TABS["summaries"] = [
    Tab(
        "All texts",
        Card("word-summary", "rank_words", "least_texts", if_many_classes("positive"), "shortcut", height=350),
        name="word-summary",
    ),
    Tab(
        "All rows",
        Bar("background", "positive", "feature"),
        Row(Card("shapley-summary", height=350), Card("shapley-dependence", height=350)),
        asks="What moves all the predictions?",
        name="shapley-summary",
    ),
    Tab(
        "One row",
        Row(Card("shapley-values", "explain", "off"), Card("lime-to-shap", "on_off", "shapley_kernel", "add_up")),
        asks="Who gets the credit?",
        name="shapley-values",
    ),
    Tab("Coalitions", Card("shapley-coalitions", "feature", "background", "explain")),
]

TABS["gradients"] = [
    Tab(
        "Gradients",
        Bar("explain", "gradient_of", "baseline", "steps"),
        Row(Card("gradients", "smoothgrad", "smoothing", height=300), Card("integrated-gradients", height=300)),
        asks="Which way does it slope?",
        name="slopes",
    ),
    Tab("DeepLIFT", Card("deeplift", "explain", "gradient_of", "baseline", "steps", height=300)),
    Tab("Grad-CAM", Card("grad-cam", "explain", "cam_layer")),
    Tab("Attention", Card("attention", "explain", "off"), name="attention-map"),
    Tab("Sanity check", Card("saliency-check", "explain", "skip_black")),
    Tab("By word", SampleEditor(), Card("word-gradients", "explain", "gradient_of", "steps"), name="word-gradients"),
    Tab("Attention by word", SampleEditor(), Card("word-attention", "explain", "attention_from", height=300)),
]


def concept_controls(settings: ConceptSettings) -> list[str]:
    if settings.concept == "picked":
        return ["gallery_page"]
    return ["feature"] if settings.concept == "high" else []


ON_THE_CNN = Preset(
    "See it on the CNN", dataset="fashion-mnist", model="cnn", when=lambda s: s.model != "cnn" and not s.own
)
TABS["learnt"] = [
    Tab(
        "Concepts",
        Bar("concept", concept_controls, "concept_layer", "concept_test"),
        Row(Card("concept-examples", height=350), Card("concepts", height=350)),
        Line(
            ON_THE_CNN,
            Preset("Trap: a random concept under the t-test", concept="random", concept_test="t-test"),
            Preset("Drop the picked images", picked="", when=lambda s: s.picked and s.concept == "picked"),
        ),
        asks="Does it use a concept that you can name?",
    ),
    Tab("Probes", Card("probes", "probe_rows", "probe_controls", height=350), ON_THE_CNN),
    Tab("Units", Card("unit-examples", "unit_layer", "unit_rank", "atoms", height=350), ON_THE_CNN),
    Tab("Superposition", Card("superposition", "sparsity", "toy_relu", height=350)),
]

TABS["adversarial"] = [
    Tab(
        "One sample",
        Bar(*ATTACK),
        Row(Card("adversarial-example"), Card("attack-step", *PLANE, optional=True, height=350)),
        asks="How little does it take to fool the model?",
    ),
    Tab("Many samples", Card("attack-curve", *ATTACK)),
    Tab("Other models", Card("attack-transfer", *ATTACK)),
    Tab("Patch", Card("adversarial-patch", "patch_target", "patch_size", "patch_shift")),
    Tab("Defence", Card("adversarial-training", *ATTACK)),
]


TABS["language"] = [
    Tab(
        "Heads",
        Bar("prompt", "head", "head_off", "also_off"),
        Row(Card("attention-heads", wide=True), Card("head-scores")),
        asks="How does it continue a repeated text?",
        about=about_the_model,
    ),
    Tab("Logit lens", Card("logit-lens", "lens_prompt"), about=about_the_model),
    Tab(
        "Patching",
        Bar("clean", "corrupted", "answer", "rival_answer"),
        Row(Card("activation-patching", "part", wide=True), Card("attribution-patching", "cell")),
        asks="Which activations carry the answer?",
        about=about_the_model,
    ),
    Tab(
        "Steering",
        Bar("steer_prompt", "towards", "away_from"),
        Card("steering", "strength", "steer_layer", height=350),
        about=about_the_model,
    ),
]


def has_chosen_cell(settings: Settings) -> bool:
    return not (settings.is_default("true_class") and settings.is_default("predicted_class"))


# A click calls these cards up. The search opens their panels on other tabs, where they always show.
SAMPLES_IN_CELL = Card("mistakes", when=has_chosen_cell)
WHY_THIS_MISTAKE = Card("lime", when=lambda s: "sample" in s.given, height=350)
TABS["performance"] = [
    Tab(
        "Scores",
        Row(
            Card("confusion-matrix", "shares"),
            Card("classification-scores", "positive", when=lambda s: not has_chosen_cell(s)),
            SAMPLES_IN_CELL,
        ),
        Line(
            Preset("Back to the scores", when=has_chosen_cell, true_class=ANY, predicted_class=ANY),
            Preset("See the measures for a regression", dataset="bikes"),
            PageLink(lambda s: f"Explain sample {s.sample} →", "prediction"),
        ),
        when=has_classes,
        asks="How often is the model right?",
    ),
    Tab("Threshold", Card("threshold", "positive", "threshold"), when=has_classes),
    Tab("Imbalance", Card("class-imbalance", "positive", "prevalence", "threshold"), when=has_classes),
    Tab(
        "Mistakes",
        Line(
            Note("Click a cell to see its samples, then click a sample to see why.", width="content"),
            PageLink(lambda s: f"Explain sample {s.sample} →", "prediction"),
        ),
        Row(
            Card("confusion-matrix", "shares", height=350),
            Card("mistakes", "true_class", "predicted_class", height=350),
            WHY_THIS_MISTAKE,
        ),
        when=has_classes,
        asks="Which samples does it get wrong?",
    ),
    Tab(
        "Errors",
        Bar("outliers", "rescale"),
        Row(Card("regression-fit"), Card("regression-scores")),
        when=is_regression,
        asks="How far off is the model?",
    ),
    Tab(
        "Suspect labels",
        Card(
            "suspect-labels",
            "spoiled",
            "judged",
            lambda s: [] if s.spoiled else ["slice_by"],
            plane_if_wide,
            height=350,
        ),
    ),
    Tab("Robustness", Card("robustness")),
]

TABS["unlabelled"] = [
    Tab(
        "Clusters",
        Bar("clusters"),
        Row(Card("silhouette-by-k"), Card("silhouette"), Card("cluster-agreement", optional=True)),
        asks="Do the rows fall into groups?",
    ),
    Tab(
        "Compression",
        Bar("components"),
        Row(Card("pca-error"), Card("pca-reconstruction")),
        asks="How much survives in a few numbers?",
    ),
    Tab("Prototypes", Card("prototypes", "prototypes", plane_if_wide, height=350)),
]

TABS["validation"] = [
    Tab(
        "Splits",
        Card("validation-splits", "scheme", lambda s: [] if s.scheme == "hold-out" else ["folds"]),
        Line(
            Preset("Trap: folds sorted by class", dataset="iris", scheme="k-fold", folds="3"),
            Preset("Trap: folds that leak the future", dataset="bikes", model="boosting", scheme="shuffled-k-fold"),
        ),
    ),
    Tab("All schemes", Card("validation-schemes", "folds")),
    Tab("Leaks in time", Card("validation-blocks", "folds")),
    Tab(
        "Search",
        Row(Card("grid-search", "grid_size", "tries", "folds", wide=True), Card("linearity-map")),
        asks="Which hyperparameters are best?",
    ),
]

TABS["fairness"] = [
    by_group(
        "Rates",
        Row(Card("fairness-rates", optional=True), Card("group-errors", optional=True)),
        asks="Who bears which errors?",
        name="by-group",
    ),
    by_group(
        "Counts and ROC",
        Row(Card("group-matrices", optional=True), Card("group-roc", optional=True)),
        asks="What lies behind the rates?",
    ),
    by_group("Definitions", Row(Card("fairness-criteria"), Card("group-calibration")), asks="Fair in which sense?"),
    by_group(
        "Remedies",
        Row(Card("remedies", "marked_remedy", wide=True), Card("remedy-rates", "remedy")),
        asks="What does closing a gap cost?",
    ),
    Tab("Swapping a word", Card("word-swaps", "identity", if_many_classes("positive"), height=350)),
    by_group("Linearity", Row(Card("group-linearity")), unlisted=True),
    Tab(
        "COMPAS",
        Note(ABOUT),
        Row(Card("compas-rates", *CUTS.values(), wide=True), Card("compas-calibration", height=300)),
        about=BROWARD,
        asks="Can a score be fair in every sense?",
        name="compas-scores",
    ),
    Tab("Leaving race out", Card("compas-model"), about=BROWARD),
]


def overview_in_one_list(settings: Settings) -> list[str]:
    """The Overview's panels for a notebook. Those that judge the model need labels, and some need groups."""
    data = settings.source
    if data.modality.is_huge:  # a map takes a thousand passes through the model, which should not start unasked
        return ["data-view", "gradients"]
    scores = SCORES if data.has_labels else ()
    group_scores = GROUP_SCORES if data.has_labels and data.groups else ()
    return [panel.name for panel in Row(MAP, EXPLANATION, *scores, GAP, *group_scores).panels(settings)]


def tabs_with(name: str) -> list[tuple[str, Tab]]:
    """Each tab that has a card for this panel, with its page. The projector's companions only repeat the Overview."""
    places = [(page, tab) for page, tabs in TABS.items() for tab in tabs if tab not in COMPANIONS]
    return [
        (page, tab)
        for page, tab in places
        if any(card.panel.name == name and card not in (SAMPLES_IN_CELL, WHY_THIS_MISTAKE) for card in tab.cards())
    ]
