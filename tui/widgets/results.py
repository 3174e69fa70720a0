"""Any `SearchResult`, live, stored or from a run: the three lists, the thread and the message."""

from collections.abc import Container, Mapping
from functools import partial
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.message import Message

from retrievegpt.data.store.exchanges import get_exchange
from retrievegpt.engine.result import SearchResult
from retrievegpt.engine.workbench.judgments import Judgments
from retrievegpt.tui.faults import FAULTS
from retrievegpt.tui.jobs import job, report_fault
from retrievegpt.tui.plain import visible
from retrievegpt.tui.screens.dialogs import Reader
from retrievegpt.tui.widgets.exchange import exchange_paragraphs
from retrievegpt.tui.widgets.lines import LineList
from retrievegpt.tui.widgets.linked import LinkedPanes
from retrievegpt.tui.widgets.shown import Shown


class ResultsView(LinkedPanes):
    """Call `show`, and perhaps `select`. Copying, judging and the prompt viewer are its own."""

    BINDING_GROUP_TITLE = "In the results"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "read", "Read", tooltip="Read the message in full", priority=True),
        Binding("y", "judge(1)", "Relevant", tooltip="Judge the message relevant, or clear that"),
        Binding("n", "judge(0)", "Not", tooltip="Judge the message not relevant, or clear that"),
        Binding("u", "undo", tooltip="Undo the last judgment for this question"),
        Binding("e", "export", tooltip="Export the thread"),
        Binding("c", "copy", "Copy", tooltip="Copy the message"),
        Binding("p", "prompt", tooltip="Show GPT's prompt and reply"),
        Binding("z", "zoom", "Zoom", tooltip="Fill the screen with this pane, or go back"),
        Binding("right_square_bracket", "thread(1)", key_display="]", tooltip="Next thread"),
        Binding("left_square_bracket", "thread(-1)", key_display="[", tooltip="Previous thread"),
    ]
    HELP = """
    BM25 ranks by the question's words, and HDCT by learned weights for them. ▲ and ▼ are places \
gained or lost against BM25's list; "new" is not in it. Answers is the final order, by the \
probability that a message answers the question. After ‹ is the post that it replies to.

    In the thread, Local is the built-in judge's score and GPT the model's own. Paper is the \
judge's score, plus 0.2 after a relevant message if it is at least 0.3; ✓ is above 0.5. Chain is \
the fitted model's probability; ✓ is on its likeliest run of answers, the Viterbi path. A dash \
is no score. ● is judged relevant, and ○ not relevant.
    """

    class Judged(Message):
        """The user's judgments for the result's query have changed."""

    def show(
        self,
        result: SearchResult,
        collection_id: int,
        marks: Mapping[str, int] | None = None,
        keep_place: bool = False,
        awaited: Container[int] = (),
    ) -> None:
        """`marks` are qrels by message id; the user's own judgments are laid over them.

        The best answer is selected, unless `keep_place` is set and the selected one is still there.
        """
        self._judgments = Judgments(self.app.library.store, collection_id)
        self._qrels, self.thread.awaited = marks or {}, awaited
        self._repaint(result, keep_place)

    def _repaint(self, result: SearchResult, keep_place: bool) -> None:
        marks = dict(self._qrels)
        try:
            marks |= self._judgments.grades(result.query)
        except FAULTS as error:
            report_fault(self, error)
        self.put(Shown(result, marks), keep_place)

    def on_line_list_chosen(self, event: LineList.Chosen) -> None:
        event.stop()
        self.action_read()

    def action_read(self) -> None:
        if self.shown and (row := self.row) is not None:
            title = f"{self.shown.unit}: {self.shown.opening(row, 200)}"
            self.app.push_screen(Reader(title, self.detail.paragraphs()))

    def action_copy(self) -> None:
        if self.shown and (row := self.row) is not None:
            self.app.copy_to_clipboard(visible(self.shown.result.message(row).full_text))
            self.app.say("Copied the message.")

    @job()
    async def action_judge(self, grade: int) -> None:
        if self.shown is None or (row := self.row) is None:
            return
        judgments, result = self._judgments, self.shown.result
        query, message_id = result.query, result.message(row).id

        self.moved = True

        def toggle() -> None:
            same = judgments.grades(query).get(message_id) == grade
            judgments.set(query, message_id, None if same else grade)

        await self.app.write(toggle)
        self._judged()

    @job()
    async def action_undo(self) -> None:
        if self.shown is None:
            return
        if await self.app.write(self._judgments.undo, self.shown.result.query):
            self._judged()
        else:
            self.app.say("There is no judgment to undo for this question.")

    def _judged(self) -> None:
        if self.shown:
            self._repaint(self.shown.result, keep_place=True)
            self.post_message(self.Judged())

    @job(exclusive=True)
    async def action_export(self) -> None:
        from retrievegpt.engine.workbench.exports import export_thread
        from retrievegpt.tui.saving import export_as

        if self.shown and (row := self.row) is not None:
            export = partial(export_thread, self.shown.result, row)
            await export_as(self.app, "Export the thread", "thread", export)

    @job(exclusive=True)
    async def action_prompt(self) -> None:
        if self.shown is None or (row := self.row) is None:
            return
        if not (exchange_id := int(self.shown.result.scores.exchanges[row])):
            self.app.say("GPT has not been asked about this message.")
            return
        exchange = await self.app.thread(get_exchange, self.app.library.store, exchange_id)
        paragraphs = exchange_paragraphs(exchange, self.app.inks)
        self.app.push_screen(Reader("GPT's prompt and reply", paragraphs))
