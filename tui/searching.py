"""The search on screen: finding it as the user types, and keeping it in a session."""

from contextlib import suppress
from dataclasses import dataclass

from retrievegpt.data.errors import NotFoundError
from retrievegpt.data.store import sessions
from retrievegpt.data.store.sessions import SearchInfo
from retrievegpt.engine import Collection, Library
from retrievegpt.engine.result import SearchResult
from retrievegpt.engine.sessions import load_search, resave_search, save_search


@dataclass(eq=False)
class Search:
    """One question put to one collection. Its methods run in threads."""

    collection: Collection
    query: str
    spelling: bool
    result: SearchResult | None = None
    stored: SearchInfo | None = None
    reopened: bool = False
    unsaved: bool = False
    """Whether the result has gained GPT scores since it was stored."""

    def candidates(self) -> SearchResult:
        return self.collection.search(self.query, self.spelling, answers=False)

    def find(self) -> SearchResult:
        if self.result is None:
            result = self.collection.search(self.query, self.spelling)
            # Worked out lazily, and better here than while the screen paints.
            for row in result.panes["answers"][:1]:
                result.explanations[int(result.scores.positions[row])]
            self.result = self.result or result
        return self.result

    def resave(self) -> None:
        if self.unsaved and self.stored:
            self.unsaved = False
            resave_search(self.collection.store, self.stored.id, self.find())


class SessionLog:
    """The session that submitted searches join. Use it from the app's one writing thread."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._open: dict[int, int] = {}
        """Each collection's session."""

    def session_in(self, collection: Collection) -> int | None:
        return self._open.get(collection.id)

    def close(self, collection: Collection) -> None:
        self._open.pop(collection.id, None)

    def keep(self, search: Search) -> None:
        if search.stored:
            return
        store, collection_id = self._library.store, search.collection.id
        result, session_id = search.find(), self._open.get(collection_id)
        with suppress(NotFoundError):  # The session may have been deleted meanwhile.
            search.stored = save_search(store, collection_id, result, session_id)
        search.stored = search.stored or save_search(store, collection_id, result)
        self._open[collection_id] = search.stored.session_id

    def reopen(self, session_id: int, search_id: int | None) -> Search:
        """The search as it was seen, by default the session's last. The session goes on."""
        store = self._library.store
        session = sessions.get_session(store, session_id)
        searches = sessions.list_searches(store, session_id)
        info = next((each for each in searches if each.id == search_id), searches[-1])
        result = load_search(store, info.id)
        self._open[session.collection_id] = session_id
        collection = self._library.collection_by_id(session.collection_id)
        spelling = result.settings.get("spelling", True)
        return Search(collection, info.query, spelling, result, info, reopened=True)
