"""Collections and their messages. A message is never changed, and its position never moves."""

import json
import secrets
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, repeat
from typing import Any, NamedTuple, cast

from retrievegpt.data.errors import InputError, NotFoundError
from retrievegpt.data.records import Message
from retrievegpt.data.store.database import Store, now

MAX_NAME_LENGTH = 100
CACHE_KEY_PREFIX = "collection-"
_FIELDS = ", ".join(Message._fields)


class CollectionInfo(NamedTuple):
    id: int
    name: str
    cache_key: str
    """Names the index folder; random, so a restored database never meets another's index."""
    note: str
    size: int
    lexical_only: int
    """Set by `import --no-hdct`: the encoder stays idle until the user asks for it."""
    created: str


_SELECT_INFO = f"select {', '.join(CollectionInfo._fields)} from collections"


def list_collections(store: Store) -> list[CollectionInfo]:
    return [CollectionInfo(*row) for row in store.db.execute(f"{_SELECT_INFO} order by id")]


def find_collection(store: Store, name: str) -> CollectionInfo | None:
    row = store.db.execute(f"{_SELECT_INFO} where name = ?", [name]).fetchone()
    return CollectionInfo(*row) if row else None


def collection_info(store: Store, collection_id: int) -> CollectionInfo:
    row = store.db.execute(f"{_SELECT_INFO} where id = ?", [collection_id]).fetchone()
    if row is None:
        raise NotFoundError("That collection has been deleted.")
    return CollectionInfo(*row)


def revision(store: Store, collection_id: int) -> object:
    """A value that changes whenever what a search of the collection reads has changed."""
    query = "select size, revision, lexical_only, name from collections where id = ?"
    return store.db.conn.execute(query, (collection_id,)).fetchone()


def announce_change(store: Store, collection_id: int) -> None:
    """Tell every process that has the collection open to look at its models and index again."""
    with store.writing() as db:
        db.execute("update collections set revision = revision + 1 where id = ?", [collection_id])


def create_collection(store: Store, name: str, note: str = "") -> CollectionInfo:
    with store.writing() as db:
        _check_new_name(store, name)
        key = CACHE_KEY_PREFIX + secrets.token_hex(8)
        row = {"name": name, "cache_key": key, "note": note, "created": now()}
        return collection_info(store, cast(int, db.table("collections").insert(row).last_pk))


def rename_collection(store: Store, collection_id: int, name: str) -> None:
    with store.writing() as db:
        _check_new_name(store, name)
        db.table("collections").update(collection_id, {"name": name})


def set_lexical_only(store: Store, collection_id: int, lexical_only: bool) -> None:
    with store.writing() as db:
        db.table("collections").update(collection_id, {"lexical_only": lexical_only})


def delete_collection(store: Store, collection_id: int) -> None:
    """Overwrite the collection and, by cascade, all that was stored about it."""
    with store.writing() as db:
        db.execute("delete from collections where id = ?", [collection_id])
    store.purge_journal()


def _check_new_name(store: Store, name: str) -> None:
    if not name.strip() or not name.isprintable() or len(name) > MAX_NAME_LENGTH:
        raise InputError(f"A collection's name is 1 to {MAX_NAME_LENGTH} printable characters.")
    if find_collection(store, name):
        raise InputError(f"There is already a collection named {name!r}.")


def append_messages(store: Store, collection_id: int, messages: Sequence[Message]) -> None:
    """Add messages whose ids are new to the collection."""
    with store.writing() as db:
        size = collection_info(store, collection_id).size
        # Binding None is slow, so fields that no message has are left out.
        columns = {
            name: values
            for name, values in zip(Message._fields, zip(*messages, strict=True), strict=False)
            if values.count(None) < len(values)
        }
        if columns:
            db.conn.executemany(
                f"insert into messages (collection_id, position, {', '.join(columns)})"
                f" values (?, ?{', ?' * len(columns)})",
                zip(repeat(collection_id), count(size), *columns.values()),
            )
        db.table("collections").update(collection_id, {"size": size + len(messages)})


def scan_messages(
    store: Store, collection_id: int, start: int = 0, stop: int = 2**62
) -> Iterator[Message]:
    """The messages at positions start to stop, in the order they were imported."""
    rows = store.db.execute(
        f"select {_FIELDS} from messages"
        " where collection_id = ? and position >= ? and position < ? order by position",
        [collection_id, start, stop],
    )
    return map(Message._make, rows)


def messages_at(store: Store, collection_id: int, positions: Iterable[int]) -> dict[int, Message]:
    rows = _select_among(store, collection_id, _FIELDS, "position", list(map(int, positions)))
    return {row[0]: Message._make(row[1:]) for row in rows}


def messages_by_id(store: Store, collection_id: int, ids: Iterable[str]) -> dict[str, Message]:
    """The messages with these ids; ids that the collection lacks are left out."""
    rows = _select_among(store, collection_id, _FIELDS, "id", list(ids))
    return {row[0]: Message._make(row[1:]) for row in rows}


def positions_of(store: Store, collection_id: int, ids: Iterable[str]) -> dict[str, int]:
    """The positions of these ids; ids that the collection lacks are left out."""
    return dict(_select_among(store, collection_id, "position", "id", list(ids)))


def _select_among(
    store: Store, collection_id: int, columns: str, key: str, values: Sequence[int | str]
) -> Iterator[Any]:
    return iter(
        store.db.execute(
            f"select {key}, {columns} from messages"
            f" where collection_id = ? and {key} in (select value from json_each(?))",
            [collection_id, json.dumps(values)],
        )
    )
