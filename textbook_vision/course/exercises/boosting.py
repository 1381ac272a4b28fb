"""Checks for the exercises of notebooks 19 to 21. The package itself supplies each answer."""

from itertools import count
from typing import Any

import numpy as np

from textbook_vision import boosting
from textbook_vision.arrays import Booleans, Floats, normalised
from textbook_vision.boosting.adaboost import reweighted
from textbook_vision.boosting.training import stage_threshold
from textbook_vision.course.checking import Exercise, Question, tenths
from textbook_vision.examples.faces import disc, grace_hopper

II = boosting.integral_image([[3, 1, 4, 1], [5, 9, 2, 6], [5, 3, 5, 8]])


def _rectangle(n: int, rng: np.random.Generator) -> dict[str, Any]:
    (x, right), (y, bottom) = (np.sort(rng.choice(k, 2, replace=False)) for k in (n + 2, n + 1))
    ii = boosting.integral_image(rng.integers(10, size=(n, n + 1)))
    return {"ii": ii, "x": x, "y": y, "width": right - x, "height": bottom - y}


def _next_weights(w: Floats, correct: Booleans) -> Floats:
    return normalised(reweighted(w, correct, error=w[~correct].sum())[0])


def _rounds_to_fit() -> int:
    points, labels = disc()
    fits = (boosting.adaboost(points, labels, rounds).predict(points) for rounds in count(1))
    return next(rounds for rounds, fit in enumerate(fits, start=1) if (fit == labels).all())


def _stages_to_one_percent() -> int:
    windows = boosting.detect(grace_hopper()).windows
    return int((windows < windows[0] / 100).argmax())


def _cost(windows: list[int]) -> float:
    none, entered = np.empty(0, dtype=np.intp), np.array(windows)
    cost = boosting.Detections(none, np.empty(0), none, entered, entered * [2, 10, 50])
    return cost.features_per_window


corner_sum = Question(
    lambda: boosting.rectangle_sum(II, 2, 1, 2, 2),
    {
        "The top left block was taken away twice; add it back.": lambda: (
            II[3, 4] - II[1, 4] - II[3, 2]
        )
    },
)
rectangle_sum = Exercise(boosting.rectangle_sum, _rectangle)
million_features = Question(
    lambda: next(n for n in count(1) if sum(boosting.feature_counts((n, n)).values()) > 10**6)
)

first_vote = Question(
    lambda: boosting.adaboost([[1, 2, 3, 4, 5, 6]], [1, 0, 1, 0, 0, 0], 1).alphas[0],
    {"Start each class with half of the weight, not each example with 1/6.": lambda: np.log(5)},
)
next_weights = Exercise(
    _next_weights, lambda n, rng: {"w": tenths(rng, n), "correct": rng.permutation(n) > 0}
)
rounds_to_fit = Question(_rounds_to_fit)

expected_cost = Question(
    lambda: _cost([100, 40, 10]),
    {"The third stage sees a quarter of 40%, not a quarter of all.": lambda: _cost([100, 40, 25])},
)
highest_threshold = Exercise(
    stage_threshold,
    lambda n, rng: {
        "votes": rng.integers(20, size=n + 1) / 2,
        "d": rng.choice([0.55, 0.7, 0.9, 1]),
    },
)
stages_to_one_percent = Question(_stages_to_one_percent)
