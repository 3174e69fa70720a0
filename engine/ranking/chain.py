"""A two-state linear-chain CRF: is each message of a conversation an answer or not?

A labelling's score is the sum of its answers' evidence, plus the coupling for each answer that
follows another. With two states, the forward and backward messages are single log-odds.
"""

from typing import NamedTuple

import numpy as np

from retrievegpt.engine.arrays import Array, sigmoid


class Posterior(NamedTuple):
    log_odds: Array
    pairs: float
    """The expected number of answers that follow an answer."""
    log_partition: float


class Chains:
    """Many chains laid end to end, all advanced one message at a time."""

    def __init__(self, follows: Array) -> None:
        rows = np.arange(len(follows))
        depths = rows - np.maximum.accumulate(np.where(follows, 0, rows))
        by_depth = np.argsort(depths, kind="stable")
        self._steps = np.split(by_depth, np.cumsum(np.bincount(depths))[:-1])[1:]
        self._followers = follows.nonzero()[0]

    def posterior(self, evidence: Array, coupling: float) -> Posterior:
        """Forward-backward."""
        forward, backward = evidence.astype(np.float64), np.zeros(len(evidence))
        for rows in self._steps:
            forward[rows] += _passed_on(forward[rows - 1], coupling)
        for rows in reversed(self._steps):
            backward[rows - 1] = _passed_on(evidence[rows] + backward[rows], coupling)
        log_odds, later = forward + backward, self._followers
        pairs = sigmoid(log_odds[later]) @ sigmoid(forward[later - 1] + coupling)
        return Posterior(log_odds, float(pairs), float(np.logaddexp(0, forward).sum()))

    def best_path(self, evidence: Array, coupling: float) -> Array:
        """Viterbi: which messages are answers in the most likely labelling."""
        ahead = evidence.astype(np.float64)
        for rows in reversed(self._steps):
            ahead[rows - 1] += np.maximum(ahead[rows] + coupling, 0) - np.maximum(ahead[rows], 0)
        path: Array = ahead > 0
        for rows in self._steps:
            path[rows] = ahead[rows] + coupling * path[rows - 1] > 0
        return path


def _passed_on(log_odds: Array, coupling: float) -> Array:
    message: Array = np.logaddexp(0, log_odds + coupling) - np.logaddexp(0, log_odds)
    return message
