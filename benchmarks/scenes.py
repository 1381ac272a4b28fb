"""The traced data sets, split for training and testing, and the scores used on them."""

import numpy as np
from PIL import Image

VOID = 255


def pairs(folder, names, suffix):
    images = [np.asarray(Image.open(folder / "images" / f"{name}.{suffix}")) for name in names]
    return images, [np.asarray(Image.open(folder / "labels" / f"{name}.png")) for name in names]


def alternate(folder, names, suffix):
    """((images, labels) to train, (images, labels) to test): every other one, in name order."""
    return pairs(folder, sorted(names)[::2], suffix), pairs(folder, sorted(names)[1::2], suffix)


def brains(data, view):
    """Each subject has one slice of a view, so this is a split by subject."""
    folder = data / "brain_mr"
    return alternate(folder, [p.stem for p in (folder / "images").glob(f"*_{view}.png")], "png")


def msrc(data):
    folder = data / "msrc_scenes"
    return alternate(folder, [p.stem for p in (folder / "images").glob("*.jpg")], "jpg")


def accuracy(found, truths):
    """The share of all traced pixels that have the right label."""
    return float(
        np.mean(np.concatenate([(f == t)[t != VOID] for f, t in zip(found, truths, strict=True)]))
    )


def dice(found, truths, background=None):
    """The mean over each image's traced structures, and then over images."""
    scores = []
    for f, t in zip(found, truths, strict=True):
        f, t = f[t != VOID], t[t != VOID]
        structures = [k for k in np.unique(t) if k != background]
        scores.append(
            np.mean(
                [
                    2 * np.sum((f == k) & (t == k)) / (np.sum(f == k) + np.sum(t == k))
                    for k in structures
                ]
            )
        )
    return float(np.mean(scores))
