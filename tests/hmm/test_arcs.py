import numpy as np
from hypothesis import given

from tests.hmm.oracle import seeds
from textbook_vision.hmm.arcs import LaneArcs


@given(seeds)
def test_arcs_that_differ_by_lane_against_plain_loops(rng):
    cost, theta = rng.random((3, 3, 4)), rng.random((3, 5))
    kind, target = rng.integers(4, size=5), rng.integers(3, size=5)
    least, into = LaneArcs(cost, kind).least_sum(theta), LaneArcs(cost, kind).into(target)
    for i, lane in np.ndindex(3, 5):
        assert least[i, lane] == min(theta[j, lane] + cost[j, i, kind[lane]] for j in range(3))
        assert into[i, lane] == cost[i, target[lane], kind[lane]]
