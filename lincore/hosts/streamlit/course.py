"""The parts of the Lessons page that live in the browser, where the student's progress is. course.js fills them."""

from collections.abc import Callable, Mapping
from typing import Any

from lincore.hosts.streamlit import pin_store, state
from lincore.lessons import question
from lincore.lessons.lesson import Lesson
from lincore.runtime.files import read_beside

_SCRIPT = pin_store.STORE + question.SCRIPT + read_beside(__file__, "course.js")
STYLE = question.STYLE + read_beside(__file__, "course.css")


def _mount(key: str, data: Mapping[str, Any], on_event: Callable[[Any], None]) -> None:
    def heard() -> None:
        if event := state.reported(key, "event"):
            on_event(event)

    state.mount("course", '<div class="lincore-course"></div>', _SCRIPT, key, data, on_event_change=heard)


def catalogue(lessons: Mapping[str, Lesson], on_open: Callable[[Any], None]) -> None:
    """`on_open` gets the `lesson`, its `step`, and whether to start `afresh`."""
    entries = [
        {
            "name": lesson.name,
            "title": lesson.title,
            "summary": lesson.summary,
            "steps": [
                {"name": question.name_of(step), "asks": bool(step.choices), "right": question.right_answers(step)}
                for step in lesson.steps
            ],
        }
        for lesson in lessons.values()
    ]
    _mount("catalogue", {"lessons": entries}, on_open)


def step(lesson: Lesson, number: int, is_revealed: bool, on_event: Callable[[Any], None]) -> None:
    """The step's words, and its keys. `on_event` gets `{"move": ±1}` or `{"reveal": True}`, and never the answer."""
    words = question.html(lesson.steps[number - 1])
    _mount("question", {"lesson": lesson.name, "step": number, "html": words, "isRevealed": is_revealed}, on_event)
