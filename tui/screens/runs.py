"""The Runs tab: every stored run and session."""

from functools import partial
from typing import ClassVar

from textual.binding import Binding

from retrievegpt.data.errors import InputError
from retrievegpt.data.store import runs, sessions
from retrievegpt.data.store.runs import RunInfo
from retrievegpt.engine.ranking.scores import Ranker
from retrievegpt.engine.workbench.stored import StoredRun
from retrievegpt.engine.workbench.what_if import WhatIf
from retrievegpt.tui.jobs import job
from retrievegpt.tui.screens import runs_files
from retrievegpt.tui.screens.dialogs import Ask, Choice, Confirm, Picker
from retrievegpt.tui.screens.run_parts import ListScreen
from retrievegpt.tui.screens.run_topics import RunScreen
from retrievegpt.tui.screens.runs_list import Stored, StoredList, about, everything
from retrievegpt.tui.screens.what_if import WhatIfScreen


class RunsScreen(ListScreen[Stored]):
    list: StoredList
    BINDINGS: ClassVar = [Binding("escape", "back", tooltip="Stop the run; clear the box")]
    HELP = """
    A run is one ranker's results for a file of topics; a session is searches that you submitted. \
Both show what was stored, and need no network, key or encoder. MAP is on the qrels that the run \
was given. Runs with GPT are made on the command line, which shows their cost first.
    """

    def __init__(self) -> None:
        super().__init__(StoredList(), "Find by name, note, ranker, collection or question")
        self.list.label("Runs and sessions")
        self.when_empty = "Nothing is stored yet. n makes a run, and i imports one."

    def on_screen_resume(self) -> None:
        self.reload()

    @job(exclusive=True)
    async def reload(self, keep_place: bool = True) -> None:
        self.items = await self.app.thread(everything, self.app.library.store)
        self.narrow(keep_place)

    def words_of(self, item: Stored) -> str:
        return item.words

    def describe(self) -> None:
        item, app = self.list.selected, self.app
        self.detail.label(f"{item.key.capitalize()}: {item.title}" if item else "")
        self.detail.show(lambda: about(app.library.store, item, app.inks) if item else ())

    def _run(self) -> StoredRun:
        item = self.list.selected
        if item is None or not isinstance(item.info, RunInfo):
            raise InputError("Select a run first. n makes one.")
        return StoredRun(self.app.library.store, item.info)

    def on_line_list_chosen(self) -> None:
        if (item := self.list.selected) is None:
            return
        if isinstance(item.info, RunInfo):
            self.app.push_screen(RunScreen(self._run()))
        elif len(item.searches) == 1:
            self.app.open_session(item.info.id)
        else:
            opening = partial(partial, self.app.open_session, item.info.id)
            choices = [Choice(s.created[:16], s.query, opening(s.id)) for s in item.searches]
            self.app.push_screen(Picker(item.title, choices, ""))

    def action_back(self) -> None:
        if not self.leave_box():
            self.workers.cancel_group(self, "_add")
            self.list.marked = None
            self.list.refresh()

    @job()
    async def action_compare(self) -> None:
        chosen, first = self._run().info, self.list.marked
        self.list.marked = None if first else chosen
        self.list.refresh()
        if first is None:
            self.app.say(f"Now press c on the run to compare with {chosen.name}.")
        elif first.id != chosen.id:
            (await self.app.show_tab("compare")).compare(first.id, chosen.id)

    @job(exclusive=True)
    async def action_what_if(self) -> None:
        run = self._run()
        collection = self.app.library.collection_by_id(run.info.collection_id)
        self.app.push_screen(WhatIfScreen(await self.app.thread(WhatIf, collection, run)))

    @job()
    async def action_edit(self, field: str) -> None:
        if (item := self.list.selected) is None:
            return
        info, app = item.info, self.app
        ask = Ask(f"{item.key.capitalize()}: {item.title}", f"Its {field}:", getattr(info, field))
        if (typed := await app.push_screen_wait(ask)) is not None:
            change = runs.describe_run if isinstance(info, RunInfo) else sessions.describe_session
            name, notes = (typed, info.notes) if field == "name" else (info.name, typed)
            await app.write(change, app.library.store, info.id, name, notes)
            self.reload()

    @job()
    async def action_delete(self) -> None:
        if (item := self.list.selected) is None:
            return
        app, title = self.app, item.title[:200]
        question = f"Delete {item.key}, {title}, for good? Judgments and paid GPT scores are kept."
        if await app.push_screen_wait(Confirm(f"Delete {item.key}", question, "Delete")):
            delete = runs.delete_run if isinstance(item.info, RunInfo) else sessions.delete_session
            await app.write(delete, app.library.store, item.info.id)
            self.list.marked = None
            self.reload()

    def action_new(self) -> None:
        self.app.push_screen(runs_files.ranker_picker(self._add))

    def action_import(self) -> None:
        self._add(None)

    @job()
    async def _add(self, ranker: Ranker | None) -> None:
        adding = runs_files.make(self.app, ranker) if ranker else runs_files.take_in(self.app)
        if run := await adding:
            self.app.say(f"Stored run {run.info.id}, {run.info.name}.")
            self.reload(keep_place=False)

    @job()
    async def action_qrels(self) -> None:
        await runs_files.attach_qrels(self.app, self._run())
        self.reload()

    @job()
    async def action_export(self) -> None:
        if item := self.list.selected:
            await runs_files.export(self.app, item.info)

    @job()
    async def action_judgments(self) -> None:
        item = self.list.selected
        await runs_files.export_judgments(
            self.app, item.info.collection_id if item else self.app.collection.id
        )
