"""One function for each command."""

import argparse
import sys
from collections.abc import Collection, Sequence
from pathlib import Path
from urllib.parse import urlsplit

from lincore.base import require_one_of
from lincore.catalogue.links import Link
from lincore.catalogue.panels import PAGES, PANELS, find_panel, panels_of
from lincore.catalogue.resolve import resolve_strictly, with_changes
from lincore.catalogue.search import no_match, search
from lincore.catalogue.usual_names import with_usual_name
from lincore.commands.cases import deal_cases, mark_cases
from lincore.commands.request import Request, input_files, tell
from lincore.export import chrome, files, handout
from lincore.export.formats import FORMATS, IMAGE_FORMATS, SWEEP_FORMATS
from lincore.export.snapshot import Snapshot
from lincore.export.sweep import Sweep
from lincore.hosts import classroom
from lincore.hosts.handout import course
from lincore.hosts.handout.lesson import lesson_handout
from lincore.lessons.lesson import Lesson
from lincore.settings.shared import Settings

EVERY_LESSON = "all"


def run(options: argparse.Namespace) -> None:
    classroom.use_one_thread()
    commands = {None: serve, "panels": list_panels, "snapshot": export_panel, "handout": export_handout}
    commands |= {"cases": deal_cases, "mark": mark_cases}
    commands[options.command](options)


def _tell_notes(request: Request, on_flags: Sequence[str] = ()) -> None:
    on_table = request.room.own.notes if request.room.own else ()
    tell(*on_table, *on_flags)


def serve(options: argparse.Namespace) -> None:
    if options.port is not None and not 0 < options.port < 65536:
        raise ValueError(f"--port must be from 1 to 65535, not {options.port}.")
    request = Request.of(options)
    _tell_notes(request)
    classroom.serve(request.room, options.host, options.port)


def list_panels(options: argparse.Namespace) -> None:
    text = " ".join(options.words)
    panels = [match.panel for match in search(text)] if options.words else list(PANELS.values())
    if not panels:
        print(no_match(text), "`lincore panels` lists them all.")
    for panel in panels:
        print(f"{panel.name:<24}{PAGES[panel.page]}: {with_usual_name(panel.title, panel.name)}")


def _checked_format(options: argparse.Namespace, allowed: Collection[str]) -> str:
    """Refuse now whatever would stop the file from being written after the work."""
    file_format = Path(options.out).suffix.lower().removeprefix(".")
    if file_format not in allowed:
        hint = " A GIF needs --sweep NAME." if file_format == "gif" and options.command == "snapshot" else ""
        raise ValueError(f"--out {options.out} must end in .{', .'.join(allowed)}.{hint}")
    files.require_writable(Path(options.out), input_files(options))
    if file_format in IMAGE_FORMATS and not chrome.find_chrome():
        raise ValueError(chrome.NO_CHROME)
    return file_format


def export_panel(options: argparse.Namespace) -> None:
    panel = find_panel(options.panel)
    is_sweep = options.sweep is not None
    is_printed = options.out == "-" and not is_sweep
    file_format = "csv" if is_printed else _checked_format(options, SWEEP_FORMATS if is_sweep else FORMATS)
    if options.slide and file_format == "csv":
        raise ValueError("--slide is for a figure, and a table has none. Give --out a .png, .svg, .pdf or .html file.")
    request = Request.of(options)
    notes = request.check_flags([(panel, request.settings)])
    if is_printed:
        sys.stdout.buffer.write(Snapshot.take(panel, request.settings).csv.encode())  # a pipe needs no byte-order mark
    elif is_sweep:
        swept = options.sweep.replace("-", "_")
        if swept in request.flags:
            raise ValueError(f"--{swept.replace('_', '-')} would be ignored: --sweep runs it through its whole range.")
        sweep = Sweep.take(panel, request.settings, swept)
        files.write_whole(Path(options.out), sweep.to_bytes(file_format, slide=options.slide))
        if sweep.left_out:
            tell(sweep.left_out)
    else:
        snapshot = Snapshot.take(panel, request.settings)
        files.write_whole(Path(options.out), snapshot.to_bytes(file_format, slide=options.slide))
    _tell_notes(request, notes)


def export_handout(options: argparse.Namespace) -> None:
    if options.lesson and options.page:
        raise ValueError("Give --lesson or --page, not both.")
    is_html = Path(options.out).suffix.lower() == ".html"
    if options.lesson == EVERY_LESSON and not is_html:
        export_course(options)
        return
    _checked_format(options, ["html"])
    request = Request.of(options)
    lesson = options.lesson or request.link.place.get("lesson")
    if lesson and not options.page:
        lessons, notes = _checked_lessons([lesson], request)
        content = lesson_handout(*lessons[0])
    else:
        page = options.page or _linked_page(vars(options).get("link", "/"))
        panels = panels_of(page)
        notes = request.check_flags([(panel, request.settings) for panel in panels])
        content = handout.of_panels(PAGES[page], panels, request.settings)
    files.write_whole(Path(options.out), content)
    _tell_notes(request, notes)


def export_course(options: argparse.Namespace) -> None:
    request = Request.of(options)
    lessons, notes = _checked_lessons(request.room.lessons, request)
    course.write(lessons, Path(options.out), input_files(options), tell)
    _tell_notes(request, notes)


def _linked_page(url: str) -> str:
    name = Link.parse(url).page
    if name in PAGES:
        return name
    is_root = not name or urlsplit(url.strip()).path.endswith("/")  # perhaps under a prefix
    if is_root or name in classroom.CLASS_PAGES:  # which have no panels of their own
        return "overview"
    raise ValueError(f"The link names the unknown page {name!r}: choose from {', '.join(PAGES)}, or add --page.")


def _checked_lessons(names: Collection[str], request: Request) -> tuple[list[tuple[Lesson, list[Settings]]], list[str]]:
    """Return each lesson with the settings of its steps, and the notes on flags that have no effect."""
    lessons = []
    drawn = []
    for name in names:
        if name == EVERY_LESSON and name not in request.room.lessons:
            raise ValueError("--lesson all writes a file for each lesson: give --out a folder, not an .html file.")
        require_one_of("lesson", name, request.room.lessons)
        lesson = request.room.lessons[name]
        settings_of_steps = _settings_of_steps(lesson, request)
        lessons.append((lesson, settings_of_steps))
        for step, settings in zip(lesson.steps, settings_of_steps, strict=True):
            drawn += [(panel, settings) for panel in (*step.setup.panels, *step.panels)]
    return lessons, request.check_flags(drawn, names)


def _settings_of_steps(lesson: Lesson, request: Request) -> list[Settings]:
    room = request.room
    link = request.link
    linked_step = room.step(link.place) if "lesson" in link.place else None
    settings_of_steps = []
    for step in lesson.steps:
        texts = dict(step.settings)
        if linked_step is None or linked_step is step:  # a step's link speaks for that step alone
            texts = with_changes(texts, link.settings)
        try:
            settings_of_steps.append(resolve_strictly(with_changes(texts, request.flags), room.own))
        except ValueError as cause:
            raise ValueError(f'{lesson.name}, step "{step.title}": {cause}') from None
    return settings_of_steps
