"""Inverted lists, of term frequencies or of HDCT weights, and BM25 over them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from retrievegpt.engine.arrays import Array, offsets_of


class Bm25(NamedTuple):
    k1: float
    b: float

    def norms(self, lengths: Array) -> Array:
        """The frequency at which each document earns half of a word's highest score."""
        average = max(float(lengths.mean()), 1e-9) if len(lengths) else 1.0
        return (self.k1 * (1 - self.b + self.b * lengths / average)).astype(np.float32)


def idf(document_frequency: Array | float, size: int) -> Array:
    """Lucene's IDF, which unlike Robertson's stays positive for the commonest words."""
    weight: Array = np.log1p((size - document_frequency + 0.5) / (document_frequency + 0.5))
    return weight


class Entries(NamedTuple):
    """How often terms occur in documents, sorted by term and then by document."""

    terms: Array
    documents: Array
    frequencies: Array


class Postings(NamedTuple):
    starts: Array
    """Term t's entries lie from starts[t] to starts[t + 1]."""
    documents: Array
    frequencies: Array
    impacts: Array
    """Each entry's finished BM25 score, so that an exactly spelt word costs one addition."""
    lengths: Array
    norms: Array
    ceiling: Array
    """k1 + 1."""

    @property
    def document_frequencies(self) -> Array:
        return np.diff(self.starts)

    def span(self, term: int) -> slice:
        return slice(self.starts.item(term), self.starts.item(term + 1))

    def frequencies_in(self, document: int, terms: Array) -> list[int]:
        found, wanted = [], np.int32(document)
        for start, stop in zip(self.starts[terms], self.starts[terms + 1], strict=True):
            slot = start + self.documents[start:stop].searchsorted(wanted)
            held = slot < stop and self.documents[slot] == wanted
            found.append(int(self.frequencies[slot]) if held else 0)
        return found

    def entries(self) -> Entries:
        counts = self.document_frequencies
        terms = np.repeat(np.arange(len(counts), dtype=np.int32), counts)
        return Entries(terms, self.documents, self.frequencies)


def build_postings(parts: Sequence[Entries], terms: int, size: int, bm25: Bm25) -> Postings:
    """Merge the entries of successive ranges of documents."""
    counts = np.zeros(terms, dtype=np.int64)
    for part in parts:
        counts += np.bincount(part.terms, minlength=terms)
    starts = offsets_of(counts)
    documents = np.empty(starts[-1], dtype=np.int32)
    frequencies = np.empty(starts[-1], dtype=np.uint16)
    lengths = np.zeros(size, dtype=np.float32)
    filled = starts[:-1].copy()
    for part in parts:
        added = np.bincount(part.terms, minlength=terms)
        slots = np.repeat(filled - offsets_of(added)[:-1], added)
        slots += np.arange(len(slots))
        documents[slots] = part.documents
        frequencies[slots] = part.frequencies
        np.add.at(lengths, part.documents, part.frequencies.astype(np.float32))
        filled += added
    norms = bm25.norms(lengths)
    impacts = np.repeat((idf(counts, size) * (bm25.k1 + 1)).astype(np.float32), counts)
    impacts *= frequencies / (frequencies + norms[documents])
    return Postings(starts, documents, frequencies, impacts, lengths, norms, np.array(bm25.k1 + 1))


def sum_entries(terms: Array, documents: Array, amounts: Array | None = None) -> Entries:
    """Entries from occurrences in any order. Each adds its amount, or else 1."""
    keys = terms.astype(np.int64) << 32 | documents
    if amounts is None:
        keys, totals = np.unique(keys, return_counts=True)
    else:
        keys, groups = np.unique(keys, return_inverse=True)
        totals = np.rint(np.bincount(groups, amounts, len(keys))).astype(np.int64)
        keys, totals = keys[totals > 0], totals[totals > 0]
    return Entries(
        (keys >> 32).astype(np.int32),
        keys.astype(np.int32),
        np.minimum(totals, np.iinfo(np.uint16).max).astype(np.uint16),
    )
