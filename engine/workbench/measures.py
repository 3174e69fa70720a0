"""trec_eval's measures, the judged share, and how good the relevant-or-not verdict is."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import fsum
from typing import NamedTuple, TypeAlias

import pytrec_eval

from retrievegpt.data.records import Qrels, RunScores
from retrievegpt.engine.ranking.paper import PaperRule

Measures: TypeAlias = dict[str, float | None]
"""By trec_eval's names. The verdict's are None for a run whose scores are not probabilities."""

LABELS = {
    "map": "MAP",
    "ndcg": "nDCG",
    "P_5": "P@5",
    "P_10": "P@10",
    "ndcg_cut_10": "nDCG@10",
    "recip_rank": "MRR",
    "recall_100": "R@100",
    "recall_1000": "R@1000",
    "judged_10": "Judged@10",
    "verdict_precision": "Verdict P",
    "verdict_recall": "Verdict R",
    "verdict_f1": "Verdict F1",
}
"""The measures that tables show; the first four are the paper's."""

_VERDICT = ("verdict_precision", "verdict_recall", "verdict_f1")
_FROM_TREC_EVAL = (
    *(name for name in LABELS if name not in (*_VERDICT, "judged_10")),
    *("recall_10", "Rprec", "bpref"),
)
_COUNTS = ("num_ret", "num_rel", "num_rel_ret")
_PAPER = PaperRule()


class Ranked(NamedTuple):
    ids: Sequence[str]
    accepted: int | None = None
    """How many of the first the verdict calls relevant."""


@dataclass(frozen=True)
class Evaluation:
    by_topic: dict[str, Measures]

    @cached_property
    def overall(self) -> Measures:
        """Means over the topics; counts are summed. A topic without a verdict accepts nothing."""
        found: Measures = {}
        for name in (*LABELS, *_FROM_TREC_EVAL, *_COUNTS):
            values = [v for each in self.by_topic.values() if (v := each[name]) is not None]
            if name in _COUNTS:
                found[name] = sum(values)
            else:
                found[name] = fsum(values) / len(self.by_topic) if values else None
        return {**found, "num_q": len(self.by_topic)}

    def column(self, name: str, topics: Iterable[str]) -> list[float]:
        return [self.by_topic[topic][name] or 0.0 for topic in topics]


def evaluate(qrels: Qrels, run: RunScores) -> Evaluation:
    """As `trec_eval -c`: over every topic of the qrels, and one with no results counts as zero."""
    return evaluate_ranked(qrels, rankings_of(run))


def evaluate_ranked(qrels: Qrels, rankings: Mapping[str, Ranked]) -> Evaluation:
    return Evaluation(
        {topic: measure(grades, rankings.get(topic, Ranked(()))) for topic, grades in qrels.items()}
    )


def rankings_of(run: RunScores) -> dict[str, Ranked]:
    """In trec_eval's order. Scores that the paper's rule could have given carry its verdict."""
    highest = max((max(scores.values(), default=0) for scores in run.values()), default=0)
    has_verdict = 0 < highest <= 1 + _PAPER.bonus
    return {
        topic: Ranked(
            [name for _, name in sorted(zip(scores.values(), scores, strict=True), reverse=True)],
            sum(score > _PAPER.cutoff for score in scores.values()) if has_verdict else None,
        )
        for topic, scores in run.items()
    }


def measure(grades: Mapping[str, int], ranked: Ranked) -> Measures:
    """One topic's measures. A negative grade means that the message was not judged."""
    ids, accepted = ranked
    judged = {name: grade for name, grade in grades.items() if grade >= 0}
    relevant = {name for name, grade in judged.items() if grade > 0}
    hits = relevant.intersection(ids)
    found: Measures = dict.fromkeys(_FROM_TREC_EVAL, 0.0)
    if hits:
        # Ranks stand in for scores, which pytrec_eval would round and so reorder.
        falling = dict(zip(ids, map(float, range(len(ids), 0, -1)), strict=True))
        evaluator = pytrec_eval.RelevanceEvaluator({"": judged}, _FROM_TREC_EVAL)
        found |= evaluator.evaluate({"": falling})[""]
    found["judged_10"] = _share(sum(name in judged for name in ids[:10]), len(ids[:10]))
    found |= dict.fromkeys(_VERDICT)
    if accepted is not None:
        right = len(relevant.intersection(ids[:accepted]))
        wholes = (accepted, len(relevant), (accepted + len(relevant)) / 2)
        found |= {name: _share(right, whole) for name, whole in zip(_VERDICT, wholes, strict=True)}
    return found | dict(zip(_COUNTS, (len(ids), len(relevant), len(hits)), strict=True))


def _share(part: float, whole: float) -> float:
    return part / whole if whole else 0.0
