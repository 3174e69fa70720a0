"""Small windows over a screen. All take users' text as it is, and Escape closes them.

In a `@job()` method: `if await self.app.push_screen_wait(Confirm(...))`.
"""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, ClassVar, NamedTuple, TypeVar

from rich.text import Text
from textual.app import ComposeResult
from textual.await_complete import AwaitComplete
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.suggester import Suggester
from textual.widgets import Button, Input, Static

from retrievegpt.tui.plain import one_line, visible
from retrievegpt.tui.widgets.lines import Line, LineList, TextPane
from retrievegpt.tui.widgets.text_box import TextBox

if TYPE_CHECKING:
    from retrievegpt.tui.app import RetrieveGPT

Answer = TypeVar("Answer")


class Dialog(ModalScreen[Answer | None]):
    app: "RetrieveGPT"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss(None)", show=False)]
    KEYS = "esc closes"

    def __init__(self, title: str) -> None:
        super().__init__()
        self._heading = title

    def compose(self) -> ComposeResult:
        with Vertical(id="dialog") as frame:
            frame.border_title = Content(one_line(self._heading, 200))
            frame.border_subtitle = self.KEYS
            yield from self.compose_body()

    def compose_body(self) -> ComposeResult:
        yield from ()

    def dismiss(self, result: Answer | None = None) -> AwaitComplete:
        """A key that is pressed twice must not close the screen underneath as well."""
        return super().dismiss(result) if self.is_active else AwaitComplete()


class Confirm(Dialog[bool]):
    """No letter agrees, and the cursor starts on Cancel: the user may still be typing."""

    AUTO_FOCUS = "#no"
    KEYS = "← → chooses · enter · esc cancels"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left,right", "app.focus_next", show=False),
    ]

    def __init__(self, title: str, question: str, agree: str) -> None:
        super().__init__(title)
        self._question, self._agree = question, agree

    def compose_body(self) -> ComposeResult:
        yield Static(visible(self._question), markup=False)
        with Horizontal(classes="buttons"):
            yield Button(self._agree, id="yes", compact=True)
            yield Button("Cancel", id="no", compact=True)

    def on_button_pressed(self, event: Button.Pressed) -> None:
        self.dismiss(event.button.id == "yes")


class Ask(Dialog[str]):
    KEYS = "enter accepts · esc cancels"

    def __init__(
        self, title: str, hint: str, value: str = "", suggester: Suggester | None = None
    ) -> None:
        super().__init__(title)
        self._hint, self._value, self._suggester = hint, value, suggester

    def compose_body(self) -> ComposeResult:
        yield Static(visible(self._hint), markup=False)
        yield TextBox(self._value, suggester=self._suggester, compact=True)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.dismiss(event.value.strip())


class Reader(Dialog[None]):
    """Text of any length."""

    KEYS = "↑↓ scrolls · esc closes"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter,f1,q", "dismiss(None)", show=False)]

    def __init__(self, title: str, paragraphs: Sequence[Text]) -> None:
        super().__init__(title)
        self._paragraphs = paragraphs

    def compose_body(self) -> ComposeResult:
        yield TextPane()

    def on_mount(self) -> None:
        self.query_one(TextPane).show(lambda: self._paragraphs)


class Choice(NamedTuple):
    aside: str
    """Comes first and dim, such as a date."""
    text: str
    take: Callable[[], object]


class ChoiceList(LineList):
    def offer(self, choices: Sequence[Choice], when_empty: str = "") -> None:
        self.choices = choices
        self._aside_width = max((len(choice.aside) for choice in choices), default=0)
        self.fill(len(choices), when_empty)
        self.point_at(0 if choices else None)

    def paint(self, index: int) -> Line:
        inks, (aside, text, _) = self.app.inks, self.choices[index]
        aside = one_line(aside).ljust(self._aside_width + 2)
        return [inks.muted(aside), inks.plain(one_line(text, 300))]


class Picker(Dialog[None]):
    """Choices narrowed by typing. The chosen one's `take` is called."""

    KEYS = "type to narrow · enter opens · esc closes"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "move(-1)", show=False),
        Binding("down", "move(1)", show=False),
    ]

    def __init__(self, title: str, choices: Sequence[Choice], when_empty: str) -> None:
        super().__init__(title)
        self._choices, self._when_empty = choices, when_empty
        self._list = ChoiceList()

    def compose_body(self) -> ComposeResult:
        yield TextBox(placeholder="Narrow the list", compact=True)
        yield self._list

    def on_mount(self) -> None:
        self._list.offer(self._choices, self._when_empty)

    def on_input_changed(self, event: Input.Changed) -> None:
        wanted = event.value.casefold().split()
        texts = (f"{choice.aside} {choice.text}".casefold() for choice in self._choices)
        pairs = zip(self._choices, texts, strict=True)
        kept = [choice for choice, text in pairs if all(word in text for word in wanted)]
        self._list.offer(kept, "Nothing has those words.")

    def on_input_submitted(self) -> None:
        self._list.action_choose()

    def on_line_list_chosen(self, event: LineList.Chosen) -> None:
        if self.is_active and event.index < self._list.count:
            self.dismiss()
            self._list.choices[event.index].take()

    def action_move(self, steps: int) -> None:
        self._list.action_move(steps)
