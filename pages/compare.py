"""Which models bend."""

from pages.shared import render, state

render.heading(with_sample=True, about=f"All on {state.settings().source.title}, with the same held-out rows.")
match render.tabs("All models", "One hyperparameter"):
    case "All models":
        render.card("model-maps", ["x_feature", "y_feature", "colour_max"])
        render.card("model-ranking")
    case "One hyperparameter":
        render.card("hyperparameter-sweep")
        render.row("decision-regions", "linearity-map")
