"""How soon the workbench's screens open, how much a run stores, and whether `eval` is right.

python -m bench.workbench DATA     # the folder that holds forum/ and trec_eval/
"""

import argparse
import asyncio
import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import numpy as np

RUNS = TOPICS = 1000
REPEATS = 5


def check_measures(folder):
    from retrievegpt.data.readers.trec import read_qrels, read_run
    from retrievegpt.engine.workbench.measures import evaluate

    ours = evaluate(read_qrels(folder / "qrels.test"), read_run(folder / "results.test")).overall
    lines = map(str.split, (folder / "out.test.a").read_text().splitlines())
    same = [round(ours[name], 4) == float(value) for name, _, value in lines if name in ours]
    print(f"{sum(same)} of {len(same)} measures equal trec_eval's to four decimals")


def build(data, home):
    """The forum, with two runs of 1,000 topics and enough runs of one topic to make 1,000."""
    from retrievegpt.data.readers.trec import read_qrels, read_topics
    from retrievegpt.engine import Library
    from retrievegpt.engine.workbench.judgments import NamedQrels
    from retrievegpt.engine.workbench.making import Runner

    library, topics, grades = Library(home), {}, {}
    library.import_files([data / "forum/corpus.jsonl"], "forum")
    collection = library.collection("forum")
    collection.weigh()
    for path in sorted((data / "forum").glob("*/*.topics.tsv")):
        topics |= read_topics(path)
        grades |= read_qrels(path.with_name(path.name.replace("topics.tsv", "qrels")))
    # The forum has 740 topics, so some are asked twice.
    asked = {str(number): topic for number, topic in enumerate(islice(cycle(topics), TOPICS))}
    qrels = NamedQrels("forum", {number: grades[topic] for number, topic in asked.items()})
    topics = {number: topics[topic] for number, topic in asked.items()}
    for topic in islice(topics.items(), RUNS - 2):
        Runner(collection, dict([topic]), qrels, depth=10).make("bm25")
    for ranker in ("bm25", "chain"):
        before, started = stored_bytes(library), time.process_time()
        run = Runner(collection, topics, qrels).make(ranker)
        seconds, size = time.process_time() - started, stored_bytes(library) - before
        rows = sum(len(run.scores(topic)) for topic in topics)
        print(
            f"{ranker}: {len(topics):,} topics in {seconds:.1f} s of CPU; {size / 1e6:.1f} MB, "
            f"{size / rows:.0f} bytes for each of {rows:,} scored messages"
        )


def stored_bytes(library):
    library.store.purge_journal()
    return library.store.path.stat().st_size


async def opening_times():
    """For each screen, the milliseconds from its key to a frame with its contents."""
    from textual.events import Key

    from retrievegpt.tui.app import RetrieveGPT

    app, times = RetrieveGPT(), {}

    async def rest():
        await asyncio.sleep(0.2)
        await app.workers.wait_for_complete()

    def clocks():
        return np.array([time.perf_counter(), time.process_time()]) * 1000

    async def press(key, kind=None, filled=None):
        started = clocks()
        app.post_message(Key(key, key if len(key) == 1 else None))
        if kind:
            while type(app.screen).__name__ != kind or not filled(app.screen):
                await asyncio.sleep(0.002)
            painted = asyncio.Event()
            app.screen.call_after_refresh(painted.set)
            await painted.wait()
            times.setdefault(f"{kind}, {key}", []).append(list(clocks() - started))
        await rest()

    async with app.run_test(size=(160, 48)):
        await app.opened.wait()
        await rest()
        for _ in range(2):
            await press("f3", "RunsScreen", lambda screen: screen.list.count)
            await press("enter", "RunScreen", lambda screen: screen.list.count)
            await press("enter", "TopicScreen", lambda screen: screen.view.shown)
            await press("escape")
            await press("escape")
            await press("f4", "CompareScreen", lambda screen: screen.sides[1].count)
            await press("f3")
            await press("w", "WhatIfScreen", lambda screen: screen.view.shown)
            await press("right", "WhatIfScreen", lambda screen: len(screen.measured) > 1)
            await press("escape")
            await press("f2")
    return times


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--home", type=Path, help="keep the library here, and reuse it")
    parser.add_argument("--once", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.once:
        print(json.dumps(asyncio.run(opening_times())))
        return
    check_measures(arguments.data / "trec_eval")
    with tempfile.TemporaryDirectory() as scratch:
        home = arguments.home or Path(scratch)
        if not (home / "library.db").exists():
            build(arguments.data, home)
        # A process for each repeat, so that a first opening pays for its imports.
        command = [sys.executable, "-m", "bench.workbench", arguments.data, "--once"]
        environment = os.environ | {"RETRIEVEGPT_HOME": str(home), "OPENBLAS_NUM_THREADS": "1"}
        repeats = [
            json.loads(subprocess.check_output(command, env=environment)) for _ in range(REPEATS)
        ]
    print(f"{'Median ms':<22}{'first':>8}{'(CPU)':>8}{'again':>8}{'(CPU)':>8}")
    for screen in repeats[0]:
        medians = np.median([each[screen] for each in repeats], axis=0).ravel()
        print(f"{screen:<22}" + "".join(f"{value:>8.0f}" for value in medians))


if __name__ == "__main__":
    main()
