"""What a lesson is, once it has been read, and which one teaches a panel."""

from collections.abc import Iterable, Mapping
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


def _topic(panel: Panel) -> str:
    return panel.function.__module__.rpartition(".")[0]


def _share_a_page(panel: Panel, other: Panel) -> bool:
    return panel.page == other.page != "overview"  # the Overview has something of every topic


def lesson_on(panel: Panel, lessons: Iterable[Lesson]) -> tuple[Lesson, int] | None:
    """The lesson and the number of its step. If no step shows the panel, one from its topic or page will do."""
    candidates = []
    for lesson in lessons:
        steps = list(enumerate(lesson.steps, 1))
        showing = [number for number, step in steps if panel in step.panels]
        related = [number for number, step in steps if _topic(panel) in map(_topic, step.panels)]
        nearby = [number for number, step in steps if any(_share_a_page(panel, other) for other in step.panels)]
        if found := showing or related or nearby:
            candidates.append(((len(showing), len(related), len(nearby)), lesson, found[0]))
    if not candidates:
        return None
    _, lesson, number = max(candidates, key=lambda candidate: candidate[0])
    return lesson, number
