"""Live cards and sliders as Streamlit components. Streamlit's own report only on release, and redraw from scratch."""

import json
import uuid
from collections.abc import Mapping
from typing import Any

import streamlit as st

from lincore.cards import frame_service
from lincore.cards.controls import Control
from lincore.experiment import Experiment
from lincore.figures.spec import enlarged
from lincore.hosts.server import addresses, live
from lincore.hosts.streamlit import state
from lincore.panels.panel import Click, Panel, View


def _mount(kind: str, key: str, data: Mapping[str, Any], **callbacks: Any) -> None:
    """`kind` names an element's class, and the function of chart.js that fills it."""
    # Calls that wait for the same module go on in any order, so only the newest may show its data.
    script = f"""{addresses.LOAD_PLOTLY}
export default async (given) => {{
  given.parentElement.newest = given;
  const module = await import(serverUrl({json.dumps(live.script_route())}));
  if (given.parentElement.newest === given) return module.show{kind.title()}(given);
}};"""
    html = f'<div class="lincore-{kind}"></div>'
    state.mount(kind, html, script, key, {**data, "heard": state.visit().heard}, **callbacks)


def drag_listener() -> None:
    """An invisible component. It reports the moves of sliders and dragged points, and a reconnection."""
    data = {"visit": state.visit().id, "run": uuid.uuid4().hex}  # with new data, its script is called in every run
    _mount("drag", state.DRAG, data, on_moves_change=state.follow_drag, on_returned_change=state.act)


def slider(control: Control) -> None:
    state.visit().sliders.add(control.name)
    _mount("slider", control.name, control.as_json())


def sentence(control: Control) -> None:
    _mount("sentence", control.name, control.as_json())


def _card(key: str, data: Mapping[str, Any], **callbacks: Any) -> None:
    _mount("card", key, {**data, "library": addresses.plotly_path(), "look": frame_service.LOOK}, **callbacks)


def card(panel: Panel, view: View) -> None:
    """A panel's figure and caption, which follow the sliders."""
    now = state.visit()
    settings = now.settings  # a click is about the figure that is drawn now
    key = f"chart-{panel.name}"
    request = frame_service.request_for(panel, settings, now.chosen)

    def clicked() -> None:
        click = state.reported(key, "clicked")
        if panel.on_click and click:
            at = Click(float(click["x"]), float(click["y"]), click["sample"])
            if changes := panel.on_click(Experiment.of(settings), settings, at):
                state.apply(changes)

    def played() -> None:
        if report := state.reported(key, "played"):
            now.kept["frame", panel.name] = report["name"]

    if now.kept.get(("request", panel.name)) != request:  # a new figure starts on its first frame
        now.kept["request", panel.name] = request
        now.kept.pop(("frame", panel.name), None)
    data = {"panel": panel.name, "settings": request, "clickable": panel.on_click is not None}
    has_open_fold = st.session_state.get(f"fold-{panel.name}")  # its table or its downloads must follow too
    if now.is_plain and not has_open_fold:  # a release may then need no rerun
        data["page"] = {"controls": sorted(now.controls), "cards": len(now.drawn)}
    data |= frame_service.frame_of(view, settings.projector)
    _card(key, data, on_clicked_change=clicked, on_played_change=played)


def chart(key: str, spec: str, label: str) -> None:
    """A figure that never changes, such as a pinned one. `label` is for screen readers."""
    frame = {"spec": enlarged(spec) if state.settings().projector else spec, "caption": label, "working": ""}
    _card(f"chart-{key}", frame | {"settings": {}})
