from functools import partial
from itertools import islice, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from tests.hmm.oracle import seeds
from textbook_vision.examples import ball_on_lawn
from textbook_vision.examples.ball import PRINTED
from textbook_vision.semantic import genetic, genetic_interpretation, genetic_interpretation_steps

SELECTIONS = st.sampled_from(list(genetic.SELECTIONS))


@pytest.mark.parametrize(
    ("greenness", "expected"),
    [
        ("least", [0, 0, 0.116, 0.135, 0.152, 0.174, 0.188, 1]),
        ("fraction", [0, 0, 0.423, 0.488, 0.577, 0.697, 0.795, 1]),
    ],
)
def test_the_ball_on_the_lawn(greenness, expected):
    scene = ball_on_lawn(greenness)
    assert scene.graph.moments.area.tolist() == [5680, 5680, 1498, 1414, 2112]
    assert_allclose([scene.confidence(code) for code in PRINTED], expected, atol=5e-4)
    assert [
        code for code in map("".join, product("BL", repeat=5)) if scene.confidence(code) > 0.9
    ] == ["LLBBB"]


def test_a_free_run_finds_the_ball():
    scene = ball_on_lawn()
    found = ["".join(genetic_interpretation(scene, rng=seed).labels) for seed in range(100)]
    assert found.count("LLBBB") >= 95


@given(seeds, SELECTIONS, st.integers(2, 7), st.integers(1, 6))
def test_with_elitism_the_best_never_falls_and_scores_belong_to_their_strings(
    rng, selection, size, length
):
    landscape = rng.random((3,) * length)

    def fitness(strings):
        return landscape[tuple(strings.T)]

    start, mutation = rng.integers(3, size=(size, length)), partial(genetic.mutate, n_labels=3)
    run = list(islice(genetic.genetic_steps(start, fitness, mutation, selection, rng=rng), 12))
    assert np.diff([g.fitness.max() for g in run]).min() >= 0
    for g in run:
        assert g.population.shape == start.shape
        assert_array_equal(g.fitness, fitness(g.population))
        assert g.best_fitness == landscape[tuple(g.best)] == g.fitness.max()


@given(st.integers(0, 99), SELECTIONS, st.booleans())
def test_a_seed_gives_the_same_run_again(seed, selection, elitism):
    scene = ball_on_lawn()
    runs = [
        islice(genetic_interpretation_steps(scene, None, 5, selection, elitism, seed), 4)
        for _ in "ab"
    ]
    assert_array_equal(*([g.population for g in run] for run in runs))


def test_selection_frequencies():
    rng = np.random.default_rng(0)
    for select, fitness, expected in [
        (genetic.roulette, [1, 0, 3], [1 / 4, 0, 3 / 4]),
        (genetic.roulette, [0, 0, 0], [1 / 3] * 3),
        (genetic.tournament, [-5, -9, 2], [3 / 9, 1 / 9, 5 / 9]),
    ]:
        assert_allclose(
            np.bincount(select(np.array(fitness, float), 20000, rng)) / 20000, expected, atol=0.01
        )
    with pytest.raises(ValueError, match="tournament"):
        genetic.roulette(np.array([-1.0, 1]), 2, rng)


def test_mutation_changes_one_position_on_average():
    mutants = genetic.mutate(np.ones((6000, 12), int), np.random.default_rng(0), n_labels=3)
    assert_allclose(np.bincount(mutants.ravel()) / 6000, [0.5, 11, 0.5], atol=0.04)


def test_strings_of_length_one_are_copied():
    steps = genetic.genetic_steps(np.array([[0], [1]]), lambda s: np.ones(2), lambda s, _: s, rng=0)
    assert sorted(next(islice(steps, 3, None)).population.ravel()) == [0, 1]


def test_a_seeded_start_and_the_stall_test():
    result = genetic_interpretation(ball_on_lawn(), start="LLBBB", patience=7)
    assert (result.history.tolist(), result.reason) == ([1] * 8, "converged after 7 generations")
    assert not genetic_interpretation(ball_on_lawn(), max_generations=3).converged


@pytest.mark.parametrize(("code", "message"), [("LLB", "3 labels"), ("LLBBX", r"\[4\] is 'X'")])
def test_a_bad_code_string_is_explained(code, message):
    with pytest.raises(ValueError, match=message):
        ball_on_lawn().confidence(code)


@pytest.mark.parametrize(("size", "length"), [(4, 4), (5, 3), (2, 2)])
def test_children_come_in_pairs_from_two_parents_and_one_inner_cut(size, length):
    start, broods, cuts = np.arange(size).repeat(length).reshape(size, length), [], set()

    def keep(children, _):
        broods.append(children.tolist())
        return children

    for seed in range(20):
        list(islice(genetic.genetic_steps(start, lambda s: np.ones(len(s)), keep, rng=seed), 2))
    for brood in broods:
        assert len({child[0] for child in brood}) >= len(brood) - size % 2 == size - size % 2
        for child, twin in zip(brood, brood[(size + 1) // 2 :], strict=False):
            cuts.add(cut := child.count(child[0]))
            assert child == [child[0]] * cut + [twin[0]] * (length - cut)
            assert twin == [twin[0]] * cut + [child[0]] * (length - cut)
    assert cuts == set(range(1, length))


@settings(max_examples=40)
@given(seeds, SELECTIONS, st.booleans())
def test_who_survives_a_generation(rng, selection, elitism):
    landscape, broods = rng.integers(4, size=(3, 3)).astype(float), []

    def strangers(children, _):
        broods.append(rng.integers(3, size=children.shape))
        return broods[-1].copy()

    def score(string):
        return landscape[tuple(string)]

    start = rng.integers(3, size=(5, 2))
    steps = genetic.genetic_steps(start, lambda s: score(s.T), strangers, selection, elitism, rng)
    expected = met = start.tolist()
    for generation in islice(steps, 4):
        brood = broods[-1].tolist() if broods else None
        if brood and selection == "keep-the-best":
            pool = brood + expected
            order = sorted(range(10), key=lambda k: (pool[k] in pool[:k], -score(pool[k])))
            expected = [pool[k] for k in order[:5]]
        elif brood:
            if elitism and max(map(score, brood)) < max(map(score, met)):
                brood[brood.index(min(brood, key=score))] = max(met, key=score)
            expected = brood
        met = met + expected
        assert generation.population.tolist() == expected
        assert generation.best.tolist() == max(met, key=score)


@pytest.mark.parametrize("n_labels", [1, 2, 4])
def test_a_mutation_leads_to_each_other_label_alike(n_labels):
    mutants = genetic.mutate(np.zeros((3000, 1), int), np.random.default_rng(0), n_labels)
    expected = [0] + [1 / (n_labels - 1)] * (n_labels - 1) if n_labels > 1 else [1]
    assert_allclose(np.bincount(mutants.ravel()) / 3000, expected, atol=0.03)


def test_a_first_guess_is_kept_once_and_mutated_for_the_rest():
    scene = ball_on_lawn()
    guess = [scene.labels.index(label) for label in "LBBLB"]
    runs = [genetic_interpretation_steps(scene, "LBBLB", 3, rng=seed) for seed in range(100)]
    changed = np.mean([next(run).population != guess for run in runs], axis=(0, 2))
    assert changed[0] == 0
    assert_allclose(changed[1:], 1 / 5, atol=0.06)


def test_of_hopeless_strings_the_first_is_the_best():
    steps = genetic.genetic_steps(np.eye(3, dtype=int), lambda _: np.full(3, -np.inf), None)
    assert next(steps).best.tolist() == [1, 0, 0]
