"""Words that some write apart and others run together: salt lake and saltlake."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np

from retrievegpt.engine.index.postings import Postings
from retrievegpt.engine.spelling.letters import MAX_LETTERS
from retrievegpt.engine.text.function_words import FUNCTION_WORDS

_SHORTEST_PART = 3
_LEAST_BOND = 0.2


def joined(words: Sequence[str], vocabulary: Mapping[str, int]) -> Iterator[tuple[int, int]]:
    """For neighbours that the collection also runs together, each one's place and that term."""
    for place, (first, second) in enumerate(pairwise(words)):
        if (term := vocabulary.get(first + second)) is not None:
            yield place, term
            yield place + 1, term


def parts(
    word: str, vocabulary: Mapping[str, int], postings: Postings
) -> Iterator[tuple[int, float]]:
    """The terms that the word splits into, each with the chance that the other stands beside it.

    The index has no positions, so sharing a message stands in for that. It tells salt and lake,
    which go together, from the car and pet of carpet.
    """
    if len(word) > MAX_LETTERS:
        return
    for cut in range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1):
        halves = word[:cut], word[cut:]
        if halves[0] not in vocabulary or halves[1] not in vocabulary:
            continue
        if halves[0] != halves[1] and FUNCTION_WORDS.isdisjoint(halves):
            yield from _bonds([vocabulary[half] for half in halves], postings)


def _bonds(terms: list[int], postings: Postings) -> Iterator[tuple[int, float]]:
    holders = [postings.documents[postings.span(term)] for term in terms]
    fewer, more = sorted(holders, key=len)
    together = np.count_nonzero(more.take(more.searchsorted(fewer), mode="clip") == fewer)
    beyond_chance = float(together) - len(fewer) * len(more) / len(postings.lengths)
    for term, documents in zip(terms, holders, strict=True):
        if (bond := beyond_chance / (len(documents) + 1)) >= _LEAST_BOND:
            yield term, bond
