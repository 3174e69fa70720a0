"""One pass over messages: their words, and the traits that mark questions, answers and chatter."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple
from zlib import crc32

import numpy as np

from retrievegpt.data.records import Message
from retrievegpt.engine.arrays import Array, offsets_of, ranges
from retrievegpt.engine.index.cues import cues_of
from retrievegpt.engine.index.postings import Entries, sum_entries
from retrievegpt.engine.text.words import words

NO_TIME = np.iinfo(np.int64).min


class Traits(NamedTuple):
    """A column for each trait, a row for each message. Names are hashed, and 0 means none."""

    ids: Array
    codes: Array
    """The ids, hashed."""
    cues: Array
    closing_cues: Array
    """The cues of the last few words, where a question mark says most."""
    threads: Array
    authors: Array
    channels: Array
    replies_to: Array
    times: Array
    titled: Array


class WordCounter:
    """Counts words, analysing each distinct white-space chunk only once."""

    def __init__(self, vocabulary: dict[str, int]) -> None:
        self.vocabulary = vocabulary
        self._chunks = _Numbering()
        self._terms = np.empty(0, dtype=np.int32)
        self._word_counts = np.empty(0, dtype=np.int32)
        self._cues = np.empty(0, dtype=np.uint16)

    def count(self, messages: Sequence[Message], first: int) -> tuple[Entries, Traits]:
        number = self._chunks.__getitem__
        chunks: list[int] = []
        ends = [0]
        for message in messages:
            chunks += map(number, (message.full_text if message.title else message.text).split())
            ends.append(len(chunks))
        self._analyse_new_chunks()
        chunk_ids, bounds = np.fromiter(chunks, np.intp, len(chunks)), np.array(ends)
        rows = np.repeat(np.arange(len(messages), dtype=np.int32), np.diff(bounds))
        counts = self._word_counts[chunk_ids]
        starts = offsets_of(self._word_counts)[chunk_ids]
        terms = self._terms[ranges(starts, starts + counts)]
        cued = (self._cues > 0)[chunk_ids].nonzero()[0]
        closing = cued[bounds[rows[cued] + 1] - cued <= 3]
        cues = np.zeros((2, len(messages)), dtype=np.uint16)
        for column, slots in zip(cues, (cued, closing), strict=True):
            np.bitwise_or.at(column, rows[slots], self._cues[chunk_ids[slots]])
        return sum_entries(terms, np.repeat(rows + first, counts)), _traits(messages, *cues)

    def _analyse_new_chunks(self) -> None:
        fresh, self._chunks.fresh = self._chunks.fresh, []
        found = list(map(words, fresh))
        known = self.vocabulary
        terms = [known.setdefault(word, len(known)) for word in chain.from_iterable(found)]
        self._terms = _extend(self._terms, terms)
        self._word_counts = _extend(self._word_counts, map(len, found))
        self._cues = _extend(self._cues, map(cues_of, fresh, found))


class _Numbering(dict[str, int]):
    def __init__(self) -> None:
        self.fresh: list[str] = []

    def __missing__(self, key: str) -> int:
        self.fresh.append(key)
        self[key] = number = len(self)
        return number


def _extend(array: Array, values: Iterable[int]) -> Array:
    return np.concatenate((array, np.fromiter(values, dtype=array.dtype)))


def _traits(messages: Sequence[Message], cues: Array, closing_cues: Array) -> Traits:
    ids, _, threads, titles, authors, times, replies_to, channels = (
        zip(*messages, strict=True) if messages else [()] * len(Message._fields)
    )
    return Traits(
        ids=np.array([name.encode() for name in ids], dtype=np.bytes_),
        codes=_hashed(ids),
        cues=cues,
        closing_cues=closing_cues,
        threads=_hashed(threads),
        authors=_hashed(authors),
        channels=_hashed(channels),
        replies_to=_hashed(replies_to),
        times=np.array(times, dtype="datetime64[s]").view(np.int64),
        titled=np.array([bool(title) for title in titles], dtype=bool),
    )


def _hashed(names: Sequence[str | None]) -> Array:
    """64 bits: the checksums of a name read forwards and backwards."""
    if not any(names):
        return np.zeros(len(names), dtype=np.uint64)
    encoded = [name.encode() if name else b"" for name in names]
    return np.array([crc32(name) << 32 | crc32(name[::-1]) for name in encoded], dtype=np.uint64)
