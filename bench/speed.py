"""Time searching, importing and weighting beside other libraries, at the paper's size."""

import argparse
import math
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean, median

from bench import peers
from bench.corpus import PAPER_SIZE, SpeedCorpus
from retrievegpt.data.records import Message
from retrievegpt.engine import Library
from retrievegpt.engine.index.lexical import BM25
from retrievegpt.engine.text.query import parse_query
from retrievegpt.engine.text.words import words

QUERIES = 500
ROUNDS = 5


def seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def command(home, *arguments):
    line = [sys.executable, "-m", "retrievegpt.tui", *map(str, arguments)]
    environment = os.environ | {"RETRIEVEGPT_HOME": str(home)}
    return seconds(lambda: subprocess.run(line, env=environment, check=True, capture_output=True))


def check_against_plain_bm25(collection, texts, queries):
    """The fast path must give what the formula gives, message by message."""
    counted = [Counter(words(text)) for text in texts]
    lengths = [counts.total() for counts in counted]
    frequency, average = Counter(w for counts in counted for w in counts), fmean(lengths)
    for query in queries:
        scores = [0.0] * len(texts)
        for word, weight, _ in parse_query(query, collection.lexical.code_mixed):
            idf = math.log(1 + (len(texts) - frequency[word] + 0.5) / (frequency[word] + 0.5))
            for number, counts in enumerate(counted):
                if tf := counts.get(word):
                    norm = BM25.k1 * (1 - BM25.b + BM25.b * lengths[number] / average)
                    scores[number] += weight * idf * tf * (BM25.k1 + 1) / (tf + norm)
        found, best = collection.rank(query, spelling=False), sorted(filter(None, scores))[::-1]
        for name, score, plain in zip(*found, best[:100], strict=True):
            assert math.isclose(score, plain, rel_tol=1e-4), query
            assert math.isclose(score, scores[int(name.partition("-")[2])], rel_tol=1e-4), query
    print(f"The top 100 of {len(queries)} queries equal the plain computation's.\n")


def time_queries(corpus, collection, texts):
    ids = [f"0-{number}" for number in range(len(texts))]
    exact, fuzzy = peers.tantivy_searches(ids, texts)
    searches = {
        "ours, exact BM25": partial(collection.rank, spelling=False),
        "ours, exact HDCT": partial(collection.rank, ranker="hdct", spelling=False),
        "tantivy": exact,
        "bm25s": peers.bm25s_search(ids, texts, "numpy"),
        "bm25s, numba": peers.bm25s_search(ids, texts, "numba"),
        "ours, tolerant BM25": collection.rank,
        "tantivy, exact + fuzzy": fuzzy,
        "ours, chain": partial(collection.rank, ranker="chain"),
        "SQLite FTS5": peers.fts5_search(ids, texts),
        "rank_bm25": peers.rank_bm25_search(ids, texts),
    }
    shares = {"SQLite FTS5": 10, "rank_bm25": 100}
    for search in searches.values():
        for query in corpus.queries(2, 40):
            search(query)
    times = {name: {40: [], 3: []} for name in searches}
    # Taking turns spreads any drift in the machine's speed over all of them.
    for _ in range(ROUNDS):
        for length in (40, 3):
            queries = corpus.queries(QUERIES // ROUNDS, length)
            for name, search in searches.items():
                if name == "ours, chain":
                    queries = corpus.queries(len(queries), length)
                some = queries[:: shares.get(name, 1)]
                times[name][length] += [seconds(partial(search, query)) for query in some]
    print("| Mean ms for the top 100 | Question-length | 3 words |\n|---|---|---|")
    for name, by_length in times.items():
        print(f"| {name} | {' | '.join(f'{1000 * fmean(t):.3f}' for t in by_length.values())} |")


def time_import(path, texts):
    ours, theirs = [], []
    peers.bm25s_index(texts[:100])
    for _ in range(9):
        with tempfile.TemporaryDirectory() as home:
            ours.append(command(home, "import", path, "-c", "speed", "--no-hdct"))
        theirs.append(seconds(partial(peers.bm25s_index, texts)))
    print(f"\n`import --no-hdct`, the whole process: {median(ours):.2f} s")
    print(f"bm25s's tokenise + index, in memory: {median(theirs):.2f} s")


def time_weighting(texts):
    with tempfile.TemporaryDirectory() as home:
        library, messages = Library(home), [Message(str(n), t) for n, t in enumerate(texts[:5000])]
        rate = len(messages) / seconds(library.import_messages("some", messages).weigh)
    print(f"HDCT weighting: {rate:.0f} messages/s")
    if not find_spec("torch"):
        print("Install the train extra to compare it with bert-base.")
        return
    from retrievegpt.engine.hdct.fine_tuning import TunedEncoder

    bert = TunedEncoder("google-bert/bert-base-uncased")
    bert.predict(bert.splitter.split(texts[:20]))
    rate = 1000 / seconds(lambda: bert.predict(bert.splitter.split(texts[:1000])))
    print(f"bert-base in PyTorch, batched by length: {rate:.0f} messages/s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of test collections")
    parser.add_argument("--library", type=Path, default=Path("build/speed-library"))
    arguments = parser.parse_args()
    corpus, library = SpeedCorpus(arguments.data), Library(arguments.library)
    texts, scratch = list(corpus.texts(PAPER_SIZE)), Path(tempfile.mkdtemp())
    path = corpus.write(scratch / "corpus.jsonl", PAPER_SIZE)
    library.import_files([path], "speed")
    collection = library.collection("speed")
    collection.weigh()
    check_against_plain_bm25(collection, texts, corpus.queries(10, 40) + corpus.queries(10, 3))
    time_queries(corpus, collection, texts)
    time_import(path, texts)
    time_weighting(texts)
    searches = [command(arguments.library, "search", "--", q) for q in corpus.queries(7, 40)]
    print(f"A whole `search` command: {median(searches):.2f} s")
    shutil.rmtree(scratch)


if __name__ == "__main__":
    main()
