"""Asking where to save something, and saving it."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from retrievegpt.data.errors import InputError
from retrievegpt.engine.workbench.exports import Format, format_of
from retrievegpt.tui.cli.console import output_file
from retrievegpt.tui.screens.dialogs import Ask, Confirm
from retrievegpt.tui.widgets.text_box import PathCompleter, typed_path

if TYPE_CHECKING:
    from retrievegpt.tui.app import RetrieveGPT


async def save_as(
    app: "RetrieveGPT", title: str, hint: str, name: str, write: Callable[[Path, TextIO], object]
) -> None:
    """`write` runs in a thread. An existing file is replaced only if the user agrees."""
    typed = await app.push_screen_wait(Ask(title, hint, name, PathCompleter()))
    if not typed:
        return
    path = typed_path(typed).absolute()
    if path.is_dir():
        path /= name
    question = Confirm(title, f"{path} is already there. Replace it?", "Replace")
    if path.exists() and not await app.push_screen_wait(question):
        return

    def save() -> None:
        with output_file(path) as file:
            write(path, file)

    await app.write(save)
    app.say(f"Saved {path}")


async def export_as(
    app: "RetrieveGPT", title: str, stem: str, export: Callable[[Format], str]
) -> None:
    """Save as Markdown, CSV or JSON, by the ending of the name that the user gives."""

    def write(path: Path, file: TextIO) -> None:
        if (form := format_of(path)) is None:
            raise InputError(f"End the name {path.name} in .md, .csv or .json.")
        file.write(export(form))

    hint = "End the name in .md for Markdown, .csv or .json."
    await save_as(app, title, hint, f"{stem}.md", write)
