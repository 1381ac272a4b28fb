"""The one plot style. Its colours are Okabe and Ito's, chosen for colour-blind readers."""

from collections.abc import Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from textbook_vision.arrays import Floats

COLOURS = ("#E69F00", "#56B4E9", "#0072B2", "#009E73", "#D55E00", "#CC79A7", "#F0E442", "#555555")
INK, FAINT, HIGHLIGHT = "#222222", "#C8C8C8", "#D55E00"

STYLE: dict[Any, Any] = {
    "axes.prop_cycle": f"cycler(color={[COLOURS[k] for k in (2, 0, 3, 4, 1, 5, 7)]})",
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "figure.constrained_layout.use": True,
    "figure.dpi": 90,
    "figure.facecolor": "white",
    "figure.figsize": (7, 3),
    "font.size": 10,
    "image.cmap": "gray",
    "image.interpolation": "nearest",
    "legend.frameon": False,
}


def use_style() -> None:
    """Give every later figure the course's style."""
    plt.switch_backend(plt.get_backend())  # Jupyter's backend resets the style when it loads
    plt.rcParams.update(STYLE)


def axes_or_new(ax: Axes | None, width: float, height: float) -> Axes:
    """`ax`, or the axes of a new figure of this size in inches."""
    return ax or plt.subplots(figsize=(width, height), layout="constrained")[1]


def plain(text: object) -> str:
    """A name as matplotlib must be given it, so that dollar signs do not start a formula."""
    return str(text).replace("$", r"\$")


def colour(k: int, strength: float = 1.0) -> Floats:
    """The k-th colour as RGB, mixed with white. Past the eighth they repeat, paler each time."""
    strength *= 0.55 ** (k // len(COLOURS))
    return np.asarray(1 - strength * (1 - np.array(to_rgb(COLOURS[k % len(COLOURS)]))))


def draw_history(histories: Mapping[str, ArrayLike], ylabel: str, ax: Axes | None = None) -> Axes:
    """One curve for each named run of an iterative algorithm, against the iteration."""
    ax = axes_or_new(ax, 6.5, 3)
    dashes = ("-", "--", "-.", ":")
    lines = [ax.plot(h, ls=dashes[k % 4])[0] for k, h in enumerate(histories.values())]
    ax.legend(lines, map(plain, histories))
    ax.set(xlabel="iteration", ylabel=ylabel)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    return ax
