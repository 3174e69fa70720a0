"""The `runs` command: listing, showing, importing, exporting, editing and deleting stored runs."""

from pathlib import Path

import click

from retrievegpt.data.readers.options import counted
from retrievegpt.data.readers.trec import read_run, read_topics
from retrievegpt.data.store import runs as stored
from retrievegpt.engine import Library
from retrievegpt.engine.workbench.imports import import_run, name_of
from retrievegpt.engine.workbench.measures import LABELS
from retrievegpt.engine.workbench.mismatches import of_import
from retrievegpt.engine.workbench.stored import StoredRun
from retrievegpt.engine.workbench.tables import cell_text
from retrievegpt.tui.cli import console, reports
from retrievegpt.tui.cli.console import note, say
from retrievegpt.tui.plain import one_line

_FACTS = ("name", "notes", "collection", "created", "ranker", "topics", "failures", "qrels")

run_argument = click.argument("reference", metavar="RUN")


@click.group(invoke_without_command=True)
@click.option("-c", "--collection", "name", metavar="NAME", help="Only this collection's.")
@console.json_option
@click.pass_context
def runs(context: click.Context, name: str | None, as_json: bool) -> None:
    """List the stored runs. Its commands take a RUN by its id or its name."""
    if context.invoked_subcommand:
        context.default_map = {context.invoked_subcommand: {"name": name}}
        return
    library = Library()
    wanted = name and library.info(name).id
    found = [run for run in stored.list_runs(library.store) if wanted in (None, run.collection_id)]
    if as_json:
        console.print_json([run._asdict() for run in found])
    elif not found:
        say("No runs yet. `retrievegpt run TOPICS` makes one.")
    else:
        console.print_table(
            ("ID", "Made", "Collection", "Ranker", "Judge", "Topics", "MAP", "Name", ""),
            map(_cells, found),
        )


def _cells(run: stored.RunInfo) -> tuple[object, ...]:
    judge = run.judge + f" ({run.failures:,} failed)" * bool(run.failures)
    about = run.id, run.created, run.collection, run.ranker, judge, run.topics
    return *about, cell_text(run.measures.get("map")), run.name, one_line(run.notes, 60)


@runs.command()
@run_argument
@console.json_option
def show(reference: str, as_json: bool) -> None:
    """Print a run's settings, models and measures."""
    run = StoredRun.find(Library().store, reference)
    if as_json:
        console.print_json({**run.info._asdict(), "settings": run.settings})
        return
    facts = {name: value for name, value in run.info._asdict().items() if name in _FACTS and value}
    measures = {label: run.info.measures.get(name) for name, label in LABELS.items()}
    figures = [(label, cell_text(value)) for label, value in measures.items() if value is not None]
    console.print_table(("run", str(run.info.id)), [*facts.items(), *run.setting_texts(), *figures])


@runs.command("import")
@click.argument("file", type=console.FILE)
@console.collection_option
@click.option("--topics", type=console.FILE, help="The queries, to show and to judge by.")
@reports.qrels_option
@click.option("--name", "run_name", help="By default the file's.")
def import_(
    file: Path, name: str | None, topics: Path | None, qrels: Path | None, run_name: str | None
) -> None:
    """Store a TREC run that was made elsewhere."""
    scores, grades = read_run(file), reports.named_qrels(qrels)
    queries = read_topics(topics) if topics else None
    collection = Library(auto_weigh=False).collection(name)
    with console.progress_bars() as progress:
        run = import_run(collection, scores, run_name or name_of(file), queries, grades, progress)
    for sentence in of_import(collection, scores, queries, grades):
        note(sentence)
    say(f"Stored run {run.info.id}, {run.info.name}: {counted(run.info.topics, 'topic')}.")


@runs.command()
@run_argument
@console.output_option
def export(reference: str, output: Path | None) -> None:
    """Write a run in TREC's format."""
    run = StoredRun.find(Library().store, reference)
    with console.output_file(output) as file:
        file.writelines(run.trec())


@runs.command()
@run_argument
@click.option("--name", "run_name", help="A new name.")
@click.option("--notes", help="New notes.")
@reports.qrels_option
def edit(reference: str, run_name: str | None, notes: str | None, qrels: Path | None) -> None:
    """Rename a run, annotate it, or give it qrels."""
    if (run_name, notes, qrels) == (None, None, None):
        raise click.UsageError("Give --name, --notes or --qrels.")
    store = Library().store
    run, grades = StoredRun.find(store, reference), reports.named_qrels(qrels)
    if grades:
        grades.check(run.topics)
    name = run.info.name if run_name is None else run_name
    notes = run.info.notes if notes is None else notes.encode(errors="replace").decode()
    stored.describe_run(store, run.info.id, name, notes)
    if grades:
        run.attach(grades)
    say(f"Changed run {run.info.id}, {name}.")


@runs.command()
@click.argument("references", metavar="RUN...", nargs=-1, required=True)
@console.yes_option
def delete(references: tuple[str, ...], yes: bool) -> None:
    """Delete runs. Judgments and paid GPT scores are kept."""
    store = Library().store
    found = {run.id: run.name for run in (stored.find_run(store, each) for each in references)}
    names = ", ".join(f"{run_id} ({name})" for run_id, name in found.items())
    console.confirm(f"Delete {counted(len(found), 'run')} for good: {names}?", yes)
    for run_id in found:
        stored.delete_run(store, run_id)
    say(f"Deleted {names}.")
