"""The `compare` and `what-if` commands."""

from pathlib import Path

import click

from retrievegpt.data.errors import InputError
from retrievegpt.data.store.runs import check_run_name
from retrievegpt.engine import Library
from retrievegpt.engine.workbench.comparison import Comparison
from retrievegpt.engine.workbench.exports import SUFFIXES, export_comparison
from retrievegpt.engine.workbench.scoreboard import Entry
from retrievegpt.engine.workbench.stored import StoredRun
from retrievegpt.engine.workbench.what_if import WhatIf, checked, name_for
from retrievegpt.tui.cli import console, reports
from retrievegpt.tui.plain import one_line

_TEXT_SHOWN = 200


@click.command()
@click.argument("first")
@click.argument("second")
@click.option("--topic", metavar="ID", help="One topic's rank moves and missed messages.")
@click.option("--qrels", type=console.FILE, help="In place of the runs' own.")
@reports.measure_option
@reports.format_options("text", *SUFFIXES)
def compare(
    first: str,
    second: str,
    topic: str | None,
    qrels: Path | None,
    measure: str,
    form: str,
    output: Path | None,
) -> None:
    """Compare two stored runs, topic by topic."""
    reports.check_output(output, qrels)
    store = Library().store
    runs = StoredRun.find(store, first), StoredRun.find(store, second)
    comparison = Comparison(*runs, reports.named_qrels(qrels))
    if form in SUFFIXES:
        reports.write(export_comparison(comparison, measure, form, topic), output)
        return
    fields, rows = comparison.table(measure, topic)
    short = [(*cells, one_line(str(text), _TEXT_SHOWN)) for *cells, text in rows]
    lines = "\n".join(map(one_line, comparison.describe(measure, topic)))
    reports.write(f"{lines}\n\n{reports.as_text(fields, short)}", output)


@click.command("what-if")
@click.argument("reference", metavar="RUN")
@click.option("--floor", type=float, help="The least score that earns the bonus: 0.3.")
@click.option("--bonus", type=float, help="What is added after a relevant message: 0.2.")
@click.option("--cutoff", type=float, help="Relevant is above this: 0.5.")
@click.option("--qrels", type=console.FILE, help="In place of the run's own.")
@click.option("--keep", is_flag=True, help="Store the result as a new run.")
@click.option("--name", "run_name", help="Store it under this name.")
@reports.format_options(*reports.TABLE_FORMATS)
def what_if(
    reference: str,
    qrels: Path | None,
    keep: bool,
    run_name: str | None,
    form: str,
    output: Path | None,
    **numbers: float | None,
) -> None:
    """Try the paper's rule with other numbers on a run's stored scores. GPT is not asked."""
    reports.check_output(output, qrels)
    library = Library(auto_weigh=False)
    run, given = StoredRun.find(library.store, reference), reports.named_qrels(qrels)
    trial = WhatIf(library.collection_by_id(run.info.collection_id), run, given)
    rule = checked(trial.rule._replace(**{k: v for k, v in numbers.items() if v is not None}))
    if run_name is not None:
        check_run_name(run_name)
    if not (trial.labels() or keep or run_name):
        raise InputError(f"Run {run.info.id} has no qrels to measure by. Give --qrels, or --keep.")
    if labels := trial.labels():
        with console.progress_bars() as progress:
            entries = [
                Entry(name_for(each), trial.evaluate(labels, each, progress), [])
                for each in dict.fromkeys((trial.rule, rule))
            ]
        source = trial.qrels.describe(labels)
        console.note(f"Named by floor, bonus and cutoff; measured on {source}.")
        reports.write(reports.render_scoreboard(entries, form), output)
    if keep or run_name:
        with console.progress_bars() as progress:
            kept = trial.keep(rule, run_name or "", progress).info
        console.note(f"Stored run {kept.id}, {kept.name}.")
