"""A probe on each hidden layer, on the same layers with random weights, and on the bare inputs."""

from typing import Any

import numpy as np
import pandas as pd

from lincore.base import Array, NotApplicable, generator
from lincore.data.dataset import some_rows
from lincore.experiment import Experiment
from lincore.methods.concepts import probes
from lincore.models.encoder import Encoder
from lincore.networks.protocols import Stage
from lincore.networks.randomising import cascade
from lincore.panels.model_scores import row_scores
from lincore.runtime.cache import cached
from lincore.topics.concepts.steps import Inside, inside

MOST_LAYERS = 6
SCORED = 1000
INPUTS = "inputs"


def probed_stages(net: Inside) -> list[Stage]:
    places = np.linspace(0, len(net.stages) - 1, min(MOST_LAYERS, len(net.stages)))
    return [net.stages[round(place)] for place in places]


def probe_data(run: Experiment, count: int) -> tuple[Array, Array, Array]:
    """The rows that the probes learn from and then those that they are scored on, and the labels of each part."""
    data, net = run.data, inside(run)
    train, test = np.arange(len(data.train)), np.arange(len(data.test))
    if not data.has_training_rows:  # `train` then holds the test rows too, so each gets a half
        train, test = np.array_split(generator(0, "probe halves").permutation(test), 2)
    if len(train) < 2 or len(test) < 2:
        raise NotApplicable("There are too few rows to fit a probe on some and score it on others.")
    y_train = data.y_train if data.has_training_rows else data.y_test
    train = train[some_rows(len(train), net.afford(count, least=50), y_train[train] if data.classes else None)]
    test = test[some_rows(len(test), net.afford(SCORED, least=50))]
    return np.vstack([data.train[train], data.test[test]]), y_train[train], data.y_test[test]


@cached
def probe_scores(run: Experiment, count: int, untrained: bool) -> pd.DataFrame:
    """A column for the inputs and for each layer, and a line for each scored row. A column's mean is accuracy or R²."""
    data, net = run.data, inside(run)
    rows, labels, truth = probe_data(run, count)
    network: Any = net.network
    stages = probed_stages(net)
    if untrained:
        *_, (_, _, network) = cascade(network, 2, generator(run.seed, "random weights"))  # the last is all random
    bare = Encoder.fit(data.columns, rows[: len(labels)]).forward(rows) if data.modality.has_units else rows
    outputs = [probes.readable(bare), *probes.by_layer(network, net.inputs(rows), stages)]
    predictions = [probes.probe(one, labels, data.is_regression) for one in outputs]
    scores = np.column_stack([row_scores(run, truth, predicted) for predicted in predictions])
    return pd.DataFrame(scores, columns=pd.Index([INPUTS, *(stage.name for stage in stages)], name="layer"))
