"""A collection's words filed by skeleton, and the likeliest of them for each query word."""

from collections.abc import Mapping, Sequence

import numpy as np

from retrievegpt.engine.arrays import Array, ranges, run_starts
from retrievegpt.engine.spelling.letters import letter_codes
from retrievegpt.engine.spelling.network import Lists, Network
from retrievegpt.engine.spelling.skeletons import skeleton_keys, skeletons

NO_TERM = -1

_LOW_BITS = 32
_LOW = (1 << _LOW_BITS) - 1
_BUCKET_LIMITS = np.array([400, 120])
"""How many words a key yields, commonest first: with that very skeleton, and with a longer one."""
_CHUNK = 512
_VECTOR_SCALE = 127
_FREQUENCY_PULL = 0.03
_FITTED_SIZES = (35_000, 400_000)
"""The sums of document frequencies that fitting covers. Larger collections are scaled down."""


def _distinct(values: Array) -> Array:
    values = np.sort(values, axis=None)
    kept: Array = values[run_starts(values)]
    return kept


def candidate_tables(
    words: Sequence[str], frequencies: Array, network: Network
) -> dict[str, Array]:
    letters, packed = letter_codes(words), skeletons(words)
    lengths = np.count_nonzero(letters, axis=1)
    ranked = np.argsort(-frequencies.astype(np.int64), kind="stable")
    ranked = ranked[lengths[ranked] > 0]
    # Words of like length are read together, since a chunk is padded to its longest.
    by_length = ranked[np.argsort(lengths[ranked], kind="stable")]
    vectors = np.zeros((len(words), len(network.weights["vector_bias"])), np.int8)
    for start in range(0, len(by_length), _CHUNK):
        chunk = by_length[start : start + _CHUNK]
        vectors[chunk] = np.rint(network.vectors(network.read(letters[chunk])) * _VECTOR_SCALE)
    keys = skeleton_keys(packed[ranked])
    buckets = 2 * keys + (keys != keys[:, :, :1])
    entries = _distinct(buckets << _LOW_BITS | np.arange(len(ranked))[:, None, None])
    return {
        "letters": letters,
        "skeletons": np.ascontiguousarray(packed),
        "vectors": vectors,
        "buckets": (entries >> _LOW_BITS).astype(np.int32),
        "members": ranked[entries & _LOW].astype(np.int32),
    }


class Candidates:
    def __init__(self, frequencies: Array, tables: Mapping[str, Array], network: Network) -> None:
        self._tables = {name: np.asarray(table) for name, table in tables.items()}
        self._network = network
        total = max(1, int(frequencies.sum()))
        size = np.clip(total, *_FITTED_SIZES)
        scaled = np.maximum(1, np.asarray(frequencies) * min(1, size / total))
        # The last cell is what NO_TERM reads.
        self._frequencies = np.append(scaled, 0).astype(np.float32)
        self._setting = np.array([np.log(size / 50_000) / 2, 0], np.float32)

    def neighbours(self, packed: Array) -> list[Array]:
        """For each word, the terms whose skeletons are within one edit of its own."""
        owners = np.arange(len(packed)) << _LOW_BITS
        probes = _distinct(skeleton_keys(packed) | owners[:, None, None])
        buckets = (2 * (probes & _LOW)[:, None] + np.arange(3)).astype(np.int32)
        bounds = self._tables["buckets"].searchsorted(buckets)
        starts = bounds[:, :2]
        sizes = np.minimum(bounds[:, 1:] - starts, _BUCKET_LIMITS)
        terms = self._tables["members"].take(ranges(starts.ravel(), (starts + sizes).ravel()))
        found = _distinct(np.repeat(probes & ~_LOW, sizes.sum(axis=1)) | terms)
        return np.split(found & _LOW, found.searchsorted(owners[1:]))

    def shortlists(self, letters: Array, neighbours: Sequence[Array], size: int) -> Array:
        """A row for each word: the neighbours whose vectors are nearest, padded with NO_TERM."""
        vectors = self._network.vectors(self._network.read(letters)) / _VECTOR_SCALE
        chosen = np.full((len(letters), size), NO_TERM)
        for row in np.flatnonzero(letters[:, 0]).tolist():
            terms = neighbours[row]
            if len(terms) > size:
                promise = self._tables["vectors"].take(terms, 0).astype(np.float32) @ vectors[row]
                promise += _FREQUENCY_PULL * np.log(self._frequencies.take(terms))
                terms = terms[promise.argpartition(-size)[-size:]]
            chosen[row, : len(terms)] = terms
        return chosen

    def lists(self, letters: Array, packed: Array, own_terms: Array, terms: Array) -> Lists:
        """What the network needs to know of these words and their candidates."""
        others = self._tables["letters"].take(terms, 0) * (terms != NO_TERM)[:, :, None]
        return Lists(
            np.concatenate([letters[:, None], others], axis=1),
            np.concatenate([packed[:, None], self._tables["skeletons"].take(terms, 0)], axis=1),
            self._frequencies[np.column_stack([own_terms, terms])],
            self._setting[None].repeat(len(terms), axis=0),
        )

    def judged(self, words: Sequence[str], own_terms: Array, size: int) -> tuple[Array, Array]:
        """Each word's shortlist, and the log odds that each is a spelling of it."""
        letters, packed = letter_codes(words), skeletons(words)
        terms = self.shortlists(letters, self.neighbours(packed), size)
        lists = self.lists(letters, packed, own_terms, terms)
        reading = self._network.read(lists.letters)
        return terms, self._network.log_odds(lists, reading, self._network.vectors(reading))
