"""Which lesson teaches a panel's method."""

from collections.abc import Iterable

from lincore.lessons.lesson import Lesson
from lincore.panels.panel import Panel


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
