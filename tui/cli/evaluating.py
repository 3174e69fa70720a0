"""The `eval` command."""

from collections import Counter
from pathlib import Path

import click

from retrievegpt.data.errors import NotFoundError
from retrievegpt.data.readers.trec import read_qrels
from retrievegpt.engine import Library
from retrievegpt.engine.workbench.scoreboard import enter
from retrievegpt.engine.workbench.stored import StoredRun
from retrievegpt.tui.cli import console, reports


@click.command("eval")
@click.argument("qrels", type=console.FILE)
@click.argument("references", metavar="RUN...", nargs=-1, required=True)
@click.option("-q", "--per-query", is_flag=True, help="Give each topic's measures too.")
@click.option("--skip-missing", is_flag=True, help="Leave out topics with no results.")
@reports.measure_option
@reports.format_options(*reports.TABLE_FORMATS)
def eval_(
    qrels: Path,
    references: tuple[str, ...],
    per_query: bool,
    skip_missing: bool,
    measure: str,
    form: str,
    output: Path | None,
) -> None:
    """Measure runs, and test each against the first. RUN is a file or a stored run."""
    reports.check_output(output, qrels, *filter(Path.exists, map(Path, references)))
    grades, runs = read_qrels(qrels), list(map(_file_or_stored, references))
    entries = [enter(run, grades, skip_missing) for run in runs]
    uses = Counter(entry.name for entry in entries)
    entries = [
        entry._replace(name=f"{entry.name} #{run.info.id}")
        if uses[entry.name] > 1 and isinstance(run, StoredRun)
        else entry
        for entry, run in zip(entries, runs, strict=True)
    ]
    reports.note_mismatches(entries)
    reports.write(reports.render_scoreboard(entries, form, measure, per_query), output)


def _file_or_stored(reference: str) -> Path | StoredRun:
    path = Path(reference)
    if path.exists() and not path.is_dir():
        return path
    try:
        return StoredRun.find(Library().store, reference)
    except NotFoundError:
        raise NotFoundError(
            f"{reference!r} is neither a file nor a stored run. `retrievegpt runs` lists those."
        ) from None
