"""One concept of a dictionary: a multiresolution HMM of its pictures, and the words for it."""

import hashlib
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from textbook_vision import hmm2d
from textbook_vision.arrays import Floats
from textbook_vision.features.scenes import alip_pyramid, scene_pyramid
from textbook_vision.images import ImageLike, named, read_image
from textbook_vision.tasks.unsupervised import mixture_as_mesh

ITERATIONS, FLOOR = 5, 1e-3


class Recipe(NamedTuple):
    """A pyramid of features, the states at each resolution, and how the model learns."""

    pyramid: Callable[[ImageLike], list[Floats]]
    states: tuple[int, ...]
    learn: Callable[..., hmm2d.Fit[hmm2d.MHMM]] | None  # None leaves the blocks independent


RECIPES = {
    "scenes": Recipe(scene_pyramid, (4, 8), hmm2d.em),
    "independent": Recipe(scene_pyramid, (4, 8), None),
    "slides": Recipe(alip_pyramid, (3, 5, 6), hmm2d.viterbi_training),
}


@dataclass(frozen=True, eq=False)
class Concept:
    """A category's name, the model of its pictures, and its description."""

    name: Any
    model: hmm2d.MHMM
    words: tuple[str, ...] = ()


class Outcome(NamedTuple):
    """The concept, or None if no image could be read, and what was wrong with any image."""

    concept: Concept | None
    problems: list[str]


def learn_concept(name: Any, images: Sequence[ImageLike], method: str, seed: int) -> Outcome:
    """Read a category's images one by one, and fit its model. A worker runs this."""
    recipe, pyramids, problems = RECIPES[method], [], []
    for k, image in enumerate(images):
        try:
            pyramids.append(recipe.pyramid(image))
        except (OSError, ValueError) as error:
            problems.append(f"{named(image, f'image {k} of {name!r}')} was skipped: {error}")
    if not pyramids:
        return Outcome(None, [*problems, f"{name!r} has no readable image, and was left out"])
    return Outcome(Concept(name, fit_model(pyramids, recipe, seed)), problems)


def fit_model(pyramids: list[list[Floats]], recipe: Recipe, seed: int) -> hmm2d.MHMM:
    """The MHMM of one category. It depends on no other, so categories can be learned apart."""
    if recipe.learn is None:
        return independent_model(pyramids, recipe.states, np.random.default_rng(seed))
    start = hmm2d.initial_multiresolution(pyramids, recipe.states, floor=FLOOR, rng=seed)
    model: hmm2d.MHMM = recipe.learn(start, pyramids, max_iterations=ITERATIONS).model
    return model


def independent_model(
    pyramids: list[list[Floats]], states: Sequence[int], rng: np.random.Generator
) -> hmm2d.MHMM:
    """A mixture at each resolution, written as an MHMM that ignores neighbours and parents."""
    meshes = [
        mixture_as_mesh(np.vstack([u.reshape(-1, u.shape[2]) for u in grids])[None], M, rng, FLOOR)
        for grids, M in zip(zip(*pyramids, strict=True), states, strict=True)
    ]
    finer = [
        hmm2d.Resolution([mesh.transition] * parents, mesh.emission)
        for parents, mesh in zip(states, meshes[1:], strict=False)
    ]
    return hmm2d.MHMM(meshes[0], finer)


def fingerprint(name: Any, images: Sequence[ImageLike], method: str, seed: int) -> str:
    """A file name that changes if anything changes that `learn_concept` would use."""
    digest = hashlib.sha256(repr((name, method, RECIPES[method].states, seed)).encode())
    for image in images:
        try:
            if isinstance(image, str | os.PathLike):
                digest.update(Path(image).read_bytes())
            else:
                picture = read_image(image)
                digest.update(repr(picture.shape).encode() + picture.tobytes())
        except (OSError, ValueError):
            continue  # learning skips it too, and says why
    return f"{digest.hexdigest()[:32]}.npz"
