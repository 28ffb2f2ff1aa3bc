"""Call a model on many rows at once, in chunks that bound memory."""

from collections.abc import Callable, Iterator

import numpy as np

from lincore.base import Array
from lincore.runtime.progress import track

MAX_ROWS = 65_536
MAX_NUMBERS = 2_000_000


def chunks(count: int, width: int, rows_each: int = 1) -> Iterator[slice]:
    """Slices over `count` items, each of which becomes `rows_each` rows of `width` numbers."""
    size = max(1, min(MAX_ROWS, MAX_NUMBERS // max(width, 1)) // rows_each)
    for start in track(range(0, count, size)):
        yield slice(start, min(start + size, count))


def in_chunks(function: Callable[[Array], Array], rows: Array, width: int | None = None) -> Array:
    """`function(rows)`, a chunk at a time. Give `width` when the function widens each row."""
    return np.concatenate([function(rows[part]) for part in chunks(len(rows), width or rows[0].size)])


def one_at_a_time(function: Callable[[Array], Array], row: Array, positions: Array, values: Array) -> Array:
    """`function` of copies of a row. In copy i, only the feature at `positions[i]` differs, and it is `values[i]`."""
    results = []
    for part in chunks(len(values), len(row)):
        copies = np.tile(row, (len(values[part]), 1))
        copies[np.arange(len(copies)), positions[part]] = values[part]
        results.append(function(copies))
    return np.concatenate(results)
