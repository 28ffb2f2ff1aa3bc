"""Judging without labels."""

from pages.shared import controls, render, state

render.heading(about=f"{state.settings().source.title}, with no model and no labels.")
match render.tabs("Clusters", "Compression"):
    case "Clusters":
        controls.bar("clusters")
        render.row("silhouette", "cluster-agreement")
    case "Compression":
        controls.bar("components")
        render.row("pca-error", "pca-reconstruction")
