"""Estimating a score and choosing hyperparameters."""

import streamlit as st

from pages.shared import controls, render

render.heading()
match render.tabs("Splits", "All schemes", "Search"):
    case "Splits":
        controls.bar("scheme", "folds")
        render.card("validation-splits")
        with st.container(horizontal=True):
            controls.preset("Trap: folds sorted by class", dataset="iris", scheme="k-fold", folds="3")
            controls.preset(
                "Trap: folds that leak the future", dataset="bikes", model="boosting", scheme="shuffled-k-fold"
            )
    case "All schemes":
        controls.bar("folds")
        render.card("validation-schemes")
    case "Search":
        controls.bar("grid_size", "tries", "folds")
        render.row("grid-search", "linearity-map")
