"""Lessons of versions 1 and 2 were written for other defaults. Those are written in, so the pictures stay."""

from dataclasses import replace

from lincore.catalogue.resolve import resolve_strictly
from lincore.data.dataset import Dataset
from lincore.domains import Choice
from lincore.lessons.lesson import Step
from lincore.settings.sample import PREDICTED
from lincore.settings.shared import Settings

UNCHANGING = {
    "scale": "log",
    "epsilon": "0.04",
    "off": "mean",
    "explain": PREDICTED,
    "realistic": "off",
    "importance_loss": "score",
    "weight_errors": "robust",
}


def _old_defaults(settings: Settings) -> dict[str, str]:
    texts = UNCHANGING | {"sample": str(settings.source.default_sample)}
    if settings.nb_samples is None:
        texts["nb_samples"] = "50"
    movable = settings.data.movable_features
    if settings.source.origin and not settings.source.is_image and len(movable) > 1:  # a user's table
        across = settings.x_feature if "x_feature" in settings.given else movable[0]
        texts |= {"x_feature": across, "y_feature": Choice.without(movable, across, "").default}
    return texts


def with_old_defaults(step: Step, own: Dataset | None) -> Step:
    settings = resolve_strictly(step.settings, own)
    read = {name for panel in (*step.panels, *step.setup.panels) for name in panel.reads}
    old = {name: text for name, text in _old_defaults(settings).items() if name in read}
    return replace(step, settings=old | dict(step.settings))
