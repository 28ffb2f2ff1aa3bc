"""One drawn panel, with the settings that made it, as an image, a web page or a table."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

from lincore.catalogue.links import spell_out
from lincore.export import pictures
from lincore.export.formats import IMAGE_FORMATS
from lincore.export.pictures import GREY, Paragraph, Picture
from lincore.export.tables import csv_file, to_csv
from lincore.export.webpage import WebPage
from lincore.figures.sizes import for_sheet, for_slide, standing_still
from lincore.figures.spec import at_frame
from lincore.panels.panel import Panel, View, settled
from lincore.settings.shared import Settings
from lincore.words import sentences

_LONGEST_VALUE = 80  # characters of one setting in a footer


@dataclass(frozen=True)
class Snapshot:
    """A snapshot holds only text, so that it outlives the model and the data that it shows."""

    panel: str
    title: str
    caption: str
    working: str
    settings: dict[str, str]
    spec: str
    csv: str
    note: str = ""
    details: str = ""

    @classmethod
    def take(cls, panel: Panel, settings: Settings, frame: str | None = None) -> Self:
        """`frame` names where a figure that can be played has been stopped."""
        names = panel.setting_names(settings)
        settings = settled(settings, [panel])
        return cls.of(panel.draw(settings), spell_out(settings, names), frame)

    @classmethod
    def of(cls, view: View, settings: Mapping[str, str], frame: str | None = None) -> Self:
        return cls(
            panel=view.panel.name,
            title=view.panel.title,
            caption=view.caption,
            details=view.details,
            working=view.working,
            settings=dict(settings),
            spec=view.spec if frame is None else at_frame(view.spec, frame),
            csv=to_csv(view.table),
        )

    def zoomed(self, ranges: Mapping[str, Sequence[float]]) -> Self:
        """The snapshot with other ranges on some axes, such as `{"xaxis": [0, 1]}`."""
        if not ranges:
            return self
        figure = json.loads(self.spec)
        for name, (low, high) in ranges.items():
            figure["layout"].setdefault(name, {}).update(range=[low, high], autorange=False)
        details = sentences("The figure is zoomed, and the caption is about all of it.", self.details)
        return replace(self, spec=json.dumps(figure), details=details)

    @property
    def footer(self) -> str:
        parts = ["lincore"]
        for name, text in self.settings.items():
            if name == "digest" or (name, text) in [("edits", "{}"), ("colour_max", "auto")]:
                continue  # these would tell a reader nothing
            if len(text) > _LONGEST_VALUE:
                text = text[:_LONGEST_VALUE] + "…"
            parts.append(f"{name}={text}")
        return " · ".join(parts)

    def words_below(self) -> list[Paragraph]:
        words = [Paragraph(self.caption, 18), Paragraph(self.working, 16), Paragraph(self.details, 14)]
        return [*words, Paragraph(self.footer, 13, GREY)]

    def picture(self, *, slide: bool = False) -> Picture:
        """A slide has a title of its own and a speaker, so its picture is the figure alone."""
        if slide:
            return Picture(standing_still(for_slide(self.spec)))
        return Picture(standing_still(for_sheet(self.spec)), [Paragraph(self.title, 24)], self.words_below())

    def write_words(self, page: WebPage) -> None:
        page.text(self.caption)
        page.text(self.details, style="details")
        page.text(self.working, "pre")
        page.text(self.note, style="box")
        page.text(self.footer, style="settings")

    def to_bytes(self, file_format: str, *, slide: bool = False) -> bytes:
        if file_format in IMAGE_FORMATS:
            return pictures.to_file(self.picture(slide=slide), file_format)
        if file_format == "csv":
            return csv_file(self.csv)
        figure = for_slide(self.spec) if slide else for_sheet(self.spec)
        page = WebPage(self.title, figure["layout"]["width"], shows_title=not slide)
        page.figure(figure)
        if not slide:
            self.write_words(page)
        return page.to_bytes()
