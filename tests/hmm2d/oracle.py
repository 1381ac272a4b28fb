"""Independent answers: every map of a small grid written out, with plain loops."""

from itertools import pairwise, product

import numpy as np
from hypothesis import strategies as st

from tests.hmm.oracle import seeds, table
from textbook_vision import hmm2d
from textbook_vision.emissions import Categorical

SYMBOLS = 3


def random_mesh(rng, M, zeros=0.0):
    emission = Categorical(table(rng, M, SYMBOLS, zeros=zeros / 2))
    classes = rng.permutation(np.arange(M) % 2)
    return hmm2d.HMM2D(table(rng, M + 1, M + 1, M, zeros=zeros), emission, classes)


def random_pyramid_model(rng, sizes, zeros=0.0):
    finer = []
    for parents, M in pairwise(sizes):
        like = random_mesh(rng, M, zeros)
        a = table(rng, parents, M + 1, M + 1, M, zeros=zeros)
        finer.append(hmm2d.Resolution(a, like.emission, like.classes))
    return hmm2d.MHMM(random_mesh(rng, sizes[0], zeros), finer)


@st.composite
def cases(draw, zeros=(0, 0.3, 0.5), shapes=None):
    """A mesh, features that it can emit, and their true classes with some or all left unknown."""
    rng, M = draw(seeds), draw(st.sampled_from([3, 2, 1]))
    small = [(2, 3), (3, 2), (1, 4), (4, 1), (1, 1)] + [(2, 4), (4, 2), (3, 3)] * (M < 3)
    model = random_mesh(rng, M, draw(st.sampled_from(zeros)))
    drawn = hmm2d.sample(model, draw(st.sampled_from(shapes or small)), rng)
    known = rng.random(drawn.states.shape) < draw(st.sampled_from([0, 0.4, 1]))
    return model, drawn.features, np.where(known, drawn.classes, -1)


def triples(s, M):
    """Each block's position and (m, n, l)."""
    for i, j in np.ndindex(s.shape):
        yield (i, j), (s[i - 1, j] if i else M, s[i, j - 1] if j else M, s[i, j])


def joint(layer, a, s, u, c):
    p = 1.0
    for place, triple in triples(s, layer.n_states):
        allowed = c is None or c[place] in (-1, layer.classes[s[place]])
        p *= a[triple] * layer.emission.probabilities[s[place], u[place]] * allowed
    return p


def grids(M, shape):
    return [np.reshape(s, shape) for s in product(range(M), repeat=shape[0] * shape[1])]


def all_maps(model, u, c=None):
    """Every map of states, and P(map, features, classes) for each."""
    maps = grids(model.n_states, u.shape)
    return maps, np.array([joint(model, model.transition, s, u, c) for s in maps])


def posteriors(model, u, c=None):
    """L, H and the likelihood."""
    (maps, p), M = all_maps(model, u, c), model.n_states
    L, H = np.zeros((*u.shape, M)), np.zeros((*u.shape, M + 1, M + 1, M))
    for s, weight in zip(maps, p / p.sum(), strict=True):
        for place, triple in triples(s, M):
            L[place][s[place]] += weight
            H[place][triple] += weight
    return L, H, p.sum()


def family_places(parents):
    for k, m in np.ndindex(parents.shape):
        yield parents[k, m], np.s_[2 * k : 2 * k + 2, 2 * m : 2 * m + 2]


def pyramid_joint(model, s, u, c):
    p = joint(model.coarse, model.coarse.transition, s[0], u[0], c[0])
    for r, layer in enumerate(model.finer, start=1):
        for parent, here in family_places(s[r - 1]):
            p *= joint(layer, layer.transition[parent], s[r][here], u[r][here], c[r][here])
    return p


def all_pyramids(model, u, c):
    options = [grids(layer.n_states, x.shape) for layer, x in zip(model.layers, u, strict=True)]
    pyramids = list(product(*options))
    return pyramids, np.array([pyramid_joint(model, s, u, c) for s in pyramids])
