"""Show a figure. `st.plotly_chart` builds a new plot for each change and reports no click on a heatmap; this does."""

from collections.abc import Callable
from pathlib import Path

import streamlit as st

from lincore.figures.spec import ENLARGEMENT, PLOTLY_CONFIG, enlarged
from lincore.figures.theme import INK, PAPER
from lincore.panels.panel import Click
from pages.shared import server, state

_SCRIPT = server.LOAD_PLOTLY + Path(__file__).with_name("chart.js").read_text(encoding="utf-8")
_HTML = '<div class="lincore-frame"><div class="lincore-chart" role="img"></div></div>'


def chart(key: str, spec: str, height: int, label: str, on_click: Callable[[Click], None] | None = None) -> None:
    settings, key = state.settings(), f"chart-{key}"

    def clicked() -> None:
        if on_click and (click := st.session_state[key].get("clicked")):
            on_click(Click(float(click["x"]), float(click["y"]), click["sample"]))

    if settings.projector:
        spec, height = enlarged(spec), round(height * ENLARGEMENT)
    data = {"spec": spec, "height": height, "label": label, "clickable": on_click is not None}
    data |= {"library": server.plotly_path(), "config": PLOTLY_CONFIG, "ink": INK, "paper": PAPER}
    data["revision"] = f"{settings.dataset} {settings.x_feature} {settings.y_feature}"  # the zoom lasts while this does
    # Registered on each draw, because a registration belongs to one runtime and AppTest starts many.
    mount = st.components.v2.component("lincore_chart", html=_HTML, js=_SCRIPT, isolate_styles=False)
    mount(key=key, data=data, on_clicked_change=clicked)
