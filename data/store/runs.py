"""Runs. One is a draft, which nothing lists or serves, until all its topics are stored."""

import json
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, cast

from retrievegpt.data.errors import InputError, NotFoundError
from retrievegpt.data.records import Qrels
from retrievegpt.data.store.collections import MAX_NAME_LENGTH
from retrievegpt.data.store.database import Store, now

DRAFT_DAYS = 14
"""How long an interrupted run waits to be carried on."""


class RunInfo(NamedTuple):
    id: int
    collection_id: int
    collection: str
    name: str
    notes: str
    created: str
    ranker: str
    """A ranker's name, or `imported`."""
    judge: str
    topics: int
    failures: int
    """Messages that GPT was asked about and gave no score."""
    qrels: str
    """The name of the qrels that `measures` rest on, if it was given any."""
    measures: dict[str, float | None]


class TopicInfo(NamedTuple):
    topic: str
    number: int
    query: str
    results: int
    accepted: int | None
    """How many of the first results the verdict calls relevant, where there is a verdict."""
    gpt_scores: int
    failures: int


_SELECT_RUNS = """
    select r.id, r.collection_id, c.name, r.name, r.notes, r.created, ranker, judge, topics,
        failures, qrels, measures
    from runs r join collections c on c.id = r.collection_id"""
_SELECT_WHOLE = f"{_SELECT_RUNS} where draft is null"
_DELETED = "That run has been deleted."


def list_runs(store: Store) -> list[RunInfo]:
    """Newest first."""
    return [_run_info(row) for row in store.db.execute(f"{_SELECT_WHOLE} order by r.id desc")]


def find_run(store: Store, reference: int | str) -> RunInfo:
    """The run with this id or else, given text, the newest with this name."""
    text = str(reference).encode(errors="replace").decode()
    row = store.db.execute(
        f"{_SELECT_WHOLE} and (cast(r.id as text) = :id or r.name = :name)"
        " order by cast(r.id as text) = :id desc, r.id desc limit 1",
        {"id": text, "name": text if isinstance(reference, str) else None},
    ).fetchone()
    if row is None:
        raise NotFoundError(f"There is no run {reference!r}. `retrievegpt runs` lists them.")
    return _run_info(row)


def draft_info(store: Store, run_id: int) -> RunInfo:
    return _run_info(store.db.execute(f"{_SELECT_RUNS} where r.id = ?", [run_id]).fetchone())


def _run_info(row: Any) -> RunInfo:
    if row is None:
        raise NotFoundError(_DELETED)
    return RunInfo._make((*row[:-1], json.loads(row[-1])))


def run_settings(store: Store, run_id: int) -> dict[str, Any]:
    row = store.db.execute("select settings from runs where id = ?", [run_id]).fetchone()
    if row is None:
        raise NotFoundError(_DELETED)
    return cast(dict[str, Any], json.loads(row[0]))


def check_run_name(name: str) -> None:
    if not name.strip() or not name.isprintable() or len(name) > MAX_NAME_LENGTH:
        raise InputError(f"A run's name is 1 to {MAX_NAME_LENGTH} printable characters.")


def describe_run(store: Store, run_id: int, name: str, notes: str) -> None:
    check_run_name(name)
    with store.writing() as db:
        find_run(store, run_id)
        db.table("runs").update(run_id, {"name": name, "notes": notes})


def delete_run(store: Store, run_id: int) -> None:
    with store.writing() as db:
        db.execute("delete from runs where id = ?", [run_id])
    store.purge_journal()


def open_draft(store: Store, collection_id: int, key: str, fields: Mapping[str, Any]) -> int:
    """The draft that the same job left under this key, or a new one. Either takes the fields."""
    row = {**fields, "settings": json.dumps(fields["settings"]), "created": now()}
    with store.writing() as db:
        db.execute(
            "delete from runs where draft != ? and created < datetime(?, ?)",
            [key, now(), f"-{DRAFT_DAYS} days"],
        )
        query = "select id from runs where collection_id = ? and draft = ?"
        if found := db.execute(query, [collection_id, key]).fetchone():
            db.table("runs").update(found[0], row)
            return cast(int, found[0])
        row |= {"collection_id": collection_id, "draft": key}
        return cast(int, db.table("runs").insert(row).last_pk)


def add_topics(
    store: Store, run_id: int, topics: Iterable[tuple[TopicInfo, bytes, bytes, bytes]]
) -> None:
    """Store each topic with its ranked ids, their scores, and every stage's scores."""
    rows = [(run_id, *info, *blobs) for info, *blobs in topics]
    with store.writing() as db:
        run_settings(store, run_id)
        db.conn.executemany(f"insert or replace into run_topics values (?{', ?' * 10})", rows)


def finish_run(store: Store, run_id: int) -> RunInfo:
    with store.writing() as db:
        db.execute(
            "update runs set draft = null, (topics, failures) = (select count(*), total(failures)"
            " from run_topics where run_id = runs.id) where id = ?",
            [run_id],
        )
        return find_run(store, run_id)


def list_topics(store: Store, run_id: int) -> list[TopicInfo]:
    query = f"select {', '.join(TopicInfo._fields)} from run_topics where run_id = ?"
    return [TopicInfo(*row) for row in store.db.execute(f"{query} order by number", [run_id])]


def topic_blob(store: Store, run_id: int, topic: str, column: str) -> bytes:
    query = f"select {column} from run_topics where run_id = ? and topic = ?"
    row = store.db.conn.execute(query, (run_id, topic)).fetchone()
    if row is None:
        raise NotFoundError(_DELETED)
    return cast(bytes, row[0])


def packed_rankings(store: Store, run_id: int) -> Iterable[tuple[str, bytes]]:
    return store.db.execute("select topic, ids from run_topics where run_id = ?", [run_id])


def set_qrels(
    store: Store,
    run_id: int,
    name: str,
    qrels: Qrels,
    by_topic: Mapping[str, object],
    overall: object,
) -> None:
    """Keep the qrels with the run, and its measures on them, so that screens need not wait."""
    rows = [
        (run_id, topic, json.dumps(by_topic[topic]), json.dumps(qrels[topic])) for topic in qrels
    ]
    with store.writing() as db:
        run_settings(store, run_id)
        db.execute("delete from run_qrels where run_id = ?", [run_id])
        db.conn.executemany("insert into run_qrels values (?, ?, ?, ?)", rows)
        db.table("runs").update(run_id, {"qrels": name, "measures": json.dumps(overall)})


def run_qrels(store: Store, run_id: int, column: str) -> dict[str, Any]:
    """Each judged topic's `grades` or `measures`."""
    query = f"select topic, {column} from run_qrels where run_id = ?"
    found = dict(store.db.execute(query, [run_id]).fetchall())
    # One large parse is much quicker than a thousand small ones.
    return dict(zip(found, json.loads(f"[{','.join(found.values())}]"), strict=True))
