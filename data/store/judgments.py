"""The user's judgments, kept as a log: the latest entry counts, and undo drops it."""

from typing import NamedTuple

from retrievegpt.data.store.database import Store, now


class Judgment(NamedTuple):
    query_key: str
    query: str
    message_id: str
    grade: int | None
    """None takes an earlier grade back."""


_FIELDS = ", ".join(Judgment._fields)


def add_judgment(store: Store, collection_id: int, judgment: Judgment) -> None:
    with store.writing() as db:
        row = {"collection_id": collection_id, **judgment._asdict(), "time": now()}
        db.table("judgments").insert(row)


def drop_last_judgment(store: Store, collection_id: int, query_key: str | None) -> Judgment | None:
    with store.writing() as db:
        row = db.execute(
            f"select id, {_FIELDS} from judgments where collection_id = ?"
            " and query_key = coalesce(?, query_key) order by id desc limit 1",
            [collection_id, query_key],
        ).fetchone()
        if row is None:
            return None
        db.table("judgments").delete(row[0])
    return Judgment(*row[1:])


def current_judgments(
    store: Store, collection_id: int, query_key: str | None = None
) -> list[Judgment]:
    """The grades that stand, for one query or for all, oldest first."""
    chosen = [] if query_key is None else [query_key]
    rows = store.db.execute(
        f"select {_FIELDS}, max(id) from judgments where collection_id = ?"
        f"{' and query_key = ?' * len(chosen)} group by query_key, message_id order by max(id)",
        [collection_id, *chosen],
    )
    return [Judgment(*fields) for *fields, _ in rows if fields[-1] is not None]
