import numpy as np
import pytest

from textbook_vision.hmm2d import exact_posteriors
from textbook_vision.tasks import segment_unsupervised, tiles
from textbook_vision.tasks.unsupervised import mixture_as_mesh


def test_the_mesh_cleans_up_what_the_mixture_leaves_speckled():
    truth = np.kron([[0, 1], [1, 0]], np.ones((64, 80), int))[:126, :157]
    rng = np.random.default_rng(0)
    speckle = np.kron(rng.normal(0, 0.07, (32, 40)), np.ones((4, 4)))[:126, :157]
    image = 0.4 + 0.2 * truth + speckle
    mesh, mixture = (
        segment_unsupervised(image, 2, method).labels for method in ("mesh", "mixture")
    )
    assert np.mean(mesh != truth) < 0.02
    assert 0.05 < np.mean(mixture != truth) < 0.15


@pytest.mark.parametrize("image", [np.zeros((9, 30)), np.ones((1, 1, 3))])
def test_a_flat_image_is_one_segment(image):
    labels = segment_unsupervised(image).labels
    assert labels.shape == image.shape[:2]
    assert len(np.unique(labels)) == 1


def test_too_many_segments_are_refused():
    with pytest.raises(ValueError, match="from 1 to 32"):
        segment_unsupervised(np.zeros((4, 4)), 1000)


def test_a_mixture_as_a_mesh_treats_the_blocks_as_independent():
    u = np.random.default_rng(0).normal(size=(2, 3, 2)) + np.array([[0], [0], [4]])
    mesh = mixture_as_mesh(u, 2, np.random.default_rng(0))
    weights, x = mesh.transition[0, 0], u.reshape(-1, 2)
    alone = np.log(np.exp(mesh.emission.log_likelihoods(x)) @ weights)
    assert sorted(weights) == pytest.approx([1 / 3, 2 / 3], abs=1e-3)
    assert exact_posteriors(mesh, u).log_likelihood == pytest.approx(alone.sum())


def test_a_large_image_is_learned_from_patches_and_labelled_in_tiles(monkeypatch):
    monkeypatch.setattr(tiles, "SIDE", 40)
    truth = np.zeros((256, 400), dtype=int)
    truth[128:, :], truth[200:, 320:] = 1, 2  # the last class is only in the far corner
    image = 0.2 + 0.3 * truth + np.random.default_rng(0).normal(0, 0.02, truth.shape)
    assert len(tiles.sample_of(truth[::4, ::4])) > 4
    assert (segment_unsupervised(image, 3).labels == truth).all()
