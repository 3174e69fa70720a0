"""Several runs' measures in one table, each run tested against the first."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from retrievegpt.data.readers.trec import read_run
from retrievegpt.data.records import Qrels
from retrievegpt.engine.workbench.measures import LABELS, Evaluation, evaluate_ranked, rankings_of
from retrievegpt.engine.workbench.mismatches import against_qrels
from retrievegpt.engine.workbench.significance import SMALLEST_P, contest, holm
from retrievegpt.engine.workbench.stored import StoredRun
from retrievegpt.engine.workbench.tables import Cell


class Entry(NamedTuple):
    name: str
    evaluation: Evaluation
    mismatches: list[str]


def enter(run: Path | StoredRun, qrels: Qrels, skip_missing: bool = False) -> Entry:
    """Measure a file or a stored run. `skip_missing` averages only topics with results."""
    if isinstance(run, Path):
        rankings = rankings_of(read_run(run))
        answered = dict.fromkeys(rankings)
        retrieved = (ranked.ids for ranked in rankings.values())
    else:
        answered = dict.fromkeys(topic for topic, info in run.topics.items() if info.results)
        retrieved = (run.ids(topic) for topic in answered)
    mismatches = list(against_qrels(qrels, answered, retrieved, not skip_missing))
    if skip_missing:
        qrels = {topic: grades for topic, grades in qrels.items() if topic in answered}
    if isinstance(run, Path):
        return Entry(str(run), evaluate_ranked(qrels, rankings), mismatches)
    return Entry(run.info.name, run.evaluate(qrels), mismatches)


def records(entries: Sequence[Entry], measure: str, per_query: bool) -> list[dict[str, Any]]:
    """An object for each run. All but the first say how they fare against it on the measure."""
    found: list[dict[str, Any]] = [
        {"run": name, **evaluation.overall, "mismatches": mismatches}
        | ({"per_query": evaluation.by_topic} if per_query else {})
        for name, evaluation, mismatches in entries
    ]
    contests = [contest(entries[0].evaluation, entry.evaluation, measure) for entry in entries[1:]]
    for record, result, p in zip(found[1:], contests, holm([c.p for c in contests]), strict=True):
        record |= {"against": entries[0].name, "on": measure, **result._asdict(), "p_holm": p}
    return found


def table(found: Sequence[dict[str, Any]], labelled: bool) -> tuple[list[str], list[list[Cell]]]:
    """The records' headers and rows, under the measures' labels or under trec_eval's names."""
    columns = {"run": "Run"} | ({"topic": "Topic"} if "per_query" in found[0] else {})
    columns |= {name: label for name, label in LABELS.items() if _any_has(found, name)}
    if len(found) > 1:
        columns |= {"wins": "Wins", "ties": "Ties", "losses": "Losses"}
        columns |= {"p": "p", "p_holm": "p (Holm)"}
    lines = []
    for record in found:
        for topic, measures in record.get("per_query", {}).items():
            lines.append({"run": record["run"], "topic": topic, **measures})
        tiny = [p for p in ("p", "p_holm") if record.get(p) is not None and record[p] < SMALLEST_P]
        lines.append({**record, "topic": "all"} | dict.fromkeys(tiny * labelled, f"<{SMALLEST_P}"))
    rows = [[line.get(name) for name in columns] for line in lines]
    return list(columns.values() if labelled else columns), rows


def _any_has(found: Sequence[dict[str, Any]], name: str) -> bool:
    return any(record[name] is not None for record in found)
