"""The first page: five panels on one model and one test sample."""

import streamlit as st

from lincore.lessons.reader import FIRST_LESSON
from pages.shared import render, server, state

with render.heading(with_sample=True):
    st.page_link(
        server.page_file("lessons"), label="New here? Take the first lesson →", query_params={"lesson": FIRST_LESSON}
    )
is_regression = state.settings().data.is_regression
render.row(
    "linearity-map",
    "regression-fit" if is_regression else "confusion-matrix",
    "lime",
    "permutation-importance",
    "group-errors" if is_regression else "fairness-rates",
    own_controls={
        "linearity-map": ["x_feature", "y_feature"],
        "confusion-matrix": ["shares"],
        "lime": ["explain"],
        "fairness-rates": ["positive", "slice_by"],
        "group-errors": ["slice_by"],
    },
)
if is_regression:
    st.caption("A confusion matrix and fairness rates count classes, so a regression shows its errors instead.")
