"""Whole jobs on a user's images, each with `fit`, `predict`, `save` and `load`."""

from textbook_vision.tasks.interpreter import Interpreter

__all__ = ["Interpreter"]
