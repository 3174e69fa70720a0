"""The five panes of a result, and the one selection that they share."""

from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import Container as Group
from textual.containers import Vertical

from retrievegpt.engine.result import PANES, SearchResult
from retrievegpt.tui.faults import FAULTS
from retrievegpt.tui.jobs import report_fault
from retrievegpt.tui.widgets.candidates import CandidateList
from retrievegpt.tui.widgets.detail import DetailPane
from retrievegpt.tui.widgets.lines import LineList
from retrievegpt.tui.widgets.shown import Shown
from retrievegpt.tui.widgets.thread import ThreadTable

if TYPE_CHECKING:
    from retrievegpt.tui.app import RetrieveGPT


class LinkedPanes(Vertical):
    app: "RetrieveGPT"

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self.lists = {pane: CandidateList(pane) for pane in PANES}
        self.thread, self.detail = ThreadTable(), DetailPane()
        self.shown: Shown | None = None
        self.position: int | None = None
        """The selected message's."""
        self.moved = False
        """Whether the user chose the selected message."""
        self.hdct_note = ""
        """Said in an empty HDCT pane instead of the result's own reason."""

    def compose(self) -> ComposeResult:
        yield Group(*self.lists.values(), id="lists")
        yield self.thread
        yield self.detail

    def put(self, shown: Shown, keep_place: bool) -> None:
        self.shown, result = shown, shown.result
        self.set_class(result.layout == "documents", "-documents")
        kept = self.position if keep_place and self.position in result.scores.row_of else None
        self.moved &= kept is not None
        for pane in self.lists.values():
            if kept is None:
                pane.rewind()
            pane.show(shown, self.hdct_note)
        listed = (p for pane in reversed(self.lists.values()) for p in pane.positions)
        self.select(next(listed, None) if kept is None else kept)

    def clear(self, note: str = "") -> None:
        self.shown = None
        for pane in self.lists.values():
            pane.clear(note)
        self.select(None)

    def show_candidates(self, result: SearchResult) -> None:
        """Refresh BM25 and HDCT alone, while the answers are on their way."""
        shown = Shown(result)
        for pane in (self.lists["bm25"], self.lists["hdct"]):
            pane.rewind()
            pane.show(shown, self.hdct_note)

    @property
    def row(self) -> int | None:
        """The selected message's, in the result's scores."""
        if self.shown is None or self.position is None:
            return None
        return self.shown.result.scores.row_of.get(self.position)

    def select(self, position: int | None) -> None:
        """Select the message at this position of the collection, in every pane."""
        self.position = position
        for pane in self.lists.values():
            # Until the user chooses, BM25 and HDCT keep showing their best.
            pane.point_at_position(position, reveal=self.moved or pane.pane == "answers")
        if self.shown is not None and (row := self.row) is not None:
            try:
                self.thread.show(self.shown, row)
                self.detail.explain(self.shown, row)
                return
            except FAULTS as error:
                report_fault(self, error)
        self.position = None
        self.thread.clear()
        self.detail.clear()

    def on_line_list_moved(self, event: LineList.Moved) -> None:
        event.stop()
        source = event.source
        if event.index >= source.count or self.shown is None:
            return
        self.moved = True
        if isinstance(source, CandidateList):
            self.select(source.positions[event.index])
        else:
            self.select(int(self.shown.result.scores.positions[self.thread.rows[event.index]]))

    def action_thread(self, steps: int) -> None:
        if self.shown is None or not (threads := self.shown.result.threads):
            return
        scores = self.shown.result.scores
        now = next((n for n, rows in enumerate(threads) if self.row in rows), -steps)
        rows = threads[(now + steps) % len(threads)].tolist()
        listed = (int(row) for pane in reversed(PANES) for row in self.shown.result.panes[pane])
        self.moved = True
        self.select(int(scores.positions[next(row for row in listed if row in rows)]))

    def action_zoom(self) -> None:
        if self.screen.maximized:
            self.screen.minimize()
        elif self.screen.focused:
            self.screen.maximize(self.screen.focused, container=False)
