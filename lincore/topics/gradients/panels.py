"""These panels show a model's gradients and integrated gradients."""

from typing import Any

import numpy as np
import pandas as pd

from lincore.figures.explanations import with_sign
from lincore.methods.gradients.integrated import Explained, input_gradient, integrated_gradients
from lincore.methods.gradients.smoothgrad import noisy_copies, smoothgrad
from lincore.methods.ranking import differs
from lincore.panels.displays import display_for
from lincore.panels.explaining import negligible, strongest
from lincore.panels.kit import EXPLAINED, Array, Experiment, Sample, View, needs, panel
from lincore.topics.gradients.settings import Settings
from lincore.topics.gradients.steps import (
    BASELINES,
    baseline_for,
    copies_for,
    has_numeric_input,
    held_note,
    logit_name,
    movable,
)
from lincore.words import apart, number, sentences, unit_of

CLOSE = 0.05  # a claim within this share of the truth


def _output_name(run: Experiment, sample: Sample, settings: Settings) -> str:
    return logit_name(run, sample.class_index) if settings.gradient_of == "logit" else sample.output_name


def _smoothed(run: Experiment, sample: Sample, settings: Settings, plain: Array) -> tuple[Array, str]:
    """SmoothGrad, and a sentence on how far it has left the sample."""
    count = copies_for(run.data)
    noise = settings.smoothing * run.data.spans * movable(run.data, sample.row)  # each feature's standard deviation
    options: dict[str, Any] = {"class_index": sample.class_index, "output": settings.gradient_of}
    slopes = smoothgrad(run.model, sample.row, noise, nb_samples=count, random_state=run.seed, **options)
    if np.allclose(slopes, plain, rtol=1e-4, atol=1e-6 * np.abs(plain).max()):
        return slopes, f"Averaging over {count} noisy copies changes nothing, since the slope is the same at them all."
    copies = noisy_copies(sample.row, noise, count, run.seed)
    if run.data.is_regression:
        spread = number(run.model.outputs(copies).std())
        return slopes, f"That is the mean over {count} noisy copies, whose outputs vary by ±{spread}."
    changed = np.sum(run.model.decisions(copies) != run.model.decisions(sample.row[None]))
    return slopes, f"That is the mean over {count} noisy copies, of which {changed or 'none'} changed class."


@panel(
    "gradients",
    "Which way does the output slope here?",
    "gradients",
    *EXPLAINED,
    "gradient_of",
    "smoothgrad",
    "smoothing",
    requires=[needs.gradients, has_numeric_input],
    names="Saliency; saliency map; gradients; vanilla gradient; gradient times input; pixel attribution; SmoothGrad",
)
def gradients(run: Experiment, settings: Settings) -> View:
    """The gradient is the exact local linear approximation: f(x + d) ≈ f(x) + gradient · d. It is a slope, in each
    feature's own unit. Gradient × input turns it into a contribution by assuming that the slope holds all the way from
    zero, which it rarely does. Where a probability has levelled off, both are tiny however much a feature matters.
    Its logit does not level off. SmoothGrad averages the gradient over noisy copies of the sample. That is the slope
    of a blurred model, so the more noise there is, the less it says about this sample."""
    data = run.data
    display = display_for(run, settings)
    sample = display.sample
    output = _output_name(run, sample, settings)
    model = needs.gradients(run)
    slopes = input_gradient(model, sample.row, class_index=sample.class_index, output=settings.gradient_of)
    smoothed = ""
    if settings.smoothgrad:
        slopes, smoothed = _smoothed(run, sample, settings, slopes)
    products = slopes * np.nan_to_num(sample.row)
    table = pd.DataFrame(
        {"gradient": slopes, "gradient × input": products}, pd.Index(data.feature_names, name="feature")
    )

    steepness = np.abs(slopes * data.spans)  # over each feature's range, so that units do not matter
    top = int(steepness.argmax())
    name = data.feature_names[top]
    if differs(steepness[top]):
        slope = f"{with_sign(slopes[top])} per{unit_of(name) or ' unit'}"
        finding = f"For its range, {name} moves {output} most steeply {'around ' if smoothed else ''}here: {slope}."
    else:
        finding = f"{output} is flat here along every feature that varies."
    zeros = baseline_for(data, sample, "zero")
    explained = Explained.of(model, sample.row, sample.class_index, settings.gradient_of)
    real = np.diff(explained.values(np.stack([zeros, sample.row])))[0]
    if differs(products.sum() - real, least=CLOSE * abs(real)):
        claimed, really = apart(products.sum(), real)
        check = f"Gradient × input claims a change of {claimed} from all zeros, but the real one is {really}."
    else:
        check = f"Gradient × input comes close to the real change from all zeros, {number(real)}."
    drawn = table.assign(gradient=slopes * data.spans) if data.modality.has_units else table
    if smoothed:
        drawn = drawn.rename(columns=lambda name: name.replace("gradient", "SmoothGrad"))
    shown = display.per_input(drawn, ["slope × its range", f"added to {output}"], steepness)
    details = sentences(smoothed and check, display.about_sample(), held_note(data, sample), shown.details)
    return View(shown.figure, table, sentences(finding, smoothed or check, run.model.gradient_note), details=details)


@panel(
    "integrated-gradients",
    "What adds up along the way from a baseline?",
    "gradients",
    *EXPLAINED,
    "baseline",
    "steps",
    "gradient_of",
    requires=[needs.gradients, has_numeric_input],
    names="Integrated gradients; IG; completeness; baseline",
)
def integrated(run: Experiment, settings: Settings) -> View:
    """Walk in a straight line from a baseline to the sample and add up the gradients on the way. The results must sum
    to the change in output; what they miss is the completeness error, which many steps make small. A feature that
    equals the baseline always gets 0, so a black baseline cannot see black pixels."""
    data = run.data
    display = display_for(run, settings)
    sample = display.sample
    output = _output_name(run, sample, settings)
    steps = int(settings.steps)
    start = baseline_for(data, sample, settings.baseline)
    result = integrated_gradients(
        needs.gradients(run),
        sample.row,
        start,
        class_index=sample.class_index,
        steps=steps,
        output=settings.gradient_of,
    )
    table = pd.DataFrame({"integrated gradient": result.values}, pd.Index(data.feature_names, name="feature"))

    baseline = BASELINES[settings.baseline].format(data.reference)
    before, after = apart(result.base_value, result.prediction)
    top, *tied = strongest(result.values, np.zeros(len(table)))
    miss = number(abs(result.completeness_error))
    is_rough = differs(result.completeness_error, least=negligible(data))
    caption = sentences(
        f"From {baseline} to this sample, {output} goes from {before} to {after}.",
        not tied and f"The largest share, {with_sign(result.values[top])}, goes to {data.feature_names[top]}.",
        is_rough and f"With {steps} steps, the shares miss the change by {miss}.",
        held_note(data, sample),
        run.model.gradient_note,
    )
    shown = display.per_input(table, [f"added to {output}"], result.values, start)
    details = sentences(
        f"The values sum to {number(result.values.sum())}: a completeness error of {miss} with {steps} steps.",
        shown.details,
    )
    return View(shown.figure, table, caption, details=details, completeness_error=result.completeness_error)
