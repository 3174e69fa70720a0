"""The schema. A released migration is never edited: add one, and raise FORMAT_VERSION."""

from sqlite_utils import Database, Migrations

from retrievegpt.data.store import exchange_schema, run_schema

FORMAT_VERSION = 1

migrations = Migrations("retrievegpt")

_COLLECTION = "collection_id integer not null references collections on delete cascade"


@migrations()
def m001_library(db: Database) -> None:
    for statement in (
        """create table collections (
            id integer primary key autoincrement,
            name text not null unique,
            cache_key text not null,
            note text not null default '',
            size integer not null default 0,
            lexical_only integer not null default 0,
            revision integer not null default 0,
            created text not null
        )""",
        f"""create table messages (
            {_COLLECTION},
            position integer not null,
            id text not null,
            text text not null,
            thread text, title text, author text, time text, reply_to text, channel text,
            unique (collection_id, position),
            unique (collection_id, id)
        )""",
        f"""create table models (
            id integer primary key autoincrement,
            {_COLLECTION},
            kind text not null,
            ready integer not null,
            parameters text not null,
            created text not null
        )""",
        f"""create table sessions (
            id integer primary key autoincrement,
            {_COLLECTION},
            name text not null default '',
            notes text not null default '',
            created text not null
        )""",
        """create table searches (
            id integer primary key autoincrement,
            session_id integer not null references sessions on delete cascade,
            query text not null,
            created text not null,
            scores blob not null,
            view blob not null
        )""",
        "create index searches_by_session on searches (session_id)",
        *exchange_schema.STATEMENTS,
        *run_schema.STATEMENTS,
    ):
        db.execute(statement)
