"""The evidence that a message answers a query: from its words, its meaning and its thread."""

import numpy as np

from retrievegpt.engine.arrays import Array, sigmoid, unit_rows
from retrievegpt.engine.index.postings import idf
from retrievegpt.engine.index.scoring import shares
from retrievegpt.engine.ranking.context import Context
from retrievegpt.engine.ranking.retrieval import Retrieval

_FULL_MATCH = 0.7
"""A word counts as wholly present at this share of its score in a message of usual length."""
_FEEDBACK_SHARPNESS = 8
_NEAR_TIE = 0.1
_RIVALS = 64


def query_features(retrieval: Retrieval, context: Context) -> dict[str, Array]:
    rows, lexical = context.rows, retrieval.indexes.lexical
    held = shares(retrieval.bm25_matches, rows.positions, lexical.size)
    typed = np.array([term.weight for term in retrieval.terms], dtype=np.float32)
    counts = np.array([len(found.documents) for found in retrieval.bm25_matches])
    worth = typed * idf(counts, lexical.size).astype(np.float32)
    held = np.minimum(held / (_FULL_MATCH * worth[:, None]), 1)
    worth *= retrieval.emphasis
    worth /= worth.sum()
    thread_covers = worth @ context.highest(held)
    features = {
        "bm25": _relative(np.nan_to_num(rows.bm25)),
        "covers": worth @ held,
        "best_covers": np.full(len(rows), np.log(thread_covers.max() + 0.02)),
    }
    if context.vectors is not None:
        features["hdct"] = _relative(np.nan_to_num(rows.hdct))
        features["alike"] = context.vectors @ retrieval.centred_vector
    if lexical.conversations.layout == "documents":
        return features
    groups = lexical.conversations.group_of[rows.positions[context.openers]]
    threads = _relative(retrieval.thread_scores[groups])
    features |= {
        "thread": threads[context.thread],
        "thread_rank": np.log1p(_expected_ranks(threads))[context.thread],
        "thread_covers": thread_covers[context.thread],
        "opener_covers": features["covers"][context.opener],
    }
    if not np.isnan(rows.given).all():
        places = _ranks(np.nan_to_num(rows.given, nan=-np.inf))
        features["given_rank"] = np.log1p(-context.highest(-places) / 10)[context.thread]
    if context.vectors is not None:
        features |= _thread_meaning(retrieval, context, features["alike"], threads)
    return features


def _thread_meaning(
    retrieval: Retrieval, context: Context, alike: Array, threads: Array
) -> dict[str, Array]:
    whole = unit_rows(context.thread_sums)
    # Pseudo-relevance feedback: what the best few threads, taken together, are about.
    promise = whole @ retrieval.centred_vector + alike[context.openers] + 0.4 * threads
    feedback = unit_rows(np.exp(_FEEDBACK_SHARPNESS * (promise - promise.max())) @ whole)
    return {
        "opener_alike": alike[context.opener],
        "best_alike": context.highest(alike)[context.thread],
        "feedback": context.vectors @ feedback,
        "thread_feedback": (whole @ feedback)[context.thread],
        "echo": context.echo,
    }


def _relative(scores: Array) -> Array:
    relative: Array = scores / max(float(scores.max()), 1e-9)
    return relative


def _expected_ranks(scores: Array) -> Array:
    """Ranks in which near ties share their places, so that a narrow winner does not take all."""
    rivals = np.sort(scores)[-_RIVALS:]
    ahead = sigmoid((rivals - scores[:, None]) / _NEAR_TIE).sum(axis=1) - 0.5
    ranks: Array = ahead + np.maximum(_ranks(scores) - _RIVALS, 0)
    return ranks


def _ranks(scores: Array) -> Array:
    """How many other scores are as high as each, so that a tie at zero is not a first place."""
    return np.searchsorted(np.sort(-scores), -scores, side="right") - 1
