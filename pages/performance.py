"""How good the model is, and what each measure hides."""

import streamlit as st

from pages.shared import controls, render, server, state

render.heading()
settings = state.settings()
tabs = ["Errors"] if settings.data.is_regression else ["Scores", "Threshold", "Imbalance", "Mistakes"]
match render.tabs(*tabs, "Robustness"):
    case "Scores":
        own_controls = {"confusion-matrix": ["shares"], "classification-scores": ["positive"]}
        render.row(*own_controls, own_controls=own_controls)
        controls.preset("See the measures for a regression", dataset="bikes")
    case "Threshold":
        controls.bar("positive", "threshold")
        render.card("threshold")
    case "Imbalance":
        controls.bar("positive", "prevalence", "threshold")
        render.card("class-imbalance")
    case "Mistakes":
        st.caption("Click a cell of the matrix to see its samples, then click a sample to select it.")
        controls.bar("true_class", "predicted_class", "sample")
        st.page_link(server.page_file("prediction"), label=f"Explain sample {settings.sample} →")
        render.row("confusion-matrix", "mistakes")
    case "Errors":
        controls.bar("outliers", "rescale")
        render.card("regression-fit")
        render.card("regression-scores")
    case "Robustness":
        render.card("robustness")
