"""Deal a case. It follows from the secret and the student's name alone, so a roster can grow and be dealt again."""

import hashlib
import hmac
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from lincore.cases.case import Brief, Case, CaseData
from lincore.cases.clarity import is_clear
from lincore.cases.making.images import make_images
from lincore.cases.making.mix import Mix, bundled_mix
from lincore.cases.making.story import Story, stories
from lincore.cases.making.tables import make_table
from lincore.cases.making.texts import make_texts
from lincore.cases.verdict import SHAPES, Verdict
from lincore.catalogue.resolve import resolve_strictly

MOST_DRAFTS = 100  # about one draft in two is clear
TRIAL_DRAFTS = 25
PRACTICE_NUMBERS = range(1000, 100_000)
NEW_PRACTICE_NUMBERS = range(10_000, 100_000)  # stored links name the lower ones, which stay cases of version 1


class Dealer:
    def __init__(self, secret: str, mix: Mix | None = None) -> None:
        # Slow on purpose: a student could try guesses at the secret until one deals their own file.
        self._key = hashlib.scrypt(secret.encode(), salt=b"lincore cases", n=2**16, r=8, p=2, maxmem=2**27)
        self._mix = mix or bundled_mix()

    def deal(self, student: str, namesakes_before: int = 0) -> tuple[Case, Verdict]:
        seed = _derived(self._key, f"{namesakes_before} {student}")
        case, answer = _deal(seed, self._mix)
        # The same id then means the same data and answer. A letter comes first, or a spreadsheet may see a number.
        case_id = "c" + _derived(seed, case.digest).hex()[:11]
        return replace(case, id=case_id, student=student), answer


def practice_case(number: int) -> tuple[Case, Verdict]:
    """There is no secret, so the same number gives everyone the same case."""
    if number not in PRACTICE_NUMBERS:
        raise ValueError(f"Practice cases run from {PRACTICE_NUMBERS[0]} to {PRACTICE_NUMBERS[-1]}, not {number}.")
    seed = _derived(b"practice", str(number))
    case, answer = _deal(seed, bundled_mix()) if number in NEW_PRACTICE_NUMBERS else _deal_version_1(seed)
    return replace(case, id=str(number)), answer


def practice_data(number: int) -> CaseData:
    case, answer = practice_case(number)
    return case.dataset(answer=answer)


def _derived(key: bytes, purpose: str) -> bytes:
    return hmac.digest(key, purpose.encode(), "sha256")


def _generator(seed: bytes, purpose: str) -> np.random.Generator:
    """NumPy's generators keep no secrets. So each gets a seed from which neither another nor `seed` can be found."""
    return np.random.default_rng(int.from_bytes(_derived(seed, purpose)))


def _deal(seed: bytes, mix: Mix) -> tuple[Case, Verdict]:
    story, flaw = mix.choose(_generator(seed, "choice"))
    case, answer = _first_clear(story, flaw, seed)
    suspect = _suspect(case, story, _generator(seed, "suspect"))
    return replace(case, brief=replace(case.brief, suspect=suspect)), answer


def _deal_version_1(seed: bytes) -> tuple[Case, Verdict]:
    """Such a case has no steady columns and no suspect."""
    rng = _generator(seed, "choice")
    story = stories()[rng.choice(["bikes", "garments", "hiring", "loans"])]
    flaw = str(rng.choice([flaw for flaw in story.flaws if flaw not in SHAPES]))
    return _first_clear(replace(story, steady=[]), flaw, seed)


def _suspect(case: Case, story: Story, rng: np.random.Generator) -> Verdict:
    """Choose among the places that the brief makes plausible. The answer has no part in it, so it gives none away."""
    too_late = {words["after"] for words in story.timed}
    plausible = case.places | {
        "leak": [column.name for column in case.brief.columns if column.about in too_late],
        "proxy": [words["name"] for words in story.personal if words["name"] in case.table],
        "tag": story.outcome.get("tempting", []),
    }
    flaw = str(rng.choice([flaw for flaw in story.flaws if flaw != "none"]))
    return Verdict(flaw, str(rng.choice(plausible[flaw])))


def _clear_drafts(story: Story, flaw: str, seed: bytes, most: int) -> Iterator[tuple[Case, Verdict]]:
    for draft in range(most):
        case, answer = make_case(story, flaw, _generator(seed, f"draft {draft}"))
        if is_clear(case, answer):
            yield case, answer


def _first_clear(story: Story, flaw: str, seed: bytes) -> tuple[Case, Verdict]:
    for found in _clear_drafts(story, flaw, seed, MOST_DRAFTS):
        return found
    raise ValueError(f'No clear case of "{story.title}" was found in {MOST_DRAFTS} drafts. Try another secret.')


def comes_out_clear(story: Story, flaw: str) -> bool:
    """Try a flaw on a story before any case is dealt. One clear draft could be luck, so it takes two."""
    drafts = _clear_drafts(story, flaw, flaw.encode(), TRIAL_DRAFTS)
    return all(next(drafts, None) for _ in range(2))


def make_case(story: Story, flaw: str, rng: np.random.Generator) -> tuple[Case, Verdict]:
    """Make one draft, which has no id, student or suspect yet."""
    source = resolve_strictly({"dataset": story.dataset}).source if story.dataset else None
    images = None
    if source and story.text:
        table, columns, answer = make_texts(story, source, flaw, rng)
    elif source and story.marks:
        table, images, columns, answer = make_images(story, source, flaw, rng)
    else:
        table, columns, answer = make_table(story, source, flaw, rng)
    classes = tuple(story.outcome.get("classes", source.classes if source else ()))
    steady = {words["name"]: words["way"] for words in story.steady}
    symptom = story.symptom(flaw, rng)
    brief = Brief(story.title, story.story, symptom, tuple(columns), story.settings, classes, steady=steady)
    return Case("", "", brief, table, images), answer
