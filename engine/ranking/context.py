"""A pool's rows seen as threads: what the features of a row's neighbours are read through."""

from functools import cached_property

import numpy as np

from retrievegpt.engine.arrays import Array, run_starts, unit_rows
from retrievegpt.engine.index.vectors import Vectors
from retrievegpt.engine.ranking.scores import Scores


class Context:
    def __init__(self, rows: Scores, vectors: Vectors | None) -> None:
        self.rows = rows
        self.is_opener = run_starts(rows.threads)
        self.openers = self.is_opener.nonzero()[0]
        self.thread = np.cumsum(self.is_opener) - 1
        """For each row, which of the pool's threads it is in."""
        self.opener = self.openers[self.thread]
        self.vectors = vectors.centred(rows.positions) if vectors else None

    def highest(self, values: Array) -> Array:
        """Each thread's highest value, along the last axis."""
        return np.maximum.reduceat(values, self.openers, axis=-1)

    @cached_property
    def echo(self) -> Array:
        """How like its opening post each reply is. An opening post gets its replies' mean."""
        alike = self._alike(self._vectors[self.opener]) * ~self.is_opener
        replies = np.maximum(np.bincount(self.thread) - 1, 1)
        alike[self.openers] = np.bincount(self.thread, alike) / replies
        similarities: Array = alike
        return similarities

    @cached_property
    def on_topic(self) -> Array:
        """How like the rest of its thread each message is."""
        return self._alike(unit_rows(self.thread_sums[self.thread] - self._vectors))

    @cached_property
    def thread_sums(self) -> Array:
        return np.array([rows.sum(axis=0) for rows in np.split(self._vectors, self.openers[1:])])

    @property
    def _vectors(self) -> Array:
        assert self.vectors is not None
        return self.vectors

    def _alike(self, others: Array) -> Array:
        similarities: Array = np.einsum("ij,ij->i", self._vectors, others)
        return similarities
