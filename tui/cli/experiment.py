"""The `experiment` command: the paper's whole table from a corpus, topics and qrels."""

from pathlib import Path
from typing import Any

import click

from retrievegpt.data import demo
from retrievegpt.data.readers.options import counted
from retrievegpt.data.readers.trec import read_topics
from retrievegpt.engine import Collection, Library
from retrievegpt.engine.workbench.experiment import collection_name, trials
from retrievegpt.engine.workbench.judgments import NamedQrels
from retrievegpt.engine.workbench.making import Runner
from retrievegpt.engine.workbench.scoreboard import Entry
from retrievegpt.tui.cli import console, reports, running
from retrievegpt.tui.cli.console import note
from retrievegpt.tui.cli.gpt_options import gpt_options


@click.command()
@click.argument("corpus", type=click.Path(exists=True, path_type=Path), required=False)
@click.argument("topics", type=console.FILE, required=False)
@click.argument("qrels", type=console.FILE, required=False)
@click.option(
    "-c", "--collection", "name", metavar="NAME", help="What to import the corpus as, or into."
)
@click.option("--demo", "on_demo", is_flag=True, help="Use the demo's three files.")
@click.option(
    "--runs-to",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Also write each run there, in TREC's format.",
)
@running.depth_option
@console.spelling_option
@reports.measure_option
@reports.format_options(*reports.TABLE_FORMATS)
@gpt_options
def experiment(
    corpus: Path | None,
    topics: Path | None,
    qrels: Path | None,
    name: str | None,
    on_demo: bool,
    runs_to: Path | None,
    depth: int,
    spelling: bool,
    measure: str,
    form: str,
    output: Path | None,
    **gpt: Any,
) -> None:
    """Import a corpus, run every ranker on it, and print one table.

    With --judge gpt, also the paper's prompt at each of its five temperatures.
    """
    if on_demo and not corpus:
        corpus, topics, qrels = demo.CORPUS, demo.TOPICS, demo.QRELS
    elif on_demo or not (corpus and topics and qrels):
        raise click.UsageError("Give CORPUS, TOPICS and QRELS, or else --demo.")
    reports.check_output(output, corpus, topics, qrels)
    queries, grades = read_topics(topics), NamedQrels.read(qrels)
    grades.check(queries)
    judged = {topic: query for topic, query in queries.items() if topic in grades.grades}
    if unjudged := len(queries) - len(judged):
        note(f"Not run, as the qrels lack them: {counted(unjudged, 'topic')}.")
    if runs_to:
        runs_to.mkdir(parents=True, exist_ok=True)
    collection = _imported(corpus, name)
    runner = Runner(collection, judged, grades, None, depth, spelling, gpt["gpt_depth"])
    judges = running.gpt_judges(runner, gpt | {"prompt": gpt["prompt"] or "paper"}, sweep=True)
    if not running.start(runner, "chain", judges, gpt):
        return
    entries = []
    for run_name, ranker, judge in trials(collection, judges):
        run = running.make(runner, ranker, judge, run_name)
        entries.append(Entry(run_name, run.evaluate(run.qrels), []))
        if runs_to:
            with console.output_file(runs_to / f"{run_name}.run") as file:
                file.writelines(run.trec())
    reports.write(reports.render_scoreboard(entries, form, measure), output)


def _imported(corpus: Path, name: str | None) -> Collection:
    library = Library(auto_weigh=False)
    if name is None and corpus.samefile(demo.CORPUS):
        return library.collection(demo.NAME)
    name = name or collection_name(corpus)
    with console.progress_bars() as progress:
        library.import_files([corpus], name, progress=progress)
    collection = library.collection(name)
    note(f"The collection {name!r} holds {counted(collection.info.size, 'message')}.")
    return collection
