"""What commands share: results on stdout; notes, progress and questions on stderr."""

import io
import json
import os
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import click

from retrievegpt.data.errors import InputError
from retrievegpt.engine.progress import Progress
from retrievegpt.tui.plain import one_line, visible

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
ID = click.IntRange(1, 2**63 - 1)
_LOG_SECONDS = 5

collection_option = click.option(
    "-c", "--collection", "name", metavar="NAME", help="The collection; by default the newest."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
yes_option = click.option("-y", "--yes", is_flag=True, help="Answer yes to the confirmation.")
spelling_option = click.option(
    "--spelling/--no-spelling", default=True, help="Match other spellings and endings of a word."
)
output_option = click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    help="The file to write; by default standard output.",
)


def say(text: str = "") -> None:
    click.echo(visible(text))


def note(text: str) -> None:
    click.echo(visible(text), err=True)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, allow_nan=False))


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Aligned columns. Put free text last: terminals disagree on the width of Bengali script."""
    cells = [list(headers), *([one_line(str(cell)) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for index, row in enumerate(cells):
        line = "  ".join(map(str.ljust, row, widths)).rstrip()
        click.secho(line, bold=index == 0)


def confirm(question: str, yes: bool) -> None:
    """Return only if the user agrees."""
    if yes:
        return
    try:
        agreed = click.confirm(visible(question), err=True)
    except click.Abort:
        agreed = False
        click.echo(err=True)
    if not agreed:
        raise InputError("Not confirmed, so nothing was done. --yes answers the question.")


@contextmanager
def output_file(path: Path | None) -> Iterator[TextIO]:
    """Standard output, or a file that replaces any old one only once it is whole."""
    if path is None or str(path) == "-":
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")
        yield sys.stdout
        return
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {path.parent}.")
    special = path.exists() and not path.is_file()
    draft = path if special else path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with draft.open("w", encoding="utf-8", newline="") as file:
            yield file
        if not special:
            draft.replace(path.resolve())
    finally:
        if not special:
            draft.unlink(missing_ok=True)


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """A bar with an estimate on a terminal; elsewhere a line every few seconds."""
    if not sys.stderr.isatty():
        yield _progress_lines()
        return
    from rich import progress as bars
    from rich.console import Console

    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(text_format_no_percentage="{task.completed:,.0f}"),
        bars.TimeRemainingColumn(),
    )
    with bars.Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as display:

        def report(stage: str, done: int, total: int | None) -> None:
            if not display.tasks or display.tasks[0].description != stage:
                for task in display.task_ids:
                    display.remove_task(task)
                display.add_task(stage, total=total)
            display.update(display.task_ids[0], completed=done, total=total)

        yield report


def _progress_lines() -> Progress:
    started: dict[str, tuple[float, int]] = {}
    logged = time.monotonic()

    def report(stage: str, done: int, total: int | None) -> None:
        nonlocal logged
        now = time.monotonic()
        since, first = started.setdefault(stage, (now, done))
        if now - logged > _LOG_SECONDS and done > first:
            logged = now
            left = (now - since) / (done - first) * ((total or done) - done)
            note(f"{stage}: {done:,}" + (f" of {total:,}, {left:.0f} s left" if total else ""))

    return report
