"""Checks for the exercises of notebooks 08 to 10."""

from dataclasses import replace
from itertools import product
from types import SimpleNamespace
from typing import Any

import numpy as np

from textbook_vision.course.checking import Exercise, Question, tenths
from textbook_vision.examples import ball_on_lawn
from textbook_vision.regions import RegionGraph
from textbook_vision.semantic import genetic, knowledge, merging

SAME_OR_NOT = np.array([[0.45, 0.05], [0.05, 0.45]])


def _false_boundary(P_i: Any, P_j: Any, B: Any) -> Any:
    tables: Any = SimpleNamespace(
        regions=lambda _: np.array([P_i, P_j]), boundaries=lambda _: np.array([B])
    )
    return merging.false_boundary(RegionGraph.from_labels([[1, 2]]), tables)[0]


def _boundary_case(n: int, rng: np.random.Generator) -> dict[str, Any]:
    return {"P_i": tenths(rng, n), "P_j": tenths(rng, n), "B": tenths(rng, n, n) / n}


def _first_is_outvoted(p: float) -> bool:
    P = np.array([[p, 1 - p], [0.35, 0.65], [0.35, 0.65]])
    steps = merging.label_in_turn(
        RegionGraph.from_labels([[1, 2, 3]]), P, np.array([SAME_OR_NOT] * 2)
    )
    return dict(steps)[0] == 1


def _parents(n: int, rng: np.random.Generator) -> dict[str, Any]:
    mother, father = ("".join(rng.choice(["B", "L"], n + 1)) for _ in range(2))
    return {"mother": mother, "father": father, "cut": int(rng.integers(1, n + 1))}


def _children(mother: str, father: str, cut: int) -> list[str]:
    pair = (np.array([list(parent)]) for parent in (mother, father))
    return ["".join(child) for child in genetic.crossover(next(pair), next(pair), np.array([cut]))]


def _living_strings() -> int:
    scene: Any = ball_on_lawn()
    soft = replace(scene, knowledge=replace(scene.knowledge, otherwise=0.1))
    return int((soft.fitness(np.array(list(product((0, 1), repeat=5)))) > 0).sum())


same_label = Question(
    lambda: _false_boundary([0.8, 0.2], [0.6, 0.4], [[0.3, 0.2], [0.2, 0.3]]),
    {"That is P_f; divide it by P_f + P_t.": lambda: 0.168},
)
false_boundary = Exercise(_false_boundary, _boundary_case)
outvoted = Question(lambda: max(p for p in (0.52, 0.58, 0.64, 0.7, 0.76) if _first_is_outvoted(p)))

image_confidence = Question(
    lambda: np.mean([0.9 * np.mean([1 * 0.5, 0 * 0.8]), 0.5 * 1 * 0.9, 0.8 * 0 * 0.9]),
    {"The lawn has two neighbours, so its sum is divided by 2.": lambda: 0.3},
)
crossover = Exercise(_children, _parents)
living_strings = Question(_living_strings)

unary_confidence = Question(
    lambda: knowledge.piecewise_linear(
        np.array([110, 0.9]), np.array([100, 0.5]), np.array([50, 0.2])
    ).prod(),
    {"A confidence never falls below 0.05.": lambda: 0},
)
piecewise_linear = Exercise(
    knowledge.piecewise_linear,
    lambda n, rng: {
        "x": int(rng.integers(4 * n)),
        "y": int(rng.integers(4 * n)),
        "L": int(rng.integers(1, 2 * n)),
    },
)
diluting_specks = Question(
    lambda: next(n for n in range(999) if (7 * 0.9 + n * 0.1) / (7 + n) < 0.46)
)
