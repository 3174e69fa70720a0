"""A search as the screen shows it, and as a session stores it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self, TypeAlias

import numpy as np

from retrievegpt.data.records import Message
from retrievegpt.engine.arrays import Array
from retrievegpt.engine.index.conversations import Layout
from retrievegpt.engine.ranking.retrieval import PANE
from retrievegpt.engine.ranking.scores import Ranker, Scores

if TYPE_CHECKING:
    from retrievegpt.engine.gpt import Conversation, Verdict

Pane: TypeAlias = Literal["bm25", "hdct", "answers"]
PANES: tuple[Pane, ...] = ("bm25", "hdct", "answers")

GPT_DEPTH = 100
"""How many messages GPT scores for a query, unless told otherwise."""
LIKELY = 0.2
"""Below this probability for the best answer, the screen says that nothing is likely."""


class Explanation(NamedTuple):
    weights: dict[str, int]
    """The HDCT weight of each of the message's folded words."""
    bm25: dict[str, float]
    """Each query word's part of the message's score."""
    hdct: dict[str, float]


@dataclass(frozen=True, eq=False)
class SearchResult:
    query: str
    scores: Scores
    messages: Mapping[int, Message]
    """By position, for every row."""
    layout: Layout
    spellings: dict[str, dict[str, float]] = field(default_factory=dict)
    """For each query word, the collection's words that it matched, and how likely each is."""
    explanations: Mapping[int, Explanation] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    """`spelling`; the `hdct` and `chain` models in words; `hdct_missing`, why there is no HDCT;
    and `gpt`, the judge's settings once it has been asked."""
    ranker: Ranker = "chain"
    """What orders the answers."""

    @cached_property
    def panes(self) -> dict[Pane, Array]:
        """The rows that each pane lists, best first."""
        rankers: tuple[Ranker, ...] = ("bm25", "hdct", self.ranker)
        return {
            pane: self.scores.ranking(ranker, PANE)
            for pane, ranker in zip(PANES, rankers, strict=True)
        }

    @cached_property
    def threads(self) -> list[Array]:
        """The rows of each thread on screen, the best answer's first."""
        panes = self.panes
        listed = np.concatenate((panes["answers"], panes["hdct"], panes["bm25"]))
        return self.scores.threads_by(listed)

    @property
    def has_likely_answer(self) -> bool:
        return bool((self.scores.chain >= LIKELY).any())

    def message(self, row: int) -> Message:
        return self.messages[int(self.scores.positions[row])]

    def trimmed(self) -> Self:
        """Without the threads that no pane lists."""
        rows = np.sort(np.concatenate([np.empty(0, dtype=np.int64), *self.threads]))
        return replace(self, scores=self.scores.take(rows))

    def conversations(self, depth: int = GPT_DEPTH) -> list["Conversation"]:
        """What GPT is asked: the best threads, until they hold about this many messages."""
        return conversations_to_judge(self.scores, self.messages, depth)

    def with_verdicts(self, verdicts: Iterable["Verdict"], settings: Mapping[str, Any]) -> Self:
        scores = self.scores.with_verdicts(verdicts)
        return replace(self, scores=scores, settings={**self.settings, "gpt": dict(settings)})

    def to_json(self) -> dict[str, Any]:
        columns = {"bm25": self.scores.bm25, "hdct": self.scores.hdct}
        columns["answers"] = self.scores.column(self.ranker)
        listed: dict[str, Any] = {
            pane: [{"id": self.message(r).id, "score": _number(columns[pane][r])} for r in rows]
            for pane, rows in self.panes.items()
        }
        threads = [
            {"id": self.thread_id(rows[0]), "messages": [self._row_json(row) for row in rows]}
            for rows in self.threads
        ]
        return {"query": self.query, **listed, "threads": threads}

    def thread_id(self, row: int) -> str:
        opening = self.messages[int(self.scores.threads[row])]
        return opening.thread or opening.id

    def _row_json(self, row: int) -> dict[str, Any]:
        message = self.message(row)
        stages = ("bm25", "hdct", "local", "gpt", "paper", "chain")
        scores = {stage: _number(getattr(self.scores, stage)[row]) for stage in stages}
        return {"id": message.id, "title": message.title, "text": message.text, **scores}


def conversations_to_judge(
    scores: Scores, messages: Mapping[int, Message], depth: int
) -> list["Conversation"]:
    """The threads of the best messages, whole if they fit, up to `depth` messages in all.

    The choice rests on local evidence alone, so that asking again asks about the same messages.
    """
    from retrievegpt.engine.gpt import Conversation

    promise = replace(scores, gpt=np.full(len(scores), np.nan)).with_sequences()
    chosen = []
    for rows in promise.threads_by(promise.ranking("chain")):
        if depth <= 0:
            break
        if len(rows) > depth:
            rows = np.sort(rows[np.argsort(-promise.chain[rows], kind="stable")[:depth]])
        asked = {position: messages[position] for position in scores.positions[rows].tolist()}
        chosen.append(Conversation(messages[int(scores.threads[rows[0]])], asked))
        depth -= len(rows)
    return chosen


def _number(value: float) -> float | None:
    return None if np.isnan(value) else float(value)
