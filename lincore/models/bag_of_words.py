"""Our own models of text. They count each word, and give the counts to a linear model or an MLP."""

from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np
import scipy
from sklearn.feature_extraction.text import CountVectorizer

from lincore.base import Array, NotApplicable
from lincore.methods.batches import in_chunks
from lincore.methods.text.counting import counted_words
from lincore.models.text import FittedText, Vectors
from lincore.networks.layers import Dense
from lincore.networks.network import Network

MOST_WORDS = 10_000
MANY_TEXTS = 1_000  # among this many, a word that only one text holds is left out


def count_words(texts: list[str]) -> tuple[CountVectorizer, Any]:
    """The fitted counter, and the texts' sparse counts."""
    least = 2 if len(texts) >= MANY_TEXTS else 1
    # Raw counts with no stop list. TF-IDF would make words interact, and the usual list drops "not".
    counter = CountVectorizer(analyzer=counted_words, min_df=least, max_features=MOST_WORDS, dtype=np.float64)
    try:
        return counter, counter.fit_transform(texts)
    except ValueError:
        raise NotApplicable("No word occurs often enough in the training texts to learn from.") from None


@dataclass(frozen=True, eq=False)
class BagOfWords(FittedText):
    counter: CountVectorizer
    layers: Network  # its first layer has one row of weights for each word

    @property
    def is_quick(self) -> bool:
        return True

    @property
    def words(self) -> Array:
        return self.counter.get_feature_names_out()

    @property
    def first(self) -> Dense:
        first = self.layers.layers[0]
        assert isinstance(first, Dense)
        return first

    def counts(self, texts: list[str]) -> Any:
        """`counter.transform(texts)`, but five times as quick on LIME's copies: each distinct piece is read once."""
        by_text = [text.split() for text in texts]
        pieces = list(chain.from_iterable(by_text))
        numbers = {piece: number for number, piece in enumerate(dict.fromkeys(pieces))}
        columns = np.fromiter(map(numbers.__getitem__, pieces), int, len(pieces))
        starts = np.cumsum([0, *map(len, by_text)])
        holds = scipy.sparse.csr_matrix((np.ones(len(pieces)), columns, starts), (len(texts), len(numbers) + 1))
        counts = holds @ self.counter.transform([*numbers, ""])  # the counter refuses an empty list
        counts.sort_indices()  # so that a text's last digits do not depend on the others
        return counts

    def known_text_outputs(self, texts: list[str]) -> Array:
        length = sum(map(len, texts)) // len(texts)  # split into pieces, a text takes ten times its own memory
        return in_chunks(self._outputs, np.array(texts, dtype=object), 2 * length + 1)

    def _outputs(self, texts: Any) -> Array:
        sums = self.counts(texts) @ self.first.weights  # sparse, so it costs one row of weights a word
        return self._after(replace(self.first, weights=np.eye(sums.shape[1]))).outputs(sums)

    def vectors(self, texts: list[str]) -> Vectors:
        counts = self.counter.transform(texts)
        used = np.union1d(counts.indices, [0])  # one column at least, even if no word is known
        network = self._after(replace(self.first, weights=self.first.weights[used]))
        return Vectors(counts[:, used].toarray(), network.outputs)

    def _after(self, first: Dense) -> Network:
        return replace(self.layers, layers=(first, *self.layers.layers[1:]), inputs=len(first.weights))
