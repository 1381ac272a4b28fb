"""The four kinds of constraint on labels. They only state facts; `network.py` applies them."""

from collections.abc import Callable, Collection, Hashable, Sequence
from typing import Any, NamedTuple, TypeAlias


class Unary(NamedTuple):
    """Each of `objects` must have one of `labels`. `reason` says why others are removed."""

    objects: Collection[Hashable]
    labels: Collection[Hashable]
    reason: str = "a unary constraint forbids it"


class Pairwise(NamedTuple):
    """For each (a, b) in `pairs`, test(label of a, label of b) must be true.

    >>> different = Pairwise([(1, 2), (2, 3)], lambda a, b: a != b, "neighbours differ")
    """

    pairs: Collection[tuple[Hashable, Hashable]]
    test: Callable[[Any, Any], object]
    name: str = ""


class Exists(NamedTuple):
    """An object a may have `label` only if some b, with (a, b) in `pairs`, has `partner`."""

    label: Hashable
    pairs: Collection[tuple[Hashable, Hashable]]
    partner: Hashable
    reason: str = "no related object can be its partner"


class Nary(NamedTuple):
    """test(the labels of `objects`, in order) must be true."""

    objects: Sequence[Hashable]
    test: Callable[..., object]
    name: str = ""


Constraint: TypeAlias = Unary | Pairwise | Exists | Nary
