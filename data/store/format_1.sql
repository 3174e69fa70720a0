-- Format 1 of the library. Never edited: a change is a new migration.

create table collections (
    id integer primary key autoincrement,
    name text not null unique,
    cache_key text not null,
    note text not null default '',
    size integer not null default 0,
    lexical_only integer not null default 0,
    revision integer not null default 0,
    created text not null
);

create table messages (
    collection_id integer not null references collections on delete cascade,
    position integer not null,
    id text not null,
    text text not null,
    thread text, title text, author text, time text, reply_to text, channel text,
    unique (collection_id, position),
    unique (collection_id, id)
);

create table models (
    id integer primary key autoincrement,
    collection_id integer not null references collections on delete cascade,
    kind text not null,
    ready integer not null,
    parameters text not null,
    created text not null
);

create table sessions (
    id integer primary key autoincrement,
    collection_id integer not null references collections on delete cascade,
    name text not null default '',
    notes text not null default '',
    created text not null
);

create table searches (
    id integer primary key autoincrement,
    session_id integer not null references sessions on delete cascade,
    query text not null,
    created text not null,
    scores blob not null,
    view blob not null
);

create index searches_by_session on searches (session_id);

create table exchanges (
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
);

create index exchanges_by_collection on exchanges (collection_id);

create table gpt_scores (
    collection_id integer not null references collections on delete cascade,
    question text not null,
    position integer not null,
    score real not null,
    exchange_id integer not null,
    primary key (collection_id, question, position)
) without rowid;

create table gpt_hosts (host text primary key, time text not null);

create table runs (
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
);

-- The blobs come last, so that listing a run's topics never reads them.
create table run_topics (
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
);

create table run_qrels (
    run_id integer not null references runs on delete cascade,
    topic text not null,
    measures text not null,
    grades text not null,
    unique (run_id, topic)
);

create table judgments (
    id integer primary key autoincrement,
    collection_id integer not null references collections on delete cascade,
    query_key text not null,
    query text not null,
    message_id text not null,
    grade integer,
    time text not null
);

create index judgments_by_query on judgments (collection_id, query_key);
