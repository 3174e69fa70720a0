"""The user's own relevance judgments. They belong to a query's text, wherever it is asked."""

import hashlib
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from retrievegpt.data.errors import InputError
from retrievegpt.data.readers.options import listed, printable
from retrievegpt.data.readers.trec import read_qrels
from retrievegpt.data.records import Qrels, Topics
from retrievegpt.data.store.database import Store
from retrievegpt.data.store.judgments import (
    Judgment,
    add_judgment,
    current_judgments,
    drop_last_judgment,
)

RELEVANT, NOT_RELEVANT = 1, 0


class NamedQrels(NamedTuple):
    name: str
    grades: Qrels

    @classmethod
    def read(cls, path: Path) -> "NamedQrels":
        return cls(printable(path.name), read_qrels(path))

    def check(self, topics: Iterable[str]) -> None:
        asked = list(topics)
        if self.grades.keys().isdisjoint(asked):
            raise InputError(
                f"No topic id of {self.name} ({listed(list(self.grades))}) is among the run's "
                f"({listed(asked)}). Give the qrels that go with these topics."
            )

    def within(self, topics: Iterable[str]) -> "NamedQrels":
        return self._replace(grades={t: self.grades[t] for t in topics if t in self.grades})

    def describe(self, labels: Qrels) -> str:
        """What figures rest on, when `labels` are these qrels with judgments laid over them."""
        if not self.grades:
            return "your judgments"
        return self.name if labels == self.grades else f"{self.name} with your judgments"


def query_key(query: str) -> str:
    """The same for queries that differ only in letter case, spacing or a closing mark."""
    folded = " ".join(unicodedata.normalize("NFC", query).casefold().split())
    return folded.rstrip(" ?!.।") or folded


class Judgments:
    def __init__(self, store: Store, collection_id: int) -> None:
        self._store, self._collection_id = store, collection_id

    def grades(self, query: str) -> dict[str, int]:
        """Message id to grade."""
        return self._by_key(query_key(query)).get(query_key(query), {})

    def of_topics(self, topics: Topics) -> Qrels:
        """The judgments of those topics that have any, under the topics' own ids."""
        judged = self._by_key()
        keys = {topic: query_key(query) for topic, query in topics.items()} if judged else {}
        return {topic: judged[key] for topic, key in keys.items() if key in judged}

    def over(self, qrels: Qrels, topics: Topics) -> Qrels:
        """The qrels with the judgments laid over them."""
        judged = self.of_topics(topics)
        return qrels | {topic: qrels.get(topic, {}) | judged[topic] for topic in judged}

    def set(self, query: str, message_id: str, grade: int | None) -> None:
        """Grade a message for a query. None clears its grade."""
        if not query.strip():
            raise InputError("A judgment needs the query's text. Import the run with --topics.")
        if self.grades(query).get(message_id) != grade:
            judgment = Judgment(query_key(query), " ".join(query.split()), message_id, grade)
            add_judgment(self._store, self._collection_id, judgment)

    def undo(self, query: str | None = None) -> Judgment | None:
        """Take back the last change for this query, or for any. Returns it, if there was one."""
        key = None if query is None else query_key(query)
        return drop_last_judgment(self._store, self._collection_id, key)

    def _by_key(self, key: str | None = None) -> Qrels:
        found: Qrels = {}
        for judgment in current_judgments(self._store, self._collection_id, key):
            grades = found.setdefault(judgment.query_key, {})
            grades[judgment.message_id] = judgment.grade or NOT_RELEVANT
        return found


def judged_topics(store: Store, collection_id: int) -> tuple[Topics, Qrels]:
    """Every judged query as a topic, whose id comes from its text and so never changes."""
    topics = {
        f"j{hashlib.sha256(judgment.query_key.encode()).hexdigest()[:10]}": judgment.query
        for judgment in current_judgments(store, collection_id)
    }
    return topics, Judgments(store, collection_id).of_topics(topics)


def qrels_lines(qrels: Qrels) -> Iterator[str]:
    for topic, grades in qrels.items():
        yield from (f"{topic} 0 {message} {grade}\n" for message, grade in grades.items())


def topics_lines(topics: Topics) -> Iterator[str]:
    return (f"{topic}\t{query}\n" for topic, query in topics.items())
