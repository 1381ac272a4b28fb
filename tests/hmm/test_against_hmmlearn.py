import numpy as np
import pytest
from numpy.testing import assert_allclose

from benchmarks.hmm_speed import peer, random_model
from textbook_vision import hmm
from textbook_vision.emissions import Gaussian, Poisson


@pytest.mark.parametrize("lengths", [[900], [1, 3, 7, 250, 400]])
@pytest.mark.parametrize("kind", ["categorical", "full", "diagonal", "poisson"])
def test_agreement_to_1e_8(kind, lengths):
    rng = np.random.default_rng(0)
    model = random_model(kind, 4, rng)
    others = {
        "diagonal": Gaussian(rng.normal(size=(4, 3)), rng.uniform(0.5, 2, (4, 3))),
        "poisson": Poisson(rng.uniform(1, 9, (4, 2))),
    }
    model = hmm.HMM(model.initial, model.transition, others.get(kind, model.emission))
    data = hmm.Sequences(hmm.sample(model, length, rng).observations for length in lengths)
    X, twin = np.concatenate(data.items).reshape(sum(lengths), -1), peer(model, "log")

    def same(ours, theirs):
        assert_allclose(ours, theirs, rtol=0, atol=1e-8)

    same(hmm.log_likelihood(model, data).sum(), twin.score(X, lengths))
    same(np.vstack(hmm.posteriors(model, data)), twin.predict_proba(X, lengths))
    same(sum(p.log_probability for p in hmm.viterbi(model, data)), twin.decode(X, lengths)[0])
    same(hmm.aic(model, data), twin.aic(X, lengths))
    same(hmm.bic(model, data), twin.bic(X, lengths))

    fit, twin = hmm.baum_welch(model, data, max_iterations=3, tolerance=0), twin.fit(X, lengths)
    same(fit.history[:-1], twin.monitor_.history)
    same(fit.model.initial, twin.startprob_)
    same(fit.model.transition, twin.transmat_)
    names = {
        "probabilities": "emissionprob_",
        "rates": "lambdas_",
        "means": "means_",
        "sigma": "covars_",
    }
    for ours, theirs in names.items():
        if hasattr(fit.model.emission, ours):
            same(getattr(fit.model.emission, ours), getattr(twin, theirs))
