"""Drawings of code strings: each as its merged regions and their specific graph."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from textbook_vision.plotting.regions import draw_graph
from textbook_vision.plotting.style import axes_or_new, plain
from textbook_vision.semantic import Hypotheses, Scene
from textbook_vision.semantic.interpretation import encode


def draw_hypotheses(scene: Scene, codes: Sequence[str], ax: Axes | None = None) -> Axes:
    """A row of code strings of a small 2-D scene, each with its C_image."""
    ax = axes_or_new(ax, 2 * len(codes), 2.3)
    ax.set_axis_off()
    for k, code in enumerate(codes):
        merged = Hypotheses(scene.graph, encode(scene, code)[None])
        names = {i: scene.labels[label] for i, label in enumerate(merged.label)}
        panel = ax.inset_axes((k / len(codes), 0, 0.94 / len(codes), 0.88))
        draw_graph(scene.graph.collapse(merged.group[0]), names, merged.label, ax=panel)
        panel.set_title(f"{plain(code)}: {np.round(scene.confidence(code), 2):.2f}")
    return ax
