"""Reading and checking the images and label images that a task learns from."""

import os
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from textbook_vision.arrays import Integers
from textbook_vision.images import ImageLike, Picture, read_image, read_labels


class TrainingData(NamedTuple):
    """Pictures, each pixel's index into `classes` (-1 if unlabelled), and the label values."""

    images: list[Picture]
    indices: list[Integers]
    classes: Integers


def training_data(
    images: Iterable[ImageLike],
    label_images: Iterable[ImageLike],
    unlabelled: int | None = None,
    most_classes: int | None = None,
) -> TrainingData:
    """Read pairs of files or arrays. Pixels whose label is `unlabelled` belong to no class.

    >>> data = training_data([np.zeros((1, 3))], [[[7, 255, 4]]], unlabelled=255)
    >>> data.indices[0].tolist(), data.classes.tolist()
    ([[1, -1, 0]], [4, 7])
    """
    for name, value in (("images", images), ("label_images", label_images)):
        if isinstance(value, str | os.PathLike) or getattr(value, "ndim", 3) < 3:
            raise ValueError(f"{name} must be a list with one entry a picture; write [{name}]")
    pictures, labels = list(map(read_image, images)), list(map(read_labels, label_images))
    if len(pictures) != len(labels) or not pictures:
        raise ValueError(
            f"there are {len(pictures)} images and {len(labels)} label_images; "
            "give at least one image, and one label image for each"
        )
    for k, (picture, truth) in enumerate(zip(pictures, labels, strict=True)):
        if picture.shape[:2] != truth.shape:
            raise ValueError(
                f"images[{k}] has {picture.shape[:2]} pixels and label_images[{k}] has "
                f"{truth.shape}; give one label for each pixel"
            )
    classes = np.unique(np.concatenate([np.unique(truth) for truth in labels]))
    classes = classes[classes != unlabelled]
    if len(classes) < 2:
        raise ValueError(f"label_images hold only the classes {classes.tolist()}; two are needed")
    if most_classes is not None and len(classes) > most_classes:
        raise ValueError(
            f"label_images hold {len(classes)} different values and the limit is {most_classes} "
            "classes; save label images without loss (PNG, not JPEG) and resize them without "
            "smoothing"
        )
    indices = [np.where(truth == unlabelled, -1, classes.searchsorted(truth)) for truth in labels]
    return TrainingData(pictures, indices, classes)
