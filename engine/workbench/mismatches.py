"""Sentences about ids that do not match between topics, qrels, runs and the collection."""

from collections.abc import Collection as Sized
from collections.abc import Iterable, Iterator, Mapping

from retrievegpt.data.readers.options import counted, listed
from retrievegpt.data.records import Qrels
from retrievegpt.data.store.collections import positions_of
from retrievegpt.engine.collection import Collection


def left_out(ids: Iterable[str], known: Sized[str], noun: str, sentence: str) -> list[str]:
    """The sentence about the ids that are not known, if any, with `{}` naming them."""
    lacking = [name for name in ids if name not in known]
    named = f"{counted(len(lacking), noun)} ({listed(lacking)})"
    return [sentence.replace("{}", named)] if lacking else []


def unknown_messages(
    collection: Collection, by_topic: Mapping[str, Iterable[str]], source: str
) -> list[str]:
    ids = dict.fromkeys(name for names in by_topic.values() for name in names)
    known = positions_of(collection.store, collection.id, ids)
    return left_out(ids, known, "id", f"The collection lacks {{}} of the {source}.")


def against_qrels(
    qrels: Qrels, answered: Sized[str], retrieved: Iterable[Iterable[str]], zero: bool
) -> Iterator[str]:
    """`answered` are the topics with results, and `retrieved` their messages."""
    fate = "counted as zero" if zero else "left out"
    yield from left_out(qrels, answered, "topic", f"No results for {{}} of the qrels: {fate}.")
    yield from left_out(answered, qrels, "topic", "The qrels lack {}: left out.")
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
