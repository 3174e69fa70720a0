"""Fetching the encoder and weighting the open collection, behind whatever the user is doing."""

import asyncio
from contextlib import suppress
from typing import TYPE_CHECKING

from retrievegpt.data.errors import EncoderError
from retrievegpt.tui.faults import FAULTS, describe_fault
from retrievegpt.tui.jobs import report_fault
from retrievegpt.tui.tracking import Stopped, Tracker

if TYPE_CHECKING:
    from retrievegpt.engine import Collection
    from retrievegpt.tui.app import RetrieveGPT

WEIGH_KEY = "f6"


class Weigher:
    def __init__(self, app: "RetrieveGPT") -> None:
        self._app = app
        self._tracker: Tracker | None = None
        self._turn = asyncio.Lock()
        self._problem = ""
        self.gained = False
        """Whether the last weighting had work to do, and did it."""

    def why_no_weights(self) -> str:
        """For the empty HDCT pane, with the way to mend it."""
        if self._tracker:
            return "The messages are being weighted. BM25 works meanwhile."
        key = WEIGH_KEY.upper()
        if self._problem:
            return f"{key} tries again. {self._problem}"
        if self._app.info and self._app.info.lexical_only:
            return f"{key} adds the weights: this collection was imported without them."
        return f"{key} weights the messages that have no weights yet."

    async def weigh(self, collection: "Collection", asked: bool) -> None:
        """Unless the user `asked`, only do what they have not declined."""
        app = self._app
        if asked and self._tracker:
            return
        self.stop()
        tracker = self._tracker = Tracker("Preparing HDCT")
        self._problem, self.gained = "", False
        try:
            async with self._turn:
                if asked or await app.thread(lambda: collection.needs_weighing):
                    with app.tracking(tracker), suppress(Stopped):
                        await app.thread(collection.weigh, tracker)
                        self.gained = True
        except FAULTS as error:
            if not tracker.stopped:
                self._problem = describe_fault(error)
                if asked or not isinstance(error, EncoderError):
                    report_fault(app, error)
        if self._tracker is tracker:
            self._tracker = None
            app.weighings += 1

    def stop(self) -> None:
        if self._tracker:
            self._tracker.stopped, self._tracker = True, None

    async def rest(self) -> None:
        """Stop, and give the job a few seconds to leave the collection's files alone."""
        self.stop()
        with suppress(TimeoutError):
            async with asyncio.timeout(5), self._turn:
                pass
