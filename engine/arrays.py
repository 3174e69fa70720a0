"""Small NumPy routines that the engine shares."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


def offsets_of(counts: Array) -> Array:
    """Where each run of these lengths starts, and where the last ends."""
    return np.concatenate(([0], np.cumsum(counts, dtype=np.int64)))


def ranges(starts: Array, stops: Array) -> Array:
    """Every index from each start up to its stop, joined."""
    counts = stops - starts
    offsets = offsets_of(counts)
    indices: Array = np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], counts)
    return indices


def run_starts(values: Array) -> Array:
    """True where a value differs from the one before."""
    starts = np.ones(len(values), dtype=bool)
    starts[1:] = values[1:] != values[:-1]
    return starts


def sigmoid(log_odds: Array) -> Array:
    probability: Array = 0.5 * (1 + np.tanh(0.5 * log_odds))
    return probability


def unit_rows(vectors: Array) -> Array:
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None]
    scaled: Array = vectors / np.maximum(lengths, 1e-9)
    return scaled


def top(scores: Array, k: int) -> Array:
    """The indices of the k highest positive scores, best first; ties go to the lower index."""
    floor = np.finfo(np.float32).tiny
    fold = len(scores) // (8 * max(k, 1))
    if fold > 1:
        # The k-th highest of the column maxima is a cheap, tight bound on the k-th highest score.
        maxima = scores[: len(scores) // fold * fold].reshape(fold, -1).max(axis=0)
        maxima.partition(-k)
        floor = max(floor, maxima[-k])
    found = (scores >= floor).nonzero()[0]
    best: Array = found[(-scores[found]).argsort(kind="stable")[:k]]
    return best
