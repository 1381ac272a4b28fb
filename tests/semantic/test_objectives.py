from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from skimage.measure import label as connected

from tests.hmm.oracle import seeds, table
from tests.regions.test_graph import rasters
from textbook_vision.examples import ball_on_lawn
from textbook_vision.regions import RegionGraph
from textbook_vision.semantic import (
    Hypotheses,
    PosteriorScene,
    Scene,
    WrittenKnowledge,
    genetic_interpretation,
    learn_knowledge,
    learn_prior,
)


def one_by_one(graph, string):
    """The specific graph by repeated Algorithm 10.14, and each remaining region's label."""
    label = dict(zip(graph.regions.tolist(), string, strict=True))
    while alike := [(i, j) for i, j in graph.edges if label[i] == label[j]]:
        graph = graph.merge(*alike[0])
    return graph, [label[i] for i in graph.regions.tolist()]


@given(rasters(), seeds)
def test_the_batched_collapse_equals_repeated_merging(raster, rng):
    graph = RegionGraph.from_labels(*raster)
    strings = rng.integers(3, size=(4, len(graph)))
    batch = Hypotheses(graph, strings)
    for k, string in enumerate(strings):
        specific, labels = one_by_one(graph, string)
        own = np.empty(len(specific), int)
        own[specific.owner] = batch.group[k]
        assert sorted(own) == np.flatnonzero(batch.string == k).tolist()
        assert batch.label[own].tolist() == labels
        for ours, expected in zip(batch.moments, specific.moments, strict=True):
            assert_allclose(ours[..., own], expected)
        assert_allclose(batch.compactness[own], specific.compactness)
        arcs = {(i, j) for i, j in batch.arcs.T.tolist() if i in own}
        assert arcs == {pair for i, j in own[specific.pairs].tolist() for pair in [(i, j), (j, i)]}


@given(rasters(), seeds)
def test_equations_10_46_to_10_48_by_a_plain_loop(raster, rng):
    graph = RegionGraph.from_labels(*raster)
    string = rng.integers(2, size=len(graph))
    knowledge = WrittenKnowledge(
        {0: lambda R: R.compactness, 1: lambda R: R.moments.mean[0] / 255},
        {(0, "larger than", 1): 0.9, (1, "inside", 0): 0.6},
        otherwise=0.2,
    )
    g, labels = one_by_one(graph, string)
    unary = np.where(labels, g.moments.mean[0] / 255, g.compactness)
    C = []
    for i, name in enumerate(g.regions):
        terms = []
        for j in map(g.index_of, g.neighbours(name)):
            zero, one = (j, i) if labels[i] else (i, j)
            inside = len(g.neighbours(g.regions[one], outside=True)) == 1
            r = 0.9 if g.moments.area[zero] > g.moments.area[one] else 0.6 if inside else 0.2
            terms.append(r * unary[j])
        C.append(unary[i] * np.mean(terms) if terms else 0)
    C = np.array(C)
    for criterion, expected in (
        ("10.47", C.mean()),
        ("10.48", ((C / len(C)) ** 2).sum()),
        ("mean square", (C**2).mean()),
    ):
        assert Scene(graph, knowledge, criterion).confidence(string) == pytest.approx(expected)


def test_as_printed_equation_10_48_gives_a_perfect_scene_one_half():
    assert replace(ball_on_lawn(), criterion="10.48").confidence("LLBBB") == pytest.approx(0.5)


@given(rasters(), seeds, st.sampled_from(["10.47", "10.48", "mean square"]))
def test_learned_confidences_stay_between_0_and_1(raster, rng, criterion):
    labels, image = raster
    knowledge = learn_knowledge([image] * 2, rng.integers(-1, 3, (2, *labels.shape)), "abcd")
    graph = RegionGraph.from_labels(labels, image)
    strings = rng.integers(4, size=(5, len(graph)))
    batch = Hypotheses(graph, strings)
    for values in (
        knowledge.unary(batch),
        knowledge.binary(batch),
        Scene(graph, knowledge, criterion).fitness(strings),
    ):
        assert ((values >= 0) & (values <= 1)).all()


def eyes(ndim):
    """Two alike spots, the larger on the left, that touch each other inside a background."""
    truth = np.zeros((12,) * ndim, int)
    truth[(slice(4, 8),) * (ndim - 1) + (slice(2, 7),)] = 1
    truth[(slice(4, 8),) * (ndim - 1) + (slice(7, 9),)] = 2
    return 1.0 * (truth > 0), truth


@pytest.mark.parametrize("ndim", [2, 3])
def test_learned_knowledge_interprets_images_and_volumes(ndim):
    image, truth = eyes(ndim)
    knowledge = learn_knowledge([image], [truth], ["ground", "left", "right"])
    graph = RegionGraph.from_labels(
        connected(1 + 2 * truth + (np.indices(truth.shape)[0] < 6)), image
    )
    result = genetic_interpretation(Scene(graph, knowledge))
    assert result.confidence == pytest.approx(1)
    assert (graph.paint(result.labels) == np.array(knowledge.labels)[truth]).all()
    swapped = Hypotheses(RegionGraph.from_labels(truth, image), np.array([[0, 2, 1]]))
    between_spots = (swapped.label[swapped.arcs] > 0).all(axis=0)
    assert_allclose(knowledge.binary(swapped)[between_spots], 0.05**2)  # wrong side, wrong size


@given(rasters(), seeds)
def test_our_objective_by_a_plain_loop(raster, rng):
    labels, image = raster
    prior = learn_prior([image] * 5, rng.integers(3, size=(5, *labels.shape)), 3)
    graph = RegionGraph.from_labels(labels, image)
    scene = PosteriorScene(graph, table(rng, len(graph), 3, zeros=0), prior, 0.7, 11, 0)
    strings = scene.mutate(rng.integers(3, size=(3, len(graph))), rng)
    for string, ours in zip(strings, scene.fitness(strings), strict=True):
        evidence = (
            200**2 * np.log(graph.paint(scene.probabilities[range(len(graph)), string])).mean()
        )
        evidence += 200**2 * 0.1 * np.log(graph.paint(prior.frequency[string]) + 1e-6).mean()
        boundaries = sum(
            scene.costs[k, m] * w
            for (k, m), w in zip(string[graph.pairs], scene.lengths, strict=True)
        )
        assert ours == pytest.approx(evidence - boundaries - 11 * len(one_by_one(graph, string)[0]))
    assert (replace(scene, structure=1).fitness(strings) <= scene.fitness(strings)).all()


@pytest.mark.parametrize("ndim", [2, 3])
def test_whole_structures_settle_what_the_regions_cannot(ndim):
    image, truth = eyes(ndim)
    graph = RegionGraph.from_labels(
        np.where(truth, np.indices(truth.shape)[-1], 0), image
    )  # columns
    P = [[1, 0, 0]] + [[0, 0.5, 0.5]] * 7
    scene = PosteriorScene(graph, P, learn_prior([image] * 5, [truth] * 5, 3), structure=100)
    found = genetic_interpretation(scene, start=[0, 1, 2, 2, 2, 2, 2, 2])
    assert (graph.paint(found.labels) == truth).all()


def test_bad_knowledge_is_explained():
    with pytest.raises(ValueError, match="label is 'C'"):
        WrittenKnowledge({"B": len}, {("B", "inside", "C"): 1})
    with pytest.raises(ValueError, match="keep it from 0 to 1"):
        Scene(
            ball_on_lawn().graph, WrittenKnowledge({"B": lambda R: R.moments.area}, {})
        ).confidence("BBBBB")
