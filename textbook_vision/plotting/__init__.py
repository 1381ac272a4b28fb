"""One drawing function for each structure. Each draws on `ax`, or on a new figure."""

from textbook_vision.plotting.hmm import draw_chain, draw_states, draw_trellis, draw_words
from textbook_vision.plotting.style import COLOURS, draw_history, use_style

__all__ = [
    "COLOURS",
    "draw_chain",
    "draw_history",
    "draw_states",
    "draw_trellis",
    "draw_words",
    "use_style",
]
