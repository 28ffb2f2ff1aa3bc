"""What the number means."""

from pages.shared import controls, render

render.heading(with_sample=True)
MAP = ("x_feature", "y_feature", "colour_max", "log_colour")
match render.tabs("Anatomy", "Neighbours", "Epsilon and samples", "Play", "Output scales", "Surface"):
    case "Anatomy":
        render.row(
            "decision-regions",
            "anatomy-map",
            own_controls={"decision-regions": MAP[:2], "anatomy-map": [*MAP[2:], "snap"]},
        )
        render.card("anatomy", ["alpha", "pair"])
    case "Neighbours":
        render.row("anatomy-map", "neighbourhoods", own_controls={"anatomy-map": MAP})
    case "Epsilon and samples":
        controls.bar("snap", *MAP[2:])
        render.row("anatomy-map", "epsilon-slope", "sampling-noise")
    case "Play":
        render.card("epsilon-play", MAP[:2])
    case "Output scales":
        render.card("output-scales", MAP[:2])
    case "Surface":
        render.card("output-surface", ["positive", *MAP])
