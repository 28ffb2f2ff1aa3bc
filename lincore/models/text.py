"""What every model of text can do: read strings. Some can also turn them into vectors, which can be mixed."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from lincore.base import Array
from lincore.methods.batches import in_chunks
from lincore.methods.outputs import Outputs
from lincore.methods.planes import Plane
from lincore.models.fitted import Fitted
from lincore.networks.text_classifier import TextClassifier


@dataclass(frozen=True, eq=False)
class Vectors:
    """A few texts as the model's own vectors, and the rest of the model."""

    rows: Array  # [text, number]
    outputs: Outputs  # for any rows of that width, one column for each class that the model knows

    @classmethod
    def of_sparse(cls, matrix: Any, predict: Callable[[Any], Array]) -> "Vectors":
        """Only the columns that these texts use are kept, so that no row is as wide as the vocabulary."""
        matrix = scipy.sparse.csr_matrix(matrix)
        used = np.unique(matrix.indices)
        widen = scipy.sparse.identity(matrix.shape[1], format="csr")[used]
        return cls(matrix[:, used].toarray().astype(float), lambda rows: predict(scipy.sparse.csr_matrix(rows) @ widen))


@dataclass(frozen=True, eq=False)
class TextPlane(Plane):
    """The plane through the vectors of three texts."""

    texts: tuple[str, ...] = ()

    @property
    def key(self) -> int:
        return hash((super().key, self.texts))


class FittedText(Fitted):
    @abstractmethod
    def known_text_outputs(self, texts: list[str]) -> Array:
        """One column for each class that the model knows, or a regressor's one column."""

    @property
    def transformer(self) -> TextClassifier | None:
        """The model itself, if it is a transformer that can be looked into."""
        return None

    @property
    def normalises_counts(self) -> bool:
        """Whether it is known to scale each text's counts to one length, as TF-IDF does. Words then interact."""
        return False

    @property
    def is_quick(self) -> bool:
        """Whether it reads tens of thousands of short texts a second, as a bag of words does."""
        return False

    def vectors(self, texts: list[str]) -> Vectors | None:
        """None for a model that shows only its outputs."""
        return None

    def read(self, texts: Sequence[str]) -> Array:
        """Probabilities, or a regressor's one column, for any texts."""
        return self.for_all_classes(self.known_text_outputs(list(texts)))

    def text_decisions(self, texts: Sequence[str]) -> Array:
        """What the model itself predicts for any texts."""
        return self.decide(self.read(texts))

    def known_outputs(self, rows: Array) -> Array:
        return self.known_text_outputs(self.columns.decode(rows))

    def __call__(self, X: Any) -> Array:
        outputs = self.read(_as_texts(X))
        return outputs if self.is_classifier else outputs[:, 0]

    def predict(self, X: Any) -> Array:
        return self.text_decisions(_as_texts(X))

    def on_plane(self, plane: Plane) -> Outputs:
        assert isinstance(plane, TextPlane)
        vectors = self.vectors(list(plane.texts))
        assert vectors is not None

        def outputs(points: Array) -> Array:
            return self.for_all_classes(vectors.outputs(plane.embed(points)))

        return lambda points: in_chunks(outputs, points, len(plane.origin))


def _as_texts(X: Any) -> list[str]:
    texts = [] if isinstance(X, str) or np.ndim(getattr(X, "values", [])) > 1 else list(X)
    if not texts or not all(isinstance(text, str) for text in texts):
        raise ValueError("This model reads texts: give it a list of one or more strings.")
    return texts
