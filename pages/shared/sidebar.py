"""The controls that every page shares, and the link that reproduces the page."""

from pathlib import Path
from urllib.parse import urlsplit

import segno
import streamlit as st

from lincore import classroom
from lincore.data.catalogue import DATASETS
from lincore.models.catalogue import MODELS
from lincore.panels.catalogue import PANELS
from lincore.settings.links import share_link, spell_out
from pages.shared import controls, server, state
from pages.shared.text import as_typed

STYLE = Path(__file__).with_name("style.css").read_text(encoding="utf-8")
PROJECTOR = "html { font-size: 20px !important; }"
ALWAYS_IN_SIGHT = ("dataset", "model", "epsilon", "res", "nb_samples", "agg")
LONGEST_QR = 1200  # characters; a phone cannot read a denser code from a screen


def _reset() -> None:
    place = state.visit().place
    state.start_over(classroom.current.step(place).settings if "lesson" in place else classroom.current.defaults)


def _is_quick(name: str) -> bool:
    now = state.visit()
    is_sampled_grid = now.settings.nb_samples is not None and now.settings.method == "grid"
    return is_sampled_grid and name in ("epsilon", "nb_samples") and now.page in ("overview", "linearity")


def draw() -> None:
    settings = state.settings()
    st.html(f"<style>{STYLE}{PROJECTOR * settings.projector}</style>")
    with st.sidebar:
        for name in ALWAYS_IN_SIGHT:
            # In a fragment, a move does not make the browser restyle the page. Nor does it cut a running map short.
            (st.fragment(controls.control) if _is_quick(name) else controls.control)(name)
            if name == "nb_samples":
                controls.exact_switch()
        with st.expander("Data and training"):
            st.caption(
                as_typed(DATASETS[settings.dataset].about if settings.dataset in DATASETS else "Your own table.")
            )
            for name in ("features", "noise", *(knob.name for knob in MODELS[settings.model].knobs), "seed"):
                controls.control(name)
        with st.expander("L: neighbours and scale"):
            for name in ("method", "scale", *["logit_class"] * (settings.scale == "logit")):
                controls.control(name)
        controls.control("projector")


def link() -> str:
    now = state.visit()
    panels = [panel for panel in PANELS.values() if panel.page == now.page or panel.name in now.drawn]
    names = [*ALWAYS_IN_SIGHT, *(name for panel in panels for name in panel.setting_names(now.settings))]
    seen = urlsplit(st.context.url or "http://localhost:8501")
    address = (seen.hostname in classroom.LOCAL and server.room_address()) or f"{seen.scheme}://{seen.netloc}"
    address = f"{address}/{st.get_option('server.baseUrlPath').strip('/')}"
    return share_link(address, "" if now.page == "overview" else now.page, spell_out(now.settings, names) | now.place)


def draw_sharing() -> None:
    """Drawn after the page, when it is known which settings its panels read."""
    with st.sidebar.container(horizontal=True):
        sharing = st.popover("Copy link", key="share", on_change=state.act)
        st.button("Reset", on_click=_reset, help="Return every setting to its default.")
    if not sharing.open:
        return
    with sharing:
        url = link()
        st.code(url, language=None, wrap_lines=True, width=420)
        if file := dict(state.settings().source.origin).get("file"):
            st.text(f"The link holds no data. Whoever opens it needs the file {file}.")
        if urlsplit(url).hostname in classroom.LOCAL:
            st.caption(
                "Only this machine can open it. Start with `lincore --host 0.0.0.0` to get a QR code for the room."
            )
        elif len(url) > LONGEST_QR:
            st.caption("This link is too long for a QR code.")
        else:
            st.image(segno.make(url, error="l").png_data_uri(scale=6), width=420)
