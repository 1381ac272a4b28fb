"""Scheduling, part 4: the Viterbi recursion and its back-tracking over a whole tape."""

from functools import partial

import numpy as np

from textbook_vision.arrays import LOWEST, Floats, Integers, chunks
from textbook_vision.hmm.arcs import Arcs
from textbook_vision.hmm.recursions import backtrack, viterbi_recursion
from textbook_vision.hmm.stitching import Exit, Sweep
from textbook_vision.hmm.tape import Tape

TIE = 1e-9  # log-probabilities this close differ only by rounding, which depends on the lanes

maximum = partial(np.max, axis=0)


def least_costs(tape: Tape, start: Floats, d: Floats, cost: Floats) -> Floats:
    """theta [t, state, lane]. With several lanes, each column is off by a harmless constant."""
    theta, arcs = np.empty(cost.shape), [Arcs(d)] * tape.length

    def run(entry: Floats, steps: slice, lanes: slice) -> Exit:
        part, first = (steps, slice(None), lanes), tape.first[steps, lanes]
        arrival = viterbi_recursion(theta[part], start[:, None], arcs, cost[part], first, -entry)
        least = arrival.min(axis=0)
        return Exit(np.minimum(least, -LOWEST) - arrival, lambda: -least)

    Sweep(run, len(d), tape.first, maximum).fill()
    return theta


def best_paths(tape: Tape, theta: Floats, d: Floats) -> Integers:
    """The state [t, lane] on the best path. The message between lanes is a single state."""
    z, arcs = np.empty(tape.last.shape, dtype=np.intp), [Arcs(d)] * tape.length
    states = np.arange(len(d))[:, None]

    def run(entry: Floats, steps: slice, lanes: slice) -> Exit:
        part, following = (steps, lanes), entry.argmax(axis=0)
        state = backtrack(z[part], theta[steps, :, lanes], arcs, tape.last[part], following, TIE)
        return Exit(np.where(states == state, 0.0, -np.inf), lambda: np.zeros(len(state)))

    Sweep(run, len(d), tape.last, maximum, reverse=True, most_states=40).fill()
    return z


def path_costs(tape: Tape, z: Integers, start: Floats, d: Floats, cost: Floats) -> Floats:
    """The total cost of each sequence's path z [t, lane]."""
    n, paid = len(d), np.empty(z.shape)
    arcs = np.append(d, start)  # a start is a move from an extra state, n
    nodes, offsets = cost.swapaxes(0, 1).ravel(), np.arange(z.size).reshape(z.shape)
    before = np.concatenate([np.roll(z[-1:], 1), z[:-1]])
    before[tape.first] = n
    for t in chunks(tape.length, tape.lanes, least=1):
        paid[t] = arcs.take(before[t] * n + z[t]) + nodes.take(z[t] * z.size + offsets[t])
    return tape.totals(paid)
