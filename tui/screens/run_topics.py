"""A run's topics, each with its measures and the relevant messages that it missed."""

from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from retrievegpt.data.records import Qrels
from retrievegpt.data.store.collections import messages_by_id
from retrievegpt.engine.workbench.measures import LABELS, Evaluation, Measures
from retrievegpt.engine.workbench.misses import Miss, misses
from retrievegpt.engine.workbench.stored import TOP, StoredRun
from retrievegpt.engine.workbench.tables import cell_text
from retrievegpt.tui.jobs import job
from retrievegpt.tui.plain import one_line
from retrievegpt.tui.screens.run_parts import (
    Headline,
    ListScreen,
    Rows,
    fitted,
    measures_line,
    miss_line,
)
from retrievegpt.tui.screens.run_result import TopicScreen
from retrievegpt.tui.themes import Inks
from retrievegpt.tui.widgets.lines import Line, as_text
from retrievegpt.tui.widgets.shown import bar

_ORDERS = ("in the file's order", "worst first", "best first")
_BAR_CELLS = 8
_MISSES_LISTED = 30


class Topic(NamedTuple):
    id: str
    query: str
    results: int
    measures: Measures | None


class TopicList(Rows[Topic]):
    HEADED = True
    BINDING_GROUP_TITLE = "In the run's topics"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "choose", "Open", tooltip="Open the topic's results and threads"),
        Binding("m", "screen.measure", "Measure", tooltip="Choose the measure"),
        Binding("s", "screen.sort", "Sort", tooltip="File order, worst first or best first"),
    ]
    measure = "map"
    id_width = 5

    def heading(self) -> Line:
        label = LABELS[self.measure].ljust(_BAR_CELLS + 7)
        return [
            self.app.inks.muted(f"{'Topic':<{self.id_width}}  Results  {label}  Relevant  Query")
        ]

    def paint(self, index: int) -> Line:
        inks, (topic, query, results, measures) = self.app.inks, self.items[index]
        value = measures[self.measure] if measures else None
        found = f"{measures['num_rel_ret']}/{measures['num_rel']}" if measures else "–"
        return [
            inks.faint(f"{fitted(topic, self.id_width)}  "),
            (inks.muted if results else inks.bad)(f"{results:>7,}  "),
            inks.primary(f"{cell_text(value):>6} {bar(value or 0, _BAR_CELLS):{_BAR_CELLS}}  "),
            inks.muted(f"{found:>8}  "),
            inks.plain(one_line(query, 300)),
        ]


class RunScreen(ListScreen[Topic]):
    list: TopicList
    BINDINGS: ClassVar = [Binding("escape", "back", "Back", tooltip="Clear the box; go back")]
    HELP = f"""
    Relevant is how many of a topic's relevant messages the run found. One that is below the top \
{TOP} is missed: lost by the stage after the last that had it there. The figures rest on the \
run's qrels, with your own judgments laid over them.
    """

    def __init__(self, run: StoredRun) -> None:
        super().__init__(TopicList(), "Find a topic")
        self.run, self.overall, self._order = run, Headline(), 0
        self._labels: Qrels = {}

    def compose_body(self) -> ComposeResult:
        yield from super().compose_body()
        yield self.overall

    def on_screen_resume(self) -> None:
        self._reload()

    @job(exclusive=True)
    async def _reload(self, keep_place: bool = True) -> None:
        def measured() -> tuple[Qrels, Evaluation]:
            return (labels := self.run.labels()), self.run.evaluate(labels)

        self._labels, found = await self.app.thread(measured)
        run, measure = self.run, self.list.measure
        topics = [
            Topic(topic, info.query, info.results, found.by_topic.get(topic))
            for topic, info in run.topics.items()
        ]
        if sign := (0, 1, -1)[self._order]:
            topics.sort(key=lambda t: sign * (t.measures[measure] or 0) if t.measures else 2)
        self.items, self.list.id_width = topics, min(max(5, *map(len, run.topics)), 16)
        source = f"on {run.named_qrels.describe(self._labels)}" if self._labels else "no qrels"
        self.list.label(f"Run {run.info.id}: {run.info.name}", f"{_ORDERS[self._order]} · {source}")
        self.overall.say(lambda inks: [measures_line(found.overall, inks)])
        self.narrow(keep_place)

    def words_of(self, item: Topic) -> str:
        return f"{item.id} {item.query}"

    @job(exclusive=True)
    async def describe(self) -> None:
        topic = self.list.selected
        self.detail.label(f"Topic {topic.id}" if topic else "")
        missed = await self.app.thread(self._missed, topic.id) if topic else []
        self.detail.show(lambda: _about(topic, missed, self.app.inks) if topic else ())

    def _missed(self, topic: str) -> Sequence[tuple[Miss, str]]:
        lost = misses(self.run, topic, self._labels.get(topic, {}))
        listed = list(lost)[:_MISSES_LISTED]
        messages = messages_by_id(self.run.store, self.run.info.collection_id, listed)
        texts = {name: message.full_text for name, message in messages.items()}
        return [(miss, texts.get(name, name)) for name, miss in lost.items()]

    def on_line_list_chosen(self) -> None:
        topics = [topic.id for topic in self.list.items]
        screen = TopicScreen([self.run], self.run.named_qrels, topics, self.list.cursor or 0)
        self.app.push_screen(screen)

    def action_back(self) -> None:
        if not self.leave_box():
            self.dismiss()

    def action_sort(self) -> None:
        self._order = (self._order + 1) % len(_ORDERS)
        self._reload(keep_place=False)

    def action_measure(self) -> None:
        self.pick_measure(self._measure_by)

    def _measure_by(self, measure: str) -> None:
        self.list.measure = measure
        self._reload()


def _about(topic: Topic, missed: Sequence[tuple[Miss, str]], inks: Inks) -> list[Text]:
    lines = [[inks.strong(one_line(topic.query, 600) or "The run was imported without topics.")]]
    if topic.measures is None:
        lines.append([inks.muted("Nothing is judged for it. Open it, and press y or n.")])
    else:
        lines.append([inks.muted(f"Relevant, and not in the top {TOP}: {len(missed) or 'none'}")])
    for miss, text in missed[:_MISSES_LISTED]:
        lines.append([inks.good("● "), inks.plain(one_line(text, 70))])
        lines.append([inks.plain("  "), *miss_line(miss, inks)])
    return list(map(as_text, lines))
