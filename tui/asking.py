"""Asking GPT about the search on screen."""

import asyncio
from collections.abc import Callable
from contextlib import aclosing
from typing import TYPE_CHECKING

from retrievegpt.engine import Collection, gpt
from retrievegpt.engine.result import GPT_DEPTH, SearchResult, conversations_to_judge
from retrievegpt.tui.screens.dialogs import Confirm
from retrievegpt.tui.searching import Search, SessionLog

if TYPE_CHECKING:
    from retrievegpt.tui.app import RetrieveGPT

_GRACE_SECONDS = 10
"""After a cancellation, replies that are already paid for are still stored if they come so soon."""


class Asker:
    def __init__(self, app: "RetrieveGPT", log: SessionLog, changed: Callable[[], None]) -> None:
        self._app, self._log, self._changed = app, log, changed
        self.usage = gpt.Usage()
        self.awaited: set[int] = set()
        """The positions whose scores are on their way."""
        self._judges: dict[tuple[int, int, gpt.GptSettings], gpt.GptJudge] = {}

    async def ask(self, search: Search, selected: int | None) -> None:
        """Fill in the search's GPT scores as they come. Cancel the task to stop."""
        app, result = self._app, await self._app.search_thread(search.find)
        conversations = await app.thread(_conversations, result, selected)
        if not conversations:
            app.say("There is nothing here for GPT to score.")
            return
        judge = await app.thread(self._judge, search.collection)
        if not await self._agreed(judge, search.query, conversations):
            return
        await app.write(self._log.keep, search)
        awaited = self.awaited = {position for each in conversations for position in each.messages}
        self._changed()
        saves = []
        try:
            async with aclosing(judge.judge(search.query, conversations, _GRACE_SECONDS)) as stream:
                async for verdicts in stream:
                    result = search.result = result.with_verdicts(verdicts, judge.settings.public())
                    awaited -= {verdict.position for verdict in verdicts}
                    self._changed()
                    search.unsaved = True
                    saves.append(app.write(search.resave))
        finally:
            awaited.clear()
            self._changed()
            await asyncio.gather(*saves)

    def _judge(self, collection: Collection) -> gpt.GptJudge:
        """One for each setting, so that asking again waits for replies that are on their way."""
        store = self._app.library.store
        settings = gpt.load_settings(store.folder)
        settings.require_key()
        # A collection that has grown has new members' names to withhold.
        key = (collection.id, collection.info.size, settings)
        judge = gpt.GptJudge(store, collection.id, settings, self.usage)
        return self._judges.setdefault(key, judge)

    async def _agreed(
        self, judge: gpt.GptJudge, query: str, conversations: list[gpt.Conversation]
    ) -> bool:
        app, store, settings = self._app, self._app.library.store, judge.settings
        if await app.thread(gpt.has_consent, store, settings):
            return True
        estimate = await app.thread(judge.estimate, query, conversations)
        question = (
            f"{gpt.consent_notice(settings)}\n\nThis time: {estimate.describe()}. "
            "You are asked once for each host."
        )
        if not await app.push_screen_wait(Confirm(f"Send to {settings.host}?", question, "Send")):
            return False
        await app.write(gpt.give_consent, store, settings)
        return True


def _conversations(result: SearchResult, selected: int | None) -> list[gpt.Conversation]:
    """The best threads and, if it is not one of them, the one that the user is looking at."""
    best, scores = result.conversations(), result.scores
    if selected not in scores.row_of or any(selected in each.messages for each in best):
        return best
    thread = scores.take(scores.thread_rows(scores.row_of[selected]))
    (extra,) = conversations_to_judge(thread, result.messages, GPT_DEPTH)
    return [extra, *(each for each in best if not each.messages.keys() & extra.messages.keys())]
