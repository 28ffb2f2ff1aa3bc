"""Judging without labels: k-means and its scores."""

from dataclasses import dataclass

import pandas as pd
from sklearn import metrics
from sklearn.cluster import KMeans

from lincore.base import Array, generator

AGREEMENTS = {
    "Rand index": metrics.rand_score,
    "adjusted Rand index": metrics.adjusted_rand_score,
    "mutual information (normalised)": metrics.normalized_mutual_info_score,
    "adjusted mutual information": metrics.adjusted_mutual_info_score,
}


@dataclass(frozen=True, eq=False)
class Clustering:
    labels: Array
    silhouettes: Array
    random_labels: Array  # the same cluster sizes, dealt at random
    random_silhouette: float

    def agreement(self, classes: Array) -> pd.DataFrame:
        labellings = {"k-means": self.labels, "random clusters": self.random_labels}
        return pd.DataFrame(
            {
                name: {measure: score(classes, labels) for measure, score in AGREEMENTS.items()}
                for name, labels in labellings.items()
            }
        )


def k_means(rows: Array, k: int, random_state: int = 0) -> Clustering:
    labels = KMeans(k, n_init=3, random_state=random_state).fit_predict(rows)
    dealt = generator(random_state, "random clusters").permutation(labels)
    distances = metrics.pairwise_distances(rows)
    silhouettes = metrics.silhouette_samples(distances, labels, metric="precomputed")
    return Clustering(labels, silhouettes, dealt, metrics.silhouette_score(distances, dealt, metric="precomputed"))
