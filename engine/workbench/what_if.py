"""The paper's rule with other numbers, applied to a run's stored scores. GPT is never asked."""

from dataclasses import replace

from retrievegpt.data.errors import InputError
from retrievegpt.data.records import Qrels
from retrievegpt.engine.collection import Collection
from retrievegpt.engine.progress import Progress, quiet
from retrievegpt.engine.ranking.paper import PaperRule
from retrievegpt.engine.workbench.drafts import (
    JUDGED_RANKERS,
    Draft,
    Outcome,
    outcome,
    ranked_rows,
)
from retrievegpt.engine.workbench.judgments import NamedQrels
from retrievegpt.engine.workbench.measures import Evaluation, measure
from retrievegpt.engine.workbench.stored import StoredRun, TopicResult


class WhatIf:
    def __init__(
        self, collection: Collection, run: StoredRun, qrels: NamedQrels | None = None
    ) -> None:
        if run.ranker not in JUDGED_RANKERS:
            raise InputError(
                f"Run {run.info.id} ({run.info.ranker}) has no judge's scores for the rule to "
                "read. Use a run of the judge, paper or chain ranker."
            )
        self._collection, self.run = collection, run
        self.rule = PaperRule(**run.settings.get("rule", {}))
        """The rule that the run was made with."""
        if qrels:
            qrels.check(run.topics)
        self.qrels = (qrels or run.named_qrels).within(run.topics)

    def labels(self) -> Qrels:
        return self.run.judgments.over(self.qrels.grades, self.run.queries)

    def result(self, topic: str, rule: PaperRule) -> TopicResult:
        stored = self.run.result(topic)
        scores = stored.scores.with_rule(checked(rule))
        rows = ranked_rows(scores, "paper", self.run.settings["depth"])
        return replace(stored, scores=scores, ranker="paper", ranked=rows)

    def evaluate(self, qrels: Qrels, rule: PaperRule, progress: Progress = quiet) -> Evaluation:
        found = {}
        for done, (topic, grades) in enumerate(qrels.items()):
            progress("Measuring", done, len(qrels))
            found[topic] = measure(grades, self._outcome(topic, rule).ranked)
        return Evaluation(found)

    def keep(self, rule: PaperRule, name: str = "", progress: Progress = quiet) -> StoredRun:
        """Store the result as a new run of the paper ranker."""
        run, info = self.run, self.run.info
        draft = Draft(
            self._collection,
            run.queries,
            [info.id, checked(rule)],
            name=name or name_for(rule),
            ranker="paper",
            judge=info.judge,
            notes=f"What if, from run {info.id} ({info.name}).",
            settings={**run.settings, "rule": rule._asdict(), "from_run": info.id},
        )
        for batch in draft.batches(progress):
            draft.add(batch, (self._outcome(topic, rule) for topic in batch))
        return draft.finish(self.qrels if self.qrels.grades else None)

    def _outcome(self, topic: str, rule: PaperRule) -> Outcome:
        scores = self.run.scores(topic).with_rule(checked(rule))
        return outcome(self._collection, scores, "paper", self.run.settings["depth"])


def name_for(rule: PaperRule) -> str:
    return f"paper-{rule.floor:g}-{rule.bonus:g}-{rule.cutoff:g}"


def checked(rule: PaperRule) -> PaperRule:
    for name, value in rule._asdict().items():
        if not 0 <= value <= 1:
            raise InputError(f"The rule's {name} is a number from 0 to 1, not {value:g}.")
    return rule
