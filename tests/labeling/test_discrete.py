import operator

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.labeling.oracle import locally_consistent, problems, solutions
from textbook_vision.examples.office import LABELS, initials, office_image, office_problem
from textbook_vision.labeling import (
    Every,
    Nary,
    Only,
    Pairwise,
    Problem,
    Unary,
    discrete_relaxation,
    discrete_relaxation_steps,
    scene_problem,
)
from textbook_vision.regions import RegionGraph

SCHEDULES = ["daemon", "sequential", "parallel"]
OFFICE = RegionGraph.from_labels(office_image())


def test_the_office_trace():
    steps = list(discrete_relaxation_steps(office_problem(), "parallel"))
    assert [initials(s.labels) for s in steps] == [
        "B WTD P WTD WTD WTD",
        "B W P T WD D",
        "B W P T D D",
    ]
    assert [str(r) for r in steps[-1].removals] == ["5 cannot be a window: no table below it"]
    assert [s.outcome for s in steps] == ["ambiguous", "ambiguous", "unique"]
    assert initials(discrete_relaxation(office_problem(round_window=True)).labels) == "B P P T D D"


@given(problems())
def test_all_schedules_reach_the_same_local_consistency_and_lose_no_solution(problem):
    expected, found = locally_consistent(problem), solutions(problem)
    for schedule in SCHEDULES:
        result = discrete_relaxation(problem, schedule)
        assert all(z[i] in result.labels[i] for z in found for i in z)
        if all(expected.values()):
            assert result.labels == expected
        assert (result.outcome == "impossible") == (not all(expected.values()))
        assert result.outcome != "unique" or len(found) == 1
        gone = [
            (i, k) for i in problem.objects for k in problem.labels if k not in result.labels[i]
        ]
        assert sorted((r.object, r.label) for r in result.removals) == gone


@given(problems(), st.data())
def test_the_order_of_objects_and_labels_does_not_matter(problem, data):
    orders = [data.draw(st.permutations(part)) for part in (problem.objects, problem.labels)]
    one, other = (
        discrete_relaxation(problem),
        discrete_relaxation(Problem(*orders, problem.constraints)),
    )
    assert one.outcome == other.outcome
    assert one.outcome == "impossible" or all(
        set(one.labels[i]) == set(other.labels[i]) for i in one.labels
    )


@pytest.mark.parametrize("schedule", SCHEDULES)
def test_an_asymmetric_constraint_and_an_undecidable_triangle(schedule):
    ordered = Problem(
        "ab", {"a": [2, 4], "b": [3, 5]}, [Pairwise(zip("a", "b", strict=True), operator.gt)]
    )
    assert discrete_relaxation(ordered, schedule).labels == {"a": (4,), "b": (3,)}
    triangle = Problem("abc", "xy", [Pairwise(["ab", "bc", "ca"], operator.ne)])
    assert discrete_relaxation(triangle, schedule).outcome == "ambiguous"


def test_forbidden_relations_and_properties_of_ones_own():
    rules = [
        Only("lake").may_be("large", where=lambda graph: graph.regions[graph.moments.area > 2000]),
        Every("house").must_not_be("inside", a="lake"),
    ]
    result = discrete_relaxation(scene_problem(OFFICE, ["lake", "house"], rules))
    assert set(result.labels.values()) == {("lake",)}
    assert "2 cannot be a house: no label left for 1 fits (no house is inside any lake)" in map(
        str, result.removals
    )


FAULTS = {
    "list of pairs": lambda: Problem("ab", "xy", [Pairwise(("a", "b"), operator.eq)]),
    "'door' in": lambda: scene_problem(OFFICE, LABELS, [Every("door").must_be("rectangular")]),
    "property is 'round'": lambda: scene_problem(OFFICE, LABELS, [Every("phone").must_be("round")]),
    "second label": lambda: scene_problem(OFFICE, LABELS, [Every("phone").must_be("above")]),
    "where must give": lambda: scene_problem(
        OFFICE, LABELS, [Only("phone").may_be("x", lambda g: g.regions > 0)]
    ),
    "names 'z'": lambda: Problem("ab", "xy", [Unary("a", ["z"])]),
    "names 'c'": lambda: Problem("ab", "xy", [Pairwise(["ac"], operator.eq)]),
    "repeats 'a'": lambda: Problem("ab", "xy", [Pairwise(["aa"], operator.eq)]),
    "split it": lambda: Problem(range(30), "xy", [Nary(range(30), max)]),
    "schedule is 'fast'": lambda: discrete_relaxation(office_problem(), "fast"),
}


@pytest.mark.parametrize("message", FAULTS)
def test_bad_input_is_explained(message):
    with pytest.raises(ValueError, match=message):
        FAULTS[message]()


@given(problems(), st.sampled_from(SCHEDULES))
def test_relaxation_stops_at_the_first_object_without_a_label(problem, schedule):
    *earlier, last = discrete_relaxation_steps(problem, schedule)
    assert all(all(step.labels.values()) for step in earlier)
    assert (last.outcome == "unique") == ({*map(len, last.labels.values())} == {1})


@pytest.mark.parametrize(
    ("label", "words"),
    [
        ("oak", "an oak"),
        ("fir", "a fir"),
        ("ox", "an ox"),
        ("x", "x"),
        ("Elm", "Elm"),
        ("a1", "a1"),
    ],
)
def test_only_a_common_noun_gets_an_article(label, words):
    (removal,) = discrete_relaxation(Problem("p", [label, 0], [Unary("p", [0])])).removals
    assert str(removal).startswith(f"p cannot be {words}: ")
