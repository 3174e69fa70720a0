"""A one-line box that is safe to paste anything into, and completion for paths typed in it."""

import asyncio
import os
import shlex
from contextlib import suppress
from pathlib import Path

from textual import events
from textual.binding import Binding
from textual.suggester import Suggester
from textual.widgets import Input

from retrievegpt.tui.plain import one_line, visible

_EDITS = {binding.key: binding.action for binding in Binding.make_bindings(Input.BINDINGS)}


class TextBox(Input):
    def validate_value(self, value: str) -> str:
        return visible(value).replace("\n", " ")

    def on_paste(self, event: events.Paste) -> None:
        """Input would keep only the first line of a pasted question."""
        event.text = one_line(event.text) if "\n" in event.text.replace("\r", "\n") else event.text

    async def on_key(self, event: events.Key) -> None:
        if event.key == "tab" and self.cursor_at_end and len(self._suggestion) > len(self.value):
            event.stop()
            event.prevent_default()
            self.action_cursor_right()
        # Left to its binding, a Backspace would act after the letters that arrive along with it.
        elif event.key in _EDITS and await self.app.run_action(_EDITS[event.key], self):
            event.stop()


def typed_path(typed: str) -> Path:
    """Also as terminals type a file that is dropped on them: quoted, or with its spaces escaped."""
    path = Path(os.path.expanduser(typed.strip()))  # noqa: PTH111 - Path's raises for ~nobody
    with suppress(ValueError):
        (unquoted,) = shlex.split(typed)
        if unquoted != typed.strip() and not path.exists() and os.sep == "/":
            return Path(os.path.expanduser(unquoted))  # noqa: PTH111
    return path


class PathCompleter(Suggester):
    def __init__(self) -> None:
        super().__init__(use_cache=False, case_sensitive=True)

    async def get_suggestion(self, value: str) -> str | None:
        return await asyncio.to_thread(_completed, value)


def _completed(typed: str) -> str | None:
    """As a shell does it: as far as the names that start so agree."""
    start = typed.rpartition(os.sep)[2]
    folder = typed.removesuffix(start)
    try:
        names = [
            entry.name + os.sep * entry.is_dir()
            for entry in os.scandir(typed_path(folder))
            if entry.name.startswith(start) and (start or not entry.name.startswith("."))
        ]
    except OSError:
        return None
    return visible(folder + os.path.commonprefix(names)) if names else None  # noqa: RUF071
