"""The selected message's thread in order, with every stage's score."""

from collections.abc import Container

from rich.segment import Segment

from retrievegpt.tui.plain import number, one_line
from retrievegpt.tui.themes import Ink
from retrievegpt.tui.widgets.lines import Line, LineList
from retrievegpt.tui.widgets.shown import Shown, bar, level

_ROOM_FOR_BARS = 100
_BAR_CELLS = 10


class ThreadTable(LineList):
    HEADED = True

    def __init__(self) -> None:
        super().__init__(id="thread")
        self.rows = range(0)
        self.awaited: Container[int] = ()
        """The positions that GPT has been asked about and has not yet answered."""

    def clear(self) -> None:
        self.rows = range(0)
        self.label("Thread")
        self.fill(0)

    def show(self, shown: Shown, row: int) -> None:
        self._shown, result = shown, shown.result
        scores, rule = result.scores, result.scores.rule
        rows = scores.thread_rows(row)
        self.rows = range(int(rows[0]), int(rows[-1]) + 1)
        self._boosted, self._bonus = scores.boosted, f"+{rule.bonus:g}"
        self._has_bonus = bool(self._boosted[rows].any())
        self._digits = len(str(scores.depths[rows[-1]] + 1))
        starts = [int(thread[0]) for thread in result.threads]
        name = shown.unit
        if self.rows.start in starts:
            name += f" {starts.index(self.rows.start) + 1} of {len(starts)}"
        if (size := int(scores.thread_sizes[row])) > len(rows):
            name += f" ({len(rows):,} of its {size:,} messages)"
        judge = "GPT" if scores.judge == "gpt" else "the local judge"
        legend = f"Paper and Chain read {judge} · ✓ is above {rule.cutoff:g}; on the Viterbi path"
        self.label(f"{name}: {shown.opening(row, 200)}", legend)
        self.fill(len(rows))
        self.point_at(row - self.rows.start)

    @property
    def _roomy(self) -> bool:
        return self.width >= _ROOM_FOR_BARS

    def _row(self, *cells: Line) -> Line:
        gap = Segment("  " if self._roomy else " ")
        return [part for cell in cells for part in (*cell, gap)][:-1]

    @property
    def _bonus_width(self) -> int:
        return len(self._bonus) + 1 if self._roomy or self._has_bonus else 0

    def heading(self) -> Line:
        names = (
            "#".rjust(self._digits),
            "BM25",
            " HDCT",
            "Local",
            " GPT",
            "Paper".ljust(6 + self._bonus_width),
            "Chain".ljust(7 + _BAR_CELLS if self._roomy else 8),
            "Message",
        )
        return self._row(*([self.app.inks.muted(name)] for name in names))

    def paint(self, index: int) -> Line:
        inks, shown, row = self.app.inks, self._shown, self.rows[index]
        scores = shown.result.scores
        relevant, on_path = scores.paper[row] > scores.rule.cutoff, bool(scores.on_path[row])
        paper, chain = (inks.good if verdict else inks.muted for verdict in (relevant, on_path))
        bonus = f" {self._bonus}" if self._boosted[row] else ""
        share = float(scores.chain[row])
        drawn = bar(share, _BAR_CELLS).ljust(_BAR_CELLS) if self._roomy else level(share)
        ink = inks.strong if on_path else inks.plain
        text = shown.highlighted(shown.from_start(row, self.width), inks, ink)
        if self._roomy and (author := shown.result.message(row).author):
            text.insert(0, inks.muted(f"{one_line(author, 24)}: "))
        return self._row(
            [inks.faint(str(scores.depths[row] + 1).rjust(self._digits))],
            [self._score(scores.bm25[row], 4, inks.plain, digits=1)],
            [self._score(scores.hdct[row], 5, inks.plain, digits=1)],
            [self._score(scores.local[row], 5, inks.plain)],
            [self._gpt(row)],
            [
                self._score(scores.paper[row], 4, paper),
                inks.accent(bonus.ljust(self._bonus_width)),
                paper(" ✓" if relevant else "  "),
            ],
            [
                (inks.good if on_path else inks.primary)(f"{drawn} "),
                self._score(share, 4, chain),
                chain(" ✓" if on_path else "  "),
            ],
            [shown.mark(row, inks), *text],
        )

    def _score(self, value: float, width: int, ink: Ink, digits: int = 2) -> Segment:
        text = number(value, digits)
        if len(text) > width:
            text = number(value, 0)
        return (self.app.inks.faint if text == "–" else ink)(text.rjust(width))

    def _gpt(self, row: int) -> Segment:
        inks, scores = self.app.inks, self._shown.result.scores
        position = int(scores.positions[row])
        if position in self.awaited:
            return inks.accent("   …")
        if position in scores.failures:
            return inks.bad("fail")
        return self._score(scores.gpt[row], 4, inks.accent)
