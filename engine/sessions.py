"""Storing a search so that it can be shown again exactly, without the index or the encoder."""

import json
import zlib

from retrievegpt.data.store import sessions
from retrievegpt.data.store.database import Store
from retrievegpt.data.store.sessions import SearchInfo
from retrievegpt.engine.lookup import StoredMessages
from retrievegpt.engine.ranking.scores import Scores
from retrievegpt.engine.result import Explanation, SearchResult


def save_search(
    store: Store, collection_id: int, result: SearchResult, session_id: int | None = None
) -> SearchInfo:
    """Add the search to the session or, given none, start one."""
    return sessions.add_search(store, collection_id, session_id, result.query, *_packed(result))


def resave_search(store: Store, search_id: int, result: SearchResult) -> None:
    """Keep the GPT scores that a stored search has gained."""
    sessions.update_search(store, search_id, *_packed(result))


def load_search(store: Store, search_id: int) -> SearchResult:
    collection_id, query, packed_scores, packed_view = sessions.search_contents(store, search_id)
    scores, view = Scores.from_bytes(packed_scores), json.loads(zlib.decompress(packed_view))
    explanations = {position: Explanation(*parts) for position, *parts in view.pop("explanations")}
    messages = StoredMessages(store, collection_id, scores.positions)
    return SearchResult(query, scores, messages, explanations=explanations, **view)


def _packed(result: SearchResult) -> tuple[bytes, bytes]:
    view = {
        "layout": result.layout,
        "spellings": result.spellings,
        "settings": result.settings,
        "ranker": result.ranker,
        "explanations": [(position, *parts) for position, parts in result.explanations.items()],
    }
    return result.scores.to_bytes(), zlib.compress(json.dumps(view).encode(), 1)
