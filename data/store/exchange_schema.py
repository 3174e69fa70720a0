"""The tables that hold what was sent to a language model, and what came back."""

STATEMENTS: tuple[str, ...] = (
    """create table exchanges (
        id integer primary key autoincrement,
        collection_id integer not null references collections on delete cascade,
        prompt text not null,
        reply text,
        model text not null,
        settings text not null,
        input_tokens integer,
        output_tokens integer,
        failure text,
        time text not null
    )""",
    "create index exchanges_by_collection on exchanges (collection_id)",
    """create table gpt_scores (
        collection_id integer not null references collections on delete cascade,
        question text not null,
        position integer not null,
        score real not null,
        exchange_id integer not null,
        primary key (collection_id, question, position)
    ) without rowid""",
    "create table gpt_hosts (host text primary key, time text not null)",
)
