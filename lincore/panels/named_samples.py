"""From a name such as `sample=fooled` to a test row. Each is a rule, so it holds for any model and seed."""

from collections.abc import Callable

import numpy as np

from lincore.base import Array
from lincore.experiment import Experiment
from lincore.panels.model_scores import model_and_rival, output_gaps
from lincore.runtime.cache import cached
from lincore.settings.sample import OF_THE_SAMPLE
from lincore.settings.shared import Settings


def ranked(run: Experiment, *, right: bool) -> Array:
    """The right predictions, or the wrong ones, from the least sure to the surest. All rows if there are none.

    A regression is never exactly right: its right predictions run from the largest error to the smallest.
    """
    if run.data.is_regression and not run.data.has_labels:
        return np.argsort(run.predicted, kind="stable")
    if run.data.is_regression:
        errors = np.abs(run.predicted - run.labels)
        return np.argsort(-errors if right else errors, kind="stable")
    by_confidence = np.argsort(run.test_outputs.max(axis=1), kind="stable")
    is_correct = run.predicted[by_confidence] == run.labels[by_confidence]
    wanted = by_confidence[is_correct == right]
    return wanted if len(wanted) else by_confidence


def typical(run: Experiment) -> int:
    rows = ranked(run, right=True)
    return rows[len(rows) // 2]


def unsure(run: Experiment) -> int:
    return ranked(run, right=True)[0]


def _mistake(run: Experiment) -> int:
    if (run.predicted == run.data.y_test).all():
        return unsure(run)
    return ranked(run, right=False)[-1]


# The topic of attacks adds `fooled`.
RULES: dict[str, Callable[[Experiment], int]] = {
    "typical": typical,
    "unsure": unsure,
    "mistake": _mistake,
}


@cached
def _row_named(run: Experiment, name: str) -> int:
    return int(RULES[name](run))


def _disputed(settings: Settings) -> int:
    """This rule needs two models. Rows on which their decisions differ come first."""
    run = Experiment.of(settings)
    if not settings.rival:
        return int(typical(run))
    first, second = model_and_rival(run, settings)
    return int(np.lexsort((output_gaps(first, second), first.predicted != second.predicted))[-1])


def with_row_number(settings: Settings) -> Settings:
    """The settings, with a named sample replaced by its row."""
    name = settings.text("sample")
    if name == "disputed":
        return settings.with_value("sample", _disputed(settings))
    if name not in RULES:
        return settings
    return settings.with_value("sample", _row_named(Experiment.of(settings), name))


def picked_sample(settings: Settings) -> dict[str, str]:
    """The sample, if it has been chosen or edited. A host keeps this among the choices, so a rule picks only once."""
    is_picked = "sample" in settings.given or any(settings[part] for part in OF_THE_SAMPLE)
    return {"sample": settings.text("sample")} if is_picked else {}
