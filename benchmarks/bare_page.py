"""The peer: a Streamlit page that draws one precomputed heatmap, and imports what lincore imports."""

import sys

import numpy as np
import pandas  # noqa: F401
import plotly.graph_objects as go
import skimage.segmentation  # noqa: F401
import sklearn.ensemble
import sklearn.neural_network  # noqa: F401
import streamlit as st


@st.cache_resource
def heatmaps(side: int) -> np.ndarray:
    return np.random.default_rng(0).random((201, side, side), dtype=np.float32)


position = st.sidebar.slider("position", 2, 200, 50, key="nb_samples")
st.plotly_chart(go.Figure(go.Heatmap(z=heatmaps(int(sys.argv[1]))[position])))
