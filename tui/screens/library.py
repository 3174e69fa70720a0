"""The Library tab: the collections, and the form that imports more."""

from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar, TextIO

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from retrievegpt.data.importing import write_messages
from retrievegpt.data.store.collections import CollectionInfo, scan_messages
from retrievegpt.tui.jobs import job
from retrievegpt.tui.plain import one_line
from retrievegpt.tui.saving import save_as
from retrievegpt.tui.screens.base import TabScreen
from retrievegpt.tui.screens.dialogs import Ask, Confirm
from retrievegpt.tui.widgets.import_form import ImportForm
from retrievegpt.tui.widgets.lines import Line, LineList
from retrievegpt.tui.wording import deletion_question


class CollectionList(LineList):
    HEADED = True
    BINDING_GROUP_TITLE = "In the collections"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "choose", "Open", tooltip="Search this collection"),
        Binding("i", "screen.import", "Import", tooltip="Import files"),
        Binding("r", "screen.rename", "Rename", tooltip="Rename the collection"),
        Binding("e", "screen.export", "Export", tooltip="Export its messages as JSON Lines"),
        Binding("d,delete", "screen.delete", "Delete", tooltip="Delete the collection"),
    ]

    collections: Sequence[CollectionInfo] = ()
    _opened: int | None = None

    def show(self, collections: list[CollectionInfo]) -> None:
        """The cursor stays on its collection, unless another has been opened."""
        opened, ids = self.app.collection.id, [info.id for info in collections]
        wanted = self.selected.id if self.selected and opened == self._opened else opened
        self.collections, self._opened = collections, opened
        self.fill(len(collections))
        self.point_at(next((ids.index(each) for each in (wanted, opened) if each in ids), None))

    @property
    def selected(self) -> CollectionInfo | None:
        return None if self.cursor is None else self.collections[self.cursor]

    def heading(self) -> Line:
        return [self.app.inks.muted(f"{'Messages':>15}  {'Created':<10}  Name")]

    def paint(self, index: int) -> Line:
        inks, info = self.app.inks, self.collections[index]
        return [
            inks.good("open " if info.id == self.app.collection.id else "     "),
            inks.primary(f"{info.size:>10,}  "),
            inks.muted(f"{info.created[:10]}  "),
            inks.strong(one_line(info.name)),
            inks.muted(f"  {one_line(info.note)}{'no HDCT weights' * info.lexical_only}"),
        ]


class LibraryScreen(TabScreen):
    AUTO_FOCUS = "CollectionList"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "back", "Back", tooltip="Stop the import; go back to the collections"),
    ]
    HELP = """
    Import reads chat exports, comment sheets and test collections from a file, a folder or a \
zip, and works out the format. A later export of the same chat adds only its new messages. An \
import that fails or is stopped changes nothing.
    """

    def __init__(self) -> None:
        super().__init__()
        self.list, self.form = CollectionList(), ImportForm()
        self.list.label("Collections")

    def compose_body(self) -> ComposeResult:
        yield self.list
        yield self.form

    def on_mount(self) -> None:
        self.watch(self.app, "info", self.on_screen_resume, init=False)

    def on_screen_resume(self) -> None:
        self._reload()

    @job(exclusive=True)
    async def _reload(self) -> None:
        self.list.show(await self.app.thread(self.app.library.collections))

    def on_line_list_chosen(self, event: LineList.Chosen) -> None:
        self._open(self.list.collections[event.index].name)

    @job(exclusive=True)
    async def _open(self, name: str) -> None:
        await self.app.open_collection(name)
        self.app.action_tab("search")

    def action_import(self) -> None:
        self.form.path.focus()

    def action_back(self) -> None:
        if not self.form.stop():
            self.list.focus()

    @job()
    async def action_rename(self) -> None:
        app, info = self.app, self.list.selected
        if info is None:
            return
        name = await app.push_screen_wait(Ask(f"Rename {info.name}", "The new name:", info.name))
        if name and name != info.name:
            await app.write(app.library.rename, info.name, name)
            app.info = await app.thread(lambda: app.collection.info)

    @job()
    async def action_export(self) -> None:
        if (info := self.list.selected) is None:
            return

        def write(path: Path, file: TextIO) -> None:
            write_messages(scan_messages(self.app.library.store, info.id), file)

        hint = "The messages as JSON Lines, which import as they are now."
        name = f"{info.name.replace('/', '-')}.jsonl"
        await save_as(self.app, f"Export {info.name}", hint, name, write)

    @job()
    async def action_delete(self) -> None:
        app, info = self.app, self.list.selected
        if info is None:
            return
        question = deletion_question(info)
        if not await app.push_screen_wait(Confirm(f"Delete {info.name}", question, "Delete")):
            return
        was_open = info.id == app.collection.id
        if was_open:
            await app.weigher.rest()
        await app.write(app.library.delete, info.name)
        app.say(f"Deleted {info.name}.")
        if was_open:
            await app.open_collection(None)
        self._reload()
