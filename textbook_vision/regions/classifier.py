"""P(label | X_i) for each region, learned from traced images (equations 10.35, 10.39, 10.45).

The book leaves this classifier open. Ours is a small neural network, trained by scikit-learn
on the properties of `description.py`.
"""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from textbook_vision.arrays import Array, Floats, Seed, normalised, softmax
from textbook_vision.regions.description import describe_regions
from textbook_vision.regions.graph import RegionGraph
from textbook_vision.regions.statistics import label_counts

HIDDEN, SAMPLES = (128, 64), 200_000
SCHEDULE = (3, 2e-3), (1, 2e-4)  # epochs and rates; ending slowly makes the seed matter less
BALANCE = 0.25  # a class is sampled in proportion to its area to the power 1 - BALANCE
JITTER = 0.1  # noise on the samples' properties, in standard deviations


@dataclass(frozen=True, eq=False, repr=False)
class RegionClassifier:
    """The layers' weights and biases. The first layer includes the scaling of the properties."""

    weights: tuple[Floats, ...]
    biases: tuple[Floats, ...]

    def probabilities(self, graph: RegionGraph, image: Array) -> Floats:
        """P(class | properties) for each region, [N, class]."""
        return self.from_properties(describe_regions(graph, image))

    def from_properties(self, x: Array) -> Floats:
        """P(class | x) for properties x [N, feature]."""
        if x.shape[1] != len(self.weights[0]):
            raise ValueError("image must have the same axes and channels as the training images")
        for weights, biases in zip(self.weights[:-1], self.biases[:-1], strict=True):
            x = np.maximum(x @ weights + biases, 0)
        return softmax(x @ self.weights[-1] + self.biases[-1])


def learn_classifier(
    graphs: Sequence[RegionGraph],
    images: Sequence[Array],
    truths: Sequence[Array],
    n_classes: int,
    rng: Seed = 0,
) -> RegionClassifier:
    """Learn from graphs, the images that they were measured on, and traced class indices."""
    rng = np.random.default_rng(rng)
    counts = [label_counts(g, truth, n_classes) for g, truth in zip(graphs, truths, strict=True)]
    counts = [c / np.prod(g.shape) for c, g in zip(counts, graphs, strict=True)]
    areas = sum(c.sum(axis=0) for c in counts)
    if np.count_nonzero(areas) < 2:
        raise ValueError("truths must show at least two classes")
    chances = [c * np.maximum(areas, 1e-12) ** -BALANCE for c in counts]
    quotas = rng.multinomial(SAMPLES, normalised(np.array([c.sum() for c in chances])))
    x, y = [], []
    for graph, image, chance, quota in zip(graphs, images, chances, quotas, strict=True):
        region, label = np.divmod(
            rng.choice(chance.size, quota, p=normalised(chance.ravel())), n_classes
        )
        x.append(describe_regions(graph, image).astype(np.float32)[region])
        y.append(label)
    return train_network(np.vstack(x), np.concatenate(y), n_classes, rng)


def train_network(x: Array, y: Array, n_classes: int, rng: np.random.Generator) -> RegionClassifier:
    """Fit the network to properties x [M, feature] and classes y [M]."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier

    mean, spread = x.mean(axis=0, dtype=float), np.maximum(x.std(axis=0, dtype=float), 1e-3)
    z = ((x - mean) / spread + JITTER * rng.standard_normal(x.shape)).astype(np.float32)
    seed = int(rng.integers(2**31))
    network = MLPClassifier(HIDDEN, batch_size=256, warm_start=True, random_state=seed)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # stopping early is the regulariser
        for epochs, rate in SCHEDULE:
            network.set_params(max_iter=epochs, learning_rate_init=rate).fit(z, y)
    weights, biases = (
        [a.astype(float) for a in part] for part in (network.coefs_, network.intercepts_)
    )
    weights[0] = weights[0] / spread[:, None]
    biases[0] = biases[0] - mean @ weights[0]
    # Give every class an output. With two classes scikit-learn has only the second's score.
    seen, last, offsets = (
        network.classes_,
        np.zeros((HIDDEN[-1], n_classes)),
        np.full(n_classes, -1e3),
    )
    scored, offsets[seen] = seen[-len(biases[-1]) :], 0
    last[:, scored], offsets[scored] = weights[-1], biases[-1]
    return RegionClassifier((*weights[:-1], last), (*biases[:-1], offsets))
