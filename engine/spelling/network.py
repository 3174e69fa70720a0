"""The network that judges whether two spellings are one word.

It is an edit distance whose edits are scored in context, and it reads Bengali script and Roman
letters alike. Fitting runs this same code on PyTorch tensors by overriding the static methods.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from retrievegpt.engine.arrays import Array
from retrievegpt.engine.spelling.alignment import best_alignments
from retrievegpt.engine.spelling.letters import FIRST_BENGALI
from retrievegpt.engine.spelling.skeletons import kinship

Tensor: TypeAlias = Any

WINDOW = 5
EDIT_SIZE = 12
_MARGIN = WINDOW // 2
# A letter has three roles: to be replaced, to be left out, and to stand before a gap. A letter left
# out of one word meets a gap in the other, so the same pair scores the same either way round.
_OPPOSITE_ROLES = [0, 2, 1]


class Lists(NamedTuple):
    """A row for each query word: the word itself, then its candidates, padded with empty words."""

    letters: Array
    skeletons: Array
    frequencies: Array
    setting: Array
    """Two figures a row: the collection's size, and whether it is the fitting lexicon."""


class Reading(NamedTuple):
    states: Tensor
    """A row for each word's start and each letter, then a row of zeros for padding."""
    places: Array
    """For each word, the rows of its start and its letters."""


class Network:
    def __init__(self, weights: Mapping[str, Tensor]) -> None:
        self.weights = weights

    @staticmethod
    def rows(table: Tensor, index: Array) -> Tensor:
        return table.take(index, axis=0)

    @staticmethod
    def relu(values: Tensor) -> Tensor:
        return np.maximum(values, 0, out=values)

    @staticmethod
    def join(parts: list[Tensor], axis: int) -> Tensor:
        return np.concatenate(parts, axis, dtype=np.float32)

    @staticmethod
    def align(edits: Tensor, lengths: Array, candidate_lengths: Array) -> Tensor:
        return best_alignments(edits, lengths, candidate_lengths)

    def _layer(self, name: str, inputs: Tensor) -> Tensor:
        outputs = inputs @ self.weights[name]
        outputs += self.weights[f"{name}_bias"]
        return outputs

    def read(self, letters: Array) -> Reading:
        """Each letter in the context of its neighbours."""
        letters = letters.reshape(-1, letters.shape[-1])
        longest = max(1, int(letters.any(axis=0).sum()))
        padded = np.zeros((len(letters), longest + WINDOW), np.uint8)
        padded[:, _MARGIN + 1 : -_MARGIN] = letters[:, :longest]
        present = padded > 0
        present[:, _MARGIN] = True
        centres = np.flatnonzero(present)
        places = np.full(padded.size, len(centres))
        places[centres] = np.arange(len(centres))
        windows = padded.take(centres[:, None] + np.arange(-_MARGIN, _MARGIN + 1))
        inputs = self.rows(self.weights["letters"], windows).reshape(len(centres), -1)
        states = self.relu(self._layer("context", inputs))
        states = self.join([states, 0 * states[:1]], 0)
        return Reading(states, places.reshape(padded.shape)[:, _MARGIN:-_MARGIN])

    def vectors(self, reading: Reading) -> Tensor:
        """A unit vector for each word, close to those of its other spellings."""
        totals = self.rows(reading.states, reading.places.T).sum(0)
        vectors = self._layer("vector", self.relu(self._layer("word", totals)))
        return vectors / ((vectors * vectors).sum(-1)[:, None] + 1e-6) ** 0.5

    def _alignments(self, reading: Reading, lengths: Array) -> Tensor:
        """Each candidate's alignment score under each of several learned sets of edit scores."""
        count, width = lengths.shape
        places = reading.places.reshape(count, width, -1)
        roles = self._layer("edits", reading.states)
        sets = roles.shape[1] // (3 * EDIT_SIZE)
        own = self.rows(roles, places[:, 0, : max(1, lengths[:, 0].max()) + 1])
        own = own.reshape(count, -1, sets, 3, EDIT_SIZE)[:, :, :, _OPPOSITE_ROLES]
        own = own.reshape(count, -1, 3 * sets, EDIT_SIZE).swapaxes(1, 2)
        others = self.rows(roles, places[:, 1:].swapaxes(1, 2))
        others = others.reshape(count, -1, 3 * sets, EDIT_SIZE).swapaxes(1, 2).swapaxes(2, 3)
        edits = (own @ others).reshape(count * sets, 3, own.shape[2], -1, width - 1)
        repeated = lengths.repeat(sets, axis=0)
        scores = self.align(edits, repeated[:, 0], repeated[:, 1:])
        return scores.reshape(count, sets, -1).swapaxes(1, 2)

    def log_odds(self, lists: Lists, reading: Reading, vectors: Tensor) -> Tensor:
        """That a message holding a candidate holds the query's word, for every candidate."""
        lengths = np.count_nonzero(lists.letters, axis=-1)
        count, width = lengths.shape
        vectors = vectors.reshape(count, width, -1)
        cosines = vectors[:, 1:] @ vectors[:, 0, :, None]
        alignments = self._alignments(reading, lengths)
        features = self.join([alignments / 3, 3 * cosines, *_plain_features(lists, lengths)], -1)
        hidden = self.relu(self._layer("pair", features.reshape(count * (width - 1), -1)))
        return self._layer("verdict", hidden).reshape(count, -1) + alignments.mean(-1)


def _plain_features(lists: Lists, lengths: Array) -> list[Array]:
    frequencies = lists.frequencies
    bengali = lists.letters[:, :, 0] >= FIRST_BENGALI
    traits = np.stack(
        [np.log1p(frequencies) / 2, 1 / (1 + frequencies), np.log1p(lengths), lengths / 5, bengali],
        axis=-1,
    )
    query = np.concatenate([traits[:, 0], lists.setting], axis=-1)
    return [
        traits[:, 1:],
        query[:, None].repeat(lengths.shape[1] - 1, axis=1),
        kinship(lists.skeletons[:, :1], lists.skeletons[:, 1:]),
        (lists.letters[:, 1:] == lists.letters[:, :1]).all(axis=-1, keepdims=True),
    ]
