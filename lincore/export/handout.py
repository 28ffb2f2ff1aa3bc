"""Several snapshots as one HTML file."""

import json
from collections.abc import Iterable, Sequence

from lincore.base import NotApplicable
from lincore.catalogue.usual_names import with_usual_name
from lincore.export.snapshot import Snapshot
from lincore.export.webpage import WebPage, small_table
from lincore.panels.panel import Panel, View
from lincore.settings.shared import Settings

WIDTH = 900
LEAST_HEIGHT = 300  # a figure that is made for a small card would be a thin strip at this width


def _add(page: WebPage, snapshot: Snapshot) -> None:
    figure = json.loads(snapshot.spec)
    figure["layout"]["width"] = WIDTH
    figure["layout"]["height"] = max(figure["layout"]["height"], LEAST_HEIGHT)
    page.parts.append("<figure>")
    page.text(with_usual_name(snapshot.title, snapshot.panel), "h3")
    page.figure(figure)
    snapshot.write_words(page)
    page.parts.append("</figure>")
    page.parts.append(small_table(snapshot.csv))


def of_panels(title: str, panels: Iterable[Panel | View], settings: Settings) -> bytes:
    """A panel that is drawn already keeps the settings that it was drawn with."""
    handout = WebPage(title, WIDTH)
    for panel in panels:
        if isinstance(panel, View):
            _add(handout, Snapshot.of(panel, panel.settings))
            continue
        try:
            _add(handout, Snapshot.take(panel, settings))
        except NotApplicable as reason:
            handout.text(with_usual_name(panel.title, panel.name), "h3")
            handout.text(str(reason))
    return handout.to_bytes()


def of_snapshots(snapshots: Sequence[Snapshot]) -> bytes:
    handout = WebPage("Snapshots", WIDTH)
    for snapshot in snapshots:
        _add(handout, snapshot)
    return handout.to_bytes()
