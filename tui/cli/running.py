"""The `run` command."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from retrievegpt.data import demo
from retrievegpt.data.errors import InputError
from retrievegpt.data.readers.options import counted, listed
from retrievegpt.data.readers.trec import read_run, read_topics
from retrievegpt.data.store.runs import check_run_name
from retrievegpt.engine import Library
from retrievegpt.engine.collection import RANKERS
from retrievegpt.engine.ranking.retrieval import DEPTH
from retrievegpt.engine.ranking.scores import Ranker
from retrievegpt.engine.workbench import making
from retrievegpt.engine.workbench.making import Runner
from retrievegpt.engine.workbench.mismatches import of_runner
from retrievegpt.engine.workbench.scoreboard import Entry
from retrievegpt.engine.workbench.stored import StoredRun
from retrievegpt.tui.cli import console, reports
from retrievegpt.tui.cli.console import note
from retrievegpt.tui.cli.gpt_options import gpt_options

if TYPE_CHECKING:
    from retrievegpt.engine.gpt import GptJudge

depth_option = click.option(
    "--depth",
    type=click.IntRange(1, 100_000),
    default=DEPTH,
    show_default=True,
    help="Results for each topic.",
)


@click.command()
@click.argument("topics", type=console.FILE)
@console.collection_option
@click.option("--ranker", type=click.Choice(RANKERS), default="chain", show_default=True)
@click.option("--candidates", type=console.FILE, metavar="RUN", help="Rerank this TREC run.")
@reports.qrels_option
@depth_option
@console.spelling_option
@click.option("--name", "run_name", help="The stored run's name, and the file's tag.")
@console.output_option
@click.option("--sweep", is_flag=True, help="A run at each of GPT's temperatures 0.5 to 0.9.")
@gpt_options
def run(
    topics: Path,
    name: str | None,
    ranker: Ranker,
    candidates: Path | None,
    qrels: Path | None,
    depth: int,
    spelling: bool,
    run_name: str | None,
    output: Path | None,
    sweep: bool,
    **gpt: Any,
) -> None:
    """Rank a collection for each topic, store the run, and write it in TREC's format."""
    if run_name is not None:
        check_run_name(run_name)
    if sweep and gpt["judge"] != "gpt":
        raise InputError("--sweep varies GPT's temperature, so it needs --judge gpt.")
    if gpt["judge"] == "gpt" or gpt["dry_run"]:
        making.check_judged(ranker)
    reports.check_output(output, topics, candidates, qrels)
    queries, grades = read_topics(topics), reports.named_qrels(qrels)
    handed = read_run(candidates) if candidates else None
    collection = Library(auto_weigh=False).collection(name)
    runner = Runner(collection, queries, grades, handed, depth, spelling, gpt["gpt_depth"])
    judges = gpt_judges(runner, gpt, sweep)
    if not start(runner, ranker, judges, gpt):
        return
    made = []
    for judge in [*judges] if judges else (None,):
        suffix = f"-t{judge.settings.temperature}" if judge and sweep else ""
        label = run_name or (f"{ranker}-gpt" if judge else ranker)
        made.append(stored := make(runner, ranker, judge, label + suffix))
        to_file = output is not None and str(output) != "-"
        if to_file or not sweep:
            path = output.with_stem(output.stem + suffix) if output and to_file else None
            with console.output_file(path) as file:
                file.writelines(stored.trec())
    if grades:
        entries = [Entry(each.info.name, each.evaluate(each.qrels), []) for each in made]
        note(reports.render_scoreboard(entries, "text").rstrip())


def gpt_judges(runner: Runner, gpt: dict[str, Any], sweep: bool) -> list["GptJudge"]:
    """No judge unless GPT was asked for. Several share one budget."""
    if gpt["judge"] != "gpt" and not gpt["dry_run"]:
        return []
    from retrievegpt.engine.gpt import PAPER_TEMPERATURES, GptJudge, Usage, load_settings

    if sweep and gpt["temperature"] is not None:
        raise InputError("The temperatures here are 0.5 to 0.9. Leave out --temperature.")
    flags = {k: v for k, v in gpt.items() if k not in ("judge", "gpt_depth", "dry_run", "yes")}
    collection, usage = runner.collection, Usage()
    settings = load_settings(collection.store.folder, **flags)
    each = [replace(settings, temperature=t) for t in PAPER_TEMPERATURES] if sweep else [settings]
    return [GptJudge(collection.store, collection.id, one, usage) for one in each]


def start(
    runner: Runner, ranker: Ranker, judges: Sequence["GptJudge"], gpt: dict[str, Any]
) -> bool:
    """Check the files against each other, weight, and get GPT's cost agreed. False if dry."""
    for sentence in of_runner(runner):
        note(sentence)
    if runner.collection.info.note == demo.NOTE:
        note(f"Running on the demo. {demo.NOTE}")
    with console.progress_bars() as progress:
        watched = replace(runner, progress=progress)
        missing = watched.prepare(ranker)
        estimate = watched.estimate(judges) if judges else None
    if missing:
        note(f"Ranking without the encoder. {missing}")
    if estimate is None:
        return True
    from retrievegpt.engine.gpt import consent_notice

    settings = judges[0].settings
    bill = f"{settings.model} at {settings.host}: {estimate.describe()}."
    if gpt["dry_run"]:
        console.say(bill)
        return False
    note(bill)
    if estimate.requests:
        note(consent_notice(settings))
        console.confirm("Send them?", gpt["yes"])
    return True


def make(runner: Runner, ranker: Ranker, judge: "GptJudge | None", name: str) -> StoredRun:
    try:
        with console.progress_bars() as progress:
            made = replace(runner, progress=progress).make(ranker, judge, name)
    finally:
        if judge:
            note(f"GPT so far: {judge.usage.describe()}.")
    note(f"Stored run {made.info.id}, {made.info.name}: {counted(made.info.topics, 'topic')}.")
    topics = made.topics.values()
    if empty := [each.topic for each in topics if not each.results]:
        note(f"No results for {counted(len(empty), 'topic')} ({listed(empty)}).")
    if made.info.failures:
        failed = counted(made.info.failures, "message")
        note(f"GPT gave no score for {failed}. The same command asks again for those alone.")
    if local := [each.topic for each in topics if each.failures and not each.gpt_scores]:
        note(f"With no GPT score, the local judge ranked {listed(local)}.")
    return made
