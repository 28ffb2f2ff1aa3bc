"""What a lesson is, once it has been read."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from lincore.catalogue.resolve import resolve
from lincore.lessons.prose import Prose
from lincore.panels.panel import Panel, settled
from lincore.settings.shared import Settings


@dataclass(frozen=True)
class Option:
    """One of a step's choices."""

    text: Prose
    feedback: Prose
    is_right: bool


@dataclass(frozen=True)
class SetUp:
    """What the student looks at before answering. `changes` come on top of the step's settings."""

    panels: tuple[Panel, ...] = ()
    changes: Mapping[str, str] = field(default_factory=dict)
    caption: str = ""  # in place of the panels' own, which may tell the answer


@dataclass(frozen=True)
class Step:
    title: str
    predict: Prose  # empty in a step that asks nothing
    explain: Prose
    panels: tuple[Panel, ...]
    settings: Mapping[str, str]
    choices: tuple[Option, ...] = ()
    setup: SetUp = field(default_factory=SetUp)
    controls: tuple[str, ...] = ()  # the text holds wherever these stand
    extra_controls: tuple[str, ...] = ()  # the dashboard shows these too, though the text may not hold once they move
    handout: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # the values that a handout can take

    def differs_from(self, settings: Settings) -> bool:
        """Whether its panels would show something else than its text describes. Its own controls may be anywhere."""
        intended = settled(resolve(self.settings, settings.own)[0], self.panels)
        settings = settled(settings, self.panels)
        read = {name for panel in self.panels for name in panel.setting_names(settings)}
        return any(settings[name] != intended[name] for name in read - set(self.controls))


@dataclass(frozen=True)
class Lesson:
    name: str
    title: str
    summary: str
    steps: tuple[Step, ...]
    version: int = 1  # of its file's format
