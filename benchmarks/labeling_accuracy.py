"""Probabilistic relaxation on traced photographs, beside a graph cut."""

from itertools import product

import maxflow
import numpy as np

from benchmarks.harness import markdown, publish
from benchmarks.scenes import VOID, accuracy, msrc
from textbook_vision.labeling import learn_compatibilities, probabilistic_relaxation
from textbook_vision.regions import RegionGraph, primary_segmentation
from textbook_vision.regions.classifier import learn_classifier
from textbook_vision.tasks.training_data import training_data


def graph_of(image):
    return RegionGraph.from_labels(primary_segmentation(image, 400, compactness=0.2), image)


def graph_cut(graph, P, strength, sensitivity):
    """Alpha-expansion for a Potts model whose boundaries are cheaper where there is contrast."""
    costs, (i, j) = -np.log(P + 1e-9) * graph.moments.area[:, None], graph.pairs.T
    contrast = graph.boundaries.contrast / graph.boundaries.contrast.mean()
    w = strength * graph.boundaries.length / (1 + sensitivity * contrast**2)
    z, n = P.argmax(axis=1), len(P)
    for label in np.tile(np.flatnonzero(P.max(axis=0) > 0.05), 2):
        # The cost of an arc if neither end takes the label, if only j does, and if only i does.
        neither, only_j, only_i = w * (z[i] != z[j]), w * (z[i] != label), w * (z[j] != label)
        change = costs[:, label] - costs[range(n), z]
        change += np.bincount(i, only_i - neither, n) - np.bincount(j, only_i, n)
        cut = maxflow.Graph[float]()
        nodes = cut.add_nodes(n)
        cut.add_edges(i, j, only_j + only_i - neither, np.zeros(len(w)))
        cut.add_grid_tedges(nodes, np.maximum(change, 0), np.maximum(-change, 0))
        cut.maxflow()
        z = np.where(cut.get_grid_segments(nodes), label, z)
    return z


def run(data):
    (images, labels), (test_images, test_labels) = msrc(data)
    traced = training_data(images, labels, unlabelled=VOID)
    pictures, truths, classes = list(traced.pictures()), traced.indices, traced.classes
    graphs, R = [graph_of(picture) for picture in pictures], len(classes)

    def cases(train, others):
        known = [[part[k] for k in train] for part in (graphs, pictures, truths)]
        classifier, r = learn_classifier(*known, R), learn_compatibilities(known[2], R, known[0])
        return [(graph, classifier.probabilities(graph, image), r) for graph, image in others]

    def score(method, cases, answers):
        return accuracy([classes[case[0].paint(method(*case))] for case in cases], answers)

    def cutting(setting):
        return lambda graph, P, _: graph_cut(graph, P, *setting)

    def relaxing(**options):
        return lambda graph, P, r: probabilistic_relaxation(P, r, graph, **options).labels

    everything = range(len(images))
    held = cases([k for k in everything if k % 3], zip(graphs[::3], pictures[::3], strict=True))
    settings = product((16, 32, 64, 128, 256, 512), (0, 1, 4))
    setting = max(settings, key=lambda s: score(cutting(s), held, labels[::3]))
    methods = {
        "Each region alone": lambda graph, P, r: P.argmax(axis=1),
        "Relaxation, default settings": relaxing(),
        "Relaxation without decay": relaxing(decay=1),
        "Relaxation by projected gradient": relaxing(scheme="gradient"),
        f"Graph cut (strength {setting[0]}, contrast weight {setting[1]})": cutting(setting),
    }
    tested = cases(everything, ((graph_of(image / 255), image / 255) for image in test_images))
    rows = [
        [
            name,
            f"{score(method, held, labels[::3]):.1%}",
            f"{score(method, tested, test_labels):.1%}",
        ]
        for name, method in methods.items()
    ]
    publish(
        "msrc-relaxation", markdown(["Method", "Held-out training images", "Test images"], rows)
    )
