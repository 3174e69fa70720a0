"""Writing a run: a few topics to a transaction, and served only once it is whole."""

import hashlib
import json
import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from retrievegpt.data.records import Topics
from retrievegpt.data.store import runs
from retrievegpt.data.store.runs import TopicInfo
from retrievegpt.engine.arrays import Array
from retrievegpt.engine.collection import Collection
from retrievegpt.engine.progress import Progress
from retrievegpt.engine.ranking.scores import Ranker, Scores
from retrievegpt.engine.workbench.judgments import NamedQrels
from retrievegpt.engine.workbench.measures import Ranked
from retrievegpt.engine.workbench.stored import StoredRun
from retrievegpt.engine.workbench.trec import LARGEST_SCORE

JUDGED_RANKERS: tuple[Ranker, ...] = ("judge", "paper", "chain")
BATCH = 16
"""Topics stored together, and put to GPT together."""


class Outcome(NamedTuple):
    """What a run keeps of one topic."""

    ranked: Ranked
    values: Array
    stages: Scores


def ranked_rows(scores: Scores, ranker: Ranker, depth: int) -> Array:
    """The ranker's best. With scores handed in, those messages alone, matched or not."""
    rows, handed = scores.ranking(ranker), ~np.isnan(scores.given)
    if handed.any():
        by_given = scores.ranking("baseline")
        unmatched = by_given[np.isnan(scores.column(ranker)[by_given])]
        rows = np.concatenate((rows[handed[rows]], unmatched))
    return rows[:depth]


def outcome(collection: Collection, scores: Scores, ranker: Ranker, depth: int) -> Outcome:
    rows = ranked_rows(scores, ranker, depth)
    values = np.nan_to_num(scores.column(ranker)[rows])
    accepted = int((values > scores.rule.cutoff).sum()) if ranker in JUDGED_RANKERS else None
    return Outcome(Ranked(collection.lexical.ids(scores.positions[rows]), accepted), values, scores)


class Draft:
    """A run being made. The same `job` finds the topics that an interrupted one had finished."""

    def __init__(self, collection: Collection, topics: Topics, job: object, **fields: Any) -> None:
        runs.check_run_name(fields["name"])
        self._store, self._topics, self._name = collection.store, topics, fields["name"]
        self._numbers = {topic: number for number, topic in enumerate(topics)}
        key = hashlib.sha256(json.dumps([topics, fields["ranker"], job]).encode()).hexdigest()
        self.id = runs.open_draft(self._store, collection.id, key, fields)

    def batches(self, progress: Progress) -> Iterator[list[str]]:
        """The topics still to do. Those for which GPT failed are done again."""
        done = {info.topic for info in self.stored() if not info.failures}
        left = [topic for topic in self._topics if topic not in done]
        for start in range(0, len(left), BATCH):
            progress(f"Running {self._name}", len(done) + start, len(self._topics))
            yield left[start : start + BATCH]

    def stored(self) -> list[TopicInfo]:
        return runs.list_topics(self._store, self.id)

    def add(self, topics: Sequence[str], outcomes: Iterable[Outcome]) -> None:
        runs.add_topics(self._store, self.id, map(self._packed, topics, outcomes))

    def finish(self, qrels: NamedQrels | None) -> StoredRun:
        if qrels:
            StoredRun(self._store, runs.draft_info(self._store, self.id)).attach(qrels)
        return StoredRun(self._store, runs.finish_run(self._store, self.id))

    def _packed(self, topic: str, found: Outcome) -> tuple[TopicInfo, bytes, bytes, bytes]:
        (ids, accepted), values, stages = found
        counts = len(ids), accepted, int((~np.isnan(stages.gpt)).sum()), len(stages.failures)
        return (
            TopicInfo(topic, self._numbers[topic], self._topics[topic], *counts),
            zlib.compress("\n".join(ids).encode(), 1),
            values.clip(-LARGEST_SCORE, LARGEST_SCORE).astype("<f4").tobytes(),
            stages.to_bytes(),
        )
