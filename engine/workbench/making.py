"""Making runs: a ranker over topics, with the local judge or with GPT."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from retrievegpt.data.errors import EncoderError, GptError, InputError
from retrievegpt.data.records import RunScores, Topics
from retrievegpt.data.store.collections import positions_of
from retrievegpt.engine.collection import Collection
from retrievegpt.engine.lookup import StoredMessages
from retrievegpt.engine.progress import Progress, quiet
from retrievegpt.engine.ranking.retrieval import DEPTH
from retrievegpt.engine.ranking.scores import Ranker, Scores
from retrievegpt.engine.result import GPT_DEPTH, conversations_to_judge
from retrievegpt.engine.workbench.drafts import JUDGED_RANKERS, Draft, outcome
from retrievegpt.engine.workbench.judgments import NamedQrels
from retrievegpt.engine.workbench.stored import StoredRun

if TYPE_CHECKING:
    from retrievegpt.engine.gpt import Conversation, Estimate, GptJudge

_GRACE_SECONDS = 5
"""After Ctrl-C, how long replies that are already paid for are waited for."""
_DECIDE_SCORES = ("base_url", "model", "prompt", "template", "temperature", "reasoning_effort")


@dataclass(frozen=True)
class Runner:
    """What several runs share: a collection, topics, and how deep to go."""

    collection: Collection
    topics: Topics
    qrels: NamedQrels | None = None
    candidates: RunScores | None = None
    """A run to rerank, in place of searching."""
    depth: int = DEPTH
    spelling: bool = True
    gpt_depth: int = GPT_DEPTH
    progress: Progress = quiet

    def prepare(self, ranker: Ranker) -> str:
        """Weight the collection if the ranker uses HDCT. Returns why it must do without, if so."""
        if ranker in ("baseline", "bm25"):
            return ""
        try:
            if self.collection.needs_weighing:
                self.collection.weigh(self.progress)
        except EncoderError:
            if ranker == "hdct" and self.collection.state.unweighted:
                raise
        self.collection.ready_for(ranker)
        settings = self.collection.settings()
        missing = settings.get("hdct_missing") or settings.get("encoder_missing") or ""
        return "" if ranker == "hdct" else missing

    def estimate(self, judges: Sequence["GptJudge"]) -> "Estimate":
        """What one run with each judge would spend. Sends nothing."""
        from retrievegpt.engine.gpt import Estimate

        total = Estimate()
        for done, (topic, query) in enumerate(self.topics.items()):
            self.progress("Estimating", done, len(self.topics))
            conversations = self._conversations(self._scores(topic, "chain"))
            for judge in judges:
                total += judge.estimate(query, conversations)
        return total

    def make(self, ranker: Ranker, judge: "GptJudge | None" = None, name: str = "") -> StoredRun:
        """Store the run, carrying on from where the same one was interrupted."""
        if judge:
            check_judged(ranker)
        if self.qrels:
            self.qrels.check(self.topics)
        self.prepare(ranker)
        collection, models = self.collection, self.collection.settings(self.spelling)
        draft = self._draft(ranker, judge, name, models)
        for topics in draft.batches(self.progress):
            found = [self._scores(topic, ranker) for topic in topics]
            if _serving(collection.settings(self.spelling), ranker) != _serving(models, ranker):
                raise InputError("The collection or its models changed meanwhile. Run it again.")
            if judge:
                found = asyncio.run(self._judge_all(judge, topics, found))
            draft.add(topics, (outcome(collection, each, ranker, self.depth) for each in found))
        stored = draft.stored()
        if any(t.failures for t in stored) and not any(t.gpt_scores for t in stored):
            reason = next((why for each in found for why in each.failures.values()), "no reply")
            raise GptError(f"GPT scored no message, so no run was stored: {reason}.")
        return draft.finish(self.qrels)

    def _draft(
        self, ranker: Ranker, judge: "GptJudge | None", name: str, models: dict[str, Any]
    ) -> Draft:
        layout = self.collection.state.indexes.conversations.layout
        settings: dict[str, Any] = {"depth": self.depth, "layout": layout}
        settings["reranked"] = self.candidates is not None
        job: list[object] = [_serving(models, ranker), dict(settings), self.candidates]
        kind = "local" if ranker in JUDGED_RANKERS else ""
        if judge:
            kind, asked = "gpt", judge.settings.public()
            settings |= {"gpt": asked, "gpt_depth": self.gpt_depth}
            job += [self.gpt_depth, *(asked[key] for key in _DECIDE_SCORES)]
        name = name or (f"{ranker}-gpt" if judge else ranker)
        fields = {"name": name, "ranker": ranker, "judge": kind, "settings": models | settings}
        return Draft(self.collection, self.topics, job, **fields)

    def _scores(self, topic: str, ranker: Ranker) -> Scores:
        collection, query, given = self.collection, self.topics[topic], None
        if self.candidates is not None:
            given = by_position(collection, self.candidates.get(topic, {}))
            if ranker == "baseline" and given:
                given = dict(zip(given, collection.baseline(query)[list(given)], strict=True))
        return collection.score(query, ranker, self.depth, self.spelling, given)

    def _conversations(self, scores: Scores) -> list["Conversation"]:
        if self.candidates is not None:
            scores = scores.take(np.flatnonzero(~np.isnan(scores.given)))
        likely = scores.positions[scores.ranking("chain", self.gpt_depth)]
        messages = StoredMessages(self.collection.store, self.collection.id, likely)
        return conversations_to_judge(scores, messages, self.gpt_depth)

    async def _judge_all(
        self, judge: "GptJudge", topics: Sequence[str], found: Sequence[Scores]
    ) -> list[Scores]:
        async def judged(topic: str, scores: Scores) -> Scores:
            replies = judge.judge(self.topics[topic], self._conversations(scores), _GRACE_SECONDS)
            return scores.with_verdicts([each async for reply in replies for each in reply])

        tasks = list(map(asyncio.create_task, map(judged, topics, found)))
        # When one topic stops the run, the others' replies are paid for and must be stored.
        await asyncio.gather(*tasks, return_exceptions=True)
        return [task.result() for task in tasks]


def check_judged(ranker: Ranker) -> None:
    if ranker not in JUDGED_RANKERS:
        raise InputError(f"The {ranker} ranker uses no judge. Use --ranker judge, paper or chain.")


def by_position(collection: Collection, scores: dict[str, float]) -> dict[int, float]:
    """Without the ids that the collection lacks."""
    positions = positions_of(collection.store, collection.id, scores)
    return {positions[name]: score for name, score in scores.items() if name in positions}


def _serving(models: dict[str, Any], ranker: Ranker) -> list[object]:
    """What the ranking depends on, out of the collection's settings."""
    keys = ["spelling", "messages"]
    if ranker not in ("baseline", "bm25"):
        keys += ["hdct_model", "chain", "encoder_missing"]
    return [models.get(key) for key in keys]
