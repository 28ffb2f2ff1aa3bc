"""One panel with one setting run through its range, as a GIF or as a web page with a slider."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from lincore.base import NotApplicable
from lincore.cards.controls import Control
from lincore.catalogue.resolve import resolve
from lincore.catalogue.settings import SETTINGS
from lincore.export import pictures
from lincore.export.pictures import Paragraph, Picture
from lincore.export.snapshot import Snapshot
from lincore.export.webpage import WebPage, plotly_script
from lincore.figures.common_scales import fix_scales
from lincore.figures.sizes import SLIDE_HEIGHT, SLIDE_WIDTH, for_sheet, for_slide
from lincore.figures.spec import PLOTLY_CONFIG
from lincore.figures.theme import Figure
from lincore.panels.panel import Panel, settled
from lincore.runtime import progress
from lincore.runtime.files import read_beside
from lincore.settings.sample import OF_THE_SAMPLE
from lincore.settings.shared import Settings

MOST_FRAMES = 30
MILLISECONDS = 350  # a frame
_LABEL_SIZE = 22


def sweepable(panel: Panel, settings: Settings) -> list[str]:
    """The numeric settings that act on this panel now: epsilon, its others, then the model's and the seed."""
    own = sorted(panel.reads, key=lambda name: (name != "epsilon", name == "sample"))
    names = dict.fromkeys([*own, *panel.setting_names(settings)])
    return [name for name in names if len(stops(name, settings)) > 1 and not SETTINGS[name].idle(settings)]


def stops(name: str, settings: Settings) -> list[str]:
    """At most MOST_FRAMES of a setting's values, evenly spread from end to end, as a link spells them."""
    control = Control(name, settings)
    if control.kind not in ("slider", "number"):
        return []
    values = [value for value in control.stops(MOST_FRAMES) if value != "exact"]
    stride = max(1, math.ceil((len(values) - 1) / (MOST_FRAMES - 1)))
    return list(dict.fromkeys([*values[::stride], values[-1]]))


@dataclass(frozen=True)
class Sweep:
    name: str
    frames: Sequence[Snapshot]
    left_out: str = ""  # says which values have no frame, and why

    @classmethod
    def take(cls, panel: Panel, settings: Settings, name: str) -> Self:
        _require_sweepable(panel, settings, name)
        names = panel.setting_names(settings)
        settings = settled(settings, [panel])  # or a named sample would be another row in each frame
        if "frames" in json.loads(panel.draw(settings).spec):
            raise ValueError(f"{panel.name} is an animation already. Export it as HTML.")
        fixed = {other: settings.text(other) for other in SETTINGS if other in names or not settings.is_default(other)}
        if name == "sample":  # an edit, such as a dragged star, would make every sample the same point
            fixed = {other: text for other, text in fixed.items() if other not in OF_THE_SAMPLE}
        frames = []
        refusals = {}
        for value in progress.track(stops(name, settings)):
            try:
                snapshot = Snapshot.take(panel, _checked(fixed | {name: value}, names, settings))
                frames.append(replace(snapshot, csv=""))
            except NotApplicable as reason:
                refusals[value] = str(reason)
        if not refusals:
            return cls(name, frames)
        left_out = f"There is no frame for {name} = {', '.join(refusals)}: {next(iter(refusals.values()))}"
        if len(frames) < 2:
            raise NotApplicable(left_out)
        return cls(name, frames, left_out)

    def label(self, frame: Snapshot) -> str:
        return f"{SETTINGS[self.name].label} = {frame.settings[self.name]}"

    def figures(self, slide: bool) -> list[Figure]:
        label_height = pictures.band_height([Paragraph("one line", _LABEL_SIZE)], SLIDE_WIDTH)
        if slide:
            figures = [for_slide(frame.spec, SLIDE_HEIGHT - label_height) for frame in self.frames]
        else:
            figures = [for_sheet(frame.spec) for frame in self.frames]
        fix_scales(figures)
        return figures

    def to_bytes(self, file_format: str, *, slide: bool = False) -> bytes:
        return self._gif(slide) if file_format == "gif" else self._web_page(slide)

    def _gif(self, slide: bool) -> bytes:
        frames = []
        for frame, figure in zip(self.frames, self.figures(slide), strict=True):
            label = Paragraph(self.label(frame), _LABEL_SIZE)
            if slide:
                frames.append(Picture(figure, [label]))
            else:
                below = [*frame.words_below(), Paragraph(self.left_out, 13, pictures.GREY)]
                frames.append(Picture(figure, [Paragraph(frame.title, 24), label], below))
        tallest = max(pictures.band_height(frame.below, frame.width) for frame in frames)
        frames = [replace(frame, least_below=tallest) for frame in frames]
        return pictures.to_gif(frames, MILLISECONDS, scale=4 / 3 if slide else 1)

    def _web_page(self, slide: bool) -> bytes:
        frames: list[dict[str, Any]] = []
        for frame, figure in zip(self.frames, self.figures(slide), strict=True):
            words = {"label": self.label(frame)}
            if not slide:
                words |= {"caption": frame.caption, "details": frame.details, "settings": frame.footer}
                words |= {"working": frame.working}
            frames.append({"figure": figure, "words": words})
        data = {"frames": frames, "config": PLOTLY_CONFIG, "milliseconds": MILLISECONDS}
        as_script = json.dumps(data, separators=(",", ":")).replace("<", r"\u003c")  # no text can end the script
        page = WebPage(self.frames[0].title, frames[0]["figure"]["layout"]["width"], shows_title=not slide)
        page.parts.append(f"{plotly_script()}<script>const sweep = {as_script};</script>")
        page.parts.append(read_beside(__file__, "sweep.html"))
        if not slide:
            page.text(self.left_out, style="settings")
        return page.to_bytes()


def _require_sweepable(panel: Panel, settings: Settings, name: str) -> None:
    options = sweepable(panel, settings)
    if name in options:
        return
    if name in panel.setting_names(settings) and (reason := SETTINGS[name].idle(settings)):
        raise NotApplicable(f"{name} has no effect here. {reason}")
    raise ValueError(f"{panel.name} cannot be swept over {name!r}: choose from {', '.join(options)}.")


def _checked(texts: dict[str, str], read: Sequence[str], settings: Settings) -> Settings:
    """One setting can limit another: with 2 neighbours, there is no fifth pair to draw."""
    moved, problems = resolve(texts, settings.own)
    for problem in problems:
        if problem.name in read:
            raise NotApplicable(problem.complaint)
    return moved
