"""A session, a search, a thread or a comparison as Markdown, CSV or JSON."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np

from retrievegpt.data.errors import NotFoundError
from retrievegpt.data.store import sessions
from retrievegpt.data.store.database import Store
from retrievegpt.engine.result import PANES, SearchResult
from retrievegpt.engine.sessions import load_search
from retrievegpt.engine.workbench.comparison import Comparison
from retrievegpt.engine.workbench.stored import TopicResult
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


def export_session(store: Store, session_id: int, form: Format, thread: str | None = None) -> str:
    info = sessions.get_session(store, session_id)
    searches = sessions.list_searches(store, session_id)
    found = _narrowed([_search(load_search(store, search.id)) for search in searches], thread)
    if form == "json":
        return as_json({**info._asdict(), "searches": found})
    if form == "csv":
        return _csv(found)
    title = markdown_text(info.name or f"Session {info.id}")
    about = markdown_text(f"Started {info.created} in {info.collection}. {info.notes}".strip())
    return "\n".join((f"# {title}\n\n{about}\n", *(_markdown(each, "##") for each in found)))


def export_search(result: SearchResult, form: Format, thread: str | None = None) -> str:
    """Every thread on screen, or the one with this id."""
    search = _narrowed([_search(result)], thread)[0]
    if form == "json":
        return as_json(search)
    return _csv([search]) if form == "csv" else _markdown(search, "#")


def export_thread(result: SearchResult, row: int, form: Format) -> str:
    """The thread that holds this row of the result."""
    parts = result.query, result.scores, result.messages, result.layout
    listing_it = TopicResult(*parts, settings=result.settings, ranked=np.array([row]))
    return export_search(listing_it, form, result.thread_id(row))


def export_comparison(
    comparison: Comparison, measure: str, form: Format, topic: str | None = None
) -> str:
    """The topics by their difference or, given one, how its messages moved."""
    fields, rows = comparison.table(measure, topic)
    if form == "csv":
        return as_csv(fields, rows)
    if form == "json":
        listed = [dict(zip(fields, row, strict=True)) for row in rows]
        body = {"topic": topic, "messages": listed} if topic else {"topics": listed}
        return as_json(comparison.summary(measure) | body)
    lines = "\n\n".join(map(markdown_text, comparison.describe(measure, topic)))
    return f"# {lines}\n\n{as_markdown(fields, rows)}"


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False, indent=1) + "\n"


def _search(result: SearchResult) -> dict[str, Any]:
    return {**result.to_json(), "judge": result.scores.judge, "settings": result.settings}


def _narrowed(searches: list[dict[str, Any]], thread: str | None) -> list[dict[str, Any]]:
    """The searches that showed the thread, each with it alone."""
    if thread is None:
        return searches
    found = [
        {name: search[name] for name in search if name not in PANES} | {"threads": [each]}
        for search in searches
        for each in search["threads"]
        if each["id"] == thread
    ]
    if not found:
        raise NotFoundError(
            f"No thread {thread!r} was shown there. Without --thread, all are listed."
        )
    return found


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
        if not search["threads"]:
            yield "No message matches.\n"
        elif any(each["paper"] for thread in search["threads"] for each in thread["messages"]):
            yield f"Paper and Chain use {judge}.\n"
        for thread in search["threads"]:
            messages = thread["messages"]
            title = " ".join((messages[0]["title"] or messages[0]["text"]).split())[:_TITLE_LENGTH]
            yield f"{level}# Thread {markdown_text(thread['id'])}: {markdown_text(title)}\n"
            rows = ([each[name] for name in ("id", *_STAGES, "text")] for each in messages)
            yield as_markdown(("ID", *_STAGES.values(), "Message"), rows, digits=2)

    return "\n".join(parts())
