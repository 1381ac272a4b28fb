"""Looking through whatever a function takes or gives."""

from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from itertools import islice

import numpy as np

from textbook_vision.hmm import Sequences


def parts(value):
    """A value, and everything that it holds."""
    yield value
    if is_dataclass(value) and not isinstance(value, type):
        inner = [getattr(value, field.name) for field in fields(value)]
    elif isinstance(value, Mapping):
        inner = [*value.keys(), *value.values()]
    else:
        inner = value if isinstance(value, list | tuple | set | Sequences) else ()
    for item in inner:
        yield from parts(item)


def arrays_in(value):
    return [part for part in parts(value) if isinstance(part, np.ndarray)]


def snapshot(value):
    """A copy that compares equal exactly when the contents are the same."""

    def leaf(part):
        if isinstance(part, np.ndarray):
            return part.dtype, part.shape, part.tolist() if part.dtype == object else part.tobytes()
        return repr(part) if isinstance(part, str | int | float | np.generic) else type(part)

    return list(map(leaf, parts(value)))


def has_nan(value):
    numbers = [part for part in parts(value) if isinstance(part, float | np.floating | np.ndarray)]
    return any(np.isnan(x).any() for x in map(np.asarray, numbers) if x.dtype.kind == "f")


def settled(result):
    """The result itself, or the first steps of a generator."""
    return list(islice(result, 4)) if isinstance(result, Iterator) else result
