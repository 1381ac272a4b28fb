import numpy as np
import pytest

from textbook_vision.tasks import segment_unsupervised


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
