"""Copy a fitted scikit-learn model's weights into layers."""

from itertools import combinations
from typing import Any

import numpy as np
from sklearn.base import is_classifier
from sklearn.decomposition import PCA
from sklearn.linear_model import Lasso, LinearRegression, LogisticRegression, Ridge
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR

from lincore.base import Array
from lincore.networks.layers import Dense, Layer, RadialBasis, ReLU
from lincore.networks.network import Network


def as_network(model: Any) -> Network:
    """A linear model, ReLU MLP or RBF SVR, alone or in a pipeline after a StandardScaler or PCA, as a `Network`."""
    if isinstance(model, Network):
        return model
    if isinstance(getattr(model, "network", None), Network):
        return model.network
    if isinstance(model[-1] if isinstance(model, Pipeline) else model, SVC):
        raise ValueError("An SVC's probabilities have no exact gradient here. Use lincore's own svm model.")
    return Network(tuple(layers_of(model)), getattr(model, "n_features_in_", 0), is_classifier(model))


def layers_of(model: Any) -> list[Layer]:
    if isinstance(model, Pipeline):
        return [layer for _, step in model.steps for layer in layers_of(step)]
    if not hasattr(model, "n_features_in_"):
        raise ValueError(f"Gradients need a fitted model, not {type(model).__name__}.")
    if isinstance(model, StandardScaler | PCA):  # both are affine
        if isinstance(model, PCA):
            weights = model.components_.T / (np.sqrt(model.explained_variance_) if model.whiten else 1)
            return [Dense("PCA", weights, -model.mean_ @ weights)]
        weights = np.eye(model.n_features_in_) / (model.scale_ if model.with_std else 1)
        return [Dense("scaling", weights, -model.mean_ @ weights if model.with_mean else np.zeros(len(weights)))]
    if isinstance(model, LogisticRegression | LinearRegression | Ridge | Lasso):
        return [_last(model, np.atleast_2d(model.coef_).T, np.atleast_1d(model.intercept_))]
    if isinstance(model, MLPClassifier | MLPRegressor) and model.activation == "relu":
        layers: list[Layer] = []
        for number, (weights, bias) in enumerate(zip(model.coefs_[:-1], model.intercepts_[:-1], strict=True), 1):
            layers += [Dense(f"dense {number}", weights, bias), ReLU(f"ReLU {number}")]
        return [*layers, _last(model, model.coefs_[-1], model.intercepts_[-1])]
    if isinstance(model, SVC | SVR) and model.kernel == "rbf" and not isinstance(model.gamma, str):
        weights = _pair_weights(model) if isinstance(model, SVC) else model.dual_coef_.T
        if len(weights) == 0:  # a constant target needs no support vector
            return [Dense("margins", np.zeros((model.n_features_in_, 1)), model.intercept_)]
        return [RadialBasis("kernel", model.support_vectors_, model.gamma), Dense("margins", weights, model.intercept_)]
    raise ValueError(f"{type(model).__name__} has no exact gradient here: use a linear model or a ReLU MLP.")


def merged(layers: list[Layer]) -> list[Layer]:
    """With two dense layers at the end made one. Fifty classes have 1,225 margins, which then need not be computed."""
    *rest, first, second = layers
    if not (isinstance(first, Dense) and isinstance(second, Dense)):
        return layers
    return [*rest, Dense(second.name, first.weights @ second.weights, first.bias @ second.weights + second.bias)]


def _last(model: Any, weights: Array, bias: Array) -> Dense:
    if is_classifier(model) and weights.shape[1] == 1:  # a sigmoid is a softmax of (0, logit)
        weights, bias = np.pad(weights, ((0, 0), (1, 0))), np.pad(bias, (1, 0))
    return Dense("logits", weights, bias)


def _pair_weights(svm: SVC) -> Array:
    """One column for each pair of classes: the weight of every support vector in that pair's margin."""
    owner, dual = np.repeat(np.arange(len(svm.classes_)), svm.n_support_), svm.dual_coef_
    pairs = combinations(range(len(svm.classes_)), 2)
    return np.column_stack([(owner == i) * dual[j - 1] + (owner == j) * dual[i] for i, j in pairs])
