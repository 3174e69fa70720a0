"""What the workbench's screens share: a keyed list, a line of text, and a list that narrows."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, ClassVar, Generic, TypeVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import Static

from retrievegpt.engine.workbench.measures import LABELS, Measures
from retrievegpt.engine.workbench.misses import Miss
from retrievegpt.engine.workbench.tables import cell_text
from retrievegpt.tui.plain import one_line
from retrievegpt.tui.screens.base import TabScreen
from retrievegpt.tui.screens.dialogs import Choice, Picker
from retrievegpt.tui.themes import Inks
from retrievegpt.tui.widgets.lines import Line, LineList, TextPane, as_text
from retrievegpt.tui.widgets.text_box import TextBox

Item = TypeVar("Item", bound=tuple[Any, ...])


class Rows(LineList, Generic[Item]):
    """Tuples whose first field names them, so that the cursor keeps its row when they change."""

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self.items: Sequence[Item] = ()

    @property
    def selected(self) -> Item | None:
        return None if self.cursor is None else self.items[self.cursor]

    def show(self, items: Sequence[Item], when_empty: str = "", keep_place: bool = True) -> None:
        before, place = (self.selected, self.cursor or 0) if keep_place else (None, 0)
        self.items = items
        self.fill(len(items), when_empty)
        same = (index for index, item in enumerate(items) if before and item[0] == before[0])
        self.point_at(next(same, min(place, len(items) - 1)) if items else None)


class Headline(TextPane, can_focus=False):
    """Lines above or below the panes, each cut at the screen's edge."""

    def say(self, lines: Callable[[Inks], Sequence[Line]]) -> None:
        def cut() -> list[Text]:
            texts = [as_text(line) for line in lines(self.app.inks)]
            for text in texts:
                text.truncate(self.width - 1, overflow="ellipsis")
            return texts

        self.show(cut)


class WorkbenchScreen(TabScreen):
    CSS_PATH = "runs.tcss"

    def pick_measure(self, take: Callable[[str], object], *more: tuple[str, str]) -> None:
        names = (*LABELS.items(), *more)
        choices = [Choice(name, label, partial(take, name)) for name, label in names]
        self.app.push_screen(Picker("Measure", choices, ""))


class ListScreen(WorkbenchScreen, Generic[Item]):
    """A box that narrows a list, and a pane about the selected row."""

    AUTO_FOCUS = "Rows"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("slash", "find", "Find", tooltip="Narrow the list by typing"),
        Binding("up", "move(-1)", show=False),
        Binding("down", "move(1)", show=False),
    ]

    def __init__(self, rows: Rows[Item], placeholder: str) -> None:
        super().__init__()
        self.list, self.detail = rows, TextPane(id="about")
        self.box = TextBox(placeholder=placeholder, id="query", compact=True)
        self.items: Sequence[Item] = ()
        self.when_empty = ""

    def compose_body(self) -> ComposeResult:
        yield Horizontal(Static("/", id="prompt"), self.box, id="asking")
        yield self.list
        yield self.detail

    def words_of(self, item: Item) -> str:
        raise NotImplementedError

    def describe(self) -> None:
        """Fill the pane for the selected row."""

    def narrow(self, keep_place: bool = True) -> None:
        wanted, kept = self.box.value.casefold().split(), self.items
        if wanted:
            texts = ((item, self.words_of(item).casefold()) for item in kept)
            kept = [item for item, text in texts if all(word in text for word in wanted)]
        when_empty = "Nothing has those words." if self.items else self.when_empty
        self.list.show(kept, when_empty, keep_place)
        self.describe()

    def leave_box(self) -> bool:
        """Empty the box and return to the list. False if there was nothing to do."""
        active = bool(self.box.value) or self.box.has_focus
        self.box.value = ""
        self.list.focus()
        return active

    def on_input_changed(self) -> None:
        self.narrow(keep_place=not self.box.value)

    def on_input_submitted(self) -> None:
        self.list.focus()

    def on_line_list_moved(self) -> None:
        self.describe()

    def action_find(self) -> None:
        self.box.focus()

    def action_move(self, steps: int) -> None:
        self.list.action_move(steps)


def measures_line(measures: Measures, inks: Inks) -> Line:
    shown = (
        (label, measures[name]) for name, label in LABELS.items() if measures[name] is not None
    )
    return [
        part
        for label, value in shown
        for part in (inks.muted(f"{label} "), inks.primary(f"{cell_text(value)}  "))
    ]


def miss_line(miss: Miss, inks: Inks) -> Line:
    return [inks.bad(f"lost by {miss.stage}"), inks.muted(f": {one_line(miss.why)}")]


def fitted(text: str, width: int) -> str:
    """Padded or cut to a column."""
    cell = Text(one_line(text, width + 1))
    cell.truncate(width, overflow="ellipsis", pad=True)
    return cell.plain
