"""The sequence rule of RetrieveGPT (Deroy and Maity, FIRE 2024)."""

from typing import NamedTuple

import numpy as np

from retrievegpt.engine.arrays import Array


class PaperRule(NamedTuple):
    """P = s + bonus after a relevant message if s >= floor, else s. Relevant means P > cutoff."""

    floor: float = 0.3
    bonus: float = 0.2
    cutoff: float = 0.5

    def probabilities(self, scores: Array, reading: Array) -> Array:
        """P for each score. Messages are neighbours if their reading numbers differ by one.

        A missing score (NaN) stays missing, and the message after it starts afresh.
        """
        order = np.argsort(reading)
        found, last_relevant = [], None
        for score, number in zip(scores[order].tolist(), reading[order].tolist(), strict=True):
            if last_relevant == number - 1 and score >= self.floor:
                # Rounded, so that 0.4 + 0.2 is not a hair above 0.6.
                score = round(score + self.bonus, 12)
            if score > self.cutoff:
                last_relevant = number
            found.append(score)
        probabilities = np.empty(len(found))
        probabilities[order] = found
        return probabilities
