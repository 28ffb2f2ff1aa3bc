"""A trained model behind one face, whether it is a scikit-learn estimator, a network or a user's own."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lincore.base import Array
from lincore.methods.batches import in_chunks
from lincore.methods.outputs import Outputs
from lincore.methods.planes import Plane
from lincore.methods.tables import Columns
from lincore.models.encoder import Encoder
from lincore.networks.layers import Convolution, Dense, Layer
from lincore.networks.network import Network
from lincore.networks.on_plane import with_first_layer


@dataclass(frozen=True, eq=False)
class Fitted:
    columns: Columns
    class_count: int  # 0 for a regressor
    known_classes: Array  # a training fold may lack some
    rows_used: int
    front: Layer | None = None  # prepares the estimator's inputs
    estimator: Any = None
    network: Network | None = None  # the whole model as layers, where it is smooth

    @property
    def classes_(self) -> Array:
        """As on a scikit-learn model, a regressor has no such attribute."""
        if not self.class_count:
            raise AttributeError("A regressor has no classes.")
        return np.arange(self.class_count)

    def outputs(self, rows: Array) -> Array:
        """Probabilities, or a regressor's one column, for rows of a dataset's matrix."""
        if self.network is not None:
            found = self.network.outputs(rows)
        else:
            found = in_chunks(self._estimate, rows, getattr(self.estimator, "n_features_in_", None))
        if len(self.known_classes) == self.class_count:
            return found
        padded = np.zeros((len(rows), self.class_count))
        padded[:, self.known_classes] = found[:, : len(self.known_classes)]
        return padded

    def _estimate(self, rows: Array) -> Array:
        inputs = rows if self.front is None else self.front.forward(rows)
        return self.estimator.predict_proba(inputs) if self.class_count else self.estimator.predict(inputs)[:, None]

    def decide(self, outputs: Array) -> Array:
        """The predicted classes' positions, or a regressor's values."""
        return outputs.argmax(axis=1) if self.class_count else outputs[:, 0]

    def __call__(self, X: Any) -> Array:
        """A `predict_fn`: it takes samples like the dataset's `X_test`."""
        outputs = self.outputs(self.columns.encode(X))
        return outputs if self.class_count else outputs[:, 0]

    def predict(self, X: Any) -> Array:
        return self.decide(self.outputs(self.columns.encode(X)))

    def on_plane(self, plane: Plane) -> Outputs:
        """The model as a function of a plane's two coordinates."""
        first = self.front if self.network is None else self.network.layers[0]
        # Trees keep their encoder: a lattice point can lie on a threshold, where the last digit decides the side.
        if not (isinstance(first, Dense | Convolution) or (isinstance(first, Encoder) and self.network is not None)):
            return lambda points: in_chunks(lambda part: self.outputs(plane.embed(part)), points, len(plane.origin))
        # The first layer is affine on the plane, so three points stand in for tens of thousands.
        low, spans = plane.bounds[:, 0], np.diff(plane.bounds)
        corners = first.forward(plane.embed(low + np.vstack([np.zeros(2), np.eye(2) * spans])))
        slopes = (corners[1:] - corners[0]) / spans
        folded = Dense(first.name, slopes, corners[0] - low @ slopes)
        if self.network is None:
            return replace(self, front=folded).outputs
        return replace(self, network=with_first_layer(self.network, folded)).outputs
