"""The `report` and `judgments` commands."""

from pathlib import Path

import click

from retrievegpt.data.errors import NotFoundError
from retrievegpt.data.readers.options import counted
from retrievegpt.data.readers.trec import read_topics
from retrievegpt.engine import Library
from retrievegpt.engine.workbench.exports import SUFFIXES, Format, export_search, export_session
from retrievegpt.engine.workbench.judgments import (
    Judgments,
    judged_topics,
    qrels_lines,
    topics_lines,
)
from retrievegpt.engine.workbench.stored import StoredRun
from retrievegpt.tui.cli import console, reports


@click.command()
@click.option("--session", type=console.ID, metavar="ID", help="A stored session.")
@click.option("--run", "reference", metavar="RUN", help="A stored run, with --topic.")
@click.option("--topic", metavar="ID", help="The run's topic.")
@click.option("--thread", metavar="ID", help="Only this thread.")
@reports.format_options(*SUFFIXES)
def report(
    session: int | None,
    reference: str | None,
    topic: str | None,
    thread: str | None,
    form: Format,
    output: Path | None,
) -> None:
    """Write a session, or a run's topic, with its threads and scores."""
    if session is not None and reference is None and topic is None:
        text = export_session(Library().store, session, form, thread)
    elif session is None and reference and topic:
        result = StoredRun.find(Library().store, reference).result(topic)
        text = export_search(result, form, thread)
    else:
        raise click.UsageError("Give either --session, or --run with --topic.")
    reports.write(text, output)


@click.command()
@console.collection_option
@click.option("--topics", type=console.FILE, help="Only these queries, under this file's ids.")
@console.output_option
@click.option(
    "--write-topics",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write the judged queries, as a topics file.",
)
def judgments(
    name: str | None, topics: Path | None, output: Path | None, write_topics: Path | None
) -> None:
    """Write your own judgments as qrels."""
    reports.check_output(output, topics)
    reports.check_output(write_topics, topics)
    if output and write_topics and output.resolve() == write_topics.resolve():
        raise click.UsageError("-o and --write-topics name the same file.")
    collection = Library().collection(name)
    if topics:
        queries = read_topics(topics)
        qrels = Judgments(collection.store, collection.id).of_topics(queries)
    else:
        queries, qrels = judged_topics(collection.store, collection.id)
    if not qrels:
        raise NotFoundError(
            f"No message of {collection.info.name!r} is judged{' for these topics' * bool(topics)}."
            " In the app, y and n judge the selected message."
        )
    with console.output_file(output) as file:
        file.writelines(qrels_lines(qrels))
    if write_topics:
        with console.output_file(write_topics) as file:
            file.writelines(topics_lines({topic: queries[topic] for topic in qrels}))
    count = counted(sum(map(len, qrels.values())), "judgment")
    console.note(f"Wrote {count} for {counted(len(qrels), 'topic')}.")
