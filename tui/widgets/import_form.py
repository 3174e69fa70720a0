"""Importing from the Library tab: the path, the options that settle ambiguities, and the report."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widget import Widget
from textual.widgets import Button, Checkbox, Input, Label, Select

from retrievegpt.data.errors import InputError
from retrievegpt.data.readers.options import DATE_ORDERS, DUPLICATE_RULES, ReadOptions
from retrievegpt.tui.faults import FAULTS, describe_fault
from retrievegpt.tui.jobs import job
from retrievegpt.tui.plain import visible
from retrievegpt.tui.screens.dialogs import Confirm
from retrievegpt.tui.tracking import Stopped, Tracker
from retrievegpt.tui.widgets.lines import TextPane
from retrievegpt.tui.widgets.text_box import PathCompleter, TextBox, typed_path
from retrievegpt.tui.wording import describe_layout

if TYPE_CHECKING:
    from retrievegpt.tui.app import RetrieveGPT

_FORMATS = (
    "WhatsApp, Telegram, Messenger, Facebook, Reddit and YouTube exports; CSV, TSV and XLSX "
    "sheets; JSON Lines; TREC, BEIR and MS MARCO collections. The format is worked out for you, "
    "and the options are needed only if the report asks for one."
)


def _select(values: Sequence[str], prompt: str) -> Select[str]:
    return Select.from_values(values, prompt=prompt, compact=True)


class ImportForm(Vertical):
    app: "RetrieveGPT"

    def __init__(self) -> None:
        super().__init__()
        where = "A file, folder or zip; Tab completes"
        self.path = TextBox(placeholder=where, suggester=PathCompleter(), compact=True)
        self.collection = TextBox(placeholder="New or existing", compact=True)
        self.columns = TextBox(placeholder="text=Comment; author=Name", compact=True)
        self.encoding = TextBox(placeholder="detect", compact=True, classes="short")
        self.date_order = _select(DATE_ORDERS, "detect")
        self.duplicates = _select(DUPLICATE_RULES, "ask")
        self.hdct = Checkbox("Weight with HDCT", True, compact=True)
        self.report = TextPane(id="report")
        self._tracker: Tracker | None = None

    def compose(self) -> ComposeResult:
        def row(*fields: tuple[str, Widget]) -> Horizontal:
            return Horizontal(*(part for name, field in fields for part in (Label(name), field)))

        with Vertical(id="fields") as fields:
            fields.border_title = "Import"
            yield row(("Path", self.path))
            yield row(("Collection", self.collection))
            yield row(("Column", self.columns), ("Encoding", self.encoding))
            yield row(("Date order", self.date_order), ("Duplicates", self.duplicates))
            with Horizontal():
                yield Label()
                yield self.hdct
                yield Button("Import", "primary", compact=True)
        yield self.report

    def on_mount(self) -> None:
        self._report("What can be imported", [_FORMATS])

    def on_input_changed(self, event: Input.Changed) -> None:
        if event.input is self.path:
            self.collection.placeholder = visible(_name_for(event.value)) or "New or existing"

    def on_input_submitted(self) -> None:
        self._import()

    def on_button_pressed(self) -> None:
        self._import()

    def stop(self) -> bool:
        """Whether there was an import to stop."""
        if self._tracker:
            self._tracker.stopped = True
        return bool(self._tracker)

    def _report(self, title: str, lines: Sequence[str], failed: bool = False) -> None:
        self.report.label(title)
        self.report.set_class(failed, "-failed")
        self.report.show(lambda: [Text(visible(line)) for line in lines])

    def _options(self) -> ReadOptions:
        pairs = [pair.partition("=") for pair in self.columns.value.split(";") if pair.strip()]
        if not all(equals for _, equals, _ in pairs):
            raise InputError("Column takes FIELD=HEADER, as in text=Comment; author=Name.")
        return ReadOptions(
            {field.strip(): header.strip() for field, _, header in pairs},
            self.date_order.selection,
            self.encoding.value.strip() or None,
            self.duplicates.selection,
        )

    @job()
    async def _import(self) -> None:
        app, typed = self.app, self.path.value
        if self._tracker or not typed.strip():
            self.path.focus()
            return
        name = self.collection.value.strip() or _name_for(typed)
        if not self.collection.value.strip() and not await self._may_join(name):
            self.collection.focus()
            return
        tracker = self._tracker = Tracker("Reading messages")

        def read(path: Path, options: ReadOptions, hdct: bool) -> list[str]:
            def progress(stage: str, done: int, total: int | None) -> None:
                # Once the messages are stored there is nothing left to take back.
                tracker.stopped &= stage != "Indexing"
                tracker(stage, done, total)

            report = app.library.import_files([path], name, options, hdct, progress)
            conversations = app.library.collection(name).lexical.conversations
            return [*report.lines(), describe_layout(conversations)]

        self._report("Importing", ["Escape stops it."])
        try:
            with app.tracking(tracker):
                lines = await app.thread(read, typed_path(typed), self._options(), self.hdct.value)
        except Stopped:
            self._report("Stopped", ["Nothing was changed."])
        except FAULTS as error:
            self._report("Not imported", [describe_fault(error)], failed=True)
        else:
            await app.open_collection(name)
            self._report("Imported", [*lines, "F2 searches it."])
            self._reset()
        finally:
            self._tracker = None

    async def _may_join(self, name: str) -> bool:
        """Unrelated files often share a name, and messages once added cannot be taken out."""
        app = self.app
        if all(info.name != name for info in await app.thread(app.library.collections)):
            return True
        question = f"There is already a collection named {name}. Add this file's messages to it?"
        return bool(await app.push_screen_wait(Confirm("Import", question, "Add")))

    def _reset(self) -> None:
        """What settled this file's ambiguities must not decide the next one's."""
        for field in (self.path, self.columns, self.encoding, self.date_order, self.duplicates):
            field.clear()
        self.collection.clear()


def _name_for(typed: str) -> str:
    """The collection's name, unless the user gives one."""
    return typed_path(typed).name.removesuffix(".gz").rsplit(".", 1)[0][:60].strip()
