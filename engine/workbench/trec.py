"""Writing a ranking so that trec_eval, which sorts by score, reads it in the same order."""

import math
from collections.abc import Sequence

import numpy as np

from retrievegpt.engine.arrays import Array

LARGEST_SCORE = 1e30
_SINGLE_PRECISION_STEP = 2**-22
"""Twice the spacing of single-precision numbers, which trec_eval 9 keeps scores in."""


def falling(scores: Array) -> tuple[Array, int]:
    """The scores, rounded and with each tie broken downwards; and the decimals to print."""
    values = scores.astype(np.float64)
    digits = math.floor(-math.log10(np.abs(values).max(initial=1) * _SINGLE_PRECISION_STEP))
    ranks = np.arange(len(values))
    steps = np.minimum.accumulate(np.round(values * 10.0**digits) + ranks) - ranks
    return steps / 10.0**digits, max(digits, 0)


def run_lines(topic: str, ids: Sequence[str], scores: Array, name: str) -> str:
    values, digits = falling(scores)
    topic, tag = (text.replace("%", "%%") for text in (topic, "_".join(name.split())))
    line = f"{topic} Q0 %s %d %.{digits}f {tag}\n"
    return "".join(
        map(line.__mod__, zip(ids, range(1, len(ids) + 1), values.tolist(), strict=True))
    )
