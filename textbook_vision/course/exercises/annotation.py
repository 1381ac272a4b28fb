"""Checks for the exercises of notebook 18. The package itself supplies each answer."""

from itertools import count

import numpy as np

from textbook_vision.course.checking import Exercise, Question
from textbook_vision.tasks.words import chance_of


def _case(size: int, rng: np.random.Generator) -> dict[str, int]:
    k, m = rng.integers(1, size + 1, 2).tolist()
    return {"j": int(rng.integers(1, k + 1)), "k": k, "m": m, "n": 2 * size}


chance_of_one = Question(
    lambda: chance_of(1, 2, 2, 8),
    {"That is exactly one; add the chance of both.": lambda: 12 / 28},
)
tail = Exercise(chance_of, _case)
commonest_lone_word = Question(
    lambda: next(m for m in count() if chance_of(1, 5, m + 1, 600) > 0.05)
)
