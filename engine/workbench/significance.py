"""Whether one run is better than another, topic by topic."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from retrievegpt.engine.workbench.measures import Evaluation

TIE = 1e-9
"""A smaller difference is rounding."""
SMALLEST_P = 0.0001
"""Below it, four decimals would show a p of zero."""


class Contest(NamedTuple):
    wins: int
    ties: int
    losses: int
    p: float | None
    """Of the two-sided paired t-test. None with fewer than two topics."""


def contest(first: Evaluation, second: Evaluation, measure: str) -> Contest:
    """The second run against the first, on the topics that both were measured on."""
    from scipy.special import stdtr

    topics = [topic for topic in first.by_topic if topic in second.by_topic]
    gains = np.subtract(second.column(measure, topics), first.column(measure, topics))
    wins, losses, count = int((gains > TIE).sum()), int((gains < -TIE).sum()), len(topics)
    p = None
    if count > 1:
        error = max(float(gains.std(ddof=1)) / count**0.5, TIE**2)
        p = 2 * float(stdtr(count - 1, -abs(gains.mean()) / error)) if wins or losses else 1.0
    return Contest(wins, count - wins - losses, losses, p)


def p_text(p: float | None) -> str:
    if p is None:
        return "too few topics to test"
    return f"p < {SMALLEST_P}" if p < SMALLEST_P else f"p = {p:.4f}"


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Holm's correction for testing several runs against one."""
    known = sorted((p, index) for index, p in enumerate(p_values) if p is not None)
    corrected, floor = list(p_values), 0.0
    for smaller, (p, index) in enumerate(known):
        corrected[index] = floor = max(floor, min(1.0, p * (len(known) - smaller)))
    return corrected
