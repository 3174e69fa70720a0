"""What Search shows before anything is typed."""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import Static

from retrievegpt.tui.plain import one_line
from retrievegpt.tui.screens.dialogs import Choice, ChoiceList
from retrievegpt.tui.widgets.lines import LineList

_PITCH = "Ask as you would ask the group: in any spelling, in Roman letters or in Bengali script."


class Welcome(Vertical):
    def __init__(self) -> None:
        super().__init__()
        self.choices = ChoiceList()
        self.choices.label("Try one", "↑↓ chooses · enter asks")
        self._note = Static(id="note")

    def compose(self) -> ComposeResult:
        with Vertical():
            yield Static(Content.styled("The answer is probably in an old thread.", "bold"))
            yield Static(_PITCH, id="pitch")
            yield self.choices
            yield self._note

    def show(self, choices: Sequence[Choice], note: str) -> None:
        self.choices.offer(choices, "Questions that you store with Enter are listed here.")
        if note:
            self._note.update(Content(f"{one_line(note)} F5 imports your own."))
        self._note.display = bool(note)

    def on_line_list_chosen(self, event: LineList.Chosen) -> None:
        event.stop()
        self.choices.choices[event.index].take()
