"""What Search offers to pick from: examples, earlier questions and sessions. Read in a thread."""

from functools import partial
from typing import TYPE_CHECKING

from retrievegpt.data import demo
from retrievegpt.data.store import sessions
from retrievegpt.engine import Collection
from retrievegpt.tui.screens.dialogs import Choice

if TYPE_CHECKING:
    from retrievegpt.tui.screens.search_flow import SearchFlow

_SUGGESTIONS = 8


def suggestions(flow: "SearchFlow", collection: Collection) -> list[Choice]:
    examples = demo.EXAMPLE_QUERIES if collection.info.note == demo.NOTE else ()
    recent = sessions.recent_queries(collection.store, collection.id, _SUGGESTIONS - len(examples))
    kinds = dict.fromkeys(examples, "example") | {q: "earlier" for q in recent if q not in examples}
    return [Choice(kind, query, partial(flow.ask, query)) for query, kind in kinds.items()]


def history(flow: "SearchFlow", collection: Collection, session_id: int | None) -> list[Choice]:
    """The session's searches, which reopen as stored; then older questions, asked afresh."""
    stored = sessions.list_searches(collection.store, session_id) if session_id else []
    asked = {search.query for search in stored}
    return [
        Choice(f"stored {s.created[5:16]}", s.query, partial(flow.reopen, s.session_id, s.id))
        for s in reversed(stored)
    ] + [
        Choice("ask again", query, partial(flow.ask, query))
        for query in sessions.recent_queries(collection.store, collection.id)
        if query not in asked
    ]


def stored_sessions(flow: "SearchFlow", collection: Collection) -> list[Choice]:
    return [
        Choice(
            f"{info.created[:16]}  #{info.id}",
            f"{info.collection}: {info.name or info.first_query}"
            + f"  (+{info.searches - 1} more)" * (info.searches > 1),
            partial(flow.reopen, info.id),
        )
        for info in sessions.list_sessions(collection.store)
    ]
