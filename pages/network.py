"""Which layer does the bending."""

from pages.shared import controls, render, state

is_image = state.settings().data.is_image
render.heading(with_sample=is_image)
if not is_image:
    reason = "This page looks inside networks that read images, and this dataset is a table."
    render.not_applicable(reason, {"dataset": "fashion-mnist", "model": "cnn"}, "page")
else:
    match render.tabs("Layers", "Classes", "Between images", "Patches"):
        case "Layers":
            controls.bar("relative")
            render.row("layer-linearity", "logit-estimates")
            render.card("layer-class")
        case "Classes":
            render.row("class-linearity", "extreme-images")
        case "Between images":
            render.card("image-blend", ["other", "blend"])
            render.card("class-pairs")
        case "Patches":
            render.card("patch-linearity")
