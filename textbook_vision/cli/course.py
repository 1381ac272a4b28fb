"""`reproduce` and `notebooks`."""

from argparse import Namespace

from textbook_vision.cli.console import Console


def reproduce(options: Namespace, console: Console) -> None:
    """Print the worked examples and draw the figures."""
    from textbook_vision.course.reproduce import reproduce

    if reproduce(options.figures):
        console.fail("a claimed result was not reproduced")
