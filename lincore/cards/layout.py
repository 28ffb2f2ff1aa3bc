"""The parts that a page is described with. They are plain data: `pages.py` arranges them, and a host draws them."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from lincore.base import NotApplicable
from lincore.catalogue.panels import PANELS
from lincore.experiment import Experiment
from lincore.panels import needs
from lincore.panels.panel import Panel
from lincore.settings.shared import Settings

Condition = Callable[[Any], object]  # each of these functions takes the settings
Text = str | Callable[[Any], str]
ControlNames = str | Callable[[Any], Sequence[str]]


def always(settings: Settings) -> bool:
    return True


def text_of(text: Text, settings: Settings) -> str:
    return text if isinstance(text, str) else text(settings)


def unmet_need(panel: Panel, settings: Settings) -> NotApplicable | None:
    """Why the panel does not apply, as far as its declared needs tell."""
    try:
        for need in panel.requires:
            need(Experiment.of(settings), settings)
    except NotApplicable as reason:
        return reason
    return None


def computed_on(panels: Sequence[Panel], settings: Settings) -> str:
    """A sentence on the data and the model that the panels use. It is empty if they use neither."""
    needs = {panel.needs for panel in panels}
    if needs == {"nothing"}:
        return ""
    return Experiment.of(settings).describe() if "model" in needs else f"On {settings.source.title}."


class Bar:
    """Controls that move several cards. One whose setting is idle is left out."""

    def __init__(self, *controls: ControlNames) -> None:
        self.controls = controls

    def names(self, settings: Settings) -> Iterator[str]:
        for control in self.controls:
            yield from [control] if isinstance(control, str) else control(settings)


class Card:
    """A panel, with the controls that stand above its figure. It is left out unless `when` holds.

    An `optional` card is also left out where the panel's needs are not met. Any other says why it does not apply.
    A `wide` card takes more of its row. `height` overrides the figure's own, in pixels at 768 px of screen.
    """

    def __init__(
        self,
        name: str,
        *controls: ControlNames,
        when: Condition = always,
        optional: bool = False,
        wide: bool = False,
        height: Literal[250, 300, 350, 400] | None = None,
    ) -> None:
        self.panel = PANELS[name]
        self.bar = Bar(*controls)
        self.when = when
        self.optional = optional
        self.wide = wide
        self.height = height

    def is_shown(self, settings: Settings) -> bool:
        return bool(self.when(settings)) and not (self.optional and unmet_need(self.panel, settings))


@dataclass(frozen=True)
class Note:
    """Small print, or Markdown of ordinary size if it `is_lead`."""

    text: Text
    when: Condition = always
    is_lead: bool = False
    width: Literal["stretch", "content"] = "stretch"


class Preset:
    """A button that changes some settings."""

    def __init__(self, label: str, when: Condition = always, **changes: str) -> None:
        self.label = label
        self.when = when
        self.changes = changes


@dataclass(frozen=True)
class PageLink:
    label: Text
    page: str
    parameters: Mapping[str, str] = field(default_factory=dict)


class SampleEditor:
    """A field for each of the sample's values."""


class Group:
    """Parts that belong together. `key` names a group that a style sheet lays out by itself."""

    def __init__(self, *parts: "Part", key: str = "") -> None:
        self.parts = parts
        self.key = key

    def cards(self) -> Iterator[Card]:
        """All its cards, shown or not."""
        for part in self.parts:
            if isinstance(part, Card):
                yield part
            elif isinstance(part, Group):
                yield from part.cards()

    def panels(self, settings: Settings) -> list[Panel]:
        """The panels of the cards that are shown."""
        return [card.panel for card in self.cards() if card.is_shown(settings)]


Part = Bar | Card | Note | Preset | PageLink | SampleEditor | Group


class Row(Group):
    """Cards side by side, as far as the screen allows."""


class Column(Group):
    """Cards under each other. In a row, it takes the place of one card."""


class Line(Group):
    """Controls, notes and links side by side."""


class Tab(Group):
    """A tab answers one question. It `asks` it beside the labels, unless it has one card, whose title does that.

    It holds what fits on one screen. An `unlisted` tab is opened only by the search or a link. `name` stands for it in
    links (`tab=…`), and is made from the label unless it is given.
    `about` stands under the page's title, in place of what the panels are computed on.
    """

    def __init__(
        self,
        label: str,
        *parts: Part,
        asks: str = "",
        name: str = "",
        when: Condition = always,
        unlisted: bool = False,
        about: Text = "",
    ) -> None:
        super().__init__(*parts)
        self.label = label
        self.name = name or re.sub(r"\W+", "-", label.lower()).strip("-")
        self.asks = asks
        self._when = when
        self.unlisted = unlisted
        self.about = about

    def when(self, settings: Settings) -> bool:
        """Whether it is offered. On texts, one of its cards must take them, and elsewhere one must take numbers."""
        refusing = {needs.numbers} if settings.source.is_text else {needs.text, needs.texts}
        takes = (refusing.isdisjoint(card.panel.requires) for card in self.cards() if card.when(settings))
        return bool(self._when(settings)) and any(takes)
