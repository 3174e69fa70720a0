"""The Compare tab: two runs side by side."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal

from retrievegpt.data.errors import NotFoundError
from retrievegpt.data.store.runs import RunInfo, list_runs
from retrievegpt.engine.ranking.retrieval import PANE
from retrievegpt.engine.workbench.comparison import (
    DISAGREEMENT,
    Comparison,
    Move,
    latest_pair,
    partner_of,
)
from retrievegpt.engine.workbench.exports import export_comparison
from retrievegpt.engine.workbench.measures import LABELS
from retrievegpt.engine.workbench.stored import TOP, StoredRun
from retrievegpt.tui.jobs import job
from retrievegpt.tui.plain import one_line
from retrievegpt.tui.saving import export_as
from retrievegpt.tui.screens.compare_panes import (
    SIDES,
    Chart,
    DifferenceList,
    Lost,
    LostList,
    Ranking,
)
from retrievegpt.tui.screens.dialogs import Choice, Picker
from retrievegpt.tui.screens.run_parts import Headline, WorkbenchScreen
from retrievegpt.tui.screens.run_result import TopicScreen
from retrievegpt.tui.widgets.lines import LineList

_TOO_FEW = "Comparing needs two runs of the same topics on one collection. In Runs, n makes one."


class CompareScreen(WorkbenchScreen):
    AUTO_FOCUS = "DifferenceList"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("a", "pick(0)", "Run A", tooltip="Choose run A"),
        Binding("b", "pick(1)", "Run B", tooltip="Choose run B"),
        Binding("s", "swap", "Swap", tooltip="Swap A and B"),
        Binding("m", "measure", "Measure", tooltip="Choose what the topics are sorted by"),
        Binding("e", "export", "Export", tooltip="Export the topics, or from below them one topic"),
    ]
    HELP = f"""
    Topics go from B's largest gain on A to its largest loss or, without qrels, by how far their \
top {TOP} disagree. ▲ and ▼ are places above or below the message's rank in the other run, and \
"only" is not in it. ● is relevant, and ○ not. A relevant message below the top {TOP} is missed: \
lost by the stage after the last that had it there.
    """

    def __init__(self) -> None:
        super().__init__()
        self.summary, self.topics, self.lost = Headline(), DifferenceList(), LostList()
        self.chart, self.sides = Chart(self.topics), (Ranking(0), Ranking(1))
        self.comparison: Comparison | None = None
        self._measure = "map"

    def compose_body(self) -> ComposeResult:
        yield self.summary
        yield Horizontal(self.topics, self.chart, id="topics")
        yield Horizontal(*self.sides, id="sides")
        yield self.lost

    def on_screen_resume(self) -> None:
        if not any(worker.group == "compare" for worker in self.workers if worker.node is self):
            self.compare()

    @job(exclusive=True)
    async def compare(self, *run_ids: int) -> None:
        """Show these two runs; or else the same as before, or the latest two that compare."""
        found = self.comparison = await self.app.thread(self._load, run_ids)
        measure = self._measure
        differences = await self.app.thread(found.differences, measure) if found else []
        basis = LABELS.get(found.basis(measure), DISAGREEMENT) if found else ""
        self.topics.label(f"Topics, by {basis}" if found else "Topics")
        self.chart.label("Every topic" if basis not in LABELS.values() else f"{basis}, B − A")
        self.topics.show(differences, _TOO_FEW, keep_place=not run_ids)
        for side in self.sides:
            info = found and found.runs[side.side].info
            side.label(SIDES[side.side] + (f" · {info.name} (run {info.id})" if info else ""))
        await self._show_topic()
        # The significance test imports SciPy, which would hold up the first frame.
        self.call_after_refresh(self._summarise)

    @job(exclusive=True)
    async def _summarise(self) -> None:
        found = self.comparison
        outcome = (await self.app.thread(found.describe, self._measure))[-1] if found else ""
        self.summary.say(lambda inks: [[inks.plain(one_line(outcome))]])

    def _load(self, run_ids: Sequence[int]) -> Comparison | None:
        store = self.app.library.store
        if run_ids:
            return Comparison(StoredRun.find(store, run_ids[0]), StoredRun.find(store, run_ids[1]))
        if self.comparison:
            with suppress(NotFoundError):
                return self._load([run.info.id for run in self.comparison.runs])
        return latest_pair(store)

    def on_line_list_moved(self, event: LineList.Moved) -> None:
        if event.source is self.topics:
            self._turn()
        elif isinstance(event.source, Ranking) and (move := event.source.selected):
            other = self.sides[1 - event.source.side]
            other.point_at(other.items.index(move) if move in other.items else None)

    @job(exclusive=True)
    async def _turn(self) -> None:
        await self._show_topic()

    async def _show_topic(self) -> None:
        self.chart.refresh()
        chosen, moves = self.topics.selected, list[Move]()
        if self.comparison and chosen:
            moves = await self.app.thread(self.comparison.moves, chosen.topic, PANE)
        if chosen != self.topics.selected:
            return
        for pane in self.sides:
            ranked = {rank: move for move in moves if (rank := move.ranks[pane.side])}
            shown = [ranked[rank] for rank in range(1, PANE + 1) if rank in ranked]
            pane.show(shown, "No results." if chosen else "", keep_place=False)
        lost = [
            Lost((move.id, side), move, side, miss)
            for move in moves
            for side, miss in enumerate(move.misses)
            if miss
        ]
        judged = any(move.grade is not None for move in moves)
        self.lost.label(f"Relevant, and missed in the top {TOP}")
        self.lost.show(lost, "None." if judged else "Nothing here is judged.", keep_place=False)

    def on_line_list_chosen(self, event: LineList.Chosen) -> None:
        if (found := self.comparison) is None:
            return
        side, message_id = 1, None
        if isinstance(source := event.source, Ranking):
            side, message_id = source.side, source.items[event.index].id
        elif isinstance(source, LostList):
            message_id, side = source.items[event.index].key
        runs, topics = found.runs[:: 1 - 2 * side], [each.topic for each in self.topics.items]
        index = self.topics.cursor or 0
        self.app.push_screen(TopicScreen(runs, found.qrels, topics, index, message_id))

    @job(exclusive=True)
    async def action_pick(self, side: int) -> None:
        runs = await self.app.thread(list_runs, self.app.library.store)
        choices = [
            Choice(
                f"{run.id} {run.created[5:16]}",
                f"{run.collection}: {run.name}  {run.notes}",
                partial(self._choose, side, run.id, runs),
            )
            for run in runs
        ]
        self.app.push_screen(Picker(f"Run {SIDES[side]}", choices, _TOO_FEW))

    @job(exclusive=True)
    async def _choose(self, side: int, run_id: int, others: Sequence[RunInfo]) -> None:
        """If the other run does not go with this one, the newest that does takes its place."""
        store = self.app.library.store
        kept = [self.comparison.runs[1 - side].info] if self.comparison else []
        chosen = await self.app.thread(StoredRun.find, store, run_id)
        if (partner := await self.app.thread(partner_of, chosen, [*kept, *others])) is None:
            raise NotFoundError(f"No other run shares topics with {chosen.info.name}.")
        self.compare(*(run_id, partner.info.id)[:: 1 - 2 * side])

    def action_swap(self) -> None:
        if self.comparison:
            self.compare(*(run.info.id for run in reversed(self.comparison.runs)))

    def action_measure(self) -> None:
        self.pick_measure(self._measure_by, (DISAGREEMENT, f"How far the top {TOP} disagree"))

    def _measure_by(self, measure: str) -> None:
        self._measure = measure
        self.compare()

    @job()
    async def action_export(self) -> None:
        if self.comparison and (chosen := self.topics.selected):
            topic = None if self.topics.has_focus else chosen.topic
            export = partial(export_comparison, self.comparison, self._measure, topic=topic)
            title = f"Export topic {topic}" if topic else "Export the comparison"
            await export_as(self.app, title, "comparison", export)
