"""What if: the paper's rule with other numbers, on a run's stored scores."""

from collections.abc import Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal

from retrievegpt.data.errors import InputError
from retrievegpt.engine.ranking.paper import PaperRule
from retrievegpt.engine.workbench.measures import LABELS, Evaluation
from retrievegpt.engine.workbench.tables import cell_text
from retrievegpt.engine.workbench.what_if import WhatIf, checked, name_for
from retrievegpt.tui.jobs import job
from retrievegpt.tui.plain import one_line
from retrievegpt.tui.screens.dialogs import Ask
from retrievegpt.tui.screens.run_parts import Headline
from retrievegpt.tui.screens.run_result import TopicPages
from retrievegpt.tui.themes import Inks
from retrievegpt.tui.tracking import Tracker
from retrievegpt.tui.widgets.lines import Line, LineList

_MEANINGS = {
    "floor": "the least score that earns the bonus",
    "bonus": "added after a relevant message",
    "cutoff": "relevant is above this",
}
_SLIDER_CELLS = 10
_SHOWN = (
    "map",
    "ndcg",
    "P_10",
    "verdict_f1",
    "verdict_precision",
    "verdict_recall",
    "P_5",
    "ndcg_cut_10",
    "recip_rank",
)


class RuleList(LineList):
    BINDING_GROUP_TITLE = "In the rule"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right,plus", "screen.step(0.05)", "Change", key_display="← →", tooltip="By 0.05"),
        Binding("left,minus", "screen.step(-0.05)", show=False),
        Binding("shift+right", "screen.step(0.01)", key_display="shift+← →", tooltip="By 0.01"),
        Binding("shift+left", "screen.step(-0.01)", show=False),
        Binding("enter", "choose", "Type", tooltip="Type the number"),
        Binding("r", "screen.reset", "Reset", tooltip="Go back to the run's own numbers"),
    ]
    rule = PaperRule()

    def paint(self, index: int) -> Line:
        inks, name, value = self.app.inks, PaperRule._fields[index], self.rule[index]
        knob = round(value * _SLIDER_CELLS)
        line = [inks.plain(f"{name:<7}"), inks.strong(f"{value:<5.3g}")]
        line += [inks.primary("━" * knob + "●"), inks.faint("─" * (_SLIDER_CELLS - knob))]
        return [*line, inks.muted(f" {_MEANINGS[name]}" if self.width > 60 else "")]


class WhatIfScreen(TopicPages):
    AUTO_FOCUS = "RuleList"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+s", "keep", "Keep", tooltip="Keep the result as a new run"),
    ]
    HELP = """
    The paper's rule adds the bonus to a judge's score of at least the floor when the message \
before is relevant, that is, above the cutoff. Everything here is worked out from the run's \
stored scores: GPT is not asked. Numbers that you tune on these topics will look better on them \
than on others.
    """

    def __init__(self, trial: WhatIf) -> None:
        super().__init__(trial.run, trial.qrels, list(trial.run.topics), 0)
        self.trial, self.numbers, self.figures = trial, RuleList(), Headline()
        self.numbers.rule = trial.rule
        self.measured: dict[PaperRule, Evaluation] = {}

    def compose_body(self) -> ComposeResult:
        yield Horizontal(self.numbers, self.figures, id="trial")
        yield from (self.heading, self.view)

    def on_mount(self) -> None:
        self.numbers.label("What if")
        self.numbers.fill(len(PaperRule._fields))
        self.numbers.point_at(0)
        self.load(measure=True)

    @job(exclusive=True)
    async def load(self, keep_place: bool = False, measure: bool = False) -> None:
        result = await self.app.thread(self.trial.result, self.topic, self.numbers.rule)
        self.present(result, keep_place)
        if measure:
            self._measure()

    def on_results_view_judged(self) -> None:
        self.measured = {}
        self._measure()

    @job(exclusive=True)
    async def _measure(self) -> None:
        labels, known = await self.app.thread(self.trial.labels), self.measured
        if not labels:
            note = "No qrels to measure by. y and n judge a message."
            self.figures.say(lambda inks: [[], [inks.muted(note)]])
            return
        rules = self.trial.rule, self.numbers.rule
        for rule in rules:
            if rule not in known:
                self.figures.say(
                    lambda inks: self._figures([known.get(r) for r in rules], "", inks)
                )
                with self.app.tracking(Tracker("Measuring")) as tracker:
                    known[rule] = await self.app.thread(self.trial.evaluate, labels, rule, tracker)
        source = f"The rule on {self.qrels.describe(labels)}; F1, P, R are its verdict's"
        self.figures.say(lambda inks: self._figures([known[r] for r in rules], source, inks))

    def _figures(self, found: Sequence[Evaluation | None], source: str, inks: Inks) -> list[Line]:
        shown = _SHOWN[: max((self.figures.width - 6) // 8, 1)]
        lines = [[inks.muted(name.ljust(5))] for name in ("", "was", "now", "")]
        for name in shown:
            label = LABELS[name].removeprefix("Verdict ")
            was, now = (each.overall[name] if each else None for each in found)
            change = 0.0 if was is None or now is None else round(now - was, 4)
            moved = inks.good if change > 0 else inks.bad
            lines[0].append(inks.muted(f"{label:>8}"))
            lines[1].append(inks.muted(f"{'…' if was is None else cell_text(was):>8}"))
            lines[2].append(inks.strong(f"{'…' if now is None else cell_text(now):>8}"))
            lines[3].append(moved(f"{change:>+8.4f}" if change else " " * 8))
        return [*lines, [inks.faint(one_line(source))]]

    def _try(self, rule: PaperRule) -> None:
        self.numbers.rule = checked(rule)
        self.numbers.refresh()
        self.load(keep_place=True, measure=True)

    def _with(self, value: float) -> PaperRule:
        return self.numbers.rule._replace(**{PaperRule._fields[self.numbers.cursor or 0]: value})

    def action_step(self, change: float) -> None:
        value = self.numbers.rule[self.numbers.cursor or 0] + change
        self._try(self._with(min(max(round(value, 6), 0.0), 1.0)))

    def action_reset(self) -> None:
        self._try(self.trial.rule)

    def on_line_list_chosen(self, event: LineList.Chosen) -> None:
        self._type(PaperRule._fields[event.index])

    @job()
    async def _type(self, name: str) -> None:
        now = f"{getattr(self.numbers.rule, name):g}"
        ask = Ask(name.capitalize(), f"From 0 to 1: {_MEANINGS[name]}.", now)
        if typed := await self.app.push_screen_wait(ask):
            try:
                value = float(typed.replace(",", "."))
            except ValueError:
                raise InputError(f"The {name} is a number from 0 to 1, such as {now}.") from None
            self._try(self._with(value))

    @job()
    async def action_keep(self) -> None:
        rule = self.numbers.rule
        if name := await self.app.push_screen_wait(
            Ask("Keep as a run", "Its name:", name_for(rule))
        ):
            with self.app.tracking(Tracker("Keeping the run")) as tracker:
                kept = await self.app.thread(self.trial.keep, rule, name, tracker)
            self.app.say(f"Stored run {kept.info.id}, {name}.")
