"""Requests to a language model, their replies, and the scores that were paid for."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple, cast

from retrievegpt.data.errors import NotFoundError
from retrievegpt.data.store.collections import collection_info
from retrievegpt.data.store.database import Store, now

UNANSWERED = "stopped before the reply came"


class Exchange(NamedTuple):
    id: int
    prompt: str
    reply: str | None
    model: str
    """As the server named it, which may be a dated version of the one asked for."""
    settings: dict[str, Any]
    input_tokens: int | None
    """None where the server gave no count."""
    output_tokens: int | None
    failure: str | None
    time: str


def get_exchange(store: Store, exchange_id: int) -> Exchange:
    row = store.db.execute(
        f"select {', '.join(Exchange._fields)} from exchanges where id = ?", [exchange_id]
    ).fetchone()
    if row is None:
        raise NotFoundError("That prompt is no longer stored: its collection has been deleted.")
    exchange = Exchange(*row)
    return exchange._replace(settings=json.loads(row[Exchange._fields.index("settings")]))


def begin_exchange(
    store: Store, collection_id: int, prompt: str, model: str, settings: Mapping[str, Any]
) -> Exchange:
    """Record a prompt before it leaves, so nothing is sent that the library cannot keep."""
    with store.writing() as db:
        collection_info(store, collection_id)
        cursor = db.execute(
            "insert into exchanges (collection_id, prompt, model, settings, failure, time)"
            " values (?, ?, ?, ?, ?, ?)",
            [collection_id, prompt, model, json.dumps(settings), UNANSWERED, now()],
        )
        return get_exchange(store, cast(int, cursor.lastrowid))


def finish_exchange(
    store: Store, exchange: Exchange, question: str, scores: Mapping[int, float]
) -> None:
    """Store the reply together with the scores read from it, by position."""
    with store.writing() as db:
        db.execute(
            "update exchanges set reply = :reply, model = :model, settings = :settings,"
            " input_tokens = :input_tokens, output_tokens = :output_tokens, failure = :failure"
            " where id = :id",
            exchange._asdict() | {"settings": json.dumps(exchange.settings)},
        )
        db.conn.executemany(
            "insert or ignore into gpt_scores"
            " select collection_id, ?, ?, ?, id from exchanges where id = ?",
            ((question, position, score, exchange.id) for position, score in scores.items()),
        )


def paid_scores(store: Store, collection_id: int, question: str) -> dict[int, tuple[float, int]]:
    """Position to score and exchange id, for every message scored for this question."""
    rows = store.db.execute(
        "select position, score, exchange_id from gpt_scores"
        " where collection_id = ? and question = ?",
        [collection_id, question],
    )
    return {position: (score, exchange_id) for position, score, exchange_id in rows}


def authors_to_withhold(store: Store, collection_id: int) -> list[str]:
    rows = store.db.execute(
        "select distinct author from messages where collection_id = ? and author is not null",
        [collection_id],
    )
    return [author for (author,) in rows]


def is_host_allowed(store: Store, host: str) -> bool:
    return store.db.execute("select 1 from gpt_hosts where host = ?", [host]).fetchone() is not None


def allow_host(store: Store, host: str) -> None:
    with store.writing() as db:
        db.execute("insert or ignore into gpt_hosts values (?, ?)", [host, now()])
