"""Time and memory at ten times the paper's size, and on collections of awkward shapes.

HDCT's weights and the sentence vectors are random stand-ins here, to save the encoder's hour.
Queries do go through the real encoder.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import asdict
from functools import partial
from pathlib import Path

import numpy as np

from bench.corpus import PAPER_SIZE, SpeedCorpus
from bench.speed import seconds
from retrievegpt.data.store.collections import announce_change
from retrievegpt.data.store.models import add_model
from retrievegpt.engine import Library
from retrievegpt.engine.hdct.encoder import WIDTH
from retrievegpt.engine.hdct.model import HdctModel
from retrievegpt.engine.hdct.weighted import extend_weighted
from retrievegpt.engine.index.postings import Entries
from retrievegpt.engine.index.vectors import quantise
from retrievegpt.engine.locations import cache_folder
from retrievegpt.engine.progress import quiet

COMMAND = ("-m", "retrievegpt.tui")


def process(home, *arguments):
    """A Python process's seconds, peak gigabytes and output."""
    started, environment = time.perf_counter(), os.environ | {"RETRIEVEGPT_HOME": str(home)}
    line = [sys.executable, *map(str, arguments)]
    with subprocess.Popen(
        line, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as child:
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, line
    return time.perf_counter() - started, usage.ru_maxrss / 1e6, output


def add_stand_in_weights(home):
    collection, random = Library(home).collection(), np.random.default_rng(0)
    store, index, model = collection.store, collection.lexical, HdctModel("content", "stand-ins")
    terms, documents, _ = index.postings.entries()
    by_document = np.argsort(documents, kind="stable")
    starts = np.searchsorted(documents[by_document], np.arange(index.size + 1))

    def weigh(positions):
        held = np.sort(by_document[starts[positions[0]] : starts[positions[-1] + 1]])
        weights = random.integers(14, 80, len(held), dtype=np.uint16)
        vectors = quantise(random.standard_normal((len(positions), WIDTH), dtype=np.float32))
        return Entries(terms[held], documents[held] - positions[0], weights), vectors

    model_id = add_model(store, collection.id, "hdct", asdict(model), ready=True)
    extend_weighted(cache_folder(store, collection.info), model_id, model, index, weigh, quiet)
    announce_change(store, collection.id)


def time_searches(home, queries):
    started = time.perf_counter()
    collection = Library(home).collection()
    collection.rank("tren", spelling=False)
    opening = time.perf_counter() - started
    collection.search("tren")
    half = len(queries) // 2
    exact = [seconds(partial(collection.rank, query, spelling=False)) for query in queries[:half]]
    whole = [seconds(partial(collection.search, query)) for query in queries[half:]]
    print(json.dumps([1000 * value for value in (opening, np.mean(exact), np.mean(whole))]))


def measure(corpus, folder, path):
    home, importing = folder / "home", (*COMMAND, "import", "-c", "c")
    imported, import_memory, _ = process(home, *importing, path, "--no-hdct")
    process(home, "-c", f"from bench.scale import *; add_stand_in_weights({str(home)!r})")
    queries = corpus.queries(200, 40)
    script = f"from bench.scale import *; time_searches({str(home)!r}, {queries!r})"
    _, search_memory, output = process(home, "-c", script)
    opening, exact, whole = json.loads(output)
    search = process(home, *COMMAND, "search", "--json", "--", queries[0])[0]
    export = process(home, *COMMAND, "export", "-o", os.devnull)[0]
    more = corpus.write(folder / "more.jsonl", 1000, seed=1)
    added = process(home, *importing, more, "--no-hdct")[0]
    return (
        f"{imported:.1f} s, {import_memory:.2f} GB | {added:.1f} s | {opening:.0f} ms"
        f" | {exact:.2f} ms | {whole:.0f} ms, {search_memory:.2f} GB"
        f" | {search:.2f} s | {export:.1f} s"
    )


def write_long_documents(corpus, path):
    texts = list(corpus.texts(PAPER_SIZE))
    records = ({"id": str(n), "text": " ".join(texts[n::500])} for n in range(500))
    path.write_text("\n".join(map(json.dumps, records)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of test collections")
    data = parser.parse_args().data
    mixed, english = SpeedCorpus(data), SpeedCorpus(data, english=True)
    shapes = {
        "107,900 messages": (mixed, partial(mixed.write, size=PAPER_SIZE)),
        "in one thread": (mixed, partial(mixed.write, size=PAPER_SIZE, thread_size=PAPER_SIZE)),
        "in threads of 2": (mixed, partial(mixed.write, size=PAPER_SIZE, thread_size=2)),
        "as 500 documents": (mixed, partial(write_long_documents, mixed)),
        "in English, threads of 10": (
            english,
            partial(english.write, size=PAPER_SIZE, thread_size=10),
        ),
        "1,079,000 messages": (mixed, partial(mixed.write, size=10 * PAPER_SIZE)),
        "1,079,000 in English, threads of 10": (
            english,
            partial(english.write, size=10 * PAPER_SIZE, thread_size=10),
        ),
    }
    print(
        "| Collection | Import | Add 1,000 | Open | Exact BM25 | Whole search | `search` command"
        f" | Export |\n|{'---|' * 8}"
    )
    for name, (corpus, write) in shapes.items():
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "corpus.jsonl")
            write(path)
            print(f"| {name} | {measure(corpus, Path(folder), path)} |", flush=True)


if __name__ == "__main__":
    main()
