from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

from textbook_vision.tasks import Interpreter


def scene(seed, size=40):
    """Sky 10 over ground 200, and a ball 7 somewhere on the ground."""
    rng, (y, x) = np.random.default_rng(seed), np.indices((size, size + 8)) / size
    ball = (y - rng.uniform(0.6, 0.8)) ** 2 + (x - rng.uniform(0.2, 1)) ** 2 < 0.02
    index = np.where(ball, 2, y > rng.uniform(0.3, 0.45))
    colours = np.array([[0.4, 0.6, 0.9], [0.2, 0.6, 0.2], [0.8, 0.3, 0.2]])[index]
    image = np.clip(colours + rng.normal(0, 0.05, colours.shape), 0, 1)
    return (255 * image).astype(np.uint8), np.array([10, 200, 7], np.uint8)[index]


@pytest.fixture(scope="module")
def trained():
    images, labels = zip(*map(scene, range(6)), strict=True)
    for truth in labels:
        truth[:, :3] = 255
    return Interpreter(n_regions=300, generations=60).fit(images, labels, unlabelled=255)


@pytest.mark.parametrize("method", ["genetic", "regions", "merging", "book"])
def test_every_method_labels_a_new_scene(trained, method):
    image, truth = scene(99)
    found = replace(trained, method=method).predict(image)
    assert set(np.unique(found)) == {7, 10, 200}
    assert np.mean(found == truth) > 0.95


def test_a_saved_interpreter_gives_the_same_labels_from_a_file(trained, tmp_path):
    image, _ = scene(50)
    Image.fromarray(image).save(tmp_path / "a.png")
    trained.save(tmp_path / "model")
    assert_array_equal(
        Interpreter.load(tmp_path / "model").predict(tmp_path / "a.png"), trained.predict(image)
    )


@pytest.mark.parametrize("method", ["genetic", "merging", "book"])
@pytest.mark.parametrize("shape", [(1, 1), (2, 900), (30, 31, 3)])
def test_flat_images_of_any_size_get_labels(trained, method, shape):
    assert replace(trained, method=method).predict(np.zeros(shape)).shape == shape[:2]


def test_a_large_image_is_labelled_at_its_own_size(trained):
    image, truth = (a.repeat(20, axis=0).repeat(20, axis=1) for a in scene(7))
    assert np.mean(trained.predict(image) == truth) > 0.95


def test_one_training_image_does_not_pin_objects_in_place():
    (image, truth), (other, expected) = scene(1), scene(2)
    found = Interpreter(n_regions=300).fit([image], [truth]).predict(other)
    assert np.mean(found[expected == 7] == 7) > 0.8


FAULTS = {
    "call fit": lambda: Interpreter().predict(np.zeros((4, 4))),
    "method is 'fast'": lambda: Interpreter("fast"),
    "one label for each pixel": lambda: Interpreter().fit([np.zeros((4, 4))], [np.eye(5)]),
    "label_images is empty": lambda: Interpreter().fit([np.zeros((4, 4))], []),
    "must be a list": lambda: Interpreter().fit(np.zeros((4, 4)), np.eye(4)),
    "two are needed": lambda: Interpreter().fit([np.eye(4)], [np.eye(4)], unlabelled=0),
    "JPEG": lambda: Interpreter().fit([np.eye(10)], [np.arange(100).reshape(10, 10)]),
}


@pytest.mark.parametrize("message", FAULTS)
def test_bad_input_is_explained(message):
    with pytest.raises(ValueError, match=message):
        FAULTS[message]()
