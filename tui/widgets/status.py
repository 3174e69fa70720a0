"""The single lines around the results: the spellings matched, and who judged and what is stored."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from textual.content import Content
from textual.widgets import Static

from retrievegpt.tui.plain import one_line

if TYPE_CHECKING:
    from retrievegpt.engine.result import SearchResult
    from retrievegpt.tui.asking import Asker
    from retrievegpt.tui.searching import Search

_KEY = "bold $text-accent"
_WORDS_SHOWN = 20


class SpellingsLine(Static):
    def show(self, result: "SearchResult | None", spelling: bool) -> None:
        parts: list[str | tuple[str, str]] = []
        if not spelling:
            parts = [("Exact spelling only. ", "$text-warning"), ("^t", _KEY), " matches others."]
        elif result:
            parts = list(self._matches(result.spellings))
        self.update(Content.assemble(*parts), layout=False)

    def _matches(self, spellings: dict[str, dict[str, float]]) -> Iterator[str | tuple[str, str]]:
        listed = list(spellings.items())[:_WORDS_SHOWN]
        others = {word: [s for s in found if s != word] for word, found in listed}
        # Each word gets its part of the line, so that the last word's spellings show too.
        room = self.size.width // max(sum(map(bool, others.values())), 1)
        for word, found in listed:
            if others[word] or not found:
                shown = others[word][: max((room - len(word) - 5) // (len(word) + 2), 1)]
                more = len(others[word]) - len(shown)
                yield word, "$text-accent"
                yield f": {', '.join(shown) or 'not found'}{f' +{more}' * bool(more)}   "


class StatusLine(Static):
    def show(self, search: "Search | None", asker: "Asker") -> None:
        if search is None or search.result is None:
            self.update("", layout=False)
            return
        judge, stored = _judge(search.result, asker), _stored(search)
        if asker.usage.requests:
            judge += f" · {replace(asker.usage, failures=0).describe()}"
        room = self.size.width - stored.cell_length - 2
        if judge.cell_length <= room:
            judge = judge.truncate(room + 2, pad=True) + stored
        self.update(judge, layout=False)


def _judge(result: "SearchResult", asker: "Asker") -> Content:
    scores = result.scores
    if asker.awaited:
        waiting = f"GPT is scoring: {len(asker.awaited)} to go. "
        return Content.assemble((waiting, "$text-accent"), ("esc", _KEY), " stops")
    judge = Content("Judge: local, not GPT")
    if scores.judge == "gpt":
        judge = Content(f"Judge: GPT ({one_line(result.settings['gpt']['model'], 24)})")
    if scores.failures:
        failed = (f" · {len(scores.failures)} failed. ", "$text-error")
        return Content.assemble(judge, failed, ("^g", _KEY), " retries")
    if scores.judge == "gpt":
        return judge
    return Content.assemble(judge, ". ", ("^g", _KEY), " fills the GPT column")


def _stored(search: "Search") -> Content:
    if search.stored is None:
        return Content.assemble(("enter", _KEY), " stores this search")
    if search.reopened:
        return Content.styled(f"As seen on {search.stored.created[:16]}", "$text-accent")
    return Content.styled(f"✓ Stored in session {search.stored.session_id}", "$text-success")
