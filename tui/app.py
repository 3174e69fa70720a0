"""The app's shell: its tabs, the open library and collection, and the threads that work for them.

The first frame is painted before the engine and NumPy are imported, so this module and the Search
screen name them only in functions. A tab other than Search is made once the library is open.
"""

import asyncio
import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any, ClassVar

import textual.screen
from textual.app import App
from textual.binding import Binding, BindingType
from textual.reactive import var
from textual.screen import ModalScreen, Screen

from retrievegpt.tui import themes
from retrievegpt.tui.faults import FAULTS
from retrievegpt.tui.jobs import Threads, job
from retrievegpt.tui.plain import visible
from retrievegpt.tui.screens.base import TABS
from retrievegpt.tui.tracking import Tracker
from retrievegpt.tui.weighing import WEIGH_KEY, Weigher

if TYPE_CHECKING:
    from retrievegpt.data.store.collections import CollectionInfo
    from retrievegpt.engine import Collection, Library


def _tab(name: str) -> Screen[None]:
    module = import_module(f"retrievegpt.tui.screens.{name}")
    screen: Screen[None] = getattr(module, f"{name.title()}Screen")()
    return screen


class RetrieveGPT(App[Exception]):
    """What screens use: `library`, `collection`, `info`, `inks`, `thread`, `write`, `say`,
    `tracking`, `show_tab`, `open_session` and `open_collection`. It may exit with an error."""

    TITLE = "RetrieveGPT"
    CSS_PATH = "app.tcss"
    MODES: ClassVar = {name: partial(_tab, name) for name in TABS}
    DEFAULT_MODE = "search"
    ALLOW_SELECT = False  # A drag is for the panes and the boxes; keys copy.
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (120, "-wide")]  # noqa: RUF012 - as App types it
    VERTICAL_BREAKPOINTS = [(0, "-short"), (36, "-tall")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("f1,question_mark", "help", "Help", tooltip="The keys, and how to read the screen"),
        *(
            Binding(key, f"tab('{name}')", name.title(), tooltip=f"Go to {name}", show=False)
            for name, key in TABS.items()
        ),
        Binding(WEIGH_KEY, "weigh", tooltip="Add the missing HDCT weights"),
        Binding("f9", "toggle_light", tooltip="Switch between light and dark"),
        Binding("ctrl+q", "quit", "Quit", priority=True),
    ]

    library: "Library"
    collection: "Collection"
    """The one that Search searches."""
    info: var["CollectionInfo | None"] = var(None, always_update=True)
    """The open collection's name and size. Watch it to learn that the library has changed."""
    trackers: var[tuple[Tracker, ...]] = var(())
    """The long jobs that are running."""
    weighings = var(0)
    """Goes up each time weighting ends, well or badly."""

    def __init__(self, collection: str | None = None, session: int | None = None) -> None:
        super().__init__()
        # Each frame makes thousands of short-lived objects, and each collection stalls a key.
        gc.set_threshold(50_000, 20, 100)
        # Results come just after the frame that echoes a key, and would wait two frames of 60.
        textual.screen.UPDATE_PERIOD = 1 / 120  # type: ignore[misc]
        self._wanted, self._session = collection, session
        self.opened = asyncio.Event()
        self.thread = Threads(6)
        """For what reads the library or takes long: `await app.thread(function, *arguments)`."""
        self.write = Threads(1, cancellable=False)
        """The same for short writes, which keep their order and are finished before quitting."""
        self.search_thread = Threads(1)
        self.weigher = Weigher(self)
        for theme in list(self.available_themes.values()):
            if theme.ansi:  # Shades cannot be mixed from the terminal's unknown colours.
                self.unregister_theme(theme.name)
        self.register_theme(themes.DARK)
        self.register_theme(themes.LIGHT)
        remembered = themes.remembered_theme()
        self.theme = remembered if remembered in self.available_themes else themes.DARK.name
        self._inks: dict[str, themes.Inks] = {}

    @property
    def inks(self) -> themes.Inks:
        if self.theme not in self._inks:
            variables = self.current_theme.to_color_system().generate()
            self._inks[self.theme] = themes.Inks(variables)
        return self._inks[self.theme]

    def on_mount(self) -> None:
        self.watch(self, "theme", themes.remember_theme, init=False)
        self.call_after_refresh(self._open_library)

    @job()
    async def _open_library(self) -> None:
        try:
            self.library, name = await self.thread(_open, self._wanted, self._session)
            await self.open_collection(name)
        except FAULTS as error:
            self.exit(error)
            return
        self.opened.set()
        if self._session is not None:
            self.open_session(self._session)

    async def open_collection(self, name: str | None) -> None:
        """Make it the one searched; without a name the newest, or the demo in an empty library."""
        collection = await self.thread(self.library.collection, name)
        info = await self.thread(lambda: collection.info)
        self.collection, self.info = collection, info
        self.action_weigh(asked=False)

    @job()
    async def action_weigh(self, asked: bool = True) -> None:
        await self.opened.wait()
        await self.weigher.weigh(self.collection, asked)

    @contextmanager
    def tracking(self, tracker: Tracker) -> Iterator[Tracker]:
        """Show a job's progress above the footer. Cancelling stops it at its next report."""
        self.trackers = (*self.trackers, tracker)
        try:
            yield tracker
        except asyncio.CancelledError:
            tracker.stopped = True
            raise
        finally:
            self.trackers = tuple(each for each in self.trackers if each is not tracker)

    async def show_tab(self, name: str) -> Any:
        """Switch to the tab, and return its screen."""
        await self.opened.wait()
        await self.switch_mode(name)
        return self.get_screen_stack(name)[0]

    @job(exclusive=True)
    async def open_session(self, session_id: int, search_id: int | None = None) -> None:
        """Show one of a session's searches in Search, by default its last, ready to continue."""
        screen = await self.show_tab("search")
        screen.reopen(session_id, search_id)

    def say(self, text: str) -> None:
        """A notification that may hold users' text."""
        self.notify(visible(text), markup=False)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "tab" or not isinstance(self.screen, ModalScreen)

    @job(exclusive=True)
    async def action_tab(self, name: str) -> None:
        await self.show_tab(name)

    def action_help(self) -> None:
        from retrievegpt.tui.screens.help import help_for

        self.push_screen(help_for(self.screen, self.inks))

    def action_toggle_light(self) -> None:
        self.theme = (themes.LIGHT if self.current_theme.dark else themes.DARK).name


def _open(collection: str | None, session: int | None) -> tuple["Library", str]:
    """The library, and the name of the collection that is asked for."""
    from retrievegpt.data.store.sessions import get_session
    from retrievegpt.engine import Library

    library = Library(auto_weigh=False)
    if session is not None:
        collection = get_session(library.store, session).collection
    return library, library.collection(collection).info.name


def run_app(collection: str | None, session: int | None) -> None:
    if not sys.stderr.isatty():
        # A terminal forgets the frame that is painted before a wrong name is found. A log does not.
        _open(collection, session)
    app = RetrieveGPT(collection, session)
    error = app.run()
    app.write.finish(seconds=3)
    idle = all(threads.finish(0.2) for threads in (app.write, app.search_thread, app.thread))
    if error:
        raise error
    if not idle:
        # A download or an index can take minutes to notice. Both are made to survive a kill.
        os._exit(app.return_code or 0)
    if app.return_code:
        raise SystemExit(app.return_code)
