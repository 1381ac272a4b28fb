"""Docstrings are plain text. This turns them into the reStructuredText that autodoc expects."""

import re
from textwrap import indent
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # the tests use as_rst without Sphinx
    from sphinx.application import Sphinx


def as_rst(docstring: str) -> str:
    """Examples stay examples, what is indented keeps its layout, and the rest is prose."""
    return "\n\n".join(map(_paragraph, re.split(r"\n\s*\n", docstring.strip("\n")))) + "\n"


def _paragraph(text: str) -> str:
    if text.startswith(">>>"):
        return text
    if re.search(r"^ |^\([A-Z]\d+\)  ", text, flags=re.MULTILINE):
        return ".. code-block:: text\n\n" + indent(text, "   ")
    pieces = re.split("`(.+?)`", " ".join(text.split()))
    return "".join(
        rf"\ ``{piece}``\ " if k % 2 else re.sub(r"([^\w\s]|_)", r"\\\1", piece)
        for k, piece in enumerate(pieces)
    ).removesuffix(r"\ ")


def convert(
    app: "Sphinx", what: str, name: str, thing: object, options: object, lines: list[str]
) -> None:
    lines[:] = as_rst("\n".join(lines)).split("\n")


def skip_fields(
    app: "Sphinx", what: str, name: str, thing: object, skip: bool, options: object
) -> bool | None:
    """A named tuple's fields are in its signature, and their own docstrings say nothing."""
    return (thing.__doc__ or "").startswith("Alias for field number") or None


def setup(app: "Sphinx") -> None:
    app.connect("autodoc-process-docstring", convert)
    app.connect("autodoc-skip-member", skip_fields)
