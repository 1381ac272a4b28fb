"""Checks for the exercises of notebooks 04 to 07."""

import operator
from itertools import product
from typing import Any

import numpy as np

from textbook_vision.course.checking import Exercise, Question, tenths
from textbook_vision.examples import ball_image, office_image
from textbook_vision.examples.office import ADDED_RULES, LABELS, PRINTED_RULES
from textbook_vision.labeling import (
    Pairwise,
    Problem,
    Unary,
    all_interpretations,
    discrete_relaxation,
    probabilistic_relaxation,
    scene_problem,
)
from textbook_vision.regions import RegionGraph


def _ascending(top: int) -> Problem:
    return Problem("abc", range(1, top + 1), [Pairwise([("a", "b"), ("b", "c")], operator.lt)])


def _office(rules: Any) -> Problem:
    return scene_problem(RegionGraph.from_labels(office_image()), LABELS, rules)


def _needed_rules() -> int:
    rules = PRINTED_RULES + ADDED_RULES
    without = (_office(rule for rule in rules if rule is not left_out) for left_out in rules)
    return sum(discrete_relaxation(problem).outcome != "unique" for problem in without)


def _supported(mine: set[int], theirs: set[int], allowed: set[tuple[int, int]]) -> set[Any]:
    fits = Pairwise([("i", "j")], lambda a, b: (a, b) in allowed)
    problem = Problem("ij", range(6), [Unary("i", mine), Unary("j", theirs), fits])
    return set(discrete_relaxation(problem, "parallel").labels["i"])


def _label_sets(n: int, rng: np.random.Generator) -> dict[str, Any]:
    mine, theirs = (set(rng.integers(n, size=n).tolist()) for _ in range(2))
    return {
        "mine": mine,
        "theirs": theirs,
        "allowed": {p for p in product(range(n), repeat=2) if rng.random() < 0.4},
    }


def _step(P: Any, r: Any, c: Any) -> Any:
    return probabilistic_relaxation(P, r, c, max_iterations=1).probabilities


def _update(r: Any) -> Any:
    return _step([[0.5, 0.5], [0.8, 0.2]], r, [[0, 1], [1, 0]])[0]


def _holds_out(p: float) -> bool:
    row = [[[0.9, 0.1], [1 - p, p], [0.9, 0.1]]]
    return bool(probabilistic_relaxation(row, [[0.8, 0.2], [0.2, 0.8]], decay=1).labels[0, 1])


def _bound(q: Any, chosen: list[int]) -> Any:
    completions = product(range(q.shape[1]), repeat=len(q) - len(chosen))
    return max(q[range(len(q)), [*chosen, *rest]].sum() for rest in completions)


def _merge_case(n: int, rng: np.random.Generator) -> dict[str, Any]:
    edges = RegionGraph.from_labels(
        np.append([1, 2], rng.integers(1, n + 2, 2 * n - 2)).reshape(2, n)
    ).edges
    i, j = rng.permutation(edges[rng.integers(len(edges))]).tolist()
    return {"edges": set(edges), "i": i, "j": j}


def _merged_edges(edges: set[tuple[int, int]], i: int, j: int) -> set[tuple[int, int]]:
    """Draw each edge as two pixels, in rows kept apart by a region 0, and merge in that picture."""
    rows = [row for edge in edges for row in (edge, (0, 0))]
    return {edge for edge in RegionGraph.from_labels(rows).merge(i, j).edges if 0 not in edge}


def _roundest_merge() -> tuple[int, int]:
    graph = RegionGraph.from_labels(ball_image()[1])
    return max(graph.edges, key=lambda e: graph.merge(*e).compactness[graph.index_of(e[0])])


middle_labels = Question(
    lambda: set(discrete_relaxation(_ascending(4)).labels["b"]),
    {"That has support from a; now ask c.": lambda: {2, 3, 4}},
)
supported = Exercise(_supported, _label_sets)
needed_rules = Question(_needed_rules)

one_update = Question(
    lambda: _update([[0.9, 0.4], [0.1, 0.6]]),
    {"You have used r transposed.": lambda: _update([[0.9, 0.1], [0.4, 0.6]])},
)
relaxation_step = Exercise(
    _step,
    lambda n, rng: {
        "P": tenths(rng, n, 2),
        "r": rng.integers(1, 5, (2, 2)),
        "c": tenths(rng, n, n),
    },
)
holding_out = Question(lambda: next(p for p in (0.65, 0.75, 0.85, 0.95) if _holds_out(p)))

nodes_visited = Question(lambda: all_interpretations(_ascending(3), look_ahead=False).nodes)
bound = Exercise(
    _bound,
    lambda n, rng: {
        "q": rng.integers(10, size=(n, 2)),
        "chosen": rng.integers(2, size=rng.integers(n)).tolist(),
    },
)
fewest_labellings = Question(
    lambda: min(
        len(all_interpretations(_office([*PRINTED_RULES, r])).solutions) for r in ADDED_RULES
    )
)

junctions_left = Question(
    lambda: len(
        RegionGraph.from_labels([[1, 1, 2], [4, 3, 2], [4, 3, 3]]).dual.merge(1, 3).junctions
    )
)
merge_edges = Exercise(_merged_edges, _merge_case)
roundest_merge = Question(_roundest_merge)
