import numpy as np
import pytest

import lincore
from lincore.base import DATA_FOLDER
from lincore.data.dataset import some_rows
from lincore.data.slices import slice_rows


@pytest.mark.parametrize(
    ("name", "rows", "features", "classes"),
    [
        ("iris", 150, 4, 3),
        ("fashion-mnist", 8000, 784, 10),
        ("xor", 400, 2, 2),
        ("penguins", 344, 7, 3),
        ("adult", 32_561, 13, 2),
        ("bikes", 8645, 12, 0),
    ],
)
def test_no_row_or_column_is_lost(name, rows, features, classes):
    data = lincore.load_dataset(name)
    assert (len(data.X_train) + len(data.X_test), len(data.feature_names), len(data.class_names)) == (
        rows,
        features,
        classes,
    )
    assert (len(data.y_train), len(data.y_test)) == (len(data.X_train), len(data.X_test))


def test_penguins_keep_their_blanks_and_bikes_their_order(penguins):
    assert penguins.X_train["sex"].isna().sum() + penguins.X_test["sex"].isna().sum() == 11
    bikes = lincore.load_dataset("bikes")
    assert bikes.X_train["day"].is_monotonic_increasing
    assert bikes.X_train["day"].max() <= bikes.X_test["day"].min()


def test_the_bundle_is_small():
    assert sum(path.stat().st_size for path in DATA_FOLDER.iterdir()) < 10_000_000


def test_a_subsample_keeps_a_rare_class():
    classes = np.append(np.zeros(9999, dtype=int), 1)
    assert set(classes[some_rows(10_000, 20, classes)]) == {0, 1}


def test_slices_are_thirds_of_the_training_rows():
    data = lincore.load_dataset("fashion-mnist")
    np.testing.assert_allclose(slice_rows(data, "brightness", data.train).value_counts(), 2000, atol=25)
