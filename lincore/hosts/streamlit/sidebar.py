"""The sidebar holds the controls that pages share. It is drawn last, and shows only what moves a panel in sight."""

import streamlit as st

from lincore.cards.pages import DATA_TAB
from lincore.catalogue.panels import PANELS
from lincore.data.catalogue import DATASETS
from lincore.hosts.server import addresses
from lincore.hosts.streamlit import controls, state
from lincore.hosts.streamlit.text import as_typed
from lincore.models.catalogue import KNOBS

L_IN_SIGHT = ("epsilon", "res", "nb_samples", "agg", "scale")
L_FOLDED = ("method", "log_colour")
ALWAYS_IN_SIGHT = ("dataset", "model", *L_IN_SIGHT)  # a share link names these, whatever its page reads


def _read_here() -> list[str]:
    """The settings that the panels in sight depend on. A page without panels still says what it is about."""
    now = state.visit()
    if not now.drawn:
        return ["dataset", "model"]
    panels = (panel for name, panel in PANELS.items() if name in now.drawn)
    return list(dict.fromkeys(name for panel in panels for name in panel.setting_names(now.settings)))


def _fold(label: str, names: list[str], about: str = "") -> None:
    if not controls.acting(names):
        return
    with st.expander(label):
        if about:
            st.caption(as_typed(about))
        controls.column(names)


def _set_elsewhere(read: list[str]) -> None:
    """A setting that was chosen on another page, or by a link, must not act from out of sight."""
    now = state.visit()
    changed = {name for name in read if name in now.chosen and not now.settings.is_default(name)}
    # A control stays while the visitor is on this page, even if they move it back to its default.
    page, before = now.kept.get("set elsewhere", ("", set()))
    wanted = (name for name in read if name in changed or (page == now.page and name in before))
    names = [control.name for control in controls.acting(wanted)]
    now.kept["set elsewhere"] = (now.page, set(names))
    if names:
        st.caption("Also acting on this page")
        controls.column(names)


def _offer_the_data() -> None:
    """Under the dataset's name on every page, since the Overview's first screen has no room for tabs."""
    if not st.button("See the data →", type="tertiary", key="see-the-data", on_click=state.act):
        return
    now = state.visit()
    now.place = {"tab": DATA_TAB.name}
    now.page = "overview"  # or the change of page would close the tab
    st.switch_page(addresses.page_file("overview"))


def draw() -> None:
    now = state.visit()
    settings = now.settings
    read = _read_here()

    def here(*names: str) -> list[str]:
        return [name for name in names if name in read]

    with st.sidebar:
        with st.container():
            controls.column(here("dataset"))
            if "dataset" in read and now.place.get("tab") != DATA_TAB.name:
                _offer_the_data()
            controls.column(here("model", "lm"))
        with st.container():  # on a phone, style.css puts these sliders first
            if "epsilon" not in read and "model" in read:
                controls.column(here(*settings.knob_names()))
            for name in here(*L_IN_SIGHT):
                if name not in now.controls:
                    controls.control(name)  # one that has no effect stays, disabled, and says why
            if settings.scale == "logit":
                controls.column(here("logit_class"))
            now.controls.add("logit_class")  # it acts only on the logit scale
            controls.column(here("colour_max"))
        with st.container():
            about = DATASETS[settings.dataset].about if settings.dataset in DATASETS else "The data that you opened."
            if "dataset" in read:
                _fold("Data and training", here("features", "noise", *KNOBS, "seed"), about)
            _fold("L: neighbours and colours", here(*L_FOLDED))
            _set_elsewhere(read)
        controls.control("projector")
