"""Sessions, and the searches submitted in them."""

from typing import NamedTuple, cast

from retrievegpt.data.errors import NotFoundError
from retrievegpt.data.store.database import Store, now


class SessionInfo(NamedTuple):
    id: int
    collection_id: int
    collection: str
    name: str
    notes: str
    created: str
    searches: int
    first_query: str


class SearchInfo(NamedTuple):
    id: int
    session_id: int
    query: str
    created: str


_SELECT_SESSIONS = """
    select s.id, s.collection_id, c.name, s.name, s.notes, s.created,
        (select count(*) from searches where session_id = s.id),
        (select query from searches where session_id = s.id order by id limit 1)
    from sessions s join collections c on c.id = s.collection_id"""


def list_sessions(store: Store) -> list[SessionInfo]:
    """Newest first."""
    return [SessionInfo(*row) for row in store.db.execute(f"{_SELECT_SESSIONS} order by s.id desc")]


def get_session(store: Store, session_id: int) -> SessionInfo:
    row = store.db.execute(f"{_SELECT_SESSIONS} where s.id = ?", [session_id]).fetchone()
    if row is None:
        raise NotFoundError(f"There is no session {session_id}. `retrievegpt sessions` lists them.")
    return SessionInfo(*row)


def describe_session(store: Store, session_id: int, name: str, notes: str) -> None:
    with store.writing() as db:
        get_session(store, session_id)
        db.table("sessions").update(session_id, {"name": name, "notes": notes})


def delete_session(store: Store, session_id: int) -> None:
    with store.writing() as db:
        db.execute("delete from sessions where id = ?", [session_id])
    store.purge_journal()


def add_search(
    store: Store, collection_id: int, session_id: int | None, query: str, scores: bytes, view: bytes
) -> SearchInfo:
    """Store a search in the session or, given none, in a new one."""
    created = now()
    with store.writing() as db:
        if session_id is None:
            session = {"collection_id": collection_id, "created": created}
            session_id = cast(int, db.table("sessions").insert(session).last_pk)
        get_session(store, session_id)
        row = {"session_id": session_id, "query": query, "created": created}
        search_id = db.table("searches").insert({**row, "scores": scores, "view": view}).last_pk
    return SearchInfo(cast(int, search_id), session_id, query, created)


def update_search(store: Store, search_id: int, scores: bytes, view: bytes) -> None:
    with store.writing() as db:
        db.execute(
            "update searches set scores = ?, view = ? where id = ?", [scores, view, search_id]
        )


def list_searches(store: Store, session_id: int) -> list[SearchInfo]:
    """Oldest first."""
    query = "select id, session_id, query, created from searches where session_id = ? order by id"
    return [SearchInfo(*row) for row in store.db.execute(query, [session_id])]


def search_contents(store: Store, search_id: int) -> tuple[int, str, bytes, bytes]:
    """A search's collection, query, scores and view."""
    row = store.db.execute(
        "select collection_id, query, scores, view from searches"
        " join sessions on sessions.id = session_id where searches.id = ?",
        [search_id],
    ).fetchone()
    if row is None:
        raise NotFoundError("That search has been deleted.")
    return cast(tuple[int, str, bytes, bytes], row)


def recent_queries(store: Store, collection_id: int, limit: int = 200) -> list[str]:
    """Distinct queries, the latest first."""
    rows = store.db.execute(
        "select query from searches join sessions on sessions.id = session_id"
        " where collection_id = ? group by query order by max(searches.id) desc limit ?",
        [collection_id, limit],
    )
    return [query for (query,) in rows]
