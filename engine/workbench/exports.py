"""A session, a search or a thread as Markdown, CSV or JSON."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal, TypeAlias

from retrievegpt.data.store import sessions
from retrievegpt.data.store.database import Store
from retrievegpt.engine.result import SearchResult
from retrievegpt.engine.sessions import load_search
from retrievegpt.engine.workbench.tables import as_csv, as_markdown, markdown_text

Format: TypeAlias = Literal["markdown", "csv", "json"]
SUFFIXES: dict[Format, str] = {"markdown": ".md", "csv": ".csv", "json": ".json"}

_STAGES = {
    "bm25": "BM25",
    "hdct": "HDCT",
    "local": "Local",
    "gpt": "GPT",
    "paper": "Paper",
    "chain": "Chain",
}
_TITLE_LENGTH = 80


def format_of(path: Path) -> Format | None:
    """The format that a file's name asks for."""
    return next((form for form, suffix in SUFFIXES.items() if suffix == path.suffix.lower()), None)


def export_session(store: Store, session_id: int, form: Format) -> str:
    info = sessions.get_session(store, session_id)
    searches = sessions.list_searches(store, session_id)
    found = [_search(load_search(store, search.id)) for search in searches]
    if form == "json":
        return as_json({**info._asdict(), "searches": found})
    if form == "csv":
        return _csv(found)
    title = markdown_text(info.name or f"Session {info.id}")
    about = markdown_text(f"Started {info.created} in {info.collection}. {info.notes}".strip())
    return "\n".join((f"# {title}\n\n{about}\n", *(_markdown(each, "##") for each in found)))


def export_search(result: SearchResult, form: Format) -> str:
    """Every thread on screen."""
    return _export(_search(result), form)


def export_thread(result: SearchResult, row: int, form: Format) -> str:
    """The thread that holds this row of the result."""
    rows = result.scores.thread_rows(row)
    thread = {"id": result.thread_id(row), "messages": list(map(result._row_json, rows))}
    return _export({"query": result.query, "threads": [thread], **_about(result)}, form)


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False, indent=1) + "\n"


def _about(result: SearchResult) -> dict[str, Any]:
    return {"judge": result.scores.judge, "settings": result.settings}


def _search(result: SearchResult) -> dict[str, Any]:
    return {**result.to_json(), **_about(result)}


def _export(search: dict[str, Any], form: Format) -> str:
    if form == "json":
        return as_json(search)
    return _csv([search]) if form == "csv" else _markdown(search, "#")


def _csv(searches: Sequence[dict[str, Any]]) -> str:
    fields = ("id", *_STAGES, "title", "text")
    rows = (
        (search["query"], search["judge"], thread["id"], *(message[name] for name in fields))
        for search in searches
        for thread in search["threads"]
        for message in thread["messages"]
    )
    return as_csv(("query", "judge", "thread", *fields), rows)


def _markdown(search: dict[str, Any], level: str) -> str:
    def parts() -> Iterator[str]:
        yield f"{level} {markdown_text(search['query'])}\n"
        judge = "GPT's scores" if search["judge"] == "gpt" else "the local judge"
        yield f"Paper and Chain use {judge}.\n" if search["threads"] else "No message matches.\n"
        for thread in search["threads"]:
            messages = thread["messages"]
            title = " ".join((messages[0]["title"] or messages[0]["text"]).split())[:_TITLE_LENGTH]
            yield f"{level}# Thread {markdown_text(thread['id'])}: {markdown_text(title)}\n"
            rows = ([each[name] for name in ("id", *_STAGES, "text")] for each in messages)
            yield as_markdown(("ID", *_STAGES.values(), "Message"), rows, digits=2)

    return "\n".join(parts())
