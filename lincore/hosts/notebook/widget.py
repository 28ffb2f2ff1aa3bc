"""The cards as a Jupyter widget."""

import gzip
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache, partial
from importlib import resources
from typing import Any

import anywidget
import traitlets
from IPython import get_ipython
from IPython.display import display

from lincore.cards import assets, frame_service
from lincore.catalogue.resolve import resolve_strictly
from lincore.data.dataset import Dataset
from lincore.hosts.notebook.card_set import CardSet
from lincore.hosts.notebook.jobs import Jobs
from lincore.hosts.notebook.waiting import in_notebook, showing_progress
from lincore.runtime import progress
from lincore.runtime.files import read_beside


@cache
def _plotly_script() -> bytes:
    return gzip.compress((resources.files("plotly") / "package_data" / "plotly.min.js").read_bytes(), 6)


class Cards(anywidget.AnyWidget):
    """Live cards. `settings` holds what they show now, as `panel` and `draw_panel` take it."""

    _esm = assets.script() + read_beside(__file__, "kernel.js", "widget.js")
    _css = assets.style() + read_beside(__file__, "widget.css")
    start = traitlets.Dict().tag(sync=True)  # later frames, and Plotly, are messages, which no notebook saves

    def __init__(self, card_set: CardSet, layout: dict[str, Any], first_frames: dict[str, Any]) -> None:
        super().__init__(start={"layout": layout, "frames": first_frames, "look": frame_service.LOOK})
        self._card_set = card_set
        self._chosen = layout["chosen"]
        self._jobs: defaultdict[str, Jobs] = defaultdict(Jobs)
        self._is_on_show = False  # under the cell that is running
        self.on_msg(self._hear)

    @property
    def settings(self) -> dict[str, str]:
        return dict(self._chosen)

    def _answer(self, ask: Mapping[str, Any]) -> dict[str, Any]:
        if "question" in ask:
            return self._card_set.frame(ask["panel"], ask["question"])
        if "click" in ask:
            layout = self._card_set.clicked(ask["chosen"], ask["panel"], ask["click"])
        else:
            layout = self._card_set.changed(ask["chosen"], ask["changes"])
        self._chosen = layout["chosen"]
        return layout

    def _hear(self, widget: Any, message: Mapping[str, Any], buffers: Any) -> None:
        view = message["view"]
        if message.get("wants") == "plotly":
            self.send({"view": view, "isPlotly": True}, [_plotly_script()])
            return
        jobs = self._jobs[view]
        try:
            jobs.drop(message["dropped"])
            for name, ask in message["asks"].items():
                jobs.start(name, partial(self._answer, ask))
            reply = jobs.collect()
        except KeyboardInterrupt:  # the notebook's own stop button
            jobs.drop(jobs.open)
            reply = {"isInterrupted": True}
        self.send({"view": view} | reply)

    def _ipython_display_(self) -> None:
        """`show` displays its cards and returns them. As a cell's last line, it must not display them twice."""
        if self._is_on_show:
            return
        self._is_on_show = True
        get_ipython().events.register("post_run_cell", self._end_cell)
        bundle = self._repr_mimebundle_()
        if bundle:
            data, metadata = bundle
            display(data | {"text/plain": repr(self)}, metadata=metadata, raw=True)

    def _end_cell(self, result: Any) -> None:
        self._is_on_show = False
        get_ipython().events.unregister("post_run_cell", self._end_cell)

    def __repr__(self) -> str:
        """What a saved notebook shows without its kernel."""
        layout = self.start["layout"]
        parts = [layout["about"]]
        for card in layout["cards"]:
            caption = self.start["frames"].get(card["name"], {}).get("caption", "Not drawn yet.")
            parts.append(f"{card['title']}\n{caption}")
        return "\n\n".join(filter(None, parts))


def show_cards(names: Sequence[str], chosen: Mapping[str, str], own: Dataset | None) -> Cards:
    """The first frames are computed in the cell. If that is interrupted, the cards that are ready still show."""
    if not all(isinstance(name, str) for name in names):
        raise ValueError('Name the panels one by one, as in show("lime", "shapley-values").')
    resolve_strictly(chosen, own)  # a bad setting is an error here, where a control's would give way
    card_set = CardSet(tuple(names), own)
    first_frames = {}
    try:
        with showing_progress("Computing"):
            layout = card_set.layout(chosen)
            for card in progress.track(layout["cards"]):
                progress.announce(card["title"])
                first_frames[card["name"]] = card_set.frame(card["name"], card["settings"])
    except KeyboardInterrupt:
        if first_frames:
            _displayed(Cards(card_set, layout, first_frames))
        raise
    return _displayed(Cards(card_set, layout, first_frames))


def _displayed(cards: Cards) -> Cards:
    if in_notebook():
        display(cards)
    return cards
