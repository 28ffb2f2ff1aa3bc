"""The built-in datasets. To add one, add an entry to `DATASETS`."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lincore.base import DATA_FOLDER, Array, generator, require_one_of
from lincore.data.dataset import Dataset, from_table, from_texts
from lincore.data.dataset import from_images as from_images  # for an entry of images
from lincore.data.modality import Images
from lincore.methods.tables import Columns
from lincore.runtime import lazy_sklearn as sklearn

DEFAULT_NOISE = 0.15
POINTS = 400
GARMENTS = ("T-shirt/top", "Trouser", "Pullover", "Dress", "Coat", "Sandal", "Shirt", "Sneaker", "Bag", "Ankle boot")


@dataclass(frozen=True)
class Source:
    title: str
    about: str
    load: Callable[..., Dataset]
    generated: bool = False  # then `load` takes the noise


def _iris() -> Dataset:
    iris = sklearn.datasets.load_iris(as_frame=True)
    sepals = ("sepal length (cm)", "sepal width (cm)")
    table = iris.data.assign(species=iris.target_names[iris.target])
    return from_table(table, "species", default_features=sepals, default_slice=sepals[1])


def _fashion() -> Dataset:
    with np.load(DATA_FOLDER / "fashion-mnist.npz") as file:
        train, test = (file[name].reshape(-1, 784) / 255 for name in ("X_train", "X_test"))
        y_train, y_test = (file[name].astype(int) for name in ("y_train", "y_test"))
    modality = Images(Columns.of_shape((28, 28)))
    data = Dataset(modality, train, test, y_train, y_test, GARMENTS, "garment")
    return replace(data, default_positive="Shirt", default_sample=19)


def _points(points: Array, labels: Array) -> Dataset:
    return from_table(pd.DataFrame(points, columns=["x1", "x2"]).assign(colour=np.array(["A", "B"])[labels]), "colour")


def _moons(noise: float) -> Dataset:
    return _points(*sklearn.datasets.make_moons(POINTS, noise=noise, random_state=0))


def _circles(noise: float) -> Dataset:
    return _points(*sklearn.datasets.make_circles(POINTS, noise=noise, factor=0.45, random_state=0))


def _xor(noise: float) -> Dataset:
    rng = generator(0, "xor")
    points = rng.uniform(-1, 1, (POINTS, 2))
    return _points(points + rng.normal(0, noise, points.shape), (points.prod(axis=1) < 0).astype(int))


def _penguins() -> Dataset:
    table = pd.read_csv(DATA_FOLDER / "penguins.csv")
    return from_table(table, "species", default_slice="sex", default_positive="Chinstrap")


def _adult() -> Dataset:
    table = pd.read_csv(DATA_FOLDER / "adult.csv.gz")
    plane = ("age", "hours_per_week")
    return from_table(table, "income", default_plane=plane, default_slice="sex", groups=("sex", "race"))


def _bikes() -> Dataset:
    table = pd.read_csv(DATA_FOLDER / "bikes.csv.gz")
    table["mnth"] = pd.Categorical(table["mnth"], table["mnth"].unique(), ordered=True)  # the rows run through the year
    plane = ("hr", "temp")
    return from_table(table, "bikers", regression=True, default_plane=plane, default_slice="hr", in_time_order=True)


def _reviews() -> Dataset:
    table = pd.read_csv(DATA_FOLDER / "reviews.csv.gz")
    return from_texts(table["text"].tolist(), table["sentiment"], "sentiment", default_sample=5)


DATASETS = {
    "iris": Source("Iris", "150 flowers of three species (Fisher, 1936).", _iris),
    "fashion-mnist": Source("Fashion-MNIST", "28 × 28 images of ten kinds of clothing (Zalando, 2017).", _fashion),
    "moons": Source("Moons", "Two generated half moons.", _moons, generated=True),
    "circles": Source("Circles", "One generated ring inside another.", _circles, generated=True),
    "xor": Source("XOR", "Four generated quadrants, which no straight line can separate.", _xor, generated=True),
    "penguins": Source("Penguins", "344 penguins of three species, with text columns and blanks.", _penguins),
    "adult": Source(
        "Adult (census income)",
        "32,561 people in a 1994 US census survey. Sex and race are as the survey recorded them, and the outcome "
        "is a reported income above $50,000, which reflects that year's labour market and not anyone's merit.",
        _adult,
    ),
    "bikes": Source("Bikes (regression)", "Bicycles hired each hour of 2011 in Washington, D.C.", _bikes),
    "reviews": Source(
        "Reviews (text)",
        "10,662 snippets of film reviews, each labelled with its whole review's verdict (Pang and Lee, 2005).",
        _reviews,
    ),
}


def load_dataset(name: str, *, noise: float = DEFAULT_NOISE) -> Dataset:
    """A built-in dataset, always split the same way.

    Parameters
    ----------
    name : str
        "iris", "fashion-mnist", "moons", "circles", "xor", "penguins", "adult", "bikes" or "reviews".
    noise : float
        The scatter that is added to moons, circles and xor.

    Returns
    -------
    Dataset
        With `.X_train`, `.y_train`, `.X_test`, `.y_test`, `.feature_names` and `.class_names`.

    Examples
    --------
    >>> iris = load_dataset("iris")
    >>> iris.X_test.shape, iris.class_names
    ((45, 4), ['setosa', 'versicolor', 'virginica'])
    """
    require_one_of("dataset", name, DATASETS)
    if not 0 <= noise < np.inf:
        raise ValueError(f"noise must be a number of at least 0, not {noise!r}.")
    source = DATASETS[name]
    arguments = (noise,) if source.generated else ()
    return replace(source.load(*arguments), name=name, title=source.title, key=(name, *arguments))


def compas_counts(table: str) -> pd.DataFrame:
    """ProPublica's COMPAS data, as counts of defendants.

    Parameters
    ----------
    table : {"deciles", "profiles"}
        Counted by COMPAS score, or by age band and prior offences.

    Returns
    -------
    DataFrame
        `count` is how many people share a row's `race`, `two_year_recid` and other columns.

    Examples
    --------
    >>> int(compas_counts("deciles")["count"].sum())
    7214
    """
    require_one_of("table", table, ("deciles", "profiles"))
    return pd.read_csv(DATA_FOLDER / f"compas-{table}.csv")
