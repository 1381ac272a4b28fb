"""Model files: a NumPy .npz archive with a JSON description. Nothing in it is ever executed.

docs/model-files.md specifies the format.
"""

import dataclasses
import json
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any, BinaryIO, Self
from zipfile import ZIP_STORED, BadZipFile, ZipFile

import numpy as np

from textbook_vision.arrays import Array

FORMAT, VERSION = "textbook_vision", 1

# The only classes that a file can ask for, and the subpackage that exports each.
KINDS = {
    "Bernoulli": "emissions",
    "Categorical": "emissions",
    "Gaussian": "emissions",
    "GaussianMixture": "emissions",
    "Poisson": "emissions",
    "Precomputed": "emissions",
    "HMM": "hmm",
    "MarkovChain": "hmm",
    "RegionClassifier": "regions",
    "LearnedKnowledge": "semantic",
    "ProbabilityTables": "semantic",
    "StructurePrior": "semantic",
    "Interpreter": "tasks",
    "HMM2D": "hmm2d",
    "MHMM": "hmm2d",
    "Resolution": "hmm2d",
    "Annotator": "tasks",
    "Concept": "tasks",
    "Network": "network",
    "Segmenter": "tasks",
    "Cascade": "boosting",
    "HaarFeatures": "boosting",
    "Scan": "boosting",
    "Stage": "boosting",
    "Training": "boosting",
    "OpenCVScan": "boosting.opencv",
    "TreeStage": "boosting.opencv",
}


def save(model: object, path: str | os.PathLike[str]) -> None:
    """Write a model to `path`. If writing fails, a file already there is left as it was.

    >>> import tempfile
    >>> from textbook_vision.emissions import Poisson
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save(Poisson([2, 9]), f"{folder}/rates.npz")
    ...     print(load(f"{folder}/rates.npz").rates)
    [2. 9.]
    """
    if not dataclasses.is_dataclass(model):
        raise TypeError(f"save(model, path) needs a model first; it got a {type(model).__name__}")
    arrays: dict[str, Any] = {}
    header = json.dumps({"format": FORMAT, "version": VERSION, "model": _describe(model, arrays)})
    with replacing(path) as file:
        np.savez(file, header=np.frombuffer(header.encode(), dtype=np.uint8), **arrays)


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A new file to write, which takes the place of `path` only once it is whole."""
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"cannot save {path}: its folder does not exist")
    partial = target.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        with partial.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, partial)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def load(path: str | os.PathLike[str]) -> Any:
    """Read the model that `save` wrote to `path`."""
    with Path(path).open("rb") as file:
        try:
            with ZipFile(file) as archive:
                header = json.loads(_read_array(archive, "header").tobytes())
                if header["format"] != FORMAT:
                    raise ValueError(f"its format is {header['format']!r}")
                if header["version"] == VERSION:
                    return _build(header["model"], archive)
        except (
            BadZipFile,
            EOFError,
            LookupError,
            MemoryError,
            OSError,
            RuntimeError,
            TypeError,
            ValueError,
        ) as error:
            raise ValueError(f"{path} is damaged, or is not a model file: {error}") from None
    raise ValueError(
        f"{path} has format version {header['version']} and this release reads {VERSION}; "
        "upgrade textbook_vision"
    )


class Saveable:
    """Gives a dataclass listed in KINDS the methods `save` and `load`."""

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write this model to `path`."""
        save(self, path)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a model of this class from `path`."""
        model = load(path)
        if not isinstance(model, cls):
            raise ValueError(f"{path} holds a {type(model).__name__}, not a {cls.__name__}")
        return model


def _class_named(kind: str) -> Any:
    return getattr(import_module(f"textbook_vision.{KINDS[kind]}"), kind)


def _describe(value: Any, arrays: dict[str, Any]) -> Any:
    """The JSON form of a value. Its arrays are put into `arrays`."""
    kind = type(value).__name__
    if isinstance(value, np.generic):
        return _describe(value.item(), arrays)
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, tuple):
        return [_describe(item, arrays) for item in value]
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        name = f"array{len(arrays)}"
        arrays[name] = value
        return {"array": name}
    if kind in KINDS and type(value) is _class_named(kind):
        names = [field.name for field in dataclasses.fields(value)]
        return {"kind": kind, "fields": {n: _describe(getattr(value, n), arrays) for n in names}}
    raise TypeError(
        f"cannot save a {kind}: a model file holds this package's models, "
        "with names that are text, numbers or tuples"
    )


def _build(description: Any, archive: ZipFile) -> Any:
    if isinstance(description, list):
        return tuple(_build(item, archive) for item in description)
    if not isinstance(description, dict):
        return description
    if "array" in description:
        return _read_array(archive, description["array"])
    if description["kind"] not in KINDS:
        raise ValueError(f"this release has no model called {description['kind']!r}")
    fields = {name: _build(item, archive) for name, item in dict(description["fields"]).items()}
    return _class_named(description["kind"])(**fields)


def _read_array(archive: ZipFile, name: str) -> Array:
    entry = archive.getinfo(f"{name}.npy")
    if entry.compress_type != ZIP_STORED:  # a small file must not unpack into a huge one
        raise ValueError("it is compressed")
    with archive.open(entry) as file:
        return np.lib.format.read_array(file, allow_pickle=False)
