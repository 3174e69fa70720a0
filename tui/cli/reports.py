"""What the workbench's commands share: formats, qrels and tables of measures."""

from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any, cast

import click

from retrievegpt.data.errors import InputError
from retrievegpt.engine.workbench import scoreboard, tables
from retrievegpt.engine.workbench.exports import SUFFIXES, as_json
from retrievegpt.engine.workbench.judgments import NamedQrels
from retrievegpt.engine.workbench.measures import LABELS
from retrievegpt.tui.cli import console
from retrievegpt.tui.cli.gpt_options import Command
from retrievegpt.tui.plain import one_line, visible

TABLE_FORMATS = ("text", "csv", "json", "markdown", "latex")
_BY_SUFFIX = {".tex": "latex", **{suffix: form for form, suffix in SUFFIXES.items()}}

qrels_option = click.option(
    "--qrels", type=console.FILE, help="Judgments to measure by, and to mark in the app."
)
measure_option = click.option(
    "--measure",
    type=click.Choice(list(LABELS)),
    default="map",
    metavar="NAME",
    help=f"What wins and losses are counted on: {', '.join(LABELS)}. By default map.",
)


def format_options(*formats: str) -> Callable[[Command], Command]:
    """Adds `output`, and `form`: as asked, or as the output's name implies, or else the first."""
    about = f"By default what the output file's name ends in, or else {formats[0]}."
    choice = click.option("--format", "form", type=click.Choice(formats), help=about)

    def decorate(command: Command) -> Command:
        @wraps(command)
        def resolved(form: str | None, as_json: bool, output: Path | None, **rest: Any) -> None:
            if as_json and form not in (None, "json"):
                raise click.UsageError(f"Give --json or --format {form}, not both.")
            implied = _BY_SUFFIX.get(output.suffix.lower()) if output else None
            form = "json" if as_json else form or (implied if implied in formats else formats[0])
            command(form=form, output=output, **rest)

        return cast(Command, choice(console.json_option(console.output_option(resolved))))

    return decorate


def named_qrels(path: Path | None) -> NamedQrels | None:
    return NamedQrels.read(path) if path else None


def check_output(output: Path | None, *inputs: Path | None) -> None:
    """Before a long job: the file can be written, and is not one that the job reads."""
    if output is None or str(output) == "-":
        return
    if not output.parent.is_dir():
        raise InputError(f"Cannot write {output}: there is no folder {output.parent}.")
    if output.is_file() and any(path and output.samefile(path) for path in inputs):
        raise InputError(f"{output} is also an input, and would be lost. Name another file.")


def write(text: str, output: Path | None) -> None:
    with console.output_file(output) as file:
        on_screen = file.isatty()
        file.write(visible(text.replace("\r\n", "\n").lstrip("\ufeff")) if on_screen else text)


def as_text(headers: Sequence[str], rows: tables.Rows) -> str:
    cells = [headers, *([one_line(tables.cell_text(cell)) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "".join("  ".join(map(str.ljust, row, widths)).rstrip() + "\n" for row in cells)


def render_scoreboard(
    entries: Sequence[scoreboard.Entry], form: str, measure: str = "map", per_query: bool = False
) -> str:
    found = scoreboard.records(entries, measure, per_query)
    if form == "json":
        return as_json(found)
    renderers: dict[str, Callable[[Sequence[str], tables.Rows], str]] = {
        "text": as_text,
        "csv": tables.as_csv,
        "markdown": tables.as_markdown,
        "latex": tables.as_latex,
    }
    text = renderers[form](*scoreboard.table(found, labelled=form != "csv"))
    if len(entries) > 1 and form in ("text", "markdown"):
        tested = f"topics' {LABELS[measure]} against the first run, by a paired t-test"
        text += f"\nWins, ties, losses and p: {found[0]['num_q']:,} {tested}.\n"
    return text


def note_mismatches(entries: Sequence[scoreboard.Entry]) -> None:
    """Each sentence once, naming its runs unless it holds for them all."""
    for sentence in dict.fromkeys(line for entry in entries for line in entry.mismatches):
        names = [entry.name for entry in entries if sentence in entry.mismatches]
        console.note(sentence if len(names) == len(entries) else f"{', '.join(names)}: {sentence}")
