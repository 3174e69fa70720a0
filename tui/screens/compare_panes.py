"""The Compare tab's panes: topics with their bars, a chart of them all, rankings, and misses."""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import ClassVar, NamedTuple

from rich.segment import Segment
from textual.binding import Binding, BindingType
from textual.strip import Strip

from retrievegpt.engine.workbench.comparison import Difference, Move
from retrievegpt.engine.workbench.misses import Miss
from retrievegpt.engine.workbench.significance import TIE
from retrievegpt.engine.workbench.tables import cell_text
from retrievegpt.tui.plain import one_line
from retrievegpt.tui.screens.run_parts import Rows, fitted
from retrievegpt.tui.themes import Ink, Inks
from retrievegpt.tui.widgets.lines import Line, Pane
from retrievegpt.tui.widgets.shown import bar

SIDES = "AB"
_BAR_CELLS = 6
_BOTH_BARS = 2 * _BAR_CELLS + 1
_ROOM_FOR_REASONS = 120
_OPEN = Binding("enter", "choose", "Open", tooltip="Open it in the thread view")


def _ink(difference: Difference, inks: Inks) -> Ink:
    if abs(difference.difference) <= TIE:
        return inks.faint
    if difference.first is None:
        return inks.primary
    return inks.good if difference.difference > 0 else inks.bad


class DifferenceList(Rows[Difference]):
    HEADED = True
    BINDING_GROUP_TITLE = "In a list"
    BINDINGS: ClassVar[list[BindingType]] = [_OPEN]

    def show(
        self, items: Sequence[Difference], when_empty: str = "", keep_place: bool = True
    ) -> None:
        self.largest = max((abs(each.difference) for each in items), default=0) or 1
        self._id_width = min(max((5, *(len(each.topic) for each in items))), 16)
        super().show(items, when_empty, keep_place)

    def heading(self) -> Line:
        names = "Disagree" if self.items[0].first is None else "     A       B    B − A"
        bars = " " * _BOTH_BARS
        return [self.app.inks.muted(f"{'Topic':<{self._id_width}}  {names} {bars} Query")]

    def paint(self, index: int) -> Line:
        inks, item = self.app.inks, self.items[index]
        ink, share = _ink(item, inks), item.difference / self.largest
        if item.first is None:
            figures = [ink(f"{item.difference:>8.2f} {bar(share, _BOTH_BARS):{_BOTH_BARS}}")]
        else:
            loss = bar(-share, _BAR_CELLS)[::-1].replace("╸", "╺").rjust(_BAR_CELLS)
            figures = [
                inks.muted(f"{cell_text(item.first)}  {cell_text(item.second)}  "),
                ink(f"{item.difference:+.4f} {loss}"),
                inks.faint("│"),
                ink(bar(share, _BAR_CELLS).ljust(_BAR_CELLS)),
            ]
        query = inks.plain(f" {one_line(item.query, 300)}")
        return [inks.faint(f"{fitted(item.topic, self._id_width)}  "), *figures, query]


class Chart(Pane, can_focus=False):
    """All the list's bars at once. With more topics than columns, neighbours share one."""

    def __init__(self, topics: DifferenceList) -> None:
        super().__init__()
        self._topics = topics

    def render_line(self, y: int) -> Strip:
        inks, items, height = self.app.inks, self._topics.items, self.size.height - 1
        if not items or height < 1:
            return self._strip([])
        count, room = len(items), self.width - 1
        columns = min(count, room)
        cells = min(room // columns, 3)
        top, bottom = max(items[0].difference, 0), min(items[-1].difference, 0)
        step = (top - bottom) / max(height - 1, 1) or 1
        above = min(math.ceil(top / step - TIE), height)
        line = [Segment(" ")]
        for column in range(columns):
            group = range(column * count // columns, (column + 1) * count // columns)
            mean = items[group[0]]._replace(difference=fmean(items[n].difference for n in group))
            if y == height:
                ink, mark = inks.accent, "▲" if self._topics.cursor in group else " "
            else:
                ink, mark = _ink(mean, inks), _slice(mean.difference / step, above - 1 - y)
            line.append(ink(mark * max(cells - 1, 1) + " " * (cells > 1)))
        return self._strip(line)


def _slice(height: float, level: int) -> str:
    """What a bar shows in one row. Levels from 0 up are above the axis."""
    if level >= 0:
        eighths = min(max(round((height - level) * 8), 0), 8)
        return " ▁▂▃▄▅▆▇█"[eighths or int(level == 0 and height >= 0)]
    halves = min(max(round((level + 1 - height) * 2), 0), 2)
    return "▔" if level == -1 and height < 0 and not halves else " ▀█"[halves]


class Ranking(Rows[Move]):
    """One run's results, each with how far it stands above or below its place in the other."""

    BINDINGS: ClassVar[list[BindingType]] = [_OPEN]

    def __init__(self, side: int) -> None:
        super().__init__(id=f"side{SIDES[side]}")
        self.side = side

    def paint(self, index: int) -> Line:
        inks, move = self.app.inks, self.items[index]
        here, there = move.ranks[self.side] or 0, move.ranks[1 - self.side]
        if there is None:
            moved = inks.accent("only ")
        elif there == here:
            moved = inks.faint("=    ")
        else:
            ink, arrow = (inks.good, "▲") if there > here else (inks.bad, "▼")
            moved = ink(f"{arrow}{abs(there - here):<4}")
        mark = inks.plain("  ")
        if move.grade is not None:
            mark = inks.good("● ") if move.grade > 0 else inks.bad("○ ")
        return [inks.faint(f"{here:>2} "), moved, mark, _text(move, self.width, inks)]


class Lost(NamedTuple):
    key: tuple[str, int]
    move: Move
    side: int
    miss: Miss


class LostList(Rows[Lost]):
    BINDINGS: ClassVar[list[BindingType]] = [_OPEN]

    def paint(self, index: int) -> Line:
        inks, (_, move, side, miss) = self.app.inks, self.items[index]
        return [
            inks.accent(f"{SIDES[side]} {move.ranks[side] or '–':>4}  "),
            inks.bad(fitted(f"lost by {miss.stage}", 21)),
            inks.muted(fitted(miss.why, 72) if self.width >= _ROOM_FOR_REASONS else ""),
            inks.good(" ● "),
            _text(move, self.width, inks),
        ]


def _text(move: Move, length: int, inks: Inks) -> Segment:
    if move.text:
        return inks.plain(one_line(move.text, length))
    return inks.faint(one_line(f"{move.id} is not in the collection"))
