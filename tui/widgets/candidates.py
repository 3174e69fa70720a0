"""The ranked lists: BM25, HDCT and Answers."""

from rich.segment import Segment

from retrievegpt.engine.result import Pane, SearchResult
from retrievegpt.tui.plain import number
from retrievegpt.tui.widgets.lines import Line, LineList
from retrievegpt.tui.widgets.shown import Shown
from retrievegpt.tui.wording import NOTHING_LIKELY

_PANE_NAMES = {"bm25": "BM25", "hdct": "HDCT", "answers": "Answers"}
_RANKER_NAMES = {
    "baseline": "the run's given scores",
    "bm25": "BM25",
    "hdct": "HDCT",
    "judge": "the judge's raw scores",
    "paper": "the paper's rule",
}
_ROOM_FOR_MOVES = 56


class CandidateList(LineList):
    def __init__(self, pane: Pane) -> None:
        super().__init__(id=pane)
        self.pane = pane
        self.shown: Shown | None = None
        self.positions: list[int] = []
        self.label(_PANE_NAMES[pane])

    def clear(self, note: str) -> None:
        self.shown, self.positions = None, []
        self.remove_class("-unlikely")
        self.label(_PANE_NAMES[self.pane])
        self.fill(0, note)

    def show(self, shown: Shown, hdct_note: str = "") -> None:
        """`hdct_note` replaces the result's own account of why HDCT is missing."""
        self.shown, result = shown, shown.result
        scores, rows = result.scores, result.panes[self.pane]
        self._rows, self.positions = rows.tolist(), scores.positions[rows].tolist()
        ranker = result.ranker if self.pane == "answers" else self.pane
        values = {"judge": scores.judged, "paper": scores.paper}.get(ranker)
        column = (scores.column(ranker) if values is None else values)[rows].tolist()
        texts = [number(value, 1 if ranker in ("bm25", "hdct") else 2) for value in column]
        widest = max(map(len, texts), default=0)
        self._scores = [text.rjust(widest) for text in texts]
        self._bm25_ranks = {row: rank for rank, row in enumerate(result.panes["bm25"].tolist())}
        self.label(self._title(result))
        missing = result.settings.get("hdct_missing") if self.pane == "hdct" else None
        self.fill(len(rows), (hdct_note or missing) if missing else self._why_empty(result))

    def _title(self, result: SearchResult) -> str:
        if self.pane == "bm25":
            return "BM25" if result.settings.get("spelling", True) else "BM25 · exact spelling"
        if self.pane == "hdct":
            return " · ".join(filter(None, ("HDCT", result.settings.get("hdct"))))
        if result.ranker != "chain":
            return f"Answers · by {_RANKER_NAMES[result.ranker]}"
        unlikely = bool(self._rows) and not result.has_likely_answer
        self.set_class(unlikely, "-unlikely")
        return f"Answers · {NOTHING_LIKELY}" if unlikely else "Answers"

    def _why_empty(self, result: SearchResult) -> str:
        if len(result.scores) and result.ranker == "baseline":
            return "No scores from this stage."
        if result.settings.get("spelling", True):
            return "No message matches."
        return "No message has these exact spellings."

    def point_at_position(self, position: int | None, reveal: bool) -> None:
        index = self.positions.index(position) if position in self.positions else None
        self.point_at(index, reveal)

    def paint(self, index: int) -> Line:
        assert self.shown
        inks, shown, row = self.app.inks, self.shown, self._rows[index]
        scores, answers = shown.result.scores, self.pane == "answers"
        likely = answers and bool(scores.on_path[row])
        line = [
            inks.faint(f"{index + 1:>2} "),
            (inks.good if likely else inks.primary)(f"{self._scores[index]} "),
        ]
        roomy = answers and self.width >= _ROOM_FOR_MOVES
        if self._bm25_ranks and (self.pane == "hdct" or roomy):
            line.append(self._move(index, row))
        line.append(shown.mark(row, inks))
        room = max(self.width - Segment.get_line_length(line) - 1, 1)
        text = shown.from_start(row, self.width) if answers else shown.around_match(row, room)
        line += shown.highlighted(text, inks, inks.strong if likely else inks.plain)
        if answers and scores.depths[row]:
            line.append(inks.faint(f"  ‹ {shown.opening(row, self.width)}"))
        return line

    def _move(self, index: int, row: int) -> Segment:
        """How far the message stands above or below its place in BM25's list."""
        inks, before = self.app.inks, self._bm25_ranks.get(row)
        if before is None:
            return inks.accent("new ")
        if before == index:
            return inks.faint("=   ")
        ink, arrow = (inks.good, "▲") if before > index else (inks.bad, "▼")
        return ink(f"{arrow}{abs(before - index):<3}")
