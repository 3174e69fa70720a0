"""Reading a stored run. It needs the database alone: no index, encoder or network."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, cast

import numpy as np

from retrievegpt.data.errors import NotFoundError
from retrievegpt.data.readers.limits import ID_BYTES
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
from retrievegpt.engine.workbench.judgments import Judgments, NamedQrels
from retrievegpt.engine.workbench.measures import Evaluation, Measures, Ranked, measure
from retrievegpt.engine.workbench.trec import run_lines

TOP = 10
"""The ranks that count as found: a relevant message below them is missed."""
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

    @property
    def named_qrels(self) -> NamedQrels:
        return NamedQrels(self.info.qrels, self.qrels)

    def labels(self) -> Qrels:
        """The run's qrels, with the user's judgments laid over them."""
        return self.judgments.over(self.qrels, self.queries)

    def ids(self, topic: str) -> list[str]:
        if topic not in self.topics:
            return []
        return zlib.decompress(self._blob(topic, "ids")).decode().split()

    @cached_property
    def heads(self) -> dict[str, list[bytes]]:
        """Each topic's TOP ids, read without unpacking its whole ranking."""
        return {
            topic: zlib.decompressobj()
            .decompress(packed, TOP * (ID_BYTES + 1))
            .split(None, TOP)[:TOP]
            for topic, packed in runs.packed_rankings(self.store, self.info.id)
        }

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

    def attach(self, qrels: NamedQrels) -> None:
        """Keep these qrels with the run, for the topics that it was asked."""
        qrels.check(self.topics)
        name, asked = qrels.within(self.topics)
        found = self.evaluate(asked)
        runs.set_qrels(self.store, self.info.id, name, asked, found.by_topic, found.overall)

    def setting_texts(self) -> Iterator[tuple[str, str]]:
        """The settings and models, as names and values to show."""
        for name, value in {"judge": self.info.judge, **self.settings}.items():
            for part, each in (value if isinstance(value, dict) else {"": value}).items():
                if each not in (None, ""):
                    text = ("yes" if each else "no") if isinstance(each, bool) else str(each)
                    yield f"{name} {part}".replace("_", " ").strip(), text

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
