"""The tables that hold runs, the qrels they were given, and the user's own judgments."""

STATEMENTS: tuple[str, ...] = (
    """create table runs (
        id integer primary key autoincrement,
        collection_id integer not null references collections on delete cascade,
        name text not null,
        notes text not null default '',
        created text not null,
        ranker text not null,
        judge text not null,
        topics integer not null default 0,
        failures integer not null default 0,
        qrels text not null default '',
        draft text,
        measures text not null default '{}',
        settings text not null
    )""",
    # The blobs come last, so that listing a run's topics never reads them.
    """create table run_topics (
        run_id integer not null references runs on delete cascade,
        topic text not null,
        number integer not null,
        query text not null,
        results integer not null,
        accepted integer,
        gpt_scores integer not null,
        failures integer not null,
        ids blob not null,
        ranked_scores blob not null,
        stages blob not null,
        unique (run_id, topic)
    )""",
    """create table run_qrels (
        run_id integer not null references runs on delete cascade,
        topic text not null,
        measures text not null,
        grades text not null,
        unique (run_id, topic)
    )""",
    """create table judgments (
        id integer primary key autoincrement,
        collection_id integer not null references collections on delete cascade,
        query_key text not null,
        query text not null,
        message_id text not null,
        grade integer,
        time text not null
    )""",
    "create index judgments_by_query on judgments (collection_id, query_key)",
)
