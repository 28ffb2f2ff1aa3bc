"""Attributions from inside a network: DeepLIFT, Grad-CAM, and whether any of them depends on what was learnt."""

import numpy as np
import pandas as pd

from lincore.figures import charts, images
from lincore.figures.explanations import with_sign
from lincore.methods.gradients.deeplift import deeplift
from lincore.methods.gradients.grad_cam import grad_cam
from lincore.methods.gradients.integrated import input_gradient, integrated_gradients
from lincore.methods.gradients.saliency_check import CONTROL, TIMES_INPUT
from lincore.networks.feature_maps import map_stages
from lincore.panels.displays import display_for
from lincore.panels.kit import EXPLAINED, Experiment, NotApplicable, View, needs, panel
from lincore.topics.gradients import figures, steps
from lincore.topics.gradients.settings import Settings
from lincore.words import number, percent, sentences

TIMES_CHANGE = "gradient × change"
MUCH = 0.1  # of a map
ALIKE = 0.5  # a rank correlation above this is a likeness that the eye sees


@panel(
    "deeplift",
    "Do the gradient methods agree?",
    "gradients",
    *EXPLAINED,
    "baseline",
    requires=[needs.gradients, steps.has_numeric_input],
    names="DeepLIFT; rescale rule",
)
def deeplift_and_others(run: Experiment, settings: Settings) -> View:
    """All explain the same logit, from the same baseline. Gradient × change trusts the slope at the sample all the way.
    Integrated gradients average the slope along the path. DeepLIFT gives each activation the slope of the chord from
    its baseline value, which makes the sum exact in one pass. On a linear model all three are weight × change. None
    can give anything to an input that equals the baseline."""
    data = run.data
    display = display_for(run, settings)
    sample = display.sample
    model = needs.gradients(run)
    index = sample.class_index
    start = steps.baseline_for(data, sample, settings.baseline)
    slopes = input_gradient(model, sample.row, class_index=index, output="logit")
    integrated = integrated_gradients(model, sample.row, start, class_index=index, output="logit")
    table = pd.DataFrame(
        {TIMES_CHANGE: slopes * np.nan_to_num(sample.row - start), "integrated gradients": integrated.values},
        pd.Index(data.feature_names, name="feature"),
    )
    refusal = ""
    try:
        needs.layers(run)
        table["DeepLIFT"] = deeplift(model, sample.row, start, class_index=index).values
    except NotApplicable as reason:
        refusal = str(reason)

    output = steps.logit_name(run, index)
    baseline = steps.BASELINES[settings.baseline].format(data.reference)
    change = integrated.prediction - integrated.base_value
    claim = f"{TIMES_CHANGE} claims {with_sign(table[TIMES_CHANGE].sum())}"
    if refusal:
        verdict = f"DeepLIFT does not apply to this model; {claim}."
    elif np.allclose(table[TIMES_CHANGE], table["DeepLIFT"], rtol=1e-4, atol=1e-6 * table["DeepLIFT"].abs().max()):
        verdict = "All three share that out alike, as they must where the model is linear."
    else:
        verdict = f"DeepLIFT's values add up to exactly that, while {claim}."
    caption = f"From {baseline} to {sample.name}, {output} changes by {with_sign(change)}. {verdict}"
    unmoved = np.mean(sample.row == start)
    details = sentences(
        refusal,
        f"Integrated gradients miss the change by {number(abs(integrated.completeness_error))}.",
        steps.held_note(data, sample)
        or (unmoved and f"{percent(unmoved)} of the inputs equal the baseline, and get 0."),
        run.model.gradient_note,
    )
    figure = steps.comparison_figure(data.modality, display, table, f"added to {output}")
    return View(figure, table, caption, details=details, change=change)


def _feature_maps(run: Experiment, settings: Settings) -> None:
    offer = needs.offer_model(run, "cnn")
    if run.model.network is None:
        advice = "" if offer else " Pass a convolutional torch.nn.Module."
        raise NotApplicable(f"Grad-CAM reads a convolution's feature maps, and this model shows none.{advice}", **offer)
    try:
        map_stages(run.model.network)
    except NotApplicable as reason:
        raise NotApplicable(str(reason), **offer) from None


@panel(
    "grad-cam",
    "Which region speaks for the class?",
    "gradients",
    *EXPLAINED,
    "cam_layer",
    requires=[needs.images(model="cnn"), _feature_maps],
    names="Grad-CAM; gradient-weighted class activation mapping; class activation map; CAM; CNN",
)
def grad_cam_panel(run: Experiment, settings: Settings) -> View:
    """Each feature map of a convolution is weighted by the mean gradient of the class's logit on it. The maps are added
    up, what is negative is dropped, and the rest is stretched over the image. So it is only as fine as the layer, it
    never shows evidence against a class, and it can be empty. Its smooth look comes from the stretching."""
    sample = run.sample(settings)
    image = run.as_input(sample.row)
    stage = map_stages(needs.layers(run))[0 if settings.cam_layer == "first" else -1]
    others = [int(index) for index in np.argsort(-sample.outputs, kind="stable") if index != sample.class_index]
    indices = [sample.class_index, *others[:1]]  # a regressor has no rival
    cams = [grad_cam(run.model, image, layer=stage.name, class_index=index) for index in indices]
    names = [run.data.classes[index] for index in indices] if others else [f"a higher {run.data.target}"]
    own = names[0]

    top = float(np.max(cams))
    parts = {f"The image\n{sample.name}": images.picture(image)}
    for index, name, cam in zip(indices, names, cams, strict=True):
        output = run.output_text(sample.outputs[index]) if others else number(sample.output)
        title = f"For {charts.shortened(name, 24)}\n{output}"
        parts[title] = figures.evidence(image, cam, top)
    down, across = np.indices(cams[0].shape).reshape(2, -1)
    table = pd.DataFrame({"row": down, "column": across, "explained": cams[0].ravel()})
    if others:
        table["rival"] = cams[1].ravel()

    peak = int(cams[0].argmax())
    if cams[0].any():
        label = images.pixel_label(cams[0].shape, peak, "peak")
        list(parts.values())[1]["layout"]["annotations"] = [label]
        finding = f"The evidence for {own} peaks at row {down[peak]}, column {across[peak]}."
        on_black = cams[0][~np.atleast_3d(image).any(axis=-1)].sum() / cams[0].sum()
        if on_black > MUCH:
            finding += f" Black pixels get {percent(on_black)} of it."
    else:
        finding = f"The map for {own} is empty: at this layer every weighted sum is negative, and is dropped."
    cells = " × ".join(map(str, stage.shape[:2]))
    caveat = f"The map is stretched from just {cells} cells, so it cannot point at single pixels."
    if not cams[0].any():
        caveat = f"The layer has {cells} cells. Try the other layer, or another sample."
    caption = sentences(finding, caveat)
    details = sentences(
        f"The layer is “{stage.name}”, with {stage.shape[2]} feature maps.",
        others and f"{names[-1]} is the likeliest other class, and both maps share one colour scale.",
        others and not cams[-1].any() and "Its map is empty.",
    )
    return View(charts.side_by_side(parts, gap=0.02, row_height=320), table, caption, details=details)


@panel(
    "saliency-check",
    "Does the map notice when the model forgets?",
    "gradients",
    *EXPLAINED,
    "skip_black",
    requires=[needs.images(model="cnn"), needs.layers],
    names="Sanity check; sanity checks for saliency maps; model randomisation test",
)
def saliency_check_panel(run: Experiment, settings: Settings) -> View:
    """From the output down, each layer's weights are replaced by random ones, until the network knows nothing. A map
    that explains the network must then change. The number beside each is its rank correlation with the trained map.
    Methods that multiply by the input keep the image's outline whatever the weights are, and so does pure noise times
    the input. A map that looks right may be showing the image, and not the model."""
    sample = run.sample(settings)
    check = steps.saliency_check_for(run, sample)
    if settings.skip_black and check.is_black.all():
        raise NotApplicable("Every pixel of this image is black, so none is left to compare.", skip_black="off")
    table = check.correlations(black=not settings.skip_black)

    last = table.iloc[-1]
    said = {name: f"{round(value, 2) + 0.0:.2f}".replace("-", "−") for name, value in last.items()}
    if last[["gradient", TIMES_INPUT, CONTROL]].isna().any():
        caption = "With all weights random, some maps are flat, so they have no ranks to compare."
    elif last[TIMES_INPUT] > ALIKE and last[CONTROL] > ALIKE:
        caption = (
            f"With all weights random, {TIMES_INPUT} still looks like its trained map (rank correlation "
            f"{said[TIMES_INPUT]}). So does {CONTROL} ({said[CONTROL]}): the likeness comes from the image. "
            f"The plain gradient keeps {said['gradient']}."
        )
    else:
        caption = (
            f"{'Without the black pixels, and with' if settings.skip_black else 'With'} all weights random, "
            f"{TIMES_INPUT} keeps a rank correlation of {said[TIMES_INPUT]} with its trained map. "
            f"The control, which never sees the model, scores {said[CONTROL]}, "
            f"and the plain gradient {said['gradient']}."
        )
    details = sentences(
        f"Each map shows absolute values for {steps.logit_name(run, sample.class_index)}, on its own scale.",
        f"The baseline is black, as are {percent(check.is_black.mean())} of this image's pixels.",
        "A random layer keeps the size of its trained weights.",
        table.isna().any(axis=None) and "A flat map has no ranks, so nothing can be correlated with it (n/a).",
    )
    return View(figures.cascade(check, table), table, caption, details=details)
