"""Storing a run that was made elsewhere, so that it can be inspected like ours."""

from pathlib import Path

import numpy as np

from retrievegpt.data.errors import InputError
from retrievegpt.data.readers.options import listed, printable
from retrievegpt.data.records import RunScores, Topics
from retrievegpt.data.store.collections import MAX_NAME_LENGTH
from retrievegpt.engine.collection import Collection
from retrievegpt.engine.progress import Progress, quiet
from retrievegpt.engine.workbench.drafts import Draft, Outcome
from retrievegpt.engine.workbench.judgments import NamedQrels
from retrievegpt.engine.workbench.making import by_position
from retrievegpt.engine.workbench.measures import Ranked, rankings_of
from retrievegpt.engine.workbench.stored import IMPORTED, StoredRun


def name_of(path: Path) -> str:
    return printable(path.name)[:MAX_NAME_LENGTH]


def import_run(
    collection: Collection,
    run: RunScores,
    name: str,
    topics: Topics | None = None,
    qrels: NamedQrels | None = None,
    progress: Progress = quiet,
) -> StoredRun:
    """Ids that the collection lacks keep their ranks. With `topics`, BM25 and HDCT are added."""
    if not any(by_position(collection, scores) for scores in run.values()):
        ids = list(next(iter(run.values()), {}))
        raise InputError(
            f"{collection.info.name!r} holds none of the run's messages ({listed(ids)}). "
            "Name the run's collection with -c."
        )
    if topics and topics.keys().isdisjoint(run):
        raise InputError(
            f"No id of the topics ({listed(list(topics))}) is in the run ({listed(list(run))})."
        )
    if qrels:
        qrels.check(run)
    # A judged topic that the run does not answer counts as zero, as it does for the file.
    ids_asked = (*run, *(qrels.grades if qrels else ()))
    asked = {topic: (topics or {}).get(topic, "") for topic in ids_asked}
    layout = collection.state.indexes.conversations.layout
    settings = {**collection.settings(), "layout": layout}
    draft = Draft(collection, asked, run, name=name, ranker=IMPORTED, judge="", settings=settings)
    rankings = rankings_of(run)

    def kept(topic: str) -> Outcome:
        ranked, scores = rankings.get(topic, Ranked(())), run.get(topic, {})
        given = by_position(collection, scores)
        stages = collection.score(asked[topic], "bm25", candidates=given)
        return Outcome(ranked, np.array([scores[name] for name in ranked.ids]), stages)

    for batch in draft.batches(progress):
        draft.add(batch, map(kept, batch))
    return draft.finish(qrels)
