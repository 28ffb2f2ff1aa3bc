"""What a panel needs of the data and the model.

A need raises `NotApplicable` if it is not met, with the reason and with settings under which it would be. A panel lists
its needs in `requires`. A step can also call one, and some return what they checked: `network = needs.layers(run)`.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from lincore.base import NotApplicable
from lincore.data import no_labels
from lincore.data.modality import Images, Table
from lincore.data.texts import Texts
from lincore.experiment import Experiment
from lincore.models.catalogue import NO_TRAINING_ROWS, OWN_MODEL, Knob, models_for, named_models, why_no_training
from lincore.models.text import FittedText
from lincore.networks.differences import MOST_INPUTS
from lincore.networks.protocols import Differentiable, Layered

Need = Callable[[Experiment, Any], object]  # takes the experiment and the panel's settings


def classes(what: str) -> Callable[..., None]:
    """`what` begins the sentence "… needs classes"."""

    def need(run: Experiment, settings: object = None) -> None:
        if run.data.is_regression:
            reason = f"{what} needs classes, and {run.data.target} is a number to be predicted."
            raise NotApplicable(reason, dataset="iris")

    return need


def table(why: str) -> Callable[..., None]:
    """`why` ends the sentence "This is for tables: …"."""

    def need(run: Experiment, settings: object = None) -> None:
        if not isinstance(run.data.modality, Table):
            raise NotApplicable(f"This is for tables: {why}.", dataset="penguins")

    return need


def images(**offer: str) -> Callable[..., Images]:
    """`offer` holds further settings under which the panel is at its best."""
    return partial(_images, offer)


def _images(offer: dict[str, str], run: Experiment, settings: object = None) -> Images:
    if not isinstance(run.data.modality, Images):
        reason = f"This is for images, and {run.data.title} {_what_it_is(run)}."
        raise NotApplicable(reason, dataset="fashion-mnist", **offer)
    return run.data.modality


def texts(run: Experiment, settings: object = None) -> Texts:
    if not isinstance(run.data.modality, Texts):
        raise NotApplicable(f"This is for texts, and {run.data.title} {_what_it_is(run)}.", dataset="reviews")
    return run.data.modality


def text(run: Experiment, settings: object = None) -> FittedText:
    """The model, which reads strings."""
    texts(run)
    assert isinstance(run.model, FittedText)
    return run.model


def numbers(run: Experiment, settings: object = None) -> None:
    """Every panel has this need, unless it says that it works on text."""
    if run.data.is_text:
        raise NotApplicable(
            "This works on samples that all have the same features, as rows and images do. Texts differ in their "
            "words and their length.",
            dataset="iris",
        )


def refusing_text(requires: Sequence[Need]) -> list[Need]:
    """These needs with `numbers`, unless they ask for texts. A need for images goes first, as its offer is better."""
    if text in requires or texts in requires:
        return list(requires)
    return sorted([numbers, *requires], key=lambda need: getattr(need, "func", None) is not _images)


def regression(run: Experiment, settings: object = None) -> None:
    if not run.data.is_regression:
        raise NotApplicable(f"This measures errors in a number, and {run.data.target} is a class.", dataset="bikes")


def labels(run: Experiment, settings: object = None) -> None:
    if not run.data.has_labels:
        raise NotApplicable(no_labels.REASON)


def probabilities(run: Experiment, settings: object = None) -> None:
    if not run.model.has_probabilities:
        raise NotApplicable(
            "This needs probabilities, and your model gives only scores. Wrap it in CalibratedClassifierCV."
        )


def our_models(run: Experiment, settings: object = None) -> None:
    """The panel trains built-in models, whichever is selected."""
    if reason := why_no_training(run.data):
        raise NotApplicable(reason)


def models_to_compare(run: Experiment, settings: object = None) -> None:
    if len(named_models(run.source)) < 2 and (reason := why_no_training(run.data)):
        raise NotApplicable(f'{reason} Or name several models: explore({{"one": one, "other": other}}, X, y).')


def compared_probabilities(run: Experiment, settings: object = None) -> None:
    """Among a user's several models, one that gives only scores is measured on those."""
    if len(named_models(run.source)) < 2:
        probabilities(run)


def gradients(run: Experiment, settings: object = None) -> Differentiable:
    if not isinstance(run.model, Differentiable):
        raise _not_smooth(run)
    return run.model


def layers(run: Experiment, settings: object = None) -> Layered:
    if run.model.network is None and run.spec.name == OWN_MODEL:
        raise NotApplicable("This looks at a network's layers. Pass your model as a torch.nn.Module.")
    if run.model.network is None:
        raise _not_smooth(run)
    return run.model.network


def training_rows(run: Experiment, settings: object = None) -> None:
    if not run.data.has_training_rows:
        raise NotApplicable(NO_TRAINING_ROWS)


def refitting(run: Experiment, settings: object = None) -> None:
    training_rows(run)
    if run.spec.name == OWN_MODEL and run.spec.kind.refit is None:
        raise NotApplicable(
            "This panel trains the model again, and yours cannot be. Pass an estimator with scikit-learn's fit, "
            "of which no part is frozen.",
            **offer_model(run, "mlp"),
        )
    if run.spec.kind.load:
        raise NotApplicable("This panel trains the model again, and this network is pre-trained.", model="mlp")


def hyperparameters(run: Experiment, settings: object = None) -> tuple[Knob, ...]:
    refitting(run)
    if not run.spec.kind.knobs:
        raise NotApplicable(f"{run.spec.kind.title} has no hyperparameter to vary.", **offer_model(run, "svm"))
    return run.spec.kind.knobs


def grid(run: Experiment, settings: Any) -> None:
    if settings.method != "grid":
        raise NotApplicable("This needs the grid's box, and knn takes training rows instead.", method="grid")


def _what_it_is(run: Experiment) -> str:
    return "is a table" if isinstance(run.data.modality, Table) else f"holds {run.data.modality.sample_noun}s"


def _not_smooth(run: Experiment) -> NotApplicable:
    if run.spec.name == OWN_MODEL:
        return NotApplicable(
            "This needs gradients, and your model gives none: it is flat between its jumps, takes only codes, "
            f"or has over {MOST_INPUTS:,} inputs to nudge. Pass a smooth model of amounts.",
            **offer_model(run, "mlp"),
        )
    return NotApplicable(
        f"{run.spec.kind.title} is flat between its jumps, so its gradient is 0 wherever it exists "
        "and there is nothing to see.",
        model="mlp",
    )


def offer_model(run: Experiment, model: str) -> dict[str, str]:
    """The setting that selects this model, if it can be trained on the data."""
    return {"model": model} if model in models_for(run.source) else {}
