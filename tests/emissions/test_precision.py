import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import multivariate_normal

from textbook_vision.emissions import Gaussian

SIGMA = np.array([[2.0, 0.6], [0.6, 0.5]])


@pytest.mark.parametrize("offset", [0, 1e9])
@pytest.mark.parametrize("apart", [1, 500, 1e4, 1e12])
def test_states_keep_their_digits_however_far_apart_they_are(apart, offset):
    means = offset + np.array([[0.1, 0.2], [apart, -apart]])
    x = (means[:, None] + np.random.default_rng(0).normal(size=(5, 2))).reshape(-1, 2)
    expected = [multivariate_normal(cov=SIGMA).logpdf(x - mean) for mean in means]
    assert_allclose(Gaussian(means, [SIGMA] * 2).log_likelihoods(x).T, expected, rtol=1e-11)
