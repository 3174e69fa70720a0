"""The Runs tab's dealings with files: topics, qrels and runs coming in, and exports going out."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TextIO, TypeVar

from retrievegpt.data import demo
from retrievegpt.data.errors import NotFoundError
from retrievegpt.data.readers.trec import read_run, read_topics
from retrievegpt.data.store.runs import RunInfo
from retrievegpt.data.store.sessions import SessionInfo
from retrievegpt.engine.ranking.scores import Ranker
from retrievegpt.engine.workbench.exports import export_session
from retrievegpt.engine.workbench.imports import import_run, name_of
from retrievegpt.engine.workbench.judgments import (
    NamedQrels,
    judged_topics,
    qrels_lines,
    topics_lines,
)
from retrievegpt.engine.workbench.making import Runner
from retrievegpt.engine.workbench.mismatches import of_import, of_runner
from retrievegpt.engine.workbench.stored import StoredRun
from retrievegpt.tui.saving import export_as, save_as
from retrievegpt.tui.screens.dialogs import Ask, Choice, Picker
from retrievegpt.tui.tracking import Tracker
from retrievegpt.tui.widgets.text_box import PathCompleter, typed_path

if TYPE_CHECKING:
    from retrievegpt.tui.app import RetrieveGPT

Contents = TypeVar("Contents")

_RANKERS: dict[Ranker, str] = {
    "chain": "The fitted chain model, with the local judge",
    "paper": "The paper's rule, with the local judge",
    "judge": "The local judge's raw scores",
    "hdct": "BM25 on learned word weights",
    "bm25": "BM25, matching other spellings",
    "baseline": "rank_bm25 on lower-cased words",
}
_QRELS = "The qrels file, or nothing:"


class _Cancelled(Exception):
    pass


async def _ask(
    app: "RetrieveGPT", title: str, hint: str, read: Callable[[Path], Contents], offer: object = ""
) -> Contents | None:
    """What the named file holds, or None if none is named."""
    typed = await app.push_screen_wait(Ask(title, hint, str(offer), PathCompleter()))
    if typed is None:
        raise _Cancelled
    return await app.thread(read, typed_path(typed)) if typed else None


def ranker_picker(take: Callable[[Ranker], object]) -> Picker:
    choices = [Choice(name, what, partial(take, name)) for name, what in _RANKERS.items()]
    return Picker("A new run", choices, "")


async def make(app: "RetrieveGPT", ranker: Ranker) -> StoredRun | None:
    collection, info = app.collection, app.collection.info
    title, on_demo = f"Run {ranker} on {info.name}", info.note == demo.NOTE
    offers = (demo.TOPICS, demo.QRELS) if on_demo else ("", "")
    try:
        if not (topics := await _ask(app, title, "The topics file:", read_topics, offers[0])):
            return None
        qrels = await _ask(app, title, _QRELS, NamedQrels.read, offers[1])
    except _Cancelled:
        return None
    with app.tracking(Tracker(f"Running {ranker}")) as tracker:
        runner = Runner(collection, topics, qrels, progress=tracker)
        for sentence in await app.thread(of_runner, runner):
            app.say(sentence)
        if missing := await app.thread(runner.prepare, ranker):
            app.say(f"Ranking without the encoder. {missing}")
        return await app.thread(runner.make, ranker)


async def take_in(app: "RetrieveGPT") -> StoredRun | None:
    collection = app.collection
    title = f"Import a run on {collection.info.name}"
    try:
        read = await _ask(app, title, "The TREC run:", lambda path: (read_run(path), name_of(path)))
        if read is None:
            return None
        topics = await _ask(app, title, "The topics file, or nothing:", read_topics)
        qrels = await _ask(app, title, _QRELS, NamedQrels.read)
    except _Cancelled:
        return None
    with app.tracking(Tracker("Importing the run")) as tracker:
        run = await app.thread(import_run, collection, *read, topics, qrels, tracker)
    for sentence in await app.thread(of_import, collection, read[0], topics, qrels):
        app.say(sentence)
    return run


async def attach_qrels(app: "RetrieveGPT", run: StoredRun) -> None:
    with suppress(_Cancelled):
        if qrels := await _ask(app, f"Qrels for {run.info.name}", "The file:", NamedQrels.read):
            await app.thread(run.attach, qrels)


async def export(app: "RetrieveGPT", info: RunInfo | SessionInfo) -> None:
    store = app.library.store
    if isinstance(info, SessionInfo):
        text = partial(export_session, store, info.id)
        await export_as(app, "Export the session", f"session-{info.id}", text)
        return
    lines, hint = StoredRun(store, info).trec(), "In TREC's format, which trec_eval reads."
    name = f"{info.name.replace('/', '-')}.run"
    await save_as(app, "Export the run", hint, name, partial(_write, lines))


async def export_judgments(app: "RetrieveGPT", collection_id: int) -> None:
    topics, qrels = await app.thread(judged_topics, app.library.store, collection_id)
    if not qrels:
        raise NotFoundError("Nothing is judged yet. In any results, y and n judge a message.")
    for hint, name, lines in (
        ("Your judgments, as qrels.", "judged.qrels", qrels_lines(qrels)),
        ("The queries that go with them, as topics.", "judged.topics.tsv", topics_lines(topics)),
    ):
        await save_as(app, "Export the judgments", hint, name, partial(_write, lines))


def _write(lines: Iterable[str], path: Path, file: TextIO) -> None:
    file.writelines(lines)
