"""Search's results, and what each of its keys does to them."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from retrievegpt.engine.result import SearchResult
from retrievegpt.tui.asking import Asker
from retrievegpt.tui.jobs import job
from retrievegpt.tui.screens import search_choices
from retrievegpt.tui.screens.dialogs import Choice, Picker
from retrievegpt.tui.searching import Search, SessionLog
from retrievegpt.tui.widgets.results import ResultsView

if TYPE_CHECKING:
    from retrievegpt.tui.screens.search import SearchScreen


class SearchFlow(ResultsView):
    def __init__(self, screen: "SearchScreen") -> None:
        super().__init__()
        self.display = False
        self._around, self._box = screen, screen.box
        self._log = SessionLog(screen.app.library)
        self.asker = Asker(screen.app, self._log, self._update)
        self.search: Search | None = None
        self.spelling = True
        self._searched: object = None

    def begin(self) -> None:
        self.clear("Searching…")
        self.watch(self.app, "info", self._collection_changed)
        self.watch(self.app, "weighings", self._weighed, init=False)
        self.watch(self.app, "trackers", self._update, init=False)

    def on_resize(self) -> None:
        self._update_lines()

    def _collection_changed(self) -> None:
        info = self.app.info
        if info and self._searched != (searched := (info.cache_key, info.size)):
            self._searched = searched
            self.typed(self._box.value)

    def _weighed(self) -> None:
        search = self.search
        if search is None:
            self._warm_up()
        elif search.reopened or self.asker.awaited or not self.app.weigher.gained:
            self._update()
        elif _may_gain(search.result):
            self.typed(search.query)

    @job(exclusive=True)
    async def _warm_up(self) -> None:
        """So that the first keystroke does not pay for loading the models."""
        await self.app.search_thread(Search(self.app.collection, "kothay pabo", True).find)

    def typed(self, query: str) -> None:
        self._adopt(Search(self.app.collection, query, self.spelling) if query.strip() else None)

    def _adopt(self, search: Search | None) -> None:
        self.search, self.moved = search, False
        self._stop_gpt()
        self._find(search)

    @job(exclusive=True)
    async def _find(self, search: Search | None) -> None:
        app, welcome = self.app, self._around.welcome
        if search is None and self.has_focus_within:
            self._box.focus()
        self.display, welcome.display = search is not None, search is None
        if search is None:
            self.clear("Searching…")
            self._update_lines()
            choices = await app.thread(search_choices.suggestions, self, app.collection)
            welcome.show(choices, app.info.note if app.info else "")
            return
        if search.result is None:
            candidates = await app.search_thread(search.candidates)
            answers = app.search_thread(search.find)
            self.hdct_note = app.weigher.why_no_weights()
            self.show_candidates(candidates)
            self._around.spellings.show(candidates, search.spelling)
            await answers
        self._update()

    def _update(self) -> None:
        if (search := self.search) and search.result:
            self.hdct_note = "" if search.reopened else self.app.weigher.why_no_weights()
            awaited = self.asker.awaited
            self.show(search.result, search.collection.id, keep_place=self.moved, awaited=awaited)
        self._update_lines()

    def _update_lines(self) -> None:
        self._around.spellings.show(self.search.result if self.search else None, self.spelling)
        self._around.status.show(self.search, self.asker)

    def ask(self, query: str) -> None:
        self._put(query)
        self.typed(query)
        self.submit()

    def _put(self, query: str) -> None:
        with self._box.prevent(self._box.Changed):
            self._box.value = query
        self._box.action_end()
        self._box.focus()

    def submit(self) -> None:
        if self.search is None:
            self._around.welcome.choices.action_choose()
            return
        if self.search.reopened:
            self.typed(self.search.query)
        self._keep(self.search)

    @job()
    async def _keep(self, search: Search) -> None:
        await self.app.write(self._log.keep, search)
        self._update_lines()

    @job(exclusive=True)
    async def reopen(self, session_id: int, search_id: int | None = None) -> None:
        app = self.app
        search = await app.write(self._log.reopen, session_id, search_id)
        if search.collection is not app.collection:
            await app.open_collection(await app.thread(lambda: search.collection.info.name))
        self.spelling = search.spelling
        self._put(search.query)
        self._adopt(search)

    def move(self, steps: int) -> None:
        (self.lists["answers"] if self.search else self._around.welcome.choices).action_move(steps)

    def back(self) -> None:
        if self.asker.awaited:
            self._stop_gpt()
            self._update()
        elif self._box.has_focus:
            self._box.clear()
        else:
            self._box.focus()

    def respell(self) -> None:
        self.spelling = not self.spelling
        self.typed(self._box.value)

    def gpt(self) -> None:
        if self.search is None:
            self.app.say("Ask a question first. GPT then scores the threads that are found.")
        elif not self.asker.awaited:
            self._ask_gpt(self.search)

    @job(exclusive=True)
    async def _ask_gpt(self, search: Search) -> None:
        await self.asker.ask(search, self.position)

    def _stop_gpt(self) -> None:
        self.workers.cancel_group(self, "_ask_gpt")
        self.asker.awaited.clear()

    def history(self) -> None:
        collection = self.app.collection
        session = self._log.session_in(collection)
        self._pick("History", partial(search_choices.history, self, collection, session))

    def sessions(self) -> None:
        self._pick("Sessions", partial(search_choices.stored_sessions, self, self.app.collection))

    @job(exclusive=True)
    async def _pick(self, title: str, read: Callable[[], list[Choice]]) -> None:
        choices = await self.app.thread(read)
        self.app.push_screen(Picker(title, choices, "Nothing yet. Enter stores a search."))

    @job()
    async def new_session(self) -> None:
        self._put("")
        self.typed("")
        await self.app.write(self._log.close, self.app.collection)
        self.app.say("The next search that you store starts a new session.")

    @job(exclusive=True)
    async def export_session(self) -> None:
        from retrievegpt.engine.workbench.exports import export_session
        from retrievegpt.tui.saving import export_as

        app = self.app
        if self.search:
            await app.write(self._log.keep, self.search)
            self._update_lines()
        if (session := self._log.session_in(app.collection)) is None:
            app.say("There is no session to export yet. Enter stores a search in one.")
            return
        export = partial(export_session, app.library.store, session)
        await export_as(app, "Export the session", f"session-{session}", export)


def _may_gain(result: SearchResult | None) -> bool:
    """Whether to search again now that there may be weights. Paid-for scores stay on screen."""
    if result is None:
        return True
    missing = result.settings.keys() & {"hdct_missing", "encoder_missing"}
    return bool(missing) and "gpt" not in result.settings
