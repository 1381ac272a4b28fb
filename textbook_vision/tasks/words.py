"""Choosing words from the descriptions of the concepts that fit a picture best.

(M26)  if m of n concepts have a word, the chance that j or more of k drawn at random do is
       the sum over i >= j of C(m, i) C(n - m, k - i) / C(n, k)
"""

from collections import Counter
from collections.abc import Sequence
from math import comb


def chance_of(j: int, k: int, m: int, n: int) -> float:
    """(M26), the tail of the hypergeometric distribution.

    >>> chance_of(2, 2, 2, 4)
    0.1666...
    """
    return sum(comb(m, i) * comb(n - m, k - i) for i in range(j, k + 1)) / comb(n, k)


def word_chances(ranked: Sequence[Sequence[str]], top: int) -> dict[str, float]:
    """(M26) for each word of the first `top` descriptions, the most surprising first.

    >>> word_chances([["sky", "sea"], ["sky", "sea"], ["sky"], ["sky", "cow"]], top=2)
    {'sea': 0.1666..., 'sky': 1.0}
    """
    k, n = min(top, len(ranked)), len(ranked)
    overall, best = (
        Counter(word for words in some for word in words) for some in (ranked, ranked[:k])
    )
    chances = {word: chance_of(j, k, overall[word], n) for word, j in best.items()}
    return dict(sorted(chances.items(), key=lambda item: item[1]))
