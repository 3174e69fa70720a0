"""The commands that list, rename, export and delete collections."""

from pathlib import Path

import click

from retrievegpt.data.importing import write_messages
from retrievegpt.data.store.collections import scan_messages
from retrievegpt.engine import Library
from retrievegpt.engine.hdct.anserini import write_vectors
from retrievegpt.tui.cli import console
from retrievegpt.tui.cli.console import say
from retrievegpt.tui.wording import deletion_question


@click.command()
@console.json_option
def collections(as_json: bool) -> None:
    """List the library's collections."""
    found = Library().collections()
    if as_json:
        console.print_json(
            [
                {"name": c.name, "messages": c.size, "created": c.created, "note": c.note}
                for c in found
            ]
        )
    elif not found:
        say("No collections yet. `retrievegpt import FILE -c NAME` makes one.")
    else:
        console.print_table(
            ("Messages", "Created", "Name", ""),
            ((f"{c.size:,}", c.created, c.name, c.note) for c in found),
        )


@click.command()
@click.argument("old")
@click.argument("new")
def rename(old: str, new: str) -> None:
    """Give a collection a new name."""
    Library().rename(old, new)
    say(f"Renamed {old} to {new}.")


@click.command()
@console.collection_option
@console.output_option
@click.option(
    "--weights", is_flag=True, help="HDCT's weights, as Anserini's JSON vector collection."
)
def export(name: str | None, output: Path | None, weights: bool) -> None:
    """Write a collection's messages as JSON Lines."""
    collection = Library().collection(name)
    with console.output_file(output) as file:
        if weights:
            write_vectors(collection.ready_for("hdct").indexes, file)
        else:
            write_messages(scan_messages(collection.store, collection.id), file)


@click.command()
@click.option("-c", "--collection", "name", metavar="NAME", required=True, help="The collection.")
@console.yes_option
def delete(name: str, yes: bool) -> None:
    """Remove a collection and all that was stored about it from the disk."""
    library = Library()
    console.confirm(deletion_question(library.info(name)), yes)
    library.delete(name)
    say(f"Deleted {name}.")
