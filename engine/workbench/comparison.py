"""Two runs side by side: which topics differ, and how their messages moved."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any, NamedTuple

from retrievegpt.data.errors import InputError
from retrievegpt.data.readers.options import listed
from retrievegpt.data.records import Topics
from retrievegpt.data.store.collections import messages_by_id
from retrievegpt.data.store.database import Store
from retrievegpt.data.store.runs import RunInfo, list_runs
from retrievegpt.engine.workbench.judgments import NamedQrels, query_key
from retrievegpt.engine.workbench.measures import LABELS
from retrievegpt.engine.workbench.misses import Miss, miss_text, misses
from retrievegpt.engine.workbench.significance import contest, p_text
from retrievegpt.engine.workbench.stored import TOP, StoredRun
from retrievegpt.engine.workbench.tables import Cell, cell_text

DISAGREEMENT = "disagreement"
_RECENT = 5
_MOVE_FIELDS = ("id", "first", "second", "grade", "first_lost_by", "second_lost_by", "text")


class Difference(NamedTuple):
    topic: str
    first: float | None
    second: float | None
    difference: float
    """The second run's measure less the first's, or else how far their top ten disagree."""
    query: str


class Move(NamedTuple):
    id: str
    ranks: tuple[int | None, int | None]
    grade: int | None
    misses: tuple[Miss | None, Miss | None]
    text: str


class Comparison:
    """Measured on the given qrels, or else a run's own, with the user's judgments over them."""

    def __init__(
        self, first: StoredRun, second: StoredRun, qrels: NamedQrels | None = None
    ) -> None:
        self.runs = first, second
        if first.info.collection_id != second.info.collection_id:
            names = f"{first.info.collection!r} and {second.info.collection!r}"
            raise InputError(f"Only runs on one collection compare; these are on {names}.")
        self.queries = shared_topics(first, second)
        if not self.queries:
            ids = " and ".join(listed(list(run.topics)) for run in self.runs)
            raise InputError(f"The two runs share no topic with one id and one query: {ids}.")
        if qrels:
            qrels.check(self.queries)
        given = qrels or (first if first.info.qrels else second).named_qrels
        self.qrels = given.within(self.queries)
        self.labels = self.runs[0].judgments.over(self.qrels.grades, self.queries)
        self.evaluations = [run.evaluate(self.labels) for run in self.runs]

    def basis(self, measure: str) -> str:
        return measure if self.labels else DISAGREEMENT

    def differences(self, measure: str) -> list[Difference]:
        """The judged topics, from the second run's largest gain to its largest loss.

        Without labels, or when asked for DISAGREEMENT, all topics, the most disputed first.
        """
        if self.basis(measure) == DISAGREEMENT:
            found = [
                Difference(topic, None, None, self._disagreement(topic), query)
                for topic, query in self.queries.items()
            ]
        else:
            columns = [each.column(measure, self.labels) for each in self.evaluations]
            found = [
                Difference(topic, first, second, second - first, self.queries[topic])
                for topic, first, second in zip(self.labels, *columns, strict=True)
            ]
        return sorted(found, key=lambda each: -each.difference)

    def moves(self, topic: str, depth: int = TOP) -> list[Move]:
        """The messages that either run puts this high, and every relevant one."""
        if topic not in self.queries:
            raise InputError(f"The runs do not share a topic {topic!r}.")
        grades, ids = self.labels.get(topic, {}), [run.ids(topic) for run in self.runs]
        first, second = ({name: rank for rank, name in enumerate(each, 1)} for each in ids)
        relevant = (name for name, grade in grades.items() if grade > 0)
        names = dict.fromkeys((*ids[0][:depth], *ids[1][:depth], *relevant))
        messages = messages_by_id(self.runs[0].store, self.runs[0].info.collection_id, names)
        lost = [misses(run, topic, grades) if grades else {} for run in self.runs]
        found = [
            Move(
                name,
                (first.get(name), second.get(name)),
                grades.get(name),
                (lost[0].get(name), lost[1].get(name)),
                messages[name].full_text if name in messages else "",
            )
            for name in names
        ]
        return sorted(found, key=lambda move: sorted(rank or 10**9 for rank in move.ranks))

    def summary(self, measure: str) -> dict[str, Any]:
        measure = self.basis(measure)
        found: dict[str, Any] = {"measure": measure}
        for side, run in zip(("first", "second"), self.runs, strict=True):
            found[side] = {"id": run.info.id, "name": run.info.name}
        if measure != DISAGREEMENT:
            first, second = self.evaluations
            found["first"] |= first.overall
            found["second"] |= second.overall
            found |= contest(first, second, measure)._asdict()
        return found

    def describe(self, measure: str, topic: str | None = None) -> list[str]:
        """A title, and the outcome in a sentence."""
        first, second = (f"{run.info.name} (run {run.info.id})" for run in self.runs)
        lines = [f"{first} → {second}"]
        if topic:
            return [*lines, f"Topic {topic}: {self.queries[topic]}"]
        found = self.summary(measure)
        if found["measure"] == DISAGREEMENT:
            why = "" if self.labels else " There are no qrels or judgments to measure by."
            return [*lines, f"By how far the top {TOP} disagree, from 0 to 1.{why}"]
        means = " → ".join(cell_text(found[side][measure]) for side in ("first", "second"))
        tally = ", ".join(f"{name} {found[name]:,}" for name in ("wins", "ties", "losses"))
        source = self.qrels.describe(self.labels)
        return [*lines, f"{LABELS[measure]} {means}; {tally}; {p_text(found['p'])}; on {source}."]

    def table(self, measure: str, topic: str | None) -> tuple[Sequence[str], list[Sequence[Cell]]]:
        if topic:
            return _MOVE_FIELDS, [
                (move.id, *move.ranks, move.grade, *map(miss_text, move.misses), move.text)
                for move in self.moves(topic)
            ]
        found = self.differences(measure)
        if self.basis(measure) == DISAGREEMENT:
            return ("topic", DISAGREEMENT, "query"), [
                (d.topic, d.difference, d.query) for d in found
            ]
        return Difference._fields, list(found)

    def _disagreement(self, topic: str) -> float:
        first, second = (run.heads[topic] for run in self.runs)
        return disagreement(first, second)


def shared_topics(first: StoredRun, second: StoredRun) -> Topics:
    return {
        topic: query or second.queries[topic]
        for topic, query in first.queries.items()
        if topic in second.queries and _same(query, second.queries[topic])
    }


def partner_of(run: StoredRun, others: Iterable[RunInfo]) -> StoredRun | None:
    """The first of the others that compares with this run."""
    for info in others:
        if info.id != run.info.id and info.collection_id == run.info.collection_id:
            other = StoredRun(run.store, info)
            if shared_topics(run, other):
                return other
    return None


def latest_pair(store: Store) -> Comparison | None:
    """The newest run that has a partner, as the second of the two."""
    stored = list_runs(store)
    for info in stored[:_RECENT]:
        if partner := partner_of(run := StoredRun(store, info), stored):
            return Comparison(partner, run)
    return None


def disagreement(first: Sequence[Hashable], second: Sequence[Hashable]) -> float:
    """One less the mean overlap at each depth: 0 if the same, 1 if nothing is shared."""
    depth = max(len(first), len(second))
    ranks = {name: rank for rank, name in enumerate(first)}
    met = [0] * depth
    for rank, name in enumerate(second):
        if name in ranks:
            met[max(rank, ranks[name])] += 1
    shared, total = 0, 0.0
    for rank, count in enumerate(met, 1):
        shared += count
        total += shared / rank
    return 1 - total / depth if depth else 0.0


def _same(query: str, other: str) -> bool:
    """An imported run may lack its queries."""
    return query == other or not query or not other or query_key(query) == query_key(other)
