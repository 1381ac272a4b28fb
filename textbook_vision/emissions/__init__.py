"""Emission models b_j(y) = P(y | state j), shared by the 1-D and 2-D hidden Markov models."""

from textbook_vision.emissions.base import Emission
from textbook_vision.emissions.categorical import Categorical
from textbook_vision.emissions.counts import Bernoulli, Poisson
from textbook_vision.emissions.gaussian import Gaussian
from textbook_vision.emissions.mixture import GaussianMixture
from textbook_vision.emissions.precomputed import Precomputed

__all__ = [
    "Bernoulli",
    "Categorical",
    "Emission",
    "Gaussian",
    "GaussianMixture",
    "Poisson",
    "Precomputed",
]
