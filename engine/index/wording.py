"""How much a message's choice of words sounds like an answer, whatever the question."""

import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from retrievegpt.engine.arrays import Array
from retrievegpt.engine.index.postings import Postings

WORDING_WEIGHTS = Path(__file__).with_name("wording.npz")
"""A weight for each of a few thousand hashed words."""


def word_hashes(words: Sequence[str]) -> Array:
    return np.fromiter(map(zlib.crc32, map(str.encode, words)), np.uint32, len(words))


def shipped_weights(words: Sequence[str]) -> Array:
    with np.load(WORDING_WEIGHTS) as stored:
        known, weights = stored["hashes"], stored["weights"].astype(np.float32)
    hashes = word_hashes(words)
    slots = np.searchsorted(known, hashes).clip(max=len(known) - 1)
    return np.where(known[slots] == hashes, weights[slots], np.float32(0))


def wording(postings: Postings, word_weights: Array) -> Array:
    sums = np.zeros(len(postings.lengths), dtype=np.float32)
    np.add.at(sums, postings.documents, np.repeat(word_weights, postings.document_frequencies))
    scaled: Array = sums / np.sqrt(np.maximum(postings.lengths, 1))
    return scaled
