"""What the lists of calls share."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

A = np.array
RNG = np.random.default_rng(0)
PICTURE, NOISE = RNG.random((9, 7, 3)), RNG.normal(size=(16, 2))
CROPS = RNG.integers(200, size=(12, 5, 4), dtype=np.uint8)


class Call(NamedTuple):
    """function(*arguments), and `then` to use its result."""

    function: Callable
    arguments: tuple
    then: Callable


def call(function, *arguments, then=lambda result: None):
    return Call(function, arguments, then)
