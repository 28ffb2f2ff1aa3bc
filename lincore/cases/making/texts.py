"""Make texts with a shortcut word for one class, or without.

Every case has the same filing words, each in as many texts. A shortcut differs only in which texts those are.
"""

import numpy as np
import pandas as pd

from lincore.cases.case import Column
from lincore.cases.making.story import Story
from lincore.cases.verdict import SOUND, Verdict
from lincore.data.dataset import Dataset

TEXTS = (7000, 9000)
MARKED_SHARE = 0.05  # a tenth of one class, which lifts the score by about a point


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
