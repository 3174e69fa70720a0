"""What every tab's screen shares."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult
from textual.command import DiscoveryHit, Hit, Hits, Provider
from textual.screen import Screen
from textual.widgets import Footer

from retrievegpt.tui.widgets.job_bar import JobBar
from retrievegpt.tui.widgets.title_bar import TitleBar

if TYPE_CHECKING:
    from retrievegpt.tui.app import RetrieveGPT

TABS = {"search": "f2", "runs": "f3", "compare": "f4", "library": "f5"}
"""Each tab's key. The tab `runs` is the class `RunsScreen` of `screens/runs.py`."""
_ROOM_FOR_SPACED_KEYS = 140


class KeyCommands(Provider):
    """Every key that has a tooltip is also a command in the palette."""

    def _commands(self) -> Iterator[DiscoveryHit]:
        for node, binding, enabled, tooltip in self.screen.active_bindings.values():
            if enabled and tooltip and not binding.system and "quit" not in binding.action:
                run = partial(self.app.run_action, binding.action, node)
                yield DiscoveryHit(tooltip, run, help=self.app.get_key_display(binding))

    async def discover(self) -> Hits:
        for command in {command.text: command for command in self._commands()}.values():
            yield command

    async def search(self, query: str) -> Hits:
        matcher = self.matcher(query)
        async for found in self.discover():
            if score := matcher.match(text := str(found.text)):
                yield Hit(score, matcher.highlight(text), found.command, help=found.help)


class KeyBar(Footer):
    """Marks the help key, so that a narrow screen can keep it in view."""

    def compose(self) -> ComposeResult:
        for key in super().compose():
            yield key.set_class(getattr(key, "action", None) == "help", "-help")

    def on_resize(self) -> None:
        self.compact = self.size.width < _ROOM_FOR_SPACED_KEYS


class TabScreen(Screen[None]):
    """A title bar, what `compose_body` yields, and the keys.

    Subclasses take no arguments, or are pushed on a tab as its deeper pages. `on_screen_resume`
    runs each time one comes into view. Do slow work in a `@job()` method (tui/jobs.py), with
    `await self.app.thread(...)`. A binding's description is its label in the footer; its tooltip
    is its line in the help and the palette. `HELP` is plain text for the help's top. The screen
    has the classes -narrow or -wide (120 columns), and -short or -tall (36 rows).
    """

    app: "RetrieveGPT"
    COMMANDS: ClassVar = {KeyCommands}
    ALLOW_IN_MAXIMIZED_VIEW = "TitleBar, Footer"

    def compose(self) -> ComposeResult:
        yield TitleBar(TABS)
        yield from self.compose_body()
        yield JobBar()
        yield KeyBar(compact=True)

    def compose_body(self) -> ComposeResult:
        yield from ()
