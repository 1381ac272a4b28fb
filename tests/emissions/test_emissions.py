import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import optimize, stats

from tests.hmm.oracle import seeds, table
from textbook_vision.emissions import Bernoulli, Categorical, Gaussian, GaussianMixture, Poisson


def covariances(rng, *shape):
    roots = rng.normal(size=(*shape, shape[-1]))
    return roots @ roots.swapaxes(-1, -2) + 0.2 * np.eye(shape[-1])


def with_gaps(x, rng):
    return np.where(rng.random(x.shape) < 0.3, np.nan, x)


def log_normal(x, mu, sigma):
    seen = ~np.isnan(x)
    return (
        stats.multivariate_normal(mu[seen], sigma[seen][:, seen]).logpdf(x[seen])
        if seen.any()
        else 0
    )


@given(seeds, st.integers(1, 3), st.integers(1, 4), st.booleans())
def test_gaussian_densities_and_their_marginals(rng, n, d, diagonal):
    mu, sigma = 1e5 + rng.normal(size=(n, d)), covariances(rng, n, d)
    model = Gaussian(mu, np.diagonal(sigma, 0, 1, 2) if diagonal else sigma)
    sigma = sigma * np.eye(d) if diagonal else sigma
    whole = 1e5 + rng.normal(size=(5, d))
    for x in whole, with_gaps(whole, rng):
        expected = [[log_normal(row, mu[j], sigma[j]) for j in range(n)] for row in x]
        assert_allclose(model.log_likelihoods(x), expected, atol=1e-9)


@given(seeds)
def test_a_mixture_is_the_weighted_sum_of_its_components(rng):
    w, mu, sigma = table(rng, 2, 3), rng.normal(size=(2, 3, 2)), covariances(rng, 2, 3, 2)
    x = with_gaps(rng.normal(size=(4, 2)), rng)
    parts = np.array([[log_normal(row, mu[i], sigma[i]) for i in np.ndindex(2, 3)] for row in x])
    expected = (w * np.exp(parts).reshape(4, 2, 3)).sum(axis=2)
    assert_allclose(np.exp(GaussianMixture(w, mu, sigma).log_likelihoods(x)), expected, 1e-9)


@given(seeds)
def test_counts_against_scipy_with_certain_outcomes_and_gaps(rng):
    p, rates = rng.choice([0, 0.2, 0.7, 1], (2, 3)), rng.choice([0, 0.5, 4], (2, 3))
    x = with_gaps(rng.integers(2, size=(6, 3)), rng)
    expected = np.nansum(stats.bernoulli.logpmf(x[:, None], p), axis=2)
    assert_allclose(Bernoulli(p).log_likelihoods(x), expected, atol=1e-12)
    expected = np.nansum(stats.poisson.logpmf(3 * x[:, None], rates), axis=2)
    assert_allclose(Poisson(rates).log_likelihoods(3 * x), expected, atol=1e-12)


@given(seeds)
def test_the_m_step_is_the_weighted_mean_and_covariance(rng):
    x, gamma = rng.normal(size=(12, 3)), rng.uniform(0.1, 1, (2, 12))
    start = Gaussian(rng.normal(size=(2, 3)), covariances(rng, 2, 3))
    free, held = start.reestimate(x, gamma), start.reestimate(x, gamma, fixed=["means"])
    binary = Bernoulli.blank(x, 2).reestimate(1.0 * (x > 0), gamma)
    for j, weights in enumerate(gamma):
        assert_allclose(free.means[j], np.average(x, 0, weights))
        assert_allclose(free.covariances[j], np.cov(x.T, aweights=weights, ddof=0), atol=1e-12)
        about_old_mean = [np.outer(row, row) for row in x - start.means[j]]
        assert_allclose(held.covariances[j], np.average(about_old_mean, 0, weights), atol=1e-12)
        assert_allclose(binary.probabilities[j], np.average(x > 0, 0, weights))


def test_em_with_missing_entries_reaches_the_maximum_that_an_optimiser_finds():
    rng = np.random.default_rng(0)
    x = with_gaps(rng.multivariate_normal([1, -2], [[2, 1], [1, 1]], 40), rng)

    def loss(v):
        root = np.array([[v[2], 0], [v[3], v[4]]])
        return -Gaussian([v[:2]], [root @ root.T]).log_likelihoods(x).sum()

    model = Gaussian.blank(x, 1)
    for _ in range(100):
        model = model.reestimate(x, np.ones((1, 40)))
    best = optimize.minimize(loss, [1, -2, 1, 0.5, 1]).fun
    assert -model.log_likelihoods(x).sum() == pytest.approx(best, abs=1e-6)


def test_a_grid_of_states_gives_a_grid_of_observations():
    states = np.array([[0, 1, 1], [1, 0, 0]])
    assert Categorical(np.eye(2), "ab").sample(states).tolist() == [list("abb"), list("baa")]
    far = Gaussian([[0, 0], [100, 100]], np.ones((2, 2))).sample(states, rng=0)
    assert ((far > 50) == states[..., None]).all()
