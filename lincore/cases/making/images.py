"""Make images with a tag on one class, or without.

Every case has the same marks, each on as many images as a class has. A tag differs only in which images those are.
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


def _chosen_images(source: Dataset, each: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Return `each` images of every class, in a random order, and their labels."""
    by_class = [np.flatnonzero(source.y_train == label) for label in range(len(source.classes))]
    rows = rng.permutation(np.concatenate([rng.choice(members, each, replace=False) for members in by_class]))
    images = np.round(WHITE * source.X_train[rows]).astype(np.uint8)
    return images, np.array(source.classes)[source.y_train[rows]]


def make_images(
    story: Story, source: Dataset, flaw: str, rng: np.random.Generator
) -> tuple[pd.DataFrame, Array, list[Column], Verdict]:
    each = int(rng.integers(*IMAGES_A_CLASS))
    images, labels = _chosen_images(source, each, rng)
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
