"""A result as the panes read it: with its marks, and the words that matched."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from rich.segment import Segment

from retrievegpt.engine.result import SearchResult
from retrievegpt.engine.text.words import word_spans, words
from retrievegpt.tui.plain import one_line
from retrievegpt.tui.themes import Ink, Inks
from retrievegpt.tui.widgets.lines import Line

_SEARCHED_FOR_MATCH = 400
_spans = lru_cache(2048)(word_spans)


@dataclass(frozen=True, eq=False)
class Shown:
    result: SearchResult
    marks: Mapping[str, int] = field(default_factory=dict)
    """Relevance grades by message id."""

    @cached_property
    def matched(self) -> frozenset[str]:
        """The folded words to highlight. A run stores no spellings, so there, the query's own."""
        spellings = self.result.spellings.values()
        found = frozenset(word for each in spellings for word in each)
        return found if spellings else frozenset(words(self.result.query))

    @property
    def unit(self) -> str:
        """What the screen calls a group of messages."""
        names = {"threads": "Thread", "inferred": "Inferred conversation", "documents": "Document"}
        return names[self.result.layout]

    def opening(self, row: int, length: int) -> str:
        """What the row's thread is about."""
        opening = self.result.messages[int(self.result.scores.threads[row])]
        return one_line(opening.title or opening.text, length)

    def from_start(self, row: int, length: int) -> str:
        return one_line(self.result.message(row).full_text, length)

    def around_match(self, row: int, length: int) -> str:
        """From the start too, unless the first matched word would then be out of sight."""
        text = self.from_start(row, _SEARCHED_FOR_MATCH)
        start, end = next(((s, e) for s, e, word in _spans(text) if word in self.matched), (0, 0))
        if start and end >= length:
            earlier_word = text.find(" ", max(start - length // 3, 0), start) + 1
            text = f"…{text[earlier_word or start :]}"
        return text[: 2 * length]

    def highlighted(self, text: str, inks: Inks, ink: Ink) -> Line:
        line, done = [], 0
        for start, end, word in _spans(text):
            if word in self.matched:
                line += [ink(text[done:start]), inks.match(text[start:end])]
                done = end
        return [*line, ink(text[done:])]

    def mark(self, row: int, inks: Inks) -> Segment:
        if not self.marks:
            return inks.plain("")
        grade = self.marks.get(self.result.message(row).id)
        if grade is None:
            return inks.plain("  ")
        return inks.good("● ") if grade > 0 else inks.bad("○ ")


def bar(share: float, cells: int) -> str:
    """A bar of up to this many cells for a share from 0 to 1; nothing for NaN."""
    whole, half = divmod(round(min(share, 1) * cells * 2) if share > 0 else 0, 2)
    return "━" * whole + "╸" * half


def level(share: float) -> str:
    """The same in one cell."""
    return " ▁▂▃▄▅▆▇"[round(min(share, 1) * 7) if share > 0 else 0]
