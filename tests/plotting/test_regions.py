import numpy as np
from matplotlib.figure import Figure

from textbook_vision import examples, plotting
from textbook_vision.regions import RegionGraph


def test_a_dual_without_junctions_is_drawn_in_the_same_place():
    def place(graph):
        figure = Figure(figsize=(3.6, 3.6), layout="constrained")
        ax = plotting.draw_dual(graph.dual, plotting.draw_graph(graph, ax=figure.subplots()))
        figure.draw_without_rendering()
        return ax.get_position().bounds

    graph = RegionGraph.from_labels(examples.ball_image()[1])
    merged = graph.merge(3, 4).merge(3, 5).merge(1, 2)
    assert not merged.dual.junctions
    np.testing.assert_allclose(place(merged), place(graph), atol=0.03)
