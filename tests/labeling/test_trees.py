import operator
from itertools import combinations, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.hmm.oracle import seeds
from tests.labeling.oracle import problems, solutions
from textbook_vision.examples.office import office_problem
from textbook_vision.labeling import Pairwise, Problem, all_interpretations, best_interpretation


@given(problems(), st.booleans())
def test_the_search_equals_enumeration(problem, look_ahead):
    search = all_interpretations(problem, look_ahead)
    assert (search.solutions, search.complete) == (solutions(problem), True)


@given(problems(), seeds, st.sampled_from([None, 0, 0.7]), st.booleans())
def test_the_best_interpretation_is_the_best_of_all(problem, rng, cost, look_ahead):
    quality = {i: dict(enumerate(rng.normal(size=3))) for i in problem.objects}

    def total(z):
        return sum(-cost if k is None else quality[i][k] for i, k in z.items())

    everything = solutions(problem, discard=cost is not None)
    search = best_interpretation(problem, quality, cost, look_ahead=look_ahead)
    assert len(search.solutions) == bool(everything)
    for z in search.solutions:
        assert z in everything
        assert search.quality == pytest.approx(total(z)) == max(map(total, everything))
        early = best_interpretation(problem, quality, cost, search.quality - 1, look_ahead)
        assert total(early.solutions[0]) >= search.quality - 1 - 1e-9
        assert (early.complete, early.nodes <= search.nodes) == (False, True)


def test_the_printed_office_rules_allow_52_labellings():
    assert len(all_interpretations(office_problem(printed_rules_only=True)).solutions) == 52
    assert len(all_interpretations(office_problem()).solutions) == 1


def test_a_hopeless_search_says_that_it_ran_out():
    pigeons = Problem(range(14), range(13), [Pairwise(combinations(range(14), 2), operator.ne)])
    search = all_interpretations(pigeons, budget=500)
    assert (search.solutions, search.nodes, search.complete) == ([], 500, False)
    assert "budget of 500" in search.reason


def test_a_tree_deeper_than_pythons_recursion_limit():
    chain = Problem(range(1500), "xy", [Pairwise(pairwise(range(1500)), operator.ne)])
    assert len(all_interpretations(chain).solutions) == 2


def test_a_gap_in_the_qualities_is_named():
    with pytest.raises(ValueError, match="'a' as 'y'"):
        best_interpretation(Problem("a", "xy"), {"a": {"x": 1}})
