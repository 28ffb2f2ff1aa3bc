"""CatBoost's classifiers and regressors, and the plain `CatBoost` that a saved model may be loaded into."""

from functools import partial
from typing import Any

import pandas as pd

from lincore.models.own.adapter import Adapter, codes_at, recorded_columns


def adapt(model: Any) -> Adapter:
    if not model.is_fitted():
        raise ValueError(f"This {type(model).__name__} has not been fitted. Call its fit first.")
    classes = tuple(model.classes_)  # a regressor's are empty
    return Adapter(
        partial(_predict, model, prediction_type="Probability") if classes else partial(_predict, model),
        "probabilities" if classes else "values",
        classes,
        decide=partial(_predict, model, prediction_type="Class") if classes else None,
        find_codes=partial(codes_at, model, model.get_cat_feature_indices()),
        estimator=None if type(model).__name__ == "CatBoost" else _unfitted(model),
        takes_any_type=not model.get_cat_feature_indices(),
        **recorded_columns(model),
    )


def _unfitted(model: Any) -> Any:
    """A twin for refitting, which prints nothing and writes no logs. scikit-learn cannot clone a list of features."""
    noisy = ("verbose", "silent", "logging_level")
    parameters = {name: value for name, value in model.get_params().items() if name not in noisy}
    parameters |= {"verbose": False, "allow_writing_files": False}
    parameters["cat_features"] = tuple(model.get_cat_feature_indices()) or None
    return type(model)().set_params(**{name: value for name, value in parameters.items() if value is not None})


def _predict(model: Any, batch: Any, **options: str) -> Any:
    """CatBoost refuses a float as a category, and an array makes floats of its integers."""
    if positions := model.get_cat_feature_indices():
        batch = pd.DataFrame(batch).infer_objects()
        names = [batch.columns[position] for position in positions]
        batch = batch.astype({name: int for name in names if batch[name].dtype.kind == "f"})
    return model.predict(batch, **options)
