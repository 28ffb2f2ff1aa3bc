"""What a command is asked to show: its link, flags, table and lessons, read and checked."""

import argparse
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from lincore.catalogue.links import Link
from lincore.catalogue.own_data import open_own_data
from lincore.catalogue.resolve import resolve, resolve_strictly, with_changes
from lincore.catalogue.settings import SETTINGS
from lincore.data.dataset import Dataset
from lincore.data.files.options import OWN_DATA, OWN_DATA_FLAGS
from lincore.hosts.classroom import Classroom
from lincore.lessons.reader import read_folder
from lincore.models.language_models import MODEL_MENUS, add_language_model
from lincore.panels.panel import Panel, settled
from lincore.settings.shared import Settings


def tell(*news: str) -> None:
    """Each on a line of its own. Names of files and students come from outside, and must not steer the terminal."""
    for line in news:
        print("lincore:", "".join(letter if letter.isprintable() else " " for letter in line), file=sys.stderr)


@dataclass(frozen=True)
class Request:
    link: Link
    flags: dict[str, str]  # the settings that were given as flags
    room: Classroom
    settings: Settings
    language_models: tuple[str, ...]  # the names of those that --language-model added

    @classmethod
    def of(cls, options: argparse.Namespace) -> Self:
        given = vars(options)
        link = Link.parse(options.link) if "link" in given else Link.of({})
        flags = {name: given[name] for name in SETTINGS if name in given}
        own = _own_data(link, {name: given[name] for name in ("dataset", *OWN_DATA_FLAGS) if name in given})
        if own and flags.get("dataset", OWN_DATA) != OWN_DATA:
            raise ValueError("Give --dataset or --csv, not both.")
        added = _add_language_models(options.language_model) if "language_model" in given else ()
        lessons = read_folder(Path(options.lessons), own) if "lessons" in given else {}
        texts = link.settings
        if "lesson" in link.place:  # a step's link may leave its settings to the lesson
            texts = with_changes(Classroom(own_lessons=lessons).step(link.place).settings, texts)
        texts = with_changes(texts, flags | {"dataset": OWN_DATA} if own else flags)
        if options.command and added:  # the dashboard only offers them, and an export has no menu
            texts = _choosing(added, texts, own) | texts
        return cls(link, flags, Classroom(own, texts, lessons), resolve_strictly(texts, own), added)

    def check_flags(self, drawn: Sequence[tuple[Panel, Settings]], lessons: Iterable[str] = ()) -> list[str]:
        """Refuse a file that the export would not use, and return a note on each setting that cannot change it.

        Settings are not refused, so that a script can give the same ones to every panel.
        """
        if self.room.own_lessons and self.room.own_lessons.keys().isdisjoint([*lessons, self.link.place.get("lesson")]):
            raise ValueError("--lessons would be ignored: none of that folder's lessons is asked for.")
        reads_own = any(panel.needs != "nothing" and settings.dataset == OWN_DATA for panel, settings in drawn)
        if self.room.own and not reads_own:
            raise ValueError("--csv would be ignored: nothing in this export is drawn from your own data.")
        if self.language_models and not any(_uses(self.language_models, *one) for one in drawn):
            raise ValueError(
                "--language-model would be ignored: nothing in this export is drawn from that model. "
                "A GPT-2 or a Llama is for the page `language`, and a classifier for text, such as --dataset reviews."
            )
        notes = []
        for name in self.flags:
            readers = [(panel, settings) for panel, settings in drawn if name in panel.setting_names(settings)]
            reasons = [SETTINGS[name].idle(settled(settings, [panel])) for panel, settings in readers]
            if all(reasons):
                reason = reasons[0] if reasons else "Nothing in this export reads it."
                notes.append(f"--{name.replace('_', '-')} has no effect. {reason}")
        return notes


def _add_language_models(text: str) -> tuple[str, ...]:
    sources = [text] if Path(text).is_dir() else text.split(",")
    return tuple(add_language_model(source.strip()) for source in sources)


def _choosing(added: Sequence[str], texts: dict[str, str], own: Dataset | None) -> dict[str, str]:
    """The settings that choose the first added model of each menu."""
    domains = resolve(texts, own)[0].domains
    menus = {setting: getattr(domains.get(setting), "labels", ()) for setting in ("lm", "model")}
    return {setting: name for setting, menu in menus.items() for name in reversed(added) if name in menu}


def _uses(added: Sequence[str], panel: Panel, settings: Settings) -> bool:
    return any(settings[name] in added for name in MODEL_MENUS if name in panel.setting_names(settings))


def input_files(options: argparse.Namespace) -> list[Path]:
    given = vars(options)
    files = [Path(given[name]) for name in ("csv", "model_file") if name in given]
    if "lessons" in given:
        files += [path for path in Path(options.lessons).glob("*") if path.suffix.lower() == ".toml"]
    return files


def _own_data(link: Link, flags: dict[str, str]) -> Dataset | None:
    if "csv" not in flags:
        if flags.get("dataset", link.settings.get("dataset")) == OWN_DATA:
            file = link.file.get("file", "that they were made from")
            if "case" in link.file:
                raise ValueError(
                    f"This link is to a case ({file}). Open it in the dashboard, or with lincore.open_case."
                )
            raise ValueError(f"These settings need the file {file}: add --csv.")
        return open_own_data(flags)
    own = open_own_data(link.file | flags)
    if own and "digest" in link.file and link.file["digest"] != dict(own.origin)["digest"]:
        raise ValueError(f"The link was made from {link.file.get('file')}, and {own.title} has other contents.")
    return own
