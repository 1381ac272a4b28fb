"""`python -m textbook_vision` is the same as `textbook-vision`."""

import sys

from textbook_vision.cli import main

if __name__ == "__main__":
    sys.exit(main())
