"""Section 10.7: the office, and what probabilistic relaxation does and does not promise."""

from collections.abc import Iterator

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure

from textbook_vision import examples
from textbook_vision.course.reproduce.results import Chapter, Result, differs, reproduced, unprinted
from textbook_vision.examples.office import initials
from textbook_vision.labeling import (
    all_interpretations,
    discrete_relaxation,
    discrete_relaxation_steps,
    probabilistic_relaxation,
)
from textbook_vision.plotting import draw_dual, draw_graph
from textbook_vision.regions import RegionGraph

REBUILT = "on a reconstructed scene, with three rules added"


def _trace() -> list[dict[int, tuple[object, ...]]]:
    return [
        step.labels for step in discrete_relaxation_steps(examples.office_problem(), "parallel")
    ]


def results() -> Iterator[Result]:
    trace = [initials(labels) for labels in _trace()]
    yield unprinted(
        "Algorithm 10.12: the office after step 1 and each parallel sweep", trace, REBUILT
    )
    yield reproduced(
        "Figure 10.32c: the final labelling, as the text implies it",
        "B W P T D D",
        trace[-1],
        REBUILT,
    )
    yield differs(
        "Figure 10.32: how many labellings the printed rules allow",
        1,
        len(all_interpretations(examples.office_problem(printed_rules_only=True)).solutions),
        "the rules do not say that only background touches the border, that a phone is not "
        "rectangular, or that a table has a drawer",
    )
    oval = discrete_relaxation(examples.office_problem(round_window=True)).labels
    yield reproduced(
        "Figure 10.33: a window that is not rectangular becomes a", ["phone"], oval[2], REBUILT
    )
    pair = [[0, 1], [1, 0]]
    F = probabilistic_relaxation(np.full((2, 2), 0.5), [[0.0, 1.0], [0.25, 0.25]], pair).history
    yield differs(
        "Algorithm 10.13: what one update by equation 10.32 does to F",
        "rises",
        "rises" if F[1] >= F[0] else "falls",
        f"from {F[0]:.3f} to {F[1]:.3f} for r = [[0, 1], [0.25, 0.25]]; "
        "a rise is certain only for symmetric c and r",
    )


def office_figure() -> Figure:
    graph = RegionGraph.from_labels(examples.office_image())
    figure, axes = plt.subplots(1, 3, figsize=(10, 2.7))
    titles = "Step 1: unary rules", "After one sweep", "After two"
    for ax, labels, title in zip(axes, _trace(), titles, strict=True):
        texts = {i: initials({i: own}) for i, own in labels.items()}
        draw_graph(graph, texts, arcs=False, ax=ax).set_title(title)
    return figure


def dual_figure() -> Figure:
    graph = RegionGraph.from_labels(examples.ball_image()[1])
    figure, axes = plt.subplots(1, 4, figsize=(10, 2.8))
    for pair, g, title in zip(
        axes.reshape(2, 2), [graph, graph.merge(3, 4)], ["Graph", "4 has joined 3"], strict=True
    ):
        draw_graph(g, ax=pair[0]).set_title(title)
        draw_dual(g.dual, pair[1]).set_title("Its dual")
    return figure


CHAPTER = Chapter(
    "Scene labelling (section 10.7)",
    results,
    {"office.png": office_figure, "region_graph.png": dual_figure},
)
