"""Annotation with hundreds of concepts, and training beside scikit-learn's mixtures."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from skimage.data import coffee

from benchmarks.annotation_accuracy import corel, fit_mixture, scene_blocks
from benchmarks.harness import duration, markdown, peak_bytes, publish, publish_machine, race
from textbook_vision import examples, hmm2d
from textbook_vision.tasks import Annotator, Concept


def generated(real, count):
    """A dictionary of concepts made by shifting the means of a few real ones."""
    rng, concepts = np.random.default_rng(0), []
    for k in range(count):
        layers = [
            replace(x, emission=replace(x.emission, means=rng.normal(x.emission.means, 0.02)))
            for x in real[k % len(real)].model.layers
        ]
        words = tuple(f"word {w}" for w in rng.choice(400, 4, replace=False))
        concepts.append(Concept(k, hmm2d.MHMM(layers[0], layers[1:]), words))
    return Annotator(concepts=tuple(concepts))


def scale():
    real = Annotator().fit(*examples.concept_pictures()[0], progress=False).concepts
    image, rows = coffee(), []
    for count in 10, 150, 600, 1200:
        annotator = generated(real, count)
        with TemporaryDirectory() as folder:
            annotator.save(path := Path(folder, "dictionary"))

            def first(path=path):
                return Annotator.load(path).annotate(image)

            (cold, warm), _ = race(first, partial(annotator.annotate, image), least=2)
            rows.append(
                [count, duration(warm), duration(cold), f"{peak_bytes(first) / 1e6:.0f} MB"]
            )
    headings = ["Concepts", "`annotate`", "`load` and the first `annotate`", "Its peak memory"]
    publish("annotation-scale", markdown(headings, rows))


def training(data):
    (files, categories), _ = corel(data)
    own = [np.array(files)[categories == name] for name in np.unique(categories)]
    blocks = [np.vstack(list(map(scene_blocks, paths))) for paths in own]
    (ours, theirs), _ = race(
        lambda: Annotator().fit(files, categories, progress=False),
        lambda: list(map(fit_mixture, blocks)),
        least=1,
    )
    publish(
        "annotation-training",
        f"`fit` takes {duration(ours)} and the mixtures take {duration(theirs)}, "
        f"a ratio of **{ours / theirs:.2f}**.",
    )


def run(data):
    publish_machine("annotation-machine", "scikit-learn")
    scale()
    if data is None:
        print("Skipped the training times: they need --data.")
    else:
        training(data)
