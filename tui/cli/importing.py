"""The `import` command."""

from pathlib import Path

import click

from retrievegpt.data.errors import EncoderError, InputError
from retrievegpt.data.readers.options import DATE_ORDERS, DUPLICATE_RULES, ReadOptions
from retrievegpt.engine import Library
from retrievegpt.tui.cli.console import note, progress_bars, say
from retrievegpt.tui.wording import describe_layout


@click.command("import")
@click.argument(
    "paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
@click.option("-c", "--collection", "name", metavar="NAME", required=True, help="New or existing.")
@click.option("--no-hdct", is_flag=True, help="Index the words only; leave the encoder idle.")
@click.option(
    "--column", "columns", metavar="FIELD=HEADER", multiple=True, help="As in text=Comment."
)
@click.option("--date-order", type=click.Choice(DATE_ORDERS), help="Of dates such as 01/02/24.")
@click.option("--encoding", metavar="NAME", help="Of the text, as in cp1252.")
@click.option(
    "--duplicates",
    type=click.Choice(DUPLICATE_RULES),
    help="Which to keep of different messages with one id.",
)
def import_(
    paths: tuple[Path, ...],
    name: str,
    no_hdct: bool,
    columns: tuple[str, ...],
    **options: str | None,
) -> None:
    """Add chat exports, comment sheets or test collections, in any supported format."""
    if not all("=" in column for column in columns):
        raise InputError("--column takes FIELD=HEADER, as in --column text=Comment.")
    headers = {field: header for field, _, header in (c.partition("=") for c in columns)}
    library = Library()
    with progress_bars() as progress:
        report = library.import_files(
            paths, name, ReadOptions(headers, **options), not no_hdct, progress
        )
    for line in report.lines():
        say(line)
    collection = library.collection(name)
    if not no_hdct:
        try:
            with progress_bars() as progress:
                collection.weigh(progress)
        except EncoderError as error:
            note(f"{error} BM25 search works; `retrievegpt weigh -c {name}` adds HDCT later.")
    indexes = collection.state.indexes
    say(describe_layout(indexes.conversations))
    if indexes.weighted:
        say(f"HDCT: {indexes.weighted.model.describe()}.")
