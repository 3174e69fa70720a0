"""The top line: the open collection, and the tabs."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from textual.content import Content
from textual.style import Style
from textual.widget import Widget

from retrievegpt.tui.plain import one_line

if TYPE_CHECKING:
    from retrievegpt.tui.app import RetrieveGPT

_ROOM_FOR_NOTE = 40


class TitleBar(Widget):
    app: "RetrieveGPT"
    ALLOW_SELECT = False

    def __init__(self, tabs: Mapping[str, str]) -> None:
        super().__init__()
        self._tabs = tabs
        self.auto_links = False

    def on_mount(self) -> None:
        self.watch(self.app, "info", self._changed)

    def _changed(self) -> None:
        self.refresh()

    def render(self) -> Content:
        tabs = Content("").join(self._tab(name, key) for name, key in self._tabs.items())
        name = Content.styled(" RetrieveGPT  ", "bold $text-primary")
        room = max(self.size.width - tabs.cell_length - name.cell_length - 1, 1)
        collection = Content()
        if info := self.app.info:
            size = f", {info.size:,} message{'s' * (info.size != 1)}"
            if len(info.name) + len(size) > room:
                size = f", {info.size:,}"
            collection += one_line(info.name, max(room - len(size), 8)) + size
            if room - collection.cell_length > _ROOM_FOR_NOTE:
                collection += Content.styled(f"  {one_line(info.note)}", "dim")
        return name + collection.truncate(room, ellipsis=True, pad=True) + " " + tabs

    def _tab(self, name: str, key: str) -> Content:
        label = Content.assemble((f" {key.upper()} ", "dim"), f"{name.title()} ")
        if name == self.app.current_mode:
            label = Content.styled(label.plain, "bold reverse $text-primary")
        return label.stylize(Style.from_meta({"@click": f"app.tab('{name}')"}))
