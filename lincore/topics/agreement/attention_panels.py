"""This panel compares a network's attention with explanations that are made after the fact."""

import numpy as np

from lincore.figures import charts, images
from lincore.figures.images import RELATIVE, relative
from lincore.methods.linearity.fit_error import correlation_error, rank_correlation
from lincore.methods.ranking import differs
from lincore.methods.shapley.games import superpixels
from lincore.models.catalogue import OWN_MODEL
from lincore.panels.displays import display_for
from lincore.panels.kit import EXPLAINED, Experiment, NotApplicable, View, needs, panel
from lincore.topics.agreement.steps import attention_by_patch, attention_by_pixel, contributions
from lincore.topics.lime.settings import Settings
from lincore.topics.lime.steps import LIME, LimeOptions
from lincore.words import number, percent, sentences

TOP_PATCHES = 5


def _attention_network(run: Experiment, settings: Settings) -> None:
    if run.spec.name == OWN_MODEL:
        raise NotApplicable(
            "This panel reads the bundled attention network, and cannot read attention from other models.",
            dataset="fashion-mnist",
            model="attention",
        )
    if run.spec.name != "attention":
        raise NotApplicable(f"{run.spec.kind.title} has no attention weights.", model="attention")


@panel(
    "attention",
    "Does the model look where it matters?",
    "gradients",
    *EXPLAINED,
    *LIME,
    requires=[needs.images(model="attention"), _attention_network],
    names="Attention weights; attention; attention map",
)
def attention(run: Experiment, settings: Settings) -> View:
    """This network averages its patches with weights that it computes itself and that sum to 1. They show where it
    looks, not whether what it finds speaks for or against a class, and they are the same for every class. The other
    three are made after the fact, by probing the model."""
    display = display_for(run, settings)
    sample = display.sample
    others = ["LIME", "Shapley", "integrated gradients"]
    table = contributions(run, sample, LimeOptions.of(settings)).values.set_axis(display.players())
    image = run.as_input(sample.row)
    segments, all_off = superpixels(image, settings.off)
    parts = {"attention (yellow)": images.spotlight(image, attention_by_pixel(run, sample))}
    for name in others:
        parts[name] = images.overlay(image, relative(table[name].to_numpy()), RELATIVE, segments)

    shares = attention_by_patch(run, sample)
    agreement = rank_correlation(table["attention"], table["Shapley"].abs())
    if agreement > 0 and differs(agreement, correlation_error(len(table))):
        verdict = "tends to lie where the Shapley values are large"
    else:
        verdict = "does not clearly follow the size of the Shapley values"
    is_unseen = np.bincount(segments.ravel(), ~np.isclose(image, all_off).ravel()) == 0
    unseen = table["attention"][is_unseen].sum()
    caption = sentences(
        f"The network's attention {verdict} (rank correlation {number(agreement, 2)} over {len(table)} superpixels).",
        display.all_off_note(),
    )
    top_share = percent(np.sort(shares)[-TOP_PATCHES:].sum())
    details = sentences(
        f"The {TOP_PATCHES} most attended of {len(shares)} patches get {top_share} of the attention.",
        f"Superpixels that look the same when off get {percent(unseen)} of it, and the other methods give them 0.",
    )
    figure = charts.side_by_side(parts, gap=0.02, row_height=300)
    return View(figure, table[["attention", *others]], caption, details=details)
