"""Random problems with all four kinds of constraint, and their meaning by enumeration."""

from itertools import permutations, product

from hypothesis import strategies as st

from tests.hmm.oracle import seeds
from textbook_vision.labeling import Exists, Nary, Pairwise, Problem, Unary


@st.composite
def problems(draw):
    rng = draw(seeds)
    objects, labels = list("abcd"[: rng.integers(1, 5)]), range(rng.integers(2, 4))

    def pairs(share):
        return [pair for pair in permutations(objects, 2) if rng.random() < share]

    def random_test(arity):
        allowed = rng.random((len(labels),) * arity) < 0.65
        return lambda *chosen: allowed[chosen]

    def group():
        return rng.permutation(objects)[: rng.integers(1, 4)].tolist()

    makers = [
        lambda: Unary(group(), rng.choice(labels, 2).tolist()),
        lambda: Pairwise(pairs(0.3), random_test(2)),
        lambda: Exists(rng.choice(labels), pairs(0.5), rng.choice(labels)),
        lambda: Nary(members := group(), random_test(len(members))),
    ]
    kinds = draw(st.lists(st.integers(0, 3), min_size=1, max_size=5))
    return Problem(objects, labels, [makers[kind]() for kind in kinds])


def clauses(problem):
    """(objects, test on a labelling) for each separate demand. None is a discarded object."""
    for c in problem.constraints:
        if isinstance(c, Unary):
            yield from (([i], lambda z, i=i, c=c: z[i] in [*c.labels, None]) for i in c.objects)
        elif isinstance(c, Exists):
            for i in problem.objects:
                others = [b for a, b in c.pairs if a == i]
                yield (
                    [i],
                    lambda z, i=i, c=c, js=others: (
                        z[i] != c.label or any(z[j] == c.partner for j in js)
                    ),
                )
        else:
            for group in c.pairs if isinstance(c, Pairwise) else [c.objects]:
                yield group, lambda z, g=group, c=c: None in (k := [z[i] for i in g]) or c.test(*k)


def labellings(sets):
    return [dict(zip(sets, chosen, strict=True)) for chosen in product(*sets.values())]


def solutions(problem, discard=False):
    everything = labellings(dict.fromkeys(problem.objects, [*problem.labels] + [None] * discard))
    return [z for z in everything if all(test(z) for _, test in clauses(problem))]


def locally_consistent(problem):
    """The largest label sets in which each label satisfies each demand on it in some labelling."""
    sets, before = dict.fromkeys(problem.objects, problem.labels), None
    while sets != before and all(sets.values()):
        before = dict(sets)
        for objects, test in clauses(problem):
            good = [z for z in labellings(sets) if test(z)]
            sets |= {i: tuple(k for k in sets[i] if any(z[i] == k for z in good)) for i in objects}
    return sets
