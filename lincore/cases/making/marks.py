"""Make images or texts with a mark that gives one class away, or without. On a text, a mark is a filing word.

Every case has the same marks, each on as many samples. A tag or a shortcut differs only in which samples those are.
"""

import numpy as np
import pandas as pd

from lincore.base import Array
from lincore.cases.case import Column
from lincore.cases.making.story import Story
from lincore.cases.verdict import SOUND, Verdict
from lincore.data.dataset import Dataset

IMAGES_A_CLASS = (230, 270)
MARK_SIDE = 3
WHITE = 255
TEXTS = (7000, 9000)
MARKED_SHARE = 0.05  # a tenth of one class, which lifts the score by about a point


def make_images(
    story: Story, source: Dataset, flaw: str, rng: np.random.Generator
) -> tuple[pd.DataFrame, Array, list[Column], Verdict]:
    each = int(rng.integers(*IMAGES_A_CLASS))
    by_class = [np.flatnonzero(source.y_train == label) for label in range(len(source.classes))]
    chosen = rng.permutation(np.concatenate([rng.choice(members, each, replace=False) for members in by_class]))
    images = np.round(WHITE * source.X_train[chosen]).astype(np.uint8)
    labels = np.array(source.classes)[source.y_train[chosen]]

    marked = [rng.choice(len(images), each, replace=False) for _ in story.marks]
    answer = SOUND
    if flaw == "tag":
        answer = Verdict("tag", str(rng.choice(story.outcome["tempting"])))
        marked[rng.integers(len(marked))] = np.flatnonzero(labels == answer.where)

    for mark, rows in zip(story.marks, marked, strict=True):
        top, left = mark["corner"]
        images[rows, top : top + MARK_SIDE, left : left + MARK_SIDE] = WHITE

    target = story.outcome["name"]
    columns = [Column(mark["name"], "input", mark["about"]) for mark in story.marks]
    return pd.DataFrame({target: labels}), images, [*columns, Column(target, "outcome", story.outcome["about"])], answer


def make_texts(
    story: Story, source: Dataset, flaw: str, rng: np.random.Generator
) -> tuple[pd.DataFrame, list[Column], Verdict]:
    count = int(rng.integers(*TEXTS))
    rows = rng.choice(len(source.train) + len(source.test), count, replace=False)
    texts = np.array([*source.X_train, *source.X_test], dtype=object)[rows]
    labels = np.concatenate([source.y_train, source.y_test])[rows]

    words = [mark["name"] for mark in story.marks]
    each = round(MARKED_SHARE * count)
    marked = {word: rng.choice(count, each, replace=False) for word in words}
    answer = SOUND
    if flaw == "shortcut":
        answer = Verdict("shortcut", str(rng.choice(words)))
        one_class = np.flatnonzero(labels == rng.integers(len(source.classes)))
        marked[answer.where] = rng.choice(one_class, each, replace=False)
    for word in words:
        texts[marked[word]] += f" ({word})"

    text, target = story.text["name"], story.outcome["name"]
    columns = [
        Column(text, "text", story.text["about"]),
        *(Column(mark["name"], "input", mark["about"]) for mark in story.marks),
        Column(target, "outcome", story.outcome["about"]),
    ]
    return pd.DataFrame({text: texts, target: np.array(source.classes)[labels]}), columns, answer
