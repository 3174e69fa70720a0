"""BM25 for words that have several spellings, over messages or whole threads."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from retrievegpt.engine.arrays import Array, ranges
from retrievegpt.engine.index.postings import Postings, idf


class Term(NamedTuple):
    """A query word and the indexed spellings that count as it, likeliest first."""

    word: str
    weight: float
    spellings: Sequence[int] | Array
    likelihoods: Sequence[float] | Array


class Grouping(NamedTuple):
    """Scores groups of messages as documents whose passages are the messages."""

    group_of: Array
    passage_weights: Array
    norms: Array


class Matches(NamedTuple):
    """The documents that hold one term, and its score in each."""

    documents: Array
    scores: Array


def match(postings: Postings, term: Term, grouping: Grouping | None = None) -> Matches:
    if grouping is None and len(term.spellings) == 1 and term.likelihoods[0] == 1:
        spelling = term.spellings[0]
        span = slice(postings.starts[spelling], postings.starts[spelling + 1])
        impacts = postings.impacts[span]
        scores = impacts if term.weight == 1 else impacts * np.float32(term.weight)
        return Matches(postings.documents[span], scores)
    return _match_pooled(postings, term, grouping)


def _match_pooled(postings: Postings, term: Term, grouping: Grouping | None) -> Matches:
    """All spellings as one term, each counting by its likelihood.

    They share one IDF, so a rare misspelling gains nothing from being rare. A document's score is
    also capped by its likeliest spelling, so repeating a doubtful one cannot beat the real word.
    """
    spellings = np.asarray(term.spellings, dtype=np.intp)
    starts, stops = postings.starts[spellings], postings.starts[spellings + 1]
    slots = ranges(starts, stops)
    documents = postings.documents[slots]
    likelihoods = np.repeat(np.asarray(term.likelihoods, dtype=np.float32), stops - starts)
    amounts = postings.frequencies[slots] * likelihoods
    norms = postings.norms
    if grouping is not None:
        amounts *= grouping.passage_weights[documents]
        documents, norms = grouping.group_of[documents], grouping.norms
    # Of the entries that write to one cell, the last written stands for the document.
    cells = np.empty(len(norms), dtype=np.int32)
    entries = np.arange(len(documents), dtype=np.int32)
    cells[documents[::-1]] = entries[::-1]
    owners = cells[documents]
    totals = np.zeros(len(documents), dtype=np.float32)
    np.add.at(totals, owners, amounts)
    first = (owners == entries).nonzero()[0]
    documents, best = documents[first], likelihoods[first]
    frequencies = totals[first] / best
    scale = np.float32(term.weight * postings.ceiling * idf(float(best.sum()), len(norms)))
    return Matches(documents, scale * best * frequencies / (frequencies + norms[documents]))


def total(matches: Sequence[Matches], size: int) -> Array:
    scores = np.zeros(size, dtype=np.float32)
    for documents, amounts in matches:
        np.add.at(scores, documents, amounts)
    return scores


def shares(matches: Sequence[Matches], documents: Array, size: int) -> Array:
    """Each term's part of these documents' scores, a row for each term."""
    columns = np.full(size, len(documents), dtype=np.int32)
    columns[documents] = np.arange(len(documents))
    parts = np.zeros((len(matches), len(documents) + 1), dtype=np.float32)
    for row, found in zip(parts, matches, strict=True):
        row[columns[found.documents]] = found.scores
    return parts[:, :-1]


def scores_for(postings: Postings, terms: Sequence[Term]) -> Array:
    return total([match(postings, term) for term in terms], len(postings.lengths))
