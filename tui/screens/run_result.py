"""One topic of a stored run, in the view that live search uses."""

from collections.abc import Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from retrievegpt.data.store.collections import positions_of
from retrievegpt.engine.workbench.judgments import NamedQrels
from retrievegpt.engine.workbench.measures import Measures, measure
from retrievegpt.engine.workbench.misses import misses
from retrievegpt.engine.workbench.stored import TOP, StoredRun, TopicResult
from retrievegpt.tui.jobs import job
from retrievegpt.tui.plain import one_line
from retrievegpt.tui.screens.run_parts import Headline, WorkbenchScreen, measures_line, miss_line
from retrievegpt.tui.themes import Inks
from retrievegpt.tui.widgets.lines import Line
from retrievegpt.tui.widgets.results import ResultsView


class TopicPages(WorkbenchScreen):
    """The results of one topic after another."""

    AUTO_FOCUS = "#answers"
    BINDING_GROUP_TITLE = "In a run"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "dismiss", tooltip="Go back"),
        Binding("full_stop", "turn(1)", "Topic", key_display=", .", tooltip="Previous, next topic"),
        Binding("comma", "turn(-1)", show=False),
    ]

    def __init__(
        self, run: StoredRun, qrels: NamedQrels, topics: Sequence[str], index: int
    ) -> None:
        super().__init__()
        self.run, self.qrels, self.topics, self.index = run, qrels, topics, index
        self.heading, self.view = Headline(), ResultsView()

    @property
    def topic(self) -> str:
        return self.topics[self.index]

    def present(self, result: TopicResult, keep_place: bool) -> None:
        marks = self.qrels.grades.get(self.topic)
        self.view.show(result, self.run.info.collection_id, marks, keep_place)
        place = f"{one_line(self.run.info.name, 24)} · {one_line(self.topic, 24)}"
        place += f" ({self.index + 1:,}/{len(self.topics):,})  "
        query = one_line(result.query, 400)
        self.heading.say(lambda inks: [[inks.accent(place), inks.strong(query)]])

    def load(self, keep_place: bool = False) -> None:
        raise NotImplementedError

    def action_turn(self, steps: int) -> None:
        self.index = (self.index + steps) % len(self.topics)
        self.load()


class TopicScreen(TopicPages):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("m", "missed", "Missed", tooltip="Go to the next missed relevant message"),
        Binding("o", "other", "A/B", tooltip="The same topic in the other run"),
    ]

    def __init__(
        self,
        runs: Sequence[StoredRun],
        qrels: NamedQrels,
        topics: Sequence[str],
        index: int,
        message_id: str | None = None,
    ) -> None:
        super().__init__(runs[0], qrels, topics, index)
        self.status, self._runs, self._wanted, self._missed = Headline(), runs, message_id, -1

    def compose_body(self) -> ComposeResult:
        yield from (self.heading, self.view, self.status)

    def on_mount(self) -> None:
        self.load()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "other" or len(self._runs) > 1

    @job(exclusive=True)
    async def load(self, keep_place: bool = False) -> None:
        self.present(await self.app.thread(self.run.result, self.topic), keep_place)
        wanted, self._wanted, self._missed = self._wanted, None, -1
        self._measure()
        if wanted:
            self.action_missed(wanted)

    def _grades(self) -> dict[str, int]:
        own = self.run.judgments.grades(self.run.queries[self.topic])
        return self.qrels.grades.get(self.topic, {}) | own

    def _select(self, message_id: str) -> None:
        found = positions_of(self.run.store, self.run.info.collection_id, [message_id])
        if self.view.shown and found.get(message_id) in self.view.shown.result.scores.row_of:
            self.view.select(found[message_id])
        else:
            self.app.say(f"This run holds no scores for {message_id}.")

    def on_results_view_judged(self) -> None:
        self._measure()

    @job(exclusive=True)
    async def _measure(self) -> None:
        grades, run = self._grades(), self.run
        ranked = await self.app.thread(run.ranked, self.topic)
        found = measure(grades, ranked) if grades else None
        self.status.say(lambda inks: [self._status(found, inks)])

    def _status(self, measures: Measures | None, inks: Inks) -> Line:
        run, judge = self.run, ""
        if run.topics[self.topic].gpt_scores:
            judge = f"Judge: GPT ({one_line(run.settings['gpt']['model'], 24)})  "
        elif run.info.judge:
            judge = "Judge: local, not GPT  "
        return [inks.muted(judge), *(measures_line(measures, inks) if measures else ())]

    @job(exclusive=True)
    async def action_missed(self, message_id: str | None = None) -> None:
        """Select this message, or else the next missed one, and say what lost it."""
        lost = await self.app.thread(misses, self.run, self.topic, self._grades())
        if message_id is None and not lost:
            self.app.say(f"No message that is known to be relevant is below the top {TOP}.")
            return
        names = list(lost)
        name = message_id or names[(self._missed + 1) % len(names)]
        self._select(name)
        if name in lost:
            self._missed = names.index(name)
            count = f"{self._missed + 1}/{len(names)} "
            self.workers.cancel_group(self, "_measure")
            self.status.say(lambda inks: [[inks.accent(count), *miss_line(lost[name], inks)]])

    def action_other(self) -> None:
        self._runs = self._runs[::-1]
        self.run = self._runs[0]
        self.load(keep_place=True)
