"""BM25 for words that have several spellings, over messages or whole threads."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from retrievegpt.engine.arrays import Array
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
        span = postings.span(term.spellings[0])
        impacts = postings.impacts[span]
        scores = impacts if term.weight == 1 else impacts * np.float32(term.weight)
        return Matches(postings.documents[span], scores)
    return _match_pooled(postings, term, grouping)


def _match_pooled(postings: Postings, term: Term, grouping: Grouping | None) -> Matches:
    """All spellings as one term, each counting by its likelihood.

    They share one IDF, so a rare misspelling gains nothing from being rare. A document's score is
    also capped by its likeliest spelling, so repeating a doubtful one cannot beat the real word.
    """
    if not len(term.spellings):
        return Matches(np.empty(0, dtype=np.intp), np.empty(0, dtype=np.float32))
    # The likeliest spelling goes last: of the entries that write to one cell, the last one stays.
    spans = [postings.span(spelling) for spelling in term.spellings[::-1]]
    documents = np.concatenate([postings.documents[span] for span in spans], dtype=np.intp)
    amounts = np.concatenate([postings.frequencies[span] for span in spans], dtype=np.float32)
    likelihoods = np.asarray(term.likelihoods[::-1], dtype=np.float32)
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
    scale = np.float32(term.weight * float(postings.ceiling) * idf(float(best.sum()), len(norms)))
    return Matches(documents, scale * best * amounts / (amounts + best * norms.take(documents)))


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


def scores_for(postings: Postings, terms: Sequence[Term]) -> Array:
    return total([match(postings, term) for term in terms], len(postings.lengths))
