"""A two-state linear-chain CRF: is each message of a conversation an answer or not?

A labelling's score is the sum of its answers' evidence, plus the coupling for each answer that
follows another. With two states, the forward and backward messages are single log-odds.
"""

import numpy as np

from retrievegpt.engine.arrays import Array, sigmoid


class Chains:
    """Many chains laid end to end, all advanced one message at a time."""

    def __init__(self, follows: Array) -> None:
        rows = np.arange(len(follows))
        depths = rows - np.maximum.accumulate(np.where(follows, 0, rows))
        by_depth = np.argsort(depths, kind="stable")
        self._steps = np.split(by_depth, np.cumsum(np.bincount(depths))[:-1])[1:]

    def log_odds(self, evidence: Array, coupling: float) -> Array:
        """Forward-backward: each message's log-odds over all labellings."""
        forward, backward = self._messages(evidence, coupling)
        log_odds: Array = forward + backward
        return log_odds

    def slopes(self, evidence: Array, coupling: float, slope: Array) -> tuple[Array, float]:
        """From a loss's gradient in the log-odds, its gradient in the evidence and the coupling."""
        forward, backward = self._messages(evidence, coupling)
        in_forward, in_backward, in_coupling = slope.copy(), slope.copy(), 0.0
        for rows in reversed(self._steps):
            coupled = sigmoid(forward[rows - 1] + coupling)
            in_forward[rows - 1] += in_forward[rows] * (coupled - sigmoid(forward[rows - 1]))
            in_coupling += in_forward[rows] @ coupled
        for rows in self._steps:
            sent = evidence[rows] + backward[rows]
            coupled = sigmoid(sent + coupling)
            in_backward[rows] += in_backward[rows - 1] * (coupled - sigmoid(sent))
            in_coupling += in_backward[rows - 1] @ coupled
        return in_forward + in_backward - slope, in_coupling

    def best_path(self, evidence: Array, coupling: float) -> Array:
        """Viterbi: which messages are answers in the most likely labelling."""
        ahead = evidence.astype(np.float64)
        for rows in reversed(self._steps):
            ahead[rows - 1] += np.maximum(ahead[rows] + coupling, 0) - np.maximum(ahead[rows], 0)
        path: Array = ahead > 0
        for rows in self._steps:
            path[rows] = ahead[rows] + coupling * path[rows - 1] > 0
        return path

    def _messages(self, evidence: Array, coupling: float) -> tuple[Array, Array]:
        forward, backward = evidence.astype(np.float64), np.zeros(len(evidence))
        for rows in self._steps:
            forward[rows] += _passed_on(forward[rows - 1], coupling)
        for rows in reversed(self._steps):
            backward[rows - 1] = _passed_on(evidence[rows] + backward[rows], coupling)
        return forward, backward


def _passed_on(log_odds: Array, coupling: float) -> Array:
    message: Array = np.logaddexp(0, log_odds + coupling) - np.logaddexp(0, log_odds)
    return message
