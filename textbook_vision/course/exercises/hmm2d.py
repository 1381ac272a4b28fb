"""Checks for the exercises of notebooks 11 to 17. The package itself supplies each answer."""

from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np

from textbook_vision import features, hmm2d
from textbook_vision.arrays import Floats, Integers, log
from textbook_vision.course.checking import Exercise, Question, tenths
from textbook_vision.emissions import Gaussian, Precomputed
from textbook_vision.examples import gaussian_source, ink_model, ink_pyramid_model
from textbook_vision.features.context import widened
from textbook_vision.hmm2d.learning import map_counts
from textbook_vision.hmm2d.multiresolution import best_corner
from textbook_vision.hmm2d.n_best import rank_pairs
from textbook_vision.hmm2d.propagation import outer

SEEN = [["dark", "light"], ["dark", "dark"]]


def _joint(model: hmm2d.HMM2D) -> Any:
    return np.exp(hmm2d.log_joint(model, [[1, 0], [1, 1]], SEEN))


def _mesh_probability(a: Floats, s: Integers) -> Any:
    M = a.shape[2]
    return np.exp(hmm2d.log_joint(hmm2d.HMM2D(a, Precomputed(M)), s, np.zeros((*s.shape, M))))


def _largest_square() -> int:
    model = hmm2d.HMM2D(hmm2d.copying_transition(5, 0.8), Precomputed(5))
    for side in count(1):
        try:
            hmm2d.exact_viterbi_steps(model, np.zeros((side, side, 5)))
        except ValueError:
            break
    return side - 1


def _least_sufficient_n() -> int:
    model = gaussian_source()
    u = hmm2d.sample(model, (6, 6), rng=0).features
    exact = hmm2d.exact_viterbi(model, u).states
    return next(n for n in count(1) if (hmm2d.n_best_viterbi(model, u, n).states == exact).all())


def _reach_of_a_known_block() -> int:
    model = hmm2d.HMM2D(hmm2d.copying_transition(2, 0.9), Precomputed(2))
    beliefs = hmm2d.belief_propagation(model, np.zeros((1, 30, 2)), [[1] + [-1] * 29])
    return int((beliefs.posteriors[0, 1:, 1] > 0.6).sum())


def _learned_variance() -> Any:
    u = hmm2d.sample(gaussian_source(), (48, 48), rng=0).features
    fit = hmm2d.viterbi_training(gaussian_source(), [u], n=1, max_iterations=1)
    return fit.model.emission.covariances[1, 0, 0]


def _dark_children_needed() -> int:
    for k in count():
        children = np.reshape(["dark"] * k + ["light"] * (4 - k), (2, 2))
        if hmm2d.multiresolution_viterbi(ink_pyramid_model(), [[["light"]], children]).states[0]:
            break
    return k


def _responsibilities(w: Floats, b: Floats) -> Floats:
    M = len(w)
    mixture = hmm2d.HMM2D(np.broadcast_to(w, (M + 1, M + 1, M)), Precomputed(M))
    return np.asarray(hmm2d.exact_posteriors(mixture, log(b)[None]).L[0])


def _stickiness_that_erases() -> float:
    u, emission = np.pad([[3.0]], 2), Gaussian([0, 3], [1, 1])
    for p in np.arange(50, 100) / 100:
        model = hmm2d.HMM2D(hmm2d.copying_transition(2, p), emission)
        if not hmm2d.exact_viterbi(model, u).states.any():
            break
    return float(p)


def _case_of_a_map(n: int, rng: np.random.Generator) -> dict[str, Any]:
    return {"a": tenths(rng, 3, 3, 2), "s": rng.integers(2, size=(2, min(n, 3)))}


joint_of_a_map = Question(
    lambda: _joint(ink_model()),
    {
        "You have swapped above and left.": lambda: _joint(
            replace(ink_model(), transition=ink_model().transition.swapaxes(0, 1))
        ),
        "That is P(s); multiply by the four b.": lambda: _joint(ink_model()) / 0.7**4,
    },
)
mesh_probability = Exercise(_mesh_probability, _case_of_a_map)
largest_square = Question(_largest_square)

pairs_to_try = Question(
    lambda: len(rank_pairs(6, 4, 6)[0]), {"That is all pairs; (M6) needs fewer.": lambda: 24}
)
best_sums = Exercise(
    lambda log_b, n: hmm2d.n_best_sequences(log_b[None], n).log_b[0],
    lambda size, rng: {"log_b": -1.0 * rng.integers(10, size=(size, 3)), "n": size + 1},
)
least_sufficient_n = Question(_least_sufficient_n)

belief_in_ink = Question(
    lambda: hmm2d.exact_posteriors(ink_model(), [["dark"], ["light"]]).L[0, 0, 1],
    {
        "That is for a row; here the second block is below.": lambda: hmm2d.exact_posteriors(
            ink_model(), [["dark", "light"]]
        ).L[0, 0, 1]
    },
)
message_to_own_block = Exercise(
    lambda a, m, n: a.reshape(-1, a.shape[2]).T @ outer(m[:, None], n[:, None])[:, 0],
    lambda k, rng: {"a": tenths(rng, k, k, k), "m": tenths(rng, k), "n": tenths(rng, k)},
)
reach_of_a_known_block = Question(_reach_of_a_known_block)

weighted_mean = Question(
    lambda: (
        Gaussian([0], [1]).reestimate(np.c_[[1.0, 2, 6]], np.array([[0.2, 0.8, 1]])).means.item()
    ),
    {"Divide by the sum of the weights, not by 3.": lambda: 7.8 / 3},
)
count_triples = Exercise(
    lambda s, M: map_counts([s], [M])[1][0],
    lambda n, rng: {"s": rng.integers(2, size=(2, n)), "M": 2},
)
learned_variance = Question(_learned_variance)

family_probability = Question(
    lambda: (
        np.exp(
            hmm2d.pyramid_log_joint(
                ink_pyramid_model(), [[[1]], [[1, 0], [1, 1]]], [[["dark"]], SEEN]
            )
        )
        / (0.5 * 0.7**5)
    )
)
corner_maximum = Exercise(
    lambda table, log_b: best_corner(table, log_b[:, None])[:, :, 0],
    lambda n, rng: {
        "table": -1.0 * rng.integers(10, size=(n, n, n)),
        "log_b": -1.0 * rng.integers(10, size=n),
    },
)
dark_children_needed = Question(_dark_children_needed)

first_dct_feature = Question(
    lambda: features.dct_features(np.tile([0, 0, 1, 1.0], (4, 1)))[0, 0, 0],
    {"That is the mean; D[0, 0] is the sum over 4.": lambda: 0.5},
)
widening_step = Exercise(
    lambda x, spacing: widened(x[None, None], spacing)[0, 0, spacing:-spacing],
    lambda n, rng: {"x": 4.0 * rng.integers(5, size=n + 3), "spacing": 1 + n // 4},
)
blocks_within_reach = Question(
    lambda: np.count_nonzero(widened(widened(widened(np.eye(1, 41, 20)[None], 1), 2), 4))
)

responsibility = Question(
    lambda: _responsibilities(np.array([0.8, 0.2]), np.array([[0.1, 0.6]]))[0, 1],
    {"You have left out the weights.": lambda: 6 / 7},
)
responsibilities = Exercise(
    _responsibilities, lambda n, rng: {"w": tenths(rng, n), "b": tenths(rng, 2, n)}
)
stickiness_that_erases = Question(_stickiness_that_erases)
