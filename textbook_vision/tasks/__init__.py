"""Whole jobs on a user's images, each with `fit`, `predict`, `save` and `load`."""
