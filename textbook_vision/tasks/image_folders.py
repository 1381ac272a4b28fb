"""Finding the pictures in a folder that has one subfolder for each category."""

import os
from pathlib import Path
from typing import NamedTuple

from PIL import Image


class Listing(NamedTuple):
    """Each category's image files, in order, and a sentence about everything else."""

    categories: dict[str, list[Path]]
    problems: list[str]


def list_categories(folder: str | os.PathLike[str]) -> Listing:
    """List the files without opening them. Names that begin with a dot are passed over."""
    listing, suffixes = Listing({}, []), Image.registered_extensions()
    for entry in _visible(Path(folder)):
        if not entry.is_dir():
            listing.problems.append(f"{entry} is not in a category's folder, and was skipped")
            continue
        listing.categories[entry.name] = []
        for path in _visible(entry):
            if path.is_file() and path.suffix.lower() in suffixes:
                listing.categories[entry.name].append(path)
            else:
                listing.problems.append(f"{path} is not an image file, and was skipped")
    if not listing.categories:
        raise ValueError(f"{folder} has no subfolders; put each category's images in its own")
    return listing


def _visible(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not path.name.startswith("."))
