"""Sentence vectors, one byte a dimension, with sign bits for finding the nearest quickly."""

from typing import NamedTuple

import numpy as np

from retrievegpt.engine.arrays import Array, top, unit_rows

_STEPS = 400
"""No dimension of the encoder's unit vectors comes near 127 / 400."""
_BLOCK = 8192


class Vectors(NamedTuple):
    quantised: Array
    centre: Array
    """The mean. To an English encoder all Bengali looks alike, and centring takes that away."""
    signs: Array
    """A row for each 64 dimensions, a column for each message."""

    def raw(self, positions: Array | slice) -> Array:
        vectors: Array = np.multiply(self.quantised[positions], np.float32(1 / _STEPS))
        return vectors

    def centred(self, positions: Array | slice) -> Array:
        return unit_rows(self.raw(positions) - self.centre)

    def nearest(self, query: Array, k: int) -> Array:
        """Nearly the k messages most like a centred query, from a shortlist by Hamming distance."""
        agreeing = np.ones(len(self.quantised), dtype=np.uint16)
        for row, bits in zip(self.signs, _signs(query), strict=True):
            agreeing += np.bitwise_count(row ^ ~bits)
        shortlist = top(agreeing.astype(np.float32), 6 * k)
        best: Array = shortlist[top(self.centred(shortlist) @ query + 2, k)]
        return best


def quantise(vectors: Array) -> Array:
    steps: Array = np.rint(unit_rows(vectors) * _STEPS).clip(-127, 127).astype(np.int8)
    return steps


def build_vectors(quantised: Array) -> Vectors:
    # The added count keeps a tiny collection from being centred on its own few messages.
    centre = quantised.sum(axis=0, dtype=np.int64) / (len(quantised) + 20)
    blocks = [quantised[start : start + _BLOCK] for start in range(0, len(quantised) + 1, _BLOCK)]
    signs = np.concatenate([_signs(block - centre.astype(np.float32)) for block in blocks])
    return Vectors(quantised, (centre / _STEPS).astype(np.float32), np.ascontiguousarray(signs.T))


def _signs(vectors: Array) -> Array:
    return np.packbits(vectors > 0, axis=-1).view(np.uint64)
