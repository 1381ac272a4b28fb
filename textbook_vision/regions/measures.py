"""What is known about regions and boundaries, kept as sums so that merging only has to add.

The long axis, of regions or of boundaries, comes last in every table.
"""

from typing import NamedTuple

import numpy as np

from textbook_vision.arrays import Array, Booleans, Floats, Integers


class Moments(NamedTuple):
    """Sums over the pixels of each of N regions."""

    area: Floats  # [N] the number of pixels
    border: Floats  # [N] the length of the boundary with the outside region
    position_sum: Floats  # [axis, N]
    position_squares: Floats  # [axis, N]
    value_sum: Floats  # [channel, N]
    value_squares: Floats  # [channel, N]

    def grouped(self, group: Integers, n: int) -> "Moments":
        """The moments of n unions, where region r belongs to union group[r]."""
        return Moments(*(group_sums(table, group, n) for table in self))

    @property
    def centroid(self) -> Floats:
        """The mean position [axis, N]."""
        return self.position_sum / self.area

    @property
    def spread(self) -> Floats:
        """The standard deviation of position [axis, N], taking a pixel as a unit square."""
        return np.sqrt(np.maximum(self.position_squares / self.area - self.centroid**2, 0) + 1 / 12)

    @property
    def mean(self) -> Floats:
        """The mean pixel value [channel, N]."""
        return self.value_sum / self.area

    @property
    def deviation(self) -> Floats:
        """The standard deviation of the pixel values [channel, N]."""
        return np.sqrt(np.maximum(self.value_squares / self.area - self.mean**2, 0))


class Boundaries(NamedTuple):
    """Sums over the pixel edges of each of E boundaries."""

    length: Floats  # [E] the number of pixel edges
    contrast_sum: Floats  # [E] the distances between the pixel values on the two sides
    weak: Floats  # [E] the number of weak edges

    def grouped(self, group: Integers, n: int) -> "Boundaries":
        """The sums for n joined boundaries. Those whose group is n are dropped."""
        return Boundaries(*(group_sums(table, group, n + 1)[:n] for table in self))

    @property
    def contrast(self) -> Floats:
        """The mean contrast across each boundary [E]."""
        return self.contrast_sum / self.length


def group_sums(table: Array, group: Integers, n: int) -> Floats:
    """Add up the last axis of a table [N] or [k, N] by group, giving [n] or [k, n].

    >>> group_sums(np.array([1, 2, 4]), np.array([1, 0, 1]), 2).tolist()
    [2.0, 5.0]
    """
    sums = np.empty((*table.shape[:-1], n))
    for row in np.ndindex(table.shape[:-1]):
        sums[row] = np.bincount(group, table[row], minlength=n)
    return sums


def distinct_pairs(a: Integers, b: Integers, n: int) -> tuple[Integers, Integers]:
    """The different unordered pairs [E, 2] among (a, b), sorted, and which of them each one is.

    A pair of equals is no pair, and gets the number E.

    >>> pairs, which = distinct_pairs(np.array([2, 1, 0]), np.array([0, 1, 2]), 3)
    >>> pairs.tolist(), which.tolist()
    ([[0, 2]], [0, 1, 0])
    """
    keys = np.where(a == b, n * n, np.minimum(a, b).astype(np.int64) * n + np.maximum(a, b))
    found, which = np.unique(keys, return_inverse=True)
    return np.column_stack(np.divmod(found[found < n * n], n)), which


def components(pairs: Integers, n: int, joined: Booleans) -> tuple[int, Integers]:
    """The groups of n regions that are connected by those of the sorted `pairs` marked in `joined`.

    `joined` is [E], or [copy, E] for many copies of the graph at once. The result is the number
    of groups and each region's group, [n] or [copy, n].

    >>> components(np.array([[0, 1], [1, 2]]), 3, np.array([False, True]))[1].tolist()
    [0, 1, 1]
    """
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    rows = np.atleast_2d(joined)
    offsets = n * np.arange(len(rows), dtype=np.int32)[:, None]
    # Every copy keeps all its arcs, so that their order is known. Unjoined ones become loops.
    targets = np.where(rows, *pairs.T[::-1].astype(np.int32)) + offsets
    degrees = np.tile(np.bincount(pairs[:, 0], minlength=n), len(rows))
    starts = np.append(0, degrees.cumsum()).astype(np.int32)
    arcs = csr_array((np.ones(targets.size), targets.ravel(), starts), shape=(len(degrees),) * 2)
    count, group = connected_components(arcs, directed=False)
    return count, group.astype(np.intp).reshape(*joined.shape[:-1], n)
