"""A line above the footer, there while a long job runs."""

from typing import TYPE_CHECKING

from textual.content import Content
from textual.widget import Widget

from retrievegpt.tui.tracking import Tracker

if TYPE_CHECKING:
    from retrievegpt.tui.app import RetrieveGPT

_CELLS = 24


class JobBar(Widget):
    app: "RetrieveGPT"

    def on_mount(self) -> None:
        self._timer = self.set_interval(0.25, self.refresh, pause=True)
        self.watch(self.app, "trackers", self._follow)

    def _follow(self, trackers: tuple[Tracker, ...]) -> None:
        self.display = bool(trackers)
        self._timer.resume() if trackers else self._timer.pause()

    def render(self) -> Content:
        if not self.app.trackers:
            return Content()
        step = self.app.trackers[-1].step
        filled = min(_CELLS * step.done // step.total, _CELLS) if step.total else 0
        return Content.assemble(
            ("━" * filled, "$accent"), ("─" * (_CELLS - filled), "dim"), f"  {step.describe()}"
        )
