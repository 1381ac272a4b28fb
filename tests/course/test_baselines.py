import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

from textbook_vision.course import baselines

RNG = np.random.default_rng(0)
GRIDS = [RNG.normal(size=(30, 40, 2)) * [1, 100] for _ in range(3)]
CLEAN = [(u[..., 0] > u[..., 1] / 100) * 1 for u in GRIDS]
NOISY = [c ^ (RNG.random(c.shape) < 0.2) for c in CLEAN]


@pytest.mark.parametrize("leaves", [2, 7, 64])
def test_pruning_a_large_tree_equals_growing_a_small_one(leaves):
    x, y = GRIDS[0][..., :1].reshape(-1, 1), NOISY[0].ravel()
    large, small = (DecisionTreeClassifier(max_leaf_nodes=k).fit(x, y) for k in (200, leaves))
    assert (baselines.pruned_votes(large, leaves)[large.apply(x)] == small.predict(x)).all()


@pytest.mark.parametrize("tuned", [baselines.tuned_cart, baselines.tuned_lvq1])
def test_a_tuned_baseline_does_not_learn_the_noise(tuned):
    predict = tuned(GRIDS[:2], NOISY[:2])
    assert baselines.block_error([predict(GRIDS[2])], CLEAN[2:]) < 0.13
