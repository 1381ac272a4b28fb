from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose

from tests.hmm.oracle import seeds, table
from tests.regions.test_graph import rasters
from textbook_vision.regions import RegionGraph
from textbook_vision.semantic import (
    MergeSettings,
    learn_tables,
    merging,
    semantic_merging,
    semantic_merging_steps,
)

ROW = RegionGraph.from_labels([[1, 2, 3]], [[0, 1, 2]])
NO_MERGING = MergeSettings(weak_fraction=1, T1=0, T2=1)


def fixed(P, B):
    return SimpleNamespace(regions=lambda _: np.array(P), boundaries=lambda _: np.array(B))


def random_tables(graph, rng):
    B = table(rng, len(graph.pairs), 9, zeros=0).reshape(-1, 3, 3)
    return table(rng, len(graph), 3), B


@given(rasters(), seeds)
def test_equations_10_41_and_10_42_by_a_plain_loop(raster, rng):
    graph = RegionGraph.from_labels(*raster)
    P, B = random_tables(graph, rng)
    for (i, j), b, ours in zip(
        graph.pairs, B, merging.false_boundary(graph, fixed(P, B)), strict=True
    ):
        P_f = sum(b[k, k] * P[i, k] * P[j, k] for k in range(3))
        P_t = sum(b[k, m] * P[i, k] * P[j, m] for k, m in product(range(3), repeat=2) if k != m)
        assert ours == pytest.approx(P_f / (P_t + P_f))


@given(rasters(), seeds)
def test_step_6_by_a_plain_loop(raster, rng):
    graph = RegionGraph.from_labels(*raster)
    P, B = random_tables(graph, rng)
    live, expected = dict(enumerate(P)), []
    while live:
        j = min(live, key=lambda i: np.sort(live[i])[-2] / live[i].max())
        k = live.pop(j).argmax()
        expected.append((j, k))
        for (a, b), fit in zip(graph.pairs, B, strict=True):
            if a == j and b in live:
                live[b] = live[b] * fit[k]
            if b == j and a in live:
                live[a] = live[a] * fit[:, k]
    assert list(merging.label_in_turn(graph, P, B)) == expected


def test_ignorance_about_four_labels_gives_one_quarter():
    assert_allclose(
        merging.false_boundary(ROW, fixed(np.full((3, 4), 1 / 4), np.full((2, 4, 4), 1 / 16))), 0.25
    )


def test_equation_10_38():
    graph = RegionGraph.from_labels([[1, 1, 2], [1, 1, 2]])
    a = (2 + 2**0.5) / (8 * 6)
    assert_allclose(merging.size_criterion(graph, 1, 0.01), (1 + a) / (0.01 + a))
    with pytest.raises(ValueError, match="c1 must exceed c2"):
        MergeSettings(c1=0.01, c2=1)


def test_step_6_is_greedy():
    tables = fixed([[0.7, 0.3], [0.35, 0.65], [0.35, 0.65]], [[[0.45, 0.05], [0.05, 0.45]]] * 2)
    F = {
        z: np.exp(merging.log_objective(ROW, tables, np.array(z)))
        for z in product((0, 1), repeat=3)
    }
    assert F[tuple(semantic_merging(ROW, tables, NO_MERGING).labels)] == pytest.approx(
        0.0174, abs=5e-5
    )
    assert max(F.values()) == pytest.approx(0.0257, abs=5e-5)


def test_one_weak_edge_is_enough_only_by_the_books_rule():
    graph = RegionGraph.from_labels([[1, 2], [1, 2]], [[0, 0], [0, 1]])
    for fraction, left in (0, 1), (0.9, 2):
        _, second, *_ = semantic_merging_steps(
            graph, learn_tables([graph], [[[0, 1], [0, 1]]], 2), MergeSettings(fraction)
        )
        assert len(second.graph) == left


@given(rasters(), seeds)
def test_each_step_runs_until_nothing_passes_its_test(raster, rng):
    labels, image = raster
    example = RegionGraph.from_labels(
        np.arange(2**labels.ndim * 3).reshape(-1, *[2] * (labels.ndim - 1)),
        rng.integers(256, size=(6, *[2] * (labels.ndim - 1), 2)),
    )
    tables = learn_tables([example], [rng.integers(3, size=example.shape)], 4)
    settings = MergeSettings(T1=rng.uniform(5, 30), T2=rng.uniform(0.2, 0.9))
    steps = list(semantic_merging_steps(RegionGraph.from_labels(labels, image), tables, settings))
    assert [s.number for s in steps] == sorted(s.number for s in steps)
    after_3 = [s.graph for s in steps if s.number <= 3][-1]
    assert (merging.size_criterion(after_3, settings.c1, settings.c2) > settings.T1).all()
    assert (merging.false_boundary(steps[-1].graph, tables) <= settings.T2).all()
    assert steps[-1].labels.min() >= 0
    assert_allclose(tables.pairs.sum(axis=(1, 2)), 1)


def test_learned_tables_know_that_contrast_separates_labels():
    rng, truth = np.random.default_rng(0), np.indices((24, 24))[1] // 8
    blocks = np.arange(144).reshape(12, 12).repeat(2, axis=0).repeat(2, axis=1)
    train, test = (
        RegionGraph.from_labels(blocks, truth + 0.15 * rng.normal(size=truth.shape)) for _ in "ab"
    )
    tables = learn_tables([train], [truth], 3)
    same = np.trace(tables.boundaries(test), axis1=1, axis2=2)
    assert (
        same[test.mean_difference < 0.1].min() > 0.9 > 0.5 > same[test.mean_difference > 0.7].max()
    )
    result = semantic_merging(test, tables)
    assert len(result.graph) == 3
    assert (result.graph.paint(result.labels) == truth).all()
