"""A learner's own table gives what plain lists give."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from textbook_vision.emissions import Bernoulli, Gaussian
from textbook_vision.examples import seaweed_model
from textbook_vision.hmm import Sequences, estimate_hmm, fit_hmm, log_likelihood, viterbi

WEED = ["dry", "dryish", "soggy", "soggy", None, "dry"]
STATES = list("aabbab")


@pytest.mark.parametrize(
    "column",
    [
        np.array(WEED, dtype=object),
        pd.Series(WEED, index=[5, 4, 3, 9, 8, 7]),
        pd.Series(WEED, dtype="category"),
        pd.Series(WEED, dtype="string"),
        pd.DataFrame({"weed": WEED}),
    ],
)
def test_named_observations(column):
    model = seaweed_model()
    assert viterbi(model, column).states.tolist() == viterbi(model, WEED).states.tolist()
    assert fit_hmm(column, 2, restarts=1).history[-1] == fit_hmm(WEED, 2, restarts=1).history[-1]
    assert estimate_hmm(pd.Series(STATES), column).emission.symbols == ("dry", "dryish", "soggy")


def test_one_sequence_for_each_group():
    table, model = pd.DataFrame({"beach": [1, 1, 2, 2, 2, 2], "weed": WEED}), seaweed_model()
    expected = [log_likelihood(model, WEED[:2]), log_likelihood(model, WEED[2:])]
    found = log_likelihood(model, Sequences(table.groupby("beach")["weed"]))
    assert found == pytest.approx(expected)


@pytest.mark.parametrize(("emission", "kind"), [(Gaussian, "Int64"), (Bernoulli, "boolean")])
def test_several_columns_with_gaps(emission, kind):
    rows = [[1, 0], [0, 1], [1, 1], [0, 0], [None, None], [1, 0]]
    table = pd.DataFrame(rows, dtype="Int64").astype(kind)
    ours, plain = (estimate_hmm(STATES, x, emission) for x in (table, rows))
    assert_array_equal(log_likelihood(ours, table), log_likelihood(plain, rows))


def test_a_column_that_is_no_measurement_is_named():
    table = pd.DataFrame({"day": pd.date_range("2020", periods=6), "x": range(6), "weed": WEED})
    with pytest.raises(ValueError, match=r"\['day'\] holds dates"):
        fit_hmm(table, 2, Gaussian)
    with pytest.raises(ValueError, match=r"\['weed'\] must be numbers"):
        fit_hmm(table[["x", "weed"]], 2, Gaussian)
    with pytest.raises(ValueError, match="one column"):
        fit_hmm(table, 2)
