"""Sentences about ids that do not match between topics, qrels, runs and the collection."""

from collections.abc import Collection as Sized
from collections.abc import Iterable, Iterator, Mapping

from retrievegpt.data.errors import InputError
from retrievegpt.data.readers.options import counted, listed
from retrievegpt.data.records import Qrels, RunScores, Topics
from retrievegpt.data.store.collections import positions_of
from retrievegpt.engine.collection import Collection
from retrievegpt.engine.workbench.judgments import NamedQrels
from retrievegpt.engine.workbench.making import Runner


def _left_out(ids: Iterable[str], known: Sized[str], noun: str, sentence: str) -> list[str]:
    """The sentence about the ids that are not known, if any, with `{}` naming them."""
    lacking = [name for name in ids if name not in known]
    named = f"{counted(len(lacking), noun)} ({listed(lacking)})"
    return [sentence.replace("{}", named)] if lacking else []


def _unknown_messages(
    collection: Collection, by_topic: Mapping[str, Iterable[str]], source: str
) -> list[str]:
    ids = dict.fromkeys(name for names in by_topic.values() for name in names)
    known = positions_of(collection.store, collection.id, ids)
    return _left_out(ids, known, "id", f"The collection lacks {{}} of the {source}.")


def against_qrels(
    qrels: Qrels, answered: Sized[str], retrieved: Iterable[Iterable[str]], zero: bool
) -> Iterator[str]:
    """`answered` are the topics with results, and `retrieved` their messages."""
    fate = "counted as zero" if zero else "left out"
    yield from _left_out(qrels, answered, "topic", f"No results for {{}} of the qrels: {fate}.")
    yield from _left_out(answered, qrels, "topic", "The qrels lack {}: left out.")
    judged = dict.fromkeys(name for grades in qrels.values() for name in grades)
    example: list[str] = []
    for ids in retrieved:
        if not judged.keys().isdisjoint(ids):
            return
        example = example or list(ids)
    if example:
        yield (
            f"No message id of the run ({listed(example)}) is in the qrels "
            f"({listed(list(judged))}). Are they for the same collection?"
        )


def of_runner(runner: Runner) -> list[str]:
    """Before a run is made. Files that match in nothing are refused."""
    collection, topics, notes = runner.collection, runner.topics, []
    if qrels := runner.qrels:
        qrels.check(topics)
        asked = qrels.within(topics).grades
        notes += _left_out(topics, asked, "topic", "The qrels lack {}: not measured.")
        notes += _left_out(qrels.grades, topics, "topic", "Not asked, so not measured: {}.")
        notes += _unknown_messages(collection, asked, "qrels")
    if runner.candidates is not None:
        handed = {topic: ids for topic, ids in runner.candidates.items() if topic in topics}
        if not any(positions_of(collection.store, collection.id, ids) for ids in handed.values()):
            topic, ids = next(iter(runner.candidates.items()))
            raise InputError(
                f"No candidate (such as {listed(list(ids), 1)} for topic {topic}) is both for one "
                f"of these topics and in {collection.info.name!r}. Check the files and -c."
            )
        notes += _left_out(runner.candidates, topics, "topic", "Candidates for {} are not used.")
        notes += _unknown_messages(collection, handed, "candidates")
    return notes


def of_import(
    collection: Collection, run: RunScores, topics: Topics | None, qrels: NamedQrels | None
) -> list[str]:
    notes = _unknown_messages(collection, run, "run")
    if topics:
        notes += _left_out(run, topics, "topic", "The topics file lacks {}.")
    return [*notes, *(against_qrels(qrels.grades, run, run.values(), zero=True) if qrels else ())]
