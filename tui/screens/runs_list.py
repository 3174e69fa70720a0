"""The list of every stored run and session, and what is said about the selected one."""

from typing import ClassVar, NamedTuple

from rich.text import Text
from textual.binding import Binding, BindingType

from retrievegpt.data.store import runs, sessions
from retrievegpt.data.store.database import Store
from retrievegpt.data.store.runs import RunInfo
from retrievegpt.data.store.sessions import SearchInfo, SessionInfo
from retrievegpt.engine.workbench.stored import StoredRun
from retrievegpt.engine.workbench.tables import cell_text
from retrievegpt.tui.plain import one_line
from retrievegpt.tui.screens.run_parts import Rows, fitted, measures_line
from retrievegpt.tui.themes import Inks
from retrievegpt.tui.widgets.lines import Line, as_text

_ROOM_FOR_MORE = 110
_SEARCHES_LISTED = 200


class Stored(NamedTuple):
    key: str
    """Such as `run 3` or `session 12`."""
    info: RunInfo | SessionInfo
    searches: tuple[SearchInfo, ...] = ()

    @property
    def title(self) -> str:
        info = self.info
        return info.name if isinstance(info, RunInfo) else info.name or info.first_query

    @property
    def kind(self) -> str:
        if isinstance(self.info, SessionInfo):
            return "session"
        return self.info.ranker + ", GPT" * (self.info.judge == "gpt")

    @property
    def words(self) -> str:
        info, queries = self.info, (search.query for search in self.searches)
        return " ".join(
            (self.key, self.kind, info.created, info.collection, info.name, info.notes, *queries)
        )


def everything(store: Store) -> list[Stored]:
    """Newest first."""
    found = [Stored(f"run {info.id}", info) for info in runs.list_runs(store)]
    found += [
        Stored(f"session {info.id}", info, tuple(sessions.list_searches(store, info.id)))
        for info in sessions.list_sessions(store)
    ]
    return sorted(found, key=lambda each: each.info.created, reverse=True)


class StoredList(Rows[Stored]):
    HEADED = True
    BINDING_GROUP_TITLE = "In the runs and sessions"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "choose", "Open", tooltip="Open its queries"),
        Binding("n", "screen.new", "New", tooltip="Make a run from a topics file"),
        Binding("c", "screen.compare", "Compare", tooltip="Compare two runs: press it on each"),
        Binding("w", "screen.what_if", "What if", tooltip="Try other numbers in the paper's rule"),
        Binding("r", "screen.edit('name')", "Name", tooltip="Rename it"),
        Binding("a", "screen.edit('notes')", tooltip="Annotate it"),
        Binding("l", "screen.qrels", tooltip="Load qrels for the run"),
        Binding("i", "screen.import", tooltip="Import a TREC run that was made elsewhere"),
        Binding("e", "screen.export", tooltip="Export the run or the session"),
        Binding("x", "screen.judgments", tooltip="Export your judgments as qrels and topics"),
        Binding("d,delete", "screen.delete", tooltip="Delete it"),
    ]
    marked: RunInfo | None = None
    """The first of two runs to compare."""

    def _cells(self, *cells: str) -> list[str]:
        number, made, collection, kind, size, mean = cells
        roomy = self.width >= _ROOM_FOR_MORE
        return [
            f"{number:>5}  ",
            f"{made:<{16 if roomy else 11}}  ",
            f"{fitted(collection, 20 if roomy else 10)}  ",
            f"{kind:<10} ",
            f"{size:>7}  ",
            f"{mean:>6}  ",
        ]

    def heading(self) -> Line:
        names = self._cells("#", "Made", "Collection", "Kind", "Queries", "MAP")
        return [self.app.inks.muted("".join(names) + "Name")]

    def paint(self, index: int) -> Line:
        inks, item = self.app.inks, self.items[index]
        info = item.info
        made = info.created[0 if self.width >= _ROOM_FOR_MORE else 5 : 16]
        if isinstance(info, RunInfo):
            size, mean, kind_ink = info.topics, cell_text(info.measures.get("map")), inks.plain
        else:
            size, mean, kind_ink = info.searches, "", inks.accent
        cells = self._cells(str(info.id), made, info.collection, item.kind, f"{size:,}", mean)
        order = inks.faint, inks.muted, inks.muted, kind_ink, inks.muted, inks.primary
        marked = isinstance(info, RunInfo) and self.marked and self.marked.id == info.id
        return [
            *(ink(cell) for ink, cell in zip(order, cells, strict=True)),
            inks.accent("◆ " if marked else ""),
            inks.strong(one_line(item.title, 200)),
            inks.muted(f"  {one_line(info.notes, 200)}"),
        ]


def about(store: Store, item: Stored, inks: Inks) -> list[Text]:
    info = item.info
    lines = [[inks.plain(one_line(info.notes, 2000))]] if info.notes else []
    if isinstance(info, RunInfo):
        if info.qrels:
            source = inks.muted(f"on {one_line(info.qrels)}")
            lines.append([*measures_line(info.measures, inks), source])
        else:
            lines.append([inks.muted("No qrels. l loads some; or judge its results with y and n.")])
        if info.failures:
            lines.append([inks.bad(f"GPT gave no score for {info.failures:,} of the messages.")])
        lines.append([])
        for name, value in StoredRun(store, info).setting_texts():
            lines[-1] += [inks.muted(f"{name} "), inks.plain(f"{one_line(value, 200)}  ")]
    for search in item.searches[:_SEARCHES_LISTED]:
        lines.append(
            [inks.muted(f"{search.created[5:16]}  "), inks.plain(one_line(search.query, 300))]
        )
    return list(map(as_text, lines))
