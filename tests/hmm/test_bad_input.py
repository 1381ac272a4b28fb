import numpy as np
import pytest

from textbook_vision import hmm
from textbook_vision.emissions import (
    Bernoulli,
    Categorical,
    Gaussian,
    GaussianMixture,
    Poisson,
    Precomputed,
)
from textbook_vision.examples import seaweed_model
from textbook_vision.hmm import HMM, Sequences

SEAWEED, COIN = seaweed_model(), Categorical([[0.5, 0.5], [0.1, 0.9]])
PI, A = [0.5, 0.5], [[0.9, 0.1], [0.3, 0.7]]
PLANE = Gaussian([[0, 0], [1, 1]], [[1, 1], [1, 1]])


def score(emission, y):
    return hmm.log_likelihood(HMM(PI, A, emission), y)


FAULTS = {
    r"pass its .model": lambda: hmm.viterbi(hmm.baum_welch(SEAWEED, [0]), [0]),
    r"initial sums to 0.9, not 1; divide": lambda: HMM([0.5, 0.4], A, COIN),
    r"transition\[1\] sums to 1.1": lambda: HMM(PI, [[1, 0], [0.5, 0.6]], COIN),
    r"np.transpose\(transition\)": lambda: HMM(PI, np.transpose(A), COIN),
    r"np.transpose\(probabilities\)": lambda: Categorical(SEAWEED.emission.probabilities.T),
    r"transition\[0, 1\] is -0.5": lambda: HMM(PI, [[1.5, -0.5], PI], COIN),
    r"initial\[0\] is inf": lambda: HMM([np.inf, 0], A, COIN),
    r"transition has shape \(1, 2\)": lambda: HMM(PI, [PI], COIN),
    r"transition must be numbers, in rows of equal length": lambda: HMM(PI, [PI, [1]], COIN),
    r"initial has shape \(3,\)": lambda: HMM([1, 0, 0], A, COIN),
    r"emission has 3 states": lambda: HMM(PI, A, SEAWEED.emission),
    r"Categorical\(B\)": lambda: HMM(PI, A, A),
    r"states has 1 names": lambda: HMM(PI, A, COIN, ["a"]),
    r"symbols repeats a name": lambda: Categorical(A, ["a", "a"]),
    r"observations is empty": lambda: score(COIN, []),
    r"observations\[1\] is empty": lambda: score(COIN, Sequences([[0], []])),
    r"Sequences is empty": lambda: Sequences([]),
    r"observations must be a list": lambda: score(COIN, 1),
    r"observations\[2\] is -1; use one of 0 to 1": lambda: score(COIN, np.array([0, 1, -1])),
    r"observations\[0\] is 2": lambda: score(COIN, np.array([2])),
    r"observations\[0\] is 0.5": lambda: score(COIN, [0.5]),
    r"observations\[1\] is 'wet'; use one of 'dry'": lambda: hmm.viterbi(SEAWEED, ["dry", "wet"]),
    r"sequence 1: observations\[0\] is 7": lambda: score(COIN, Sequences([[0, 1], [7]])),
    r"wrap several sequences in Sequences": lambda: score(COIN, [[0, 1], [1]]),
    r"observations\[1, 0\] is inf": lambda: score(PLANE, [[0, 0], [np.inf, 0]]),
    r"must be \[steps, 2\]": lambda: score(PLANE, [0, 0]),
    r"Poisson needs a whole number": lambda: score(Poisson([1, 2]), [1.5]),
    r"Bernoulli needs 0 or 1": lambda: score(Bernoulli([0.1, 0.2]), [255]),
    r"NaN for every state": lambda: score(Precomputed(2), [[0, np.nan]]),
    r"rates\[0\] is -1": lambda: Poisson([-1]),
    r"covariances\[0\] is not positive definite": lambda: Gaussian([[0, 0]], [[[1, 2], [2, 1]]]),
    r"covariances\[0\] is not symmetric": lambda: Gaussian([[0, 0]], [[[1, 0.5], [0, 1]]]),
    r"covariances has shape \(3,\)": lambda: Gaussian([0, 1], [1, 1, 1]),
    r"means has shape \(1, 3\)": lambda: GaussianMixture([PI], [[0, 1, 2]], [[1, 1]]),
    r"fixed is 'means'; choose from": lambda: hmm.baum_welch(SEAWEED, [0], fixed=["means"]),
    r"max_iterations is -1": lambda: hmm.baum_welch(SEAWEED, [0], max_iterations=-1),
    r"pseudocount is -1": lambda: hmm.baum_welch(SEAWEED, [0], pseudocount=-1),
    r"all missing": lambda: hmm.fit_hmm([np.nan] * 3, 2, Gaussian),
    r"pass emission=Gaussian": lambda: hmm.fit_hmm([0.31, 1.7, 2.2], 2),
    r"length is 0": lambda: hmm.sample(SEAWEED, 0),
}


@pytest.mark.parametrize("message", FAULTS)
def test_the_error_names_the_argument_and_the_fix(message):
    with pytest.raises((ValueError, TypeError), match=message):
        FAULTS[message]()


def test_a_model_is_a_read_only_copy():
    mine = np.array(A)
    model = HMM(PI, mine, COIN)
    mine[0] = 0
    assert model.transition.tolist() == A
    with pytest.raises(ValueError, match="read-only"):
        model.transition[0, 0] = 1


def test_numbers_as_symbols_are_names_and_never_indices():
    die = Categorical([[0.25, 0.75]], symbols=[1, 2])
    assert np.exp(die.log_likelihoods(np.array([1]))).item() == pytest.approx(0.25)
    with pytest.raises(ValueError, match="is 0"):
        die.log_likelihoods(np.array([0]))
