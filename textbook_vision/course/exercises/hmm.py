"""Checks for the exercises of notebooks 01 to 03. The package itself supplies each answer."""

from dataclasses import replace
from typing import Any

import numpy as np

from textbook_vision import hmm
from textbook_vision.arrays import Floats, log, normalised
from textbook_vision.course.checking import Exercise, Question, tenths
from textbook_vision.emissions import Precomputed
from textbook_vision.examples import seaweed_model
from textbook_vision.hmm.arcs import Arcs


def _transposed() -> Floats:
    model, days = seaweed_model(), ["soggy", "dry"]
    first, second = np.exp(model.emission.log_likelihoods(days))
    return np.asarray(model.transition @ (model.initial * first) * second)


def _forward_step(alpha: Floats, A: Floats, b: Floats) -> Any:
    model = hmm.HMM(normalised(alpha), A, Precomputed(len(A)))
    return alpha.sum() * hmm.forward(model, [None, log(b)]).values[1]


def _days_of_rain(stay: float) -> int:
    A = np.full((3, 3), (1 - stay) / 2) + (3 * stay - 1) / 2 * np.eye(3)
    model = replace(seaweed_model(), transition=A)
    return int((hmm.viterbi(model, ["dry", "dry", "soggy", "dry", "dry"]).states == "rain").sum())


def _costs(n: int, rng: np.random.Generator) -> dict[str, Any]:
    return {"theta": rng.integers(10, size=n) * 1.0, "d": rng.integers(10, size=(n, n)) * 1.0}


def _pair_posteriors(n: int, rng: np.random.Generator) -> dict[str, Any]:
    return {
        "xi": rng.multinomial(5 * n * n, np.full(n * n, n**-2.0), 2).reshape(2, n, n) / (5 * n * n)
    }


def _size_by_bic() -> int:
    days = hmm.sample(seaweed_model(), 200, rng=0).observations
    fits = {n: hmm.fit_hmm(days, n, restarts=2, max_iterations=100).model for n in (1, 2, 3)}
    return min(fits, key=lambda n: hmm.bic(fits[n], days))


two_day_likelihood = Question(
    lambda: np.exp(hmm.log_likelihood(seaweed_model(), ["soggy", "dry"])),
    {
        "You have used A transposed: a_ij leads from row i to column j.": lambda: (
            _transposed().sum()
        ),
        "That is the best path alone; add up all of them.": lambda: two_day_best_path.answer(),
    },
)
forward_step = Exercise(
    _forward_step,
    lambda n, rng: {
        "alpha": tenths(rng, n) / 10,
        "A": tenths(rng, n, n),
        "b": tenths(rng, n, 2)[:, 0],
    },
)
distant_forecast = Question(
    lambda: seaweed_model().chain.stationary(),
    {"That is tomorrow; look further ahead.": lambda: hmm.forecast(seaweed_model(), ["soggy"])[0]},
)

two_day_best_path: Question = Question(
    lambda: np.exp(hmm.viterbi(seaweed_model(), ["soggy", "dry"]).log_probability),
    {"That is the sum over all paths; take the largest.": two_day_likelihood.answer},
)
viterbi_step = Exercise(lambda theta, d: Arcs(d).least_sum(theta[:, None])[:, 0], _costs)
stickiness = Question(lambda: next(p / 100 for p in range(34, 100) if _days_of_rain(p / 100) == 0))

counted_row = Question(
    lambda: hmm.estimate_chain("SSSRSCRRS", states="SCR").transition[0],
    {
        "The last day has no successor, so divide by 4, not 5.": lambda: [0.4, 0.2, 0.2],
        "Those are counts; divide them by their sum.": lambda: [2, 1, 1],
    },
)
transition_update = Exercise(lambda xi: normalised(xi.sum(axis=0)), _pair_posteriors)
most_likely_size = Question(_size_by_bic)
