"""`reproduce` and `notebooks`."""

from argparse import Namespace

from textbook_vision.cli.console import Console, counted


def reproduce(options: Namespace, console: Console) -> None:
    """Print the worked examples and draw the figures."""
    from textbook_vision.course.reproduce import reproduce

    if reproduce(options.figures, options.format):
        console.fail("a claimed result was not reproduced")


def notebooks(options: Namespace, console: Console) -> None:
    """Copy an edition of the notebooks."""
    from textbook_vision.course.editions import copy_notebooks

    written, kept = copy_notebooks(options.folder, options.student, options.seed)
    console.passed_over([path.name for path in kept], "as already there")
    console.result(f"Wrote {counted(len(written), 'notebook')} to {options.folder}")
    console.result(f"Open {min(written + kept)} with jupyter lab")
