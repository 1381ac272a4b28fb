"""The methods of section 10.8 on traced brains and photographs, beside a random forest."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter
from sklearn.ensemble import RandomForestClassifier

from benchmarks.harness import markdown, publish
from benchmarks.scenes import VOID, accuracy, brains, dice, msrc
from textbook_vision.tasks import Interpreter

FOREST_SAMPLES = 300_000


def pixel_features(image):
    planes = np.atleast_3d(image) / 255
    blurred = [gaussian_filter(planes, (sigma, sigma, 0)) for sigma in (0, 1, 2, 4, 8, 16)]
    position = np.moveaxis(np.indices(planes.shape[:2]), 0, -1) / planes.shape[:2]
    return np.dstack([*blurred, position]).reshape(planes[..., 0].size, -1).astype(np.float32)


def forest(images, labels, trees=60, **options):
    rng, x, y = np.random.default_rng(0), [], []
    for image, truth in zip(images, labels, strict=True):
        chosen = rng.permutation(np.flatnonzero(truth != VOID))[: FOREST_SAMPLES // len(images)]
        x.append(pixel_features(image)[chosen])
        y.append(truth.ravel()[chosen])
    model = RandomForestClassifier(trees, max_samples=0.5, random_state=0, **options)
    model.fit(np.vstack(x), np.concatenate(y))
    return lambda image: model.predict(pixel_features(image)).reshape(image.shape[:2])


def tuned_forest(images, labels, background):
    """The forest whose leaf size and class weights do best on a third of the training images."""
    known = [[item for k, item in enumerate(part) if k % 3] for part in (images, labels)]

    def score(options):
        return dice(map(forest(*known, trees=10, **options), images[::3]), labels[::3], background)

    choices = [
        {"min_samples_leaf": n, "class_weight": w} for n in (2, 8) for w in (None, "balanced")
    ]
    return forest(images, labels, **max(choices, key=score))


def ablation(train, test, background):
    fine, coarse = (Interpreter(n_regions=n).fit(*train, unlabelled=VOID) for n in (6000, 400))
    methods = {
        "Regions alone, the book's 400": replace(coarse, method="regions").predict,
        "… then equation 10.47, all relations": replace(coarse, method="book").predict,
        "Regions alone": replace(fine, method="regions").predict,
        "… then Algorithm 10.15": replace(fine, method="merging").predict,
        "… then one genetic search": replace(fine, second_look=None).predict,
        "… then a second look, with no search": replace(fine, generations=0).predict,
        "… then a search, a second look and a search (**default**)": fine.predict,
        "Random forest on pixels": tuned_forest(*train, background),
    }
    column = {}
    for name, predict in methods.items():
        found = [predict(image) for image in test[0]]
        column[name] = f"{dice(found, test[1], background):.3f} / {accuracy(found, test[1]):.3f}"
        print(name, column[name], flush=True)
    return column


def table(columns):
    methods = next(iter(columns.values()))
    return markdown(["Method", *columns], [[m, *(c[m] for c in columns.values())] for m in methods])


def on_brains(data):
    views = {
        view.title(): ablation(*brains(data, view), background=0) for view in ("axial", "coronal")
    }
    publish("brain-ablation", table(views))


def on_photographs(data):
    publish("msrc-ablation", table({"Photographs": ablation(*msrc(data), background=None)}))


def run(data):
    on_brains(data)
    on_photographs(data)
