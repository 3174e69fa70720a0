"""Reading a stored run. It needs the database alone: no index, encoder or network."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, cast

import numpy as np

from retrievegpt.data.errors import NotFoundError
from retrievegpt.data.records import Qrels, Topics
from retrievegpt.data.store import runs
from retrievegpt.data.store.collections import positions_of
from retrievegpt.data.store.database import Store
from retrievegpt.data.store.runs import RunInfo, TopicInfo
from retrievegpt.engine.arrays import Array
from retrievegpt.engine.lookup import StoredMessages
from retrievegpt.engine.ranking.retrieval import PANE
from retrievegpt.engine.ranking.scores import Ranker, Scores
from retrievegpt.engine.result import Pane, SearchResult
from retrievegpt.engine.workbench.judgments import Judgments
from retrievegpt.engine.workbench.measures import Evaluation, Measures, Ranked, measure
from retrievegpt.engine.workbench.trec import run_lines

IMPORTED = "imported"
"""In place of the ranker, for a run that was made elsewhere."""


@dataclass(frozen=True, eq=False)
class TopicResult(SearchResult):
    """A run's topic, whose answers are the run's own ranking."""

    ranked: Array = field(default_factory=lambda: np.empty(0, dtype=np.intp))

    @cached_property
    def panes(self) -> dict[Pane, Array]:
        bm25, hdct = self.scores.ranking("bm25", PANE), self.scores.ranking("hdct", PANE)
        return {"bm25": bm25, "hdct": hdct, "answers": self.ranked[:PANE]}


class StoredRun:
    def __init__(self, store: Store, info: RunInfo) -> None:
        self.store, self.info = store, info
        self.ranker = cast(Ranker, "baseline" if info.ranker == IMPORTED else info.ranker)
        self.judgments = Judgments(store, info.collection_id)

    @classmethod
    def find(cls, store: Store, reference: int | str) -> "StoredRun":
        return cls(store, runs.find_run(store, reference))

    @cached_property
    def settings(self) -> dict[str, Any]:
        return runs.run_settings(self.store, self.info.id)

    @cached_property
    def topics(self) -> dict[str, TopicInfo]:
        return {info.topic: info for info in runs.list_topics(self.store, self.info.id)}

    @cached_property
    def queries(self) -> Topics:
        return {topic: info.query for topic, info in self.topics.items()}

    @cached_property
    def qrels(self) -> Qrels:
        return runs.run_qrels(self.store, self.info.id, "grades")

    def labels(self, qrels: Qrels | None = None) -> Qrels:
        """The run's qrels, or others, with the user's judgments laid over them."""
        labels = dict(self.qrels if qrels is None else qrels)
        for topic, grades in self.judgments.of_topics(self.queries).items():
            labels[topic] = labels.get(topic, {}) | grades
        return labels

    def ids(self, topic: str) -> list[str]:
        if topic not in self.topics:
            return []
        return zlib.decompress(self._blob(topic, "ids")).decode().split()

    def ranked(self, topic: str) -> Ranked:
        info = self.topics.get(topic)
        return Ranked(self.ids(topic), info.accepted if info else None)

    def ranked_scores(self, topic: str) -> Array:
        return np.frombuffer(self._blob(topic, "ranked_scores"), dtype="<f4")

    def scores(self, topic: str) -> Scores:
        return Scores.from_bytes(self._blob(topic, "stages"))

    def result(self, topic: str) -> TopicResult:
        """The topic as the search screen shows one."""
        scores, ids = self.scores(topic), self.ids(topic)
        positions = positions_of(self.store, self.info.collection_id, ids)
        rows = [scores.row_of[positions[name]] for name in ids if name in positions]
        messages = StoredMessages(
            self.store, self.info.collection_id, scores.positions[rows[:PANE]]
        )
        return TopicResult(
            self.queries[topic],
            scores,
            messages,
            self.settings["layout"],
            settings=self.settings,
            ranker=self.ranker,
            ranked=np.array(rows, dtype=np.intp),
        )

    def evaluate(self, qrels: Qrels) -> Evaluation:
        """Topics whose grades are the ones stored with the run are not measured again."""
        known = self._measures
        return Evaluation(
            {
                topic: known[topic]
                if topic in known and grades == self.qrels.get(topic)
                else measure(grades, self.ranked(topic))
                for topic, grades in qrels.items()
            }
        )

    def attach(self, name: str, qrels: Qrels) -> "StoredRun":
        """Keep these qrels with the run, for the topics that it was asked."""
        asked = {topic: qrels[topic] for topic in self.topics if topic in qrels}
        found = self.evaluate(asked)
        runs.set_qrels(self.store, self.info.id, name, asked, found.by_topic, found.overall)
        return StoredRun(self.store, self.info._replace(qrels=name, measures=found.overall))

    def trec(self) -> Iterator[str]:
        """The run as a TREC file, a topic at a time."""
        for topic in self.topics:
            yield run_lines(topic, self.ids(topic), self.ranked_scores(topic), self.info.name)

    @cached_property
    def _measures(self) -> dict[str, Measures]:
        return runs.run_qrels(self.store, self.info.id, "measures")

    def _blob(self, topic: str, column: str) -> bytes:
        if topic not in self.topics:
            raise NotFoundError(f"Run {self.info.id} has no topic {topic!r}.")
        return runs.topic_blob(self.store, self.info.id, topic, column)
