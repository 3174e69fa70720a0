"""The selected message in full, shaded by HDCT weight, and why it scored as it did."""

import math
from collections.abc import Iterator, Mapping

from rich.segment import Segment
from rich.style import Style
from rich.text import Text

from retrievegpt.engine.result import Explanation
from retrievegpt.engine.text.words import word_spans
from retrievegpt.tui.plain import number, one_line, visible
from retrievegpt.tui.themes import SHADES
from retrievegpt.tui.widgets.lines import Line, TextPane, as_text
from retrievegpt.tui.widgets.shown import Shown, bar

_GLANCE = 2000
"""How many characters of a long message the pane lays out at a keystroke."""
_WORDS_LISTED = 8
_BOLD = Style(bold=True)


class DetailPane(TextPane):
    def __init__(self) -> None:
        super().__init__(id="detail")

    def clear(self) -> None:
        self.label("Message")
        self.show(tuple)

    def explain(self, shown: Shown, row: int) -> None:
        self._shown, self._row = shown, row
        message = shown.result.message(row)
        grade = shown.marks.get(message.id)
        mark = None if grade is None else "● relevant" if grade > 0 else "○ not relevant"
        about = (mark, message.author, message.time and message.time[:16], f"id {message.id}")
        weighted = shown.result.explanations and shown.result.settings.get("hdct")
        legend = "shaded by HDCT weight, the heaviest bold · matches underlined" if weighted else ""
        self.label(" · ".join(filter(None, about)), legend)
        self.show(lambda: self.paragraphs(_GLANCE, spaced=self.size.height > 4))

    def paragraphs(self, limit: int | None = None, spaced: bool = True) -> list[Text]:
        result = self._shown.result
        position = int(result.scores.positions[self._row])
        explanation = result.explanations.get(position) or Explanation({}, {}, {})
        message = self._shaded(result.message(self._row).full_text, explanation.weights, limit)
        return [message, *[Text()] * spaced, *map(as_text, self._reasons(position, explanation))]

    def _shaded(self, whole: str, weights: Mapping[str, int], limit: int | None) -> Text:
        inks = self.app.inks
        plain = visible(whole[:limit])
        text, heaviest = Text(plain), max(weights.values(), default=0) or 1
        for start, end, word in word_spans(plain):
            shade = min(weights.get(word, 0) * SHADES // heaviest, SHADES - 1)
            style = inks.shades[shade] + (_BOLD if shade == SHADES - 1 else None)
            if word in self._shown.matched:
                style += inks.match.style
            if style:
                text.stylize(style, start, end)
        if rest := len(whole) - len(plain):
            text.append(f"… and {rest:,} more characters, which Enter shows.", inks.muted.style)
        return text

    def _reasons(self, position: int, explanation: Explanation) -> Iterator[Line]:
        inks, scores, row = self.app.inks, self._shown.result.scores, self._row

        def stage(name: str, value: float, digits: int = 2) -> Line:
            return [inks.muted(f"{name:<6}"), inks.primary(f"{number(value, digits):>6}  ")]

        if failure := scores.failures.get(position):
            yield [*stage("GPT", math.nan), inks.bad(f"failed: {one_line(failure, 300)}")]
        for name, shares in (("bm25", explanation.bm25), ("hdct", explanation.hdct)):
            if not math.isnan(value := getattr(scores, name)[row]):
                yield [*stage(name.upper(), value, 1), *self._shares(shares)]
            elif name == "bm25" and self._shown.result.explanations:
                yield [*stage("BM25", value), inks.muted("holds none of the words searched for")]
        if explanation.weights:
            heaviest = sorted(explanation.weights.items(), key=lambda pair: -pair[1])
            listed = "  ".join(f"{word} {weight}" for word, weight in heaviest[:_WORDS_LISTED])
            yield [inks.muted("HDCT weights  "), inks.plain(listed)]
        if not math.isnan(scores.gpt[row]):
            model = one_line(str(self._shown.result.settings.get("gpt", {}).get("model", "GPT")))
            yield [*stage("GPT", scores.gpt[row]), inks.plain(f"from {model}; p shows the prompt")]
        if not math.isnan(scores.paper[row]):
            yield [*stage("Paper", scores.paper[row]), inks.plain(self._paper_sum())]
        if not math.isnan(scores.chain[row]):
            path = "on" if scores.on_path[row] else "off"
            reason = f"that it is an answer, given its neighbours; {path} the Viterbi path"
            yield [*stage("Chain", scores.chain[row]), inks.plain(reason)]

    def _shares(self, shares: Mapping[str, float]) -> Iterator[Segment]:
        inks, total = self.app.inks, sum(shares.values()) or 1
        for word, part in sorted(shares.items(), key=lambda pair: -pair[1])[: 3 * _WORDS_LISTED]:
            yield inks.accent(f"{word} ")
            yield inks.primary(bar(part / total, 8))
            yield inks.plain(f" {part / total:.0%}   ")

    def _paper_sum(self) -> str:
        scores, row = self._shown.result.scores, self._row
        rule, judge = scores.rule, "GPT's" if scores.judge == "gpt" else "the local judge's"
        bonus = f" + {rule.bonus:g} after a relevant message" if scores.boosted[row] else ""
        verdict = f"above {rule.cutoff:g}: relevant"
        if not scores.paper[row] > rule.cutoff:
            verdict = f"not above {rule.cutoff:g}: not relevant"
        return f"{judge} {number(scores.judged[row])}{bonus}; {verdict}"
