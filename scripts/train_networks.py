"""Train `cnn` and `attention` on all 60,000 training images and save their weights in `datasets/`.

    apt-get install dataset-fashion-mnist && pip install torch
    python scripts/train_networks.py

Only this script needs PyTorch. `lincore/networks/pretrained.py` holds the same two networks in NumPy.
Both are kept tiny, because one heatmap sends them tens of thousands of images.
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
import torch
from fashion_source import DATASETS, DEBIAN_FOLDER, read_fashion
from torch import nn

BATCH = 128


class Convolutional(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(1, 12, kernel_size=4, stride=2, padding=1)
        self.conv2 = nn.Conv2d(12, 24, kernel_size=4, stride=2, padding=1)
        self.dense = nn.Linear(7 * 7 * 24, 64)
        self.logits = nn.Linear(64, 10)
        self.dropout = nn.Dropout(0.2)

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        maps = self.conv2(self.conv1(images[:, None]).relu()).relu()
        flat = maps.permute(0, 2, 3, 1).flatten(1)  # channels last, as in NumPy
        return self.logits(self.dense(self.dropout(flat)).relu())


class Attention(nn.Module):
    """Embed 7 × 7 patches, then average them with learnt weights that sum to 1."""

    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Conv2d(1, 32, kernel_size=8, stride=4, padding=2)
        self.position = nn.Parameter(0.1 * torch.randn(7, 7, 32))
        self.mix = nn.Linear(32, 48)
        self.query = nn.Linear(48, 1, bias=False)
        self.dense = nn.Linear(48, 64)
        self.logits = nn.Linear(64, 10)

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        patches = self.embed(images[:, None]).permute(0, 2, 3, 1) + self.position
        values = self.mix(patches.relu()).relu().flatten(1, 2)
        pooled = (self.query(values).softmax(dim=1) * values).sum(dim=1)
        return self.logits(self.dense(pooled).relu())


def train(network: nn.Module, images: torch.Tensor, labels: torch.Tensor, epochs: int, rate: float) -> None:
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.02)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, total_steps=epochs * -(-len(images) // BATCH))
    for _ in range(epochs):
        for rows in torch.randperm(len(images)).split(BATCH):
            optimiser.zero_grad()
            nn.functional.cross_entropy(network(images[rows]), labels[rows]).backward()
            optimiser.step()
            schedule.step()
    network.eval()


def inputs_first(weight: torch.Tensor) -> np.ndarray:
    """PyTorch puts the output axis first; the NumPy layers multiply from the left."""
    if weight.ndim == 4:
        return weight.permute(2, 3, 1, 0).numpy()
    return weight.numpy().T if weight.ndim == 2 else weight.numpy()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fashion", type=Path, default=DEBIAN_FOLDER, help="folder of the four idx files")
    images, labels = read_fashion(parser.parse_args().fashion, "train")
    pixels, targets = torch.tensor(images / 255, dtype=torch.float32), torch.tensor(labels, dtype=torch.long)
    torch.set_num_threads(1)
    for name, build, epochs, rate in [("cnn", Convolutional, 14, 5e-3), ("attention", Attention, 25, 1e-2)]:
        torch.manual_seed(0)
        network: nn.Module = build()
        train(network, pixels, targets, epochs, rate)
        weights: dict[str, Any] = {key: inputs_first(value) for key, value in network.state_dict().items()}
        np.savez_compressed(DATASETS / f"{name}.npz", **weights)
        with torch.no_grad():
            accuracy = (network(pixels[:10_000]).argmax(1) == targets[:10_000]).float().mean()
        print(f"{name}: {accuracy:.1%} of the first 10,000 training images right", flush=True)


if __name__ == "__main__":
    main()
