"""Read the full Fashion-MNIST files, as Debian's `dataset-fashion-mnist` installs them."""

import gzip
from pathlib import Path

import numpy as np

DEBIAN_FOLDER = Path("/usr/share/datasets/fashion-mnist")
DATASETS = Path(__file__).resolve().parents[1] / "datasets"


def read_fashion(folder: Path, part: str) -> tuple[np.ndarray, np.ndarray]:
    """The uint8 images and labels of `part`, which is "train" or "t10k"."""

    def read(name: str, header_bytes: int) -> np.ndarray:
        content = gzip.decompress((folder / f"{part}-{name}-ubyte.gz").read_bytes())
        return np.frombuffer(content, np.uint8, offset=header_bytes)

    return read("images-idx3", 16).reshape(-1, 28, 28), read("labels-idx1", 8)
