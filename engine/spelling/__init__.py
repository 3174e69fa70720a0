"""Finding the ways a collection spells a word."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import Indel

from retrievegpt.engine.text.romanize import romanize

TABLES_VERSION = 1


class Variants(NamedTuple):
    terms: NDArray[np.int32]
    likelihoods: NDArray[np.float32]


def build_tables(
    words: Sequence[str], document_frequencies: NDArray[Any]
) -> dict[str, NDArray[Any]]:
    """The arrays that a `Speller` looks candidates up in."""
    return {"roman": np.frombuffer("\n".join(map(romanize, words)).encode(), np.uint8)}


class Speller:
    def __init__(
        self,
        words: Sequence[str],
        vocabulary: Mapping[str, int],
        document_frequencies: NDArray[Any],
        tables: Mapping[str, NDArray[Any]],
        code_mixed: bool,
    ) -> None:
        self._vocabulary = vocabulary
        self._roman = tables["roman"].tobytes().decode().split("\n") if len(words) else []

    def variants(self, words: Sequence[str]) -> list[Variants]:
        """Each word's spellings in the collection, best first."""
        return [self._variants(word) for word in words]

    def _variants(self, word: str) -> Variants:
        near = process.extract(
            romanize(word), self._roman, scorer=Indel.normalized_similarity, score_cutoff=0.8
        )
        found = {term: 0.9 * similarity**4 for _, similarity, term in near}
        if word in self._vocabulary:
            found[self._vocabulary[word]] = 1.0
        terms = sorted(found, key=lambda term: -found[term])
        return Variants(np.array(terms, np.int32), np.array([found[t] for t in terms], np.float32))
