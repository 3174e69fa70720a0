"""Fitting the chain model to judged topics.

The loss is on each message's own probability, which is what is shown and ranked by. The likelihood
of whole labellings ranks worse: its coupling grows until chatter rides on the answers around it.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from retrievegpt.engine.arrays import Array
from retrievegpt.engine.ranking.chain import Chains
from retrievegpt.engine.ranking.judging import Evidence
from retrievegpt.engine.ranking.scores import Scores
from retrievegpt.engine.scorer import Scorer, joined, logistic_loss


class JudgedPool(NamedTuple):
    """One topic's candidates. Those that nobody judged count as not relevant."""

    rows: Scores
    evidence: Evidence
    judged: Array
    relevant: Array
    teaches: Array
    weight: float = 1.0

    @property
    def features(self) -> dict[str, Array]:
        return {name: values[self.teaches] for name, values in self.evidence.features.items()}


def judged_pool(rows: Scores, evidence: Evidence, grades: Mapping[int, int]) -> JudgedPool:
    found = np.array([grades.get(position, np.nan) for position in rows.positions.tolist()])
    # Collections often judge only replies, which says nothing against the opening posts.
    unjudged_post = np.isnan(found) & (rows.depths == 0) & (rows.thread_sizes > 1)
    return JudgedPool(rows, evidence, ~np.isnan(found), found > 0, ~unjudged_post)


def targets(pools: Sequence[JudgedPool]) -> tuple[Array, Array]:
    """The label and the weight of each row that teaches."""
    labels = np.concatenate([pool.relevant[pool.teaches] for pool in pools])
    return labels, np.concatenate([np.full(pool.teaches.sum(), pool.weight) for pool in pools])


def fit_chain(start: Scorer, pools: Sequence[JudgedPool], penalty: float) -> Scorer:
    """The coupling moves only if every row is judged: unjudged answers would pull it down."""
    moves = all(pool.judged[pool.teaches].all() for pool in pools)
    labels, weights = targets(pools)
    follows = np.concatenate(
        [(pool.rows.follows & np.roll(pool.teaches, 1))[pool.teaches] for pool in pools]
    )
    chains, by_message = Chains(follows), logistic_loss(labels, weights)

    def loss(evidence: Array, extra: Array) -> tuple[float, Array, Array]:
        value, slope, _ = by_message(chains.log_odds(evidence, extra[0]), extra)
        slope, coupling_slope = chains.slopes(evidence, extra[0], slope)
        return value, slope, np.array([coupling_slope * moves])

    return start.fitted(joined([pool.features for pool in pools]), loss, penalty)


def calibration_error(probabilities: Array, labels: Array) -> float:
    """Expected calibration error: the mean gap between promised and found, in ten equal bins."""
    bins = (probabilities * 10).astype(int).clip(0, 9)
    return float(np.abs(np.bincount(bins, probabilities - labels)).sum() / max(len(labels), 1))
