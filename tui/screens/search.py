"""The Search tab: the box, and what follows from typing in it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import Input, Static

from retrievegpt.tui.jobs import job
from retrievegpt.tui.screens.base import TabScreen
from retrievegpt.tui.widgets.status import SpellingsLine, StatusLine
from retrievegpt.tui.widgets.text_box import TextBox
from retrievegpt.tui.widgets.welcome import Welcome

if TYPE_CHECKING:
    from retrievegpt.tui.screens.search_flow import SearchFlow


class SearchScreen(TabScreen):
    """Only what the first frame needs. A `SearchFlow`, made with the engine, does the rest."""

    AUTO_FOCUS = "#query"
    BINDING_GROUP_TITLE = "Search"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "flow('move', -1)", show=False),
        Binding("down", "flow('move', 1)", key_display="↑ ↓", tooltip="Go through the answers"),
        Binding("ctrl+g", "flow('gpt')", "GPT", tooltip="Ask GPT to score the threads, or retry"),
        Binding("escape", "flow('back')", tooltip="Stop GPT; go back to the box; clear the box"),
        Binding("ctrl+t", "flow('respell')", "Spelling", tooltip="Any spelling, or exact only"),
        Binding("ctrl+r", "flow('history')", "History", tooltip="Earlier questions"),
        Binding("ctrl+o", "flow('sessions')", "Sessions", tooltip="Reopen or continue a session"),
        Binding("ctrl+n", "flow('new_session')", tooltip="Start a new session"),
        Binding("ctrl+s", "flow('export_session')", tooltip="Export the session"),
        Binding("ctrl+y", "flow('action_copy')", tooltip="Copy the selected message"),
    ]
    HELP = """
    Results follow your typing, and Enter stores them in a session. "Quotes" ask for an exact \
spelling. Nothing leaves this machine until you ask GPT.
    """

    def __init__(self) -> None:
        super().__init__()
        self.box = TextBox(
            placeholder="Ask a question", id="query", select_on_focus=False, compact=True
        )
        self.spellings, self.status, self.welcome = SpellingsLine(), StatusLine(), Welcome()
        self.flow: SearchFlow | None = None
        self._early: list[tuple[Any, ...]] = []

    def compose_body(self) -> ComposeResult:
        yield Horizontal(Static("❯", id="prompt"), self.box, id="asking")
        yield self.spellings
        yield self.welcome
        yield self.status

    def on_mount(self) -> None:
        self._start()

    @job()
    async def _start(self) -> None:
        await self.app.opened.wait()
        module = await self.app.thread(import_module, "retrievegpt.tui.screens.search_flow")
        flow = module.SearchFlow(self)
        await self.mount(flow, after=self.welcome)
        self.flow = flow
        flow.begin()
        for early in self._early:
            self.action_flow(*early)

    def action_flow(self, method: str, *arguments: object) -> None:
        """Call the flow now or, if the user is quicker than the engine, as soon as it is there."""
        if self.flow:
            getattr(self.flow, method)(*arguments)
        else:
            self._early.append((method, *arguments))

    def reopen(self, session_id: int, search_id: int | None = None) -> None:
        self.action_flow("reopen", session_id, search_id)

    def on_input_changed(self, event: Input.Changed) -> None:
        self.action_flow("typed", event.value)

    def on_input_submitted(self) -> None:
        self.action_flow("submit")
