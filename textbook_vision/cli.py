"""The `textbook-vision` command."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status."""
    parser = argparse.ArgumentParser(
        prog="textbook-vision", description="Classical image understanding, beside the book."
    )
    commands = parser.add_subparsers(required=True, metavar="command")
    about = "compute the sources' worked examples and redraw the figures"
    reproduce = commands.add_parser("reproduce", help=about, description=about)
    reproduce.add_argument(
        "--figures", type=Path, default="figures", metavar="DIR", help="where to draw (./figures)"
    )
    reproduce.set_defaults(run=_reproduce)
    options = parser.parse_args(arguments)
    try:
        return int(options.run(options))
    except OSError as error:
        print(f"textbook-vision: {error}", file=sys.stderr)
        return 2


def _reproduce(options: argparse.Namespace) -> int:
    from textbook_vision.course.reproduce import reproduce  # loaded late, to keep --help quick

    return 1 if reproduce(options.figures) else 0
