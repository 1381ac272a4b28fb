"""Checks for the exercises of notebooks 08 to 10."""

from dataclasses import replace
from itertools import count, product
from types import SimpleNamespace
from typing import Any

import numpy as np

from textbook_vision.course.by_hand import Variant, by_hand, in_tenths
from textbook_vision.course.checking import Exercise, Question, tenths
from textbook_vision.examples import ball_on_lawn
from textbook_vision.regions import RegionGraph
from textbook_vision.semantic import genetic, knowledge, merging


def _tables(P: Any, B: Any) -> Any:
    return SimpleNamespace(regions=lambda _: np.array(P), boundaries=lambda _: np.array(B))


def _false_boundary(P_i: Any, P_j: Any, B: Any) -> Any:
    return merging.false_boundary(RegionGraph.from_labels([[1, 2]]), _tables([P_i, P_j], [B]))[0]


@by_hand(p=in_tenths(1, 2, 3, 4, 6, 7, 8, 9), q=in_tenths(2, 3, 4, 6, 7, 8), alike=(0.3, 0.35, 0.4))
def same_label(p: float = 0.8, q: float = 0.6, alike: float = 0.3) -> Variant:
    unlike, agree = 0.5 - alike, p * q + (1 - p) * (1 - q)
    P = _false_boundary([p, 1 - p], [q, 1 - q], [[alike, unlike], [unlike, alike]])
    return Variant(
        f"Two regions believe ({p}, {1 - p:g}) and ({q}, {1 - q:g}). Their boundary's table $B$ "
        f"has {alike} twice on the diagonal and {unlike:g} twice off it. What is the probability "
        "$P$ of (10.41) that the boundary is false?",
        [
            "Fill in the four products, as in the example at the top.",
            "The boundary is false in the two cases where the labels agree.",
        ],
        [
            f"P_f = {alike} * ({p} * {q} + {1 - p:g} * {1 - q:g})",
            f"P_t = {unlike:g} * ({p} * {1 - q:g} + {1 - p:g} * {q})",
            "answer_1 = P_f / (P_f + P_t)",
        ],
        P,
        {
            "That is P_f; divide it by P_f + P_t.": alike * agree,
            "That is the chance that the boundary is true.": 1 - P,
            "You have left out the boundary's table.": agree,
        },
        "Each of the four cases is a product of three numbers.",
    )


false_boundary = Exercise(
    _false_boundary,
    lambda n, rng: {"P_i": tenths(rng, n), "P_j": tenths(rng, n), "B": tenths(rng, n, n) / n},
)


def _greed_fails(p: float) -> bool:
    row = RegionGraph.from_labels([[1, 2, 3]])
    P, B = np.array([[p, 1 - p], [0.35, 0.65], [0.35, 0.65]]), [[[0.45, 0.05], [0.05, 0.45]]] * 2
    greedy = tuple(label for _, label in sorted(merging.label_in_turn(row, P, np.array(B))))
    return greedy != max(
        product((0, 1), repeat=3),
        key=lambda labels: merging.log_objective(row, _tables(P, B), np.array(labels)),
    )


greed_fails = Question(
    lambda: max(p / 100 for p in range(70, 100) if _greed_fails(p / 100)),
    "For each p, compare step 6 with the best of all eight labellings by (10.40).",
    {"There step 6 is right again; give the last p where it is not.": lambda right: right + 0.01},
)


@by_hand(lawn=in_tenths(5, 6, 7, 8, 9), inner=in_tenths(*range(3, 10)), outer=in_tenths(4, 6, 8))
def image_confidence(lawn: float = 0.9, inner: float = 0.5, outer: float = 0.8) -> Variant:
    C, r = np.array([lawn, inner, outer]), np.array([[0, 1, 0], [1, 0, 0], [0, 0, 0]])
    supported, N_A = C * (r @ C), np.array([2, 1, 1])
    return Variant(
        f"A lawn with confidence {lawn} has two neighbours, both called ball, which do not touch "
        f"each other. One, with confidence {inner}, is inside it. The other, with {outer}, lies "
        r"on the image's border and so is inside nothing. What is $C_{\text{image}}$?",
        [
            "r is 1 between the lawn and the first ball, in both directions, and 0 for the second.",
            "Apply (10.46) to each of the three regions. The lawn has N_A = 2.",
        ],
        [
            f"lawn = {lawn} * (1 * {inner} + 0 * {outer}) / 2  # (10.46)",
            f"inner, outer = {inner} * 1 * {lawn}, {outer} * 0 * {lawn}",
            "answer_1 = (lawn + inner + outer) / 3  # (10.47)",
        ],
        np.mean(supported / N_A),
        {
            "The lawn has two neighbours, so its sum is divided by 2.": supported.mean(),
            "That is the sum over the regions; (10.47) is their mean.": np.sum(supported / N_A),
            "A region that scores 0 still counts in N_R.": np.sum(supported / N_A) / 2,
        },
        "Three regions are averaged, and one of them scores 0.",
        sound=inner != outer,
    )


def _parents(n: int, rng: np.random.Generator) -> dict[str, Any]:
    mother, father = ("".join(rng.choice(["B", "L"], n + 1)) for _ in range(2))
    return {"mother": mother, "father": father, "cut": int(rng.integers(1, n + 1))}


def _children(mother: str, father: str, cut: int) -> list[str]:
    pair = (np.array([list(parent)]) for parent in (mother, father))
    return ["".join(child) for child in genetic.crossover(next(pair), next(pair), np.array([cut]))]


crossover = Exercise(_children, _parents)


def _living_strings(otherwise: float) -> int:
    scene: Any = ball_on_lawn()
    soft = replace(scene, knowledge=replace(scene.knowledge, otherwise=otherwise))
    return int((soft.fitness(np.array(list(product((0, 1), repeat=5)))) > 0).sum())


living_strings = Question(
    lambda: _living_strings(0.1),
    "Score all 32 strings with the new Scene, and count those strictly above zero.",
    {
        "That is the old scene; replace returns a changed copy.": lambda _: _living_strings(0),
        "Some strings still score exactly 0. Which?": lambda _: 2**5,
    },
)


def _confidence(x: Any, y: Any, L: Any) -> Any:
    return knowledge.piecewise_linear(np.array(x), np.array(y), np.array(L)).prod(axis=-1)


@by_hand(
    usual=(100, 150, 200, 300),
    off=(-40, -35, -30, -25, -20, 20, 25, 30, 35, 40),
    L=(50, 80, 100),
    compactness=in_tenths(1, 2, 8, 9),
)
def unary_confidence(
    usual: int = 100, off: int = 30, L: int = 50, compactness: float = 0.9
) -> Variant:
    confidence = _confidence([usual + off, compactness], [usual, 0.5], [L, 0.2])
    by_area = confidence / 0.05
    return Variant(
        f"A label expects area {usual} with $L = {L}$, and compactness 0.5 with $L = 0.2$. What "
        f"confidence does (10.52) give a region of area {usual + off} and compactness "
        f"{compactness}?",
        ["Apply (G2) to each property, then multiply.", "One of the two is beyond its limit."],
        [
            f"by_area = 1 - 0.95 * {abs(off)} / {L}",
            f"by_compactness = 0.05  # the floor, since {abs(compactness - 0.5):g} is beyond L",
            "answer_1 = by_area * by_compactness",
        ],
        confidence,
        {
            "A confidence never falls below 0.05.": 0.0,
            "The line falls by 0.95 over the distance L, not by 1.": (1 - abs(off) / L) * 0.05,
            "Properties multiply; they are not averaged.": (by_area + 0.05) / 2,
        },
        "Use the distance from the expected value, whichever side it is on.",
    )


label_confidences = Exercise(
    _confidence,
    lambda n, rng: {
        "x": rng.integers(10, size=2 + n // 4),
        "y": rng.integers(10, size=(n, 2 + n // 4)),
        "L": rng.choice([2, 5, 10], size=(n, 2 + n // 4)),
    },
)
diluting_specks = Question(
    lambda: next(n for n in count() if (7 * 0.9 + n * 0.1) / (7 + n) < 0.46),
    "Every region counts once in the mean, however small it is.",
    {"With that many the perfect labelling still wins, just.": lambda right: right - 1},
)
