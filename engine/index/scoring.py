"""BM25 for words that have several spellings, over messages or whole threads."""

from collections.abc import Sequence
from functools import partial
from threading import Lock
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache, cached

from retrievegpt.engine.arrays import Array
from retrievegpt.engine.index.postings import Postings, idf

_REMEMBERED_BYTES = 2**25
_ENTRY_BYTES = 1000
"""For the key and the arrays' headers, so that words with no matches fill the cache too."""


class Term(NamedTuple):
    """A query word and the indexed spellings that count as it, likeliest first."""

    word: str
    weight: float
    spellings: tuple[int, ...]
    likelihoods: tuple[float, ...]


class Grouping(NamedTuple):
    """Scores groups of messages as documents whose passages are the messages."""

    group_of: Array
    passage_weights: Array
    norms: Array


class Matches(NamedTuple):
    """The documents that hold one term, and its score in each."""

    documents: Array
    scores: Array


class Matcher:
    """Scores terms against one set of postings, by message or, with a grouping, by thread."""

    def __init__(self, postings: Postings, grouping: Grouping | None = None) -> None:
        self._postings, self._by_message = postings, grouping is None
        self._size = len((grouping or postings).norms)
        # Each keystroke repeats the words before it, and the costliest words are the commonest.
        remembered = cached(LRUCache(_REMEMBERED_BYTES, _bytes_of), lock=Lock())
        self._pooled = remembered(partial(_pooled, postings, grouping))

    def match(self, term: Term) -> Matches:
        _, weight, spellings, likelihoods = term
        if self._by_message and len(spellings) == 1 and likelihoods[0] == 1:
            span = self._postings.span(spellings[0])
            documents, scores = self._postings.documents[span], self._postings.impacts[span]
        else:
            documents, scores = self._pooled(spellings, likelihoods)
        return Matches(documents, scores if weight == 1 else scores * np.float32(weight))

    def scores(self, terms: Sequence[Term]) -> Array:
        return total([self.match(term) for term in terms], self._size)


def _bytes_of(matches: Matches) -> int:
    return matches.documents.nbytes + matches.scores.nbytes + _ENTRY_BYTES


def _pooled(
    postings: Postings,
    grouping: Grouping | None,
    spellings: tuple[int, ...],
    chances: tuple[float, ...],
) -> Matches:
    """All spellings as one term, each counting by its likelihood.

    They share one IDF, so a rare misspelling gains nothing from being rare. A document's score is
    also capped by its likeliest spelling, so repeating a doubtful one cannot beat the real word.
    """
    if not spellings:
        return Matches(np.empty(0, dtype=np.int32), np.empty(0, dtype=np.float32))
    # The likeliest spelling goes last: of the entries that write to one cell, the last one stays.
    spans = [postings.span(spelling) for spelling in spellings[::-1]]
    documents = np.concatenate([postings.documents[span] for span in spans], dtype=np.intp)
    amounts = np.concatenate([postings.frequencies[span] for span in spans], dtype=np.float32)
    likelihoods = np.array(chances[::-1], dtype=np.float32)
    likelihoods = likelihoods.repeat([span.stop - span.start for span in spans])
    amounts *= likelihoods
    norms = postings.norms
    if grouping is not None:
        amounts *= grouping.passage_weights.take(documents)
        documents, norms = grouping.group_of.take(documents), grouping.norms
    cells = np.empty(len(norms), dtype=np.int32)
    entries = np.arange(len(documents), dtype=np.int32)
    cells[documents] = entries
    owners = cells.take(documents)
    is_owner = owners == entries
    others = (~is_owner).nonzero()[0]
    np.add.at(amounts, owners.take(others), amounts.take(others))
    documents, best, amounts = documents[is_owner], likelihoods[is_owner], amounts[is_owner]
    scale = np.float32(float(postings.ceiling) * idf(float(best.sum()), len(norms)))
    scores = scale * best * amounts / (amounts + best * norms.take(documents))
    return Matches(documents.astype(np.int32), scores)


def total(matches: Sequence[Matches], size: int) -> Array:
    scores = np.zeros(size, dtype=np.float32)
    if matches:
        documents, amounts = zip(*matches, strict=True)
        np.add.at(scores, np.concatenate(documents, dtype=np.intp), np.concatenate(amounts))
    return scores


def shares(matches: Sequence[Matches], documents: Array, size: int) -> Array:
    """Each term's part of these documents' scores, a row for each term."""
    columns = np.full(size, len(documents), dtype=np.int32)
    columns[documents] = np.arange(len(documents))
    parts = np.zeros((len(matches), len(documents) + 1), dtype=np.float32)
    for row, found in zip(parts, matches, strict=True):
        row[columns[found.documents]] = found.scores
    return parts[:, :-1]
