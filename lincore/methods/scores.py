"""Measures of performance, from scikit-learn, and the experiments that show their blind spots."""

import numpy as np
import pandas as pd
from sklearn import metrics

from lincore.base import Array, generator


def confusion(truth: Array, predicted: Array, names: tuple[str, ...]) -> pd.DataFrame:
    """True classes down the rows. A class that neither side holds keeps its row and column."""
    counts = metrics.confusion_matrix(truth, predicted, labels=np.arange(len(names)))
    return pd.DataFrame(counts, pd.Index(names, name="true class"), pd.Index(names, name="predicted class"))


def classification_scores(truth: Array, predicted: Array, positive: int, weights: Array | None = None) -> pd.Series:
    """Precision and recall are for `positive` against the rest, and NaN where undefined."""
    precision, recall, _, _ = metrics.precision_recall_fscore_support(
        truth == positive, predicted == positive, labels=[True], sample_weight=weights, zero_division=np.nan
    )
    recalls = metrics.recall_score(truth, predicted, labels=np.unique(truth), average=None, sample_weight=weights)
    accuracy = metrics.accuracy_score(truth, predicted, sample_weight=weights)
    return pd.Series(
        {"accuracy": accuracy, "balanced accuracy": recalls.mean(), "precision": precision[0], "recall": recall[0]}
    )


def regression_scores(truth: Array, predicted: Array) -> pd.Series:
    error = metrics.mean_squared_error(truth, predicted)
    varies = np.ptp(truth) > 0 and np.ptp(predicted) > 0
    return pd.Series(
        {
            "mean squared error": error,
            "mean absolute error": metrics.mean_absolute_error(truth, predicted),
            "median absolute error": metrics.median_absolute_error(truth, predicted),
            "signal-to-noise ratio (dB)": 10 * np.log10(truth.var() / error) if error and truth.var() else np.nan,
            "R²": metrics.r2_score(truth, predicted),
            "Pearson's r": np.corrcoef(truth, predicted)[0, 1] if varies else np.nan,
        }
    )


def headline_score(truth: Array, predicted: Array, regression: bool) -> float:
    """R² for a regressor, accuracy for a classifier."""
    if not regression:
        return float(np.mean(truth == predicted))
    return float(metrics.r2_score(truth, predicted)) if len(truth) > 1 else np.nan


def roc(is_positive: Array, scores: Array, points: int = 300) -> tuple[Array, float]:
    """The curve as (false-positive rate, true-positive rate) rows, thinned for drawing, and the full curve's area."""
    curve = np.column_stack(metrics.roc_curve(is_positive, scores)[:2])
    kept = np.unique(np.linspace(0, len(curve) - 1, points).round().astype(int))
    return curve[kept], float(metrics.auc(*curve.T))


def at_prevalence(is_positive: Array, predicted: Array, share: float) -> pd.Series:
    """The scores of the same decisions, with rows weighted so that `share` of them are positive."""
    weights = np.where(is_positive, share / is_positive.mean(), (1 - share) / (1 - is_positive.mean()))
    return classification_scores(is_positive, predicted, True, weights)


def spoil(predicted: Array, outlier_share: float, factor: float, size: float, random_state: int) -> Array:
    """Predictions times `factor`, with a share of them thrown off by `size`."""
    order = generator(random_state, "outliers").permutation(len(predicted))
    return predicted * factor + size * (order < np.ceil(outlier_share * len(predicted)))
