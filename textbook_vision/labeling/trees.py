"""Searching interpretation trees (section 10.7.3): depth first, with back-tracking.

Level d of the tree gives object d a label. A node that breaks a constraint is not expanded,
since nothing below it can be consistent.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping
from itertools import accumulate, islice
from math import inf, isnan
from typing import Any, NamedTuple, TypeAlias

from textbook_vision import checks
from textbook_vision.labeling.discrete import daemon, update
from textbook_vision.labeling.network import LabelSet, Network
from textbook_vision.labeling.problem import Problem

Quality: TypeAlias = Callable[[Any, Any], float] | Mapping[Any, Mapping[Any, float]]

BUDGET = 200_000  # nodes


class Node(NamedTuple):
    """The labels of the first objects (None if discarded), their total quality, and the verdict.

    The verdict is "open", "inconsistent", "cannot win" or "solution".
    """

    labels: tuple[Hashable, ...]
    quality: float
    verdict: str


class Search(NamedTuple):
    """What a search found, how many nodes it visited, and why it stopped.

    Each solution is {object: label}. `complete` means that the whole tree was accounted for.
    """

    solutions: list[dict[Any, Hashable]]
    quality: float
    nodes: int
    complete: bool
    reason: str


def interpretation_tree_steps(
    problem: Problem,
    quality: Quality | None = None,
    discard_cost: float | None = None,
    look_ahead: bool = False,
) -> Iterator[Node]:
    """Each node of the tree, as depth-first search meets it.

    With `quality`, better labels are tried first and only better solutions are pursued.
    `discard_cost` adds the branch that leaves an object out. `look_ahead` runs discrete
    relaxation at every node.
    """
    network = problem.network if discard_cost is None else Network(problem, discard=True)
    branches = _branches(network, quality, discard_cost)  # for each object: (gain, label, its set)
    tops = [options[0][0] if options else -inf for options in branches]
    hope = [*accumulate(reversed(tops), initial=0.0)][::-1]  # the most that is left to gain
    best = -inf
    stack = [(Node((), 0.0, "open"), network.start, iter(branches[0]))]
    while stack:
        parent, parent_sets, untried = stack[-1]
        if (branch := next(untried, None)) is None:
            stack.pop()  # back-track to the closest node that has another label to try
            continue
        (gain, label, chosen), i = branch, len(parent.labels)
        labels, total, sets = (*parent.labels, label), parent.quality + gain, parent_sets.copy()
        sets[i] &= chosen
        if quality is not None and total + hope[i + 1] <= best:
            yield Node(labels, total, "cannot win")
        elif not consistent(network, sets, i, look_ahead):
            yield Node(labels, total, "inconsistent")
        elif i + 1 == len(sets):
            best = total
            yield Node(labels, total, "solution")
        else:
            yield (node := Node(labels, total, "open"))
            stack.append((node, sets, iter(branches[i + 1])))


def consistent(network: Network, sets: list[LabelSet], i: int, look_ahead: bool) -> bool:
    """Whether the labels chosen for objects 0 to i can still be part of a solution."""
    if look_ahead:
        steps = daemon(network, sets, [i] if i else None)
        return bool(sets[i]) and all(sets[j] for losses in steps for j, _, _ in losses)
    chosen = [check for check in network.checks[i] + network.watchers[i] if check[0] <= i]
    return not update(sets, chosen, seen=sets)


def _branches(
    network: Network, quality: Quality | None, discard_cost: float | None
) -> list[list[tuple[float, Hashable, LabelSet]]]:
    def gain(thing: Hashable, label: Hashable) -> float:
        if label is None:
            return -checks.number(discard_cost, "discard_cost")
        try:
            value = (
                quality[thing][label]
                if isinstance(quality, Mapping)
                else quality(thing, label)
                if quality
                else 0
            )
        except KeyError:
            raise ValueError(f"quality has no entry for {thing!r} as {label!r}") from None
        if not -inf <= value < inf:
            raise ValueError(f"quality of {thing!r} as {label!r} is {value}; use a number, or -inf")
        return float(value)

    bits = {label: 1 << k for k, label in enumerate(network.labels)}
    return [
        sorted([(gain(thing, k), k, bits[k]) for k in network.names(labels)], key=lambda b: -b[0])
        for thing, labels in zip(network.objects, network.start, strict=True)
    ]


def all_interpretations(problem: Problem, look_ahead: bool = True, budget: int = BUDGET) -> Search:
    """Every consistent labelling, or those found within `budget` nodes.

    >>> from textbook_vision.labeling import Pairwise
    >>> problem = Problem("ab", [1, 2], [Pairwise([("a", "b")], lambda a, b: a != b)])
    >>> all_interpretations(problem).solutions
    [{'a': 1, 'b': 2}, {'a': 2, 'b': 1}]
    """
    return _run(problem, interpretation_tree_steps(problem, look_ahead=look_ahead), inf, budget)


def best_interpretation(
    problem: Problem,
    quality: Quality,
    discard_cost: float | None = None,
    cutoff: float = inf,
    look_ahead: bool = True,
    budget: int = BUDGET,
) -> Search:
    """The consistent labelling with the greatest sum of quality(object, label), in `solutions`.

    An object may be discarded at `discard_cost`. The search stops early at the first solution
    whose quality reaches `cutoff`, or after `budget` nodes with the best so far.

    >>> best_interpretation(Problem("a", "xy"), {"a": {"x": 0.2, "y": 0.7}}).solutions
    [{'a': 'y'}]
    """
    if isnan(cutoff):
        raise ValueError("cutoff is nan; give a number, or inf to search on")
    steps = interpretation_tree_steps(problem, quality, discard_cost, look_ahead)
    search = _run(problem, steps, cutoff, budget)
    return search._replace(solutions=search.solutions[-1:])


def _run(problem: Problem, steps: Iterator[Node], cutoff: float, budget: int) -> Search:
    solutions: list[dict[Any, Hashable]] = []
    quality, nodes = -inf, 0
    for node in islice(steps, checks.whole_number(budget, "budget")):
        nodes += 1
        if node.verdict == "solution":
            solutions.append(dict(zip(problem.objects, node.labels, strict=True)))
            quality = node.quality
            if quality >= cutoff:
                return Search(solutions, quality, nodes, False, f"reached the cut-off, {cutoff:g}")
    if next(steps, None) is not None:
        return Search(
            solutions, quality, nodes, False, f"ran out of its budget of {budget:,} nodes"
        )
    return Search(solutions, quality, nodes, True, "searched the whole tree")
