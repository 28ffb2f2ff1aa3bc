"""Find panels by a method's name, its abbreviation, or the words of a question."""

import difflib
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from lincore.catalogue.panels import PANELS
from lincore.catalogue.usual_names import SETTINGS_OF_NAME
from lincore.panels.panel import Panel

MOST_CHARACTERS = 200
# Words that a syllabus puts round a method's name. The vague ones are dropped only if nothing is found with them.
FILLER = {"a", "an", "the", "of", "and", "for", "in", "to", "vs", "s", "plot", "chart", "method", "algorithm"}
VAGUE = {"analysis", "curve", "explanation", "feature", "function", "map", "model", "score", "test", "value"}


@dataclass(frozen=True)
class Match:
    panel: Panel
    name: str  # the one of its names, or its question, that matched best

    @property
    def settings(self) -> Mapping[str, str]:
        return SETTINGS_OF_NAME.get(self.name, {})


def _words(text: str) -> list[str]:
    """Lower case, in the singular, and with -ise for -ize."""
    words = re.findall(r"[^\W_]+", text.casefold().replace("²", "2").replace("iz", "is"))
    singular = [word.removesuffix("s") if len(word) > 3 else word for word in words]
    return [word for word in singular if word not in FILLER]


def _is_typo(known: str, typed: str) -> bool:
    """Short words are often abbreviations that differ by a letter, so only swapped letters are forgiven in them."""
    if len(typed) < 5:
        return typed == known or (len(typed) == 4 and typed[0] == known[0] and sorted(typed) == sorted(known))
    is_as_long = abs(len(typed) - len(known)) <= 1
    return known.startswith(typed) or (is_as_long and difflib.SequenceMatcher(None, typed, known).ratio() >= 0.8)


def _rank(typed: list[str], panel: Panel, alike: Callable[[str, str], bool]) -> tuple[int, str] | None:
    """How well the panel matches, where 0 is best, and by which of its names."""
    names = {name: _words(name) for name in (*panel.names, panel.name, panel.title)}

    def found_in(known: list[str]) -> int:
        return sum(any(alike(other, word) for other in known) for word in typed)

    for name, known in names.items():
        if "".join(known) == "".join(typed):  # so Grad-CAM is also GradCAM
            return 0, name
    for name, known in names.items():
        if alike("".join(known), "".join(typed)):
            return 1, name
    best = max(names, key=lambda name: found_in(names[name]))
    if found_in(names[best]) == len(typed):
        return (4 if best == panel.title else 2), best
    if found_in([word for known in names.values() for word in known]) == len(typed):
        return 3, best
    return None


def _matches(typed: list[str], alike: Callable[[str, str], bool]) -> list[Match]:
    """Of equal matches, one by the name on its card comes first, and then the panel with more names."""
    ranks = [(*rank, panel) for panel in PANELS.values() if typed and (rank := _rank(typed, panel, alike))]
    ranks.sort(key=lambda found: (found[0], found[1] not in found[2].names[:1], -len(found[2].names)))
    return [Match(panel, name) for _, name, panel in ranks]


def search(text: str) -> list[Match]:
    """The best match comes first."""
    if len(text) > MOST_CHARACTERS:
        raise ValueError(f"A search may have {MOST_CHARACTERS} characters, and this one has {len(text):,}.")
    words = _words(text)
    telling = [word for word in words if word not in VAGUE]
    whole = _matches(words, str.__eq__)
    starting = _matches(words, str.startswith)  # the search runs while a word is still being typed
    begun = [match for match in starting if all(match.panel is not other.panel for other in whole)]
    return whole + begun or _matches(words, _is_typo) or _matches(telling, _is_typo)


def no_match(text: str) -> str:
    return f"None of the panels matches “{text.strip()}”."
