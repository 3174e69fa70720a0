"""Scrolling panes that paint only the lines in view, so that their length costs nothing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, TypeAlias

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.filter import ANSIToTruecolor, LineFilter
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from retrievegpt.tui.faults import FAULTS, describe_fault
from retrievegpt.tui.plain import one_line

if TYPE_CHECKING:
    from retrievegpt.tui.app import RetrieveGPT

Line: TypeAlias = list[Segment]
"""Made with the app's inks: `[inks.muted("1 "), inks.plain(one_line(text))]`."""


def as_text(line: Line) -> Text:
    return Text.assemble(*((part.text, part.style or "") for part in line))


class Pane(ScrollView, can_focus=True):
    app: "RetrieveGPT"
    ALLOW_SELECT = False

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self.auto_links = False
        self._base, self._full_width = Style(), 0
        self.width = 1
        """The cells that a line has, as of the last painting or resizing."""

    def label(self, title: str, subtitle: str = "") -> None:
        """Set the border's titles, which may hold users' text."""
        self.border_title = Content(one_line(title, 300))
        self.border_subtitle = Content(one_line(subtitle, 300)) if subtitle else None

    def _measure(self) -> None:
        self._full_width = self.size.width
        self.width = max(self._full_width - 1, 1)  # The last cell is the scrollbar's.

    def render_lines(self, crop: Region) -> list[Strip]:
        # Textual works these out anew whenever they are read, which is too slow for each line.
        self._base = self.rich_style
        self._measure()
        return super().render_lines(crop)

    def get_line_filters(self) -> list[LineFilter]:
        """Inks hold no ANSI colours to convert."""
        return [f for f in super().get_line_filters() if not isinstance(f, ANSIToTruecolor)]

    def _wrapped(self, paragraphs: Sequence[Text], width: int) -> list[Line]:
        console = self.app.console
        lines = (line for text in paragraphs for line in text.wrap(console, max(width, 8)))
        return [list(line.render(console)) for line in lines]

    def _strip(self, line: Line, wash: Style | None = None) -> Strip:
        base, room = self._base + wash, self.width
        parts: Line = []
        for text, style, _ in line:
            cells = cell_len(text)
            if cells > room:
                if not room and parts:
                    text, style, _ = parts.pop()
                    room = cell_len(text)
                parts.append(Segment(set_cell_size(text, room - 1) + "…", base + style))
                room = 0
                break
            if text:
                parts.append(Segment(text, base + style))
                room -= cells
        parts.append(Segment(" " * (room + self._full_width - self.width), base))
        return Strip(parts, self._full_width)


class TextPane(Pane):
    """Wrapped paragraphs. They are asked for again when the width or the theme changes."""

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self._paragraphs: Callable[[], Sequence[Text]] = tuple
        self._lines: list[Line] = []
        self._wrapped_at = 0

    def on_mount(self) -> None:
        self.watch(self.app, "theme", self.rewrap, init=False)

    def on_resize(self) -> None:
        self._measure()
        if self.width != self._wrapped_at:
            self.rewrap()

    def show(self, paragraphs: Callable[[], Sequence[Text]]) -> None:
        self._paragraphs = paragraphs
        self.scroll_to(y=0, animate=False)
        self.rewrap()

    def rewrap(self) -> None:
        self._measure()
        if not self._full_width:
            self._wrapped_at = 0
            return
        try:
            paragraphs = self._paragraphs()
        except FAULTS as error:
            paragraphs = [Text(describe_fault(error))]
        self._lines, self._wrapped_at = self._wrapped(paragraphs, self.width - 1), self.width
        self.virtual_size = Size(0, len(self._lines))
        self.refresh()

    def render_line(self, y: int) -> Strip:
        index = y + self.scroll_offset.y
        return self._strip([Segment(" "), *self._lines[index]] if index < len(self._lines) else [])


class LineList(Pane):
    """A list with a cursor. Subclasses give `paint`, perhaps `heading`, and call `fill`."""

    HEADED = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,k", "move(-1)", show=False),
        Binding("down,j", "move(1)", show=False),
        Binding("pageup", "page(-1)", show=False),
        Binding("pagedown", "page(1)", show=False),
        Binding("home", "move(-1_000_000_000)", show=False),
        Binding("end", "move(1_000_000_000)", show=False),
        Binding("enter", "choose", show=False),
    ]

    @dataclass
    class Moved(Message):
        """The user moved the cursor."""

        source: "LineList"
        index: int

        @property
        def control(self) -> "LineList":
            return self.source

    @dataclass
    class Chosen(Message):
        """The user pressed Enter, or clicked twice."""

        source: "LineList"
        index: int

        @property
        def control(self) -> "LineList":
            return self.source

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self.count = 0
        self.cursor: int | None = None
        self._last_cursor = -1
        self._when_empty = ""
        self._height = 0
        self._revealed = True

    def paint(self, index: int) -> Line:
        raise NotImplementedError

    def heading(self) -> Line:
        return []

    def fill(self, count: int, when_empty: str = "") -> None:
        self.count, self._when_empty = count, when_empty
        self.virtual_size = Size(0, count + self.HEADED)
        if self.cursor is not None and self.cursor >= count:
            self.cursor = count - 1 if count else None
        self.refresh()

    def rewind(self) -> None:
        self.cursor, self._last_cursor = None, -1
        self.scroll_to(y=0, animate=False)

    def point_at(self, index: int | None, reveal: bool = True) -> None:
        """Place the cursor and, if `reveal`, bring it into view. No message is posted."""
        self.cursor, self._revealed = index, reveal
        self.refresh()
        rows = self._rows_in_view
        if index is None or not (reveal or 0 <= index - self.scroll_offset.y < rows):
            return
        self._last_cursor = index
        if not reveal:
            return
        margin = int(rows > 3)
        top = min(max(self.scroll_offset.y, index + margin + 1 - rows), index - margin)
        top = max(min(top, self.count - rows), 0)
        if top != self.scroll_offset.y:
            self.scroll_to(y=top, animate=False, force=True)

    @property
    def _rows_in_view(self) -> int:
        return max(self.size.height - self.HEADED, 1)

    def on_resize(self) -> None:
        if self.size.height != self._height:
            self._height = self.size.height
            self.point_at(self.cursor, self._revealed)

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is not None and offset.y >= self.HEADED:
            index = offset.y - self.HEADED + self.scroll_offset.y
            if index < self.count:
                self.action_choose() if event.chain > 1 else self.move_to(index)

    def move_to(self, index: int) -> None:
        if self.count:
            self.point_at(index := max(min(index, self.count - 1), 0))
            self.post_message(self.Moved(self, index))

    def action_move(self, steps: int) -> None:
        self.move_to(self._last_cursor + steps)

    def action_page(self, pages: int) -> None:
        self.action_move(pages * self._rows_in_view)

    def action_choose(self) -> None:
        if self.cursor is not None:
            self.post_message(self.Chosen(self, self.cursor))

    def render_line(self, y: int) -> Strip:
        inks = self.app.inks
        if not self.count:
            lines = self._wrapped([as_text([inks.muted(self._when_empty)])], self.width - 1)
            return self._strip([Segment(" "), *lines[y]] if y < len(lines) else [])
        if self.HEADED and y == 0:
            return self._strip([Segment(" "), *self.heading()])
        index = y - self.HEADED + self.scroll_offset.y
        try:
            line = self.paint(index) if index < self.count else []
        except FAULTS as error:
            line = [inks.bad(describe_fault(error))]
        if index != self.cursor:
            return self._strip([Segment(" "), *line])
        wash = inks.cursor if self.has_focus else inks.linked_cursor
        return self._strip([inks.primary("▌"), *line], wash)
