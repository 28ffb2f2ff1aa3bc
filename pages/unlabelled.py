"""Judging without labels."""

from pages.shared import controls, render

render.heading(with_model=False)
match render.tabs("Clusters", "Compression"):
    case "Clusters":
        controls.bar("clusters")
        render.row("silhouette", "cluster-agreement")
    case "Compression":
        controls.bar("components")
        render.row("pca-error", "pca-reconstruction")
