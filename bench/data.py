"""The public test collections, imported and weighted once into a library that benchmarks share."""

import argparse
from pathlib import Path
from typing import NamedTuple

from retrievegpt.data import demo
from retrievegpt.data.readers.trec import read_qrels, read_run, read_topics
from retrievegpt.engine import Library

CORPORA = {
    "forum": "forum/corpus.jsonl",
    "flat": "forum/flat/corpus.trec",
    "scifact": "scifact/corpus.jsonl",
    "vaswani": "vaswani/doc-text.trec",
}


class Task(NamedTuple):
    collection: str
    topics: dict
    qrels: dict
    candidates: dict | None = None


class Data:
    def __init__(self, description):
        parser = argparse.ArgumentParser(description=description)
        parser.add_argument("data", type=Path, help="the folder of test collections")
        parser.add_argument("--library", type=Path, default=Path("build/bench-library"))
        arguments = parser.parse_args()
        self.folder, self.library = arguments.data, Library(arguments.library)

    def corpus(self, name):
        return self.folder / CORPORA[name]

    def collection(self, name):
        if name != demo.NAME:
            self.library.import_files([self.corpus(name)], name)
        collection = self.library.collection(name)
        collection.weigh()
        return collection

    def forum(self, task, split):
        """`open`, `flat`, or SemEval's `C` or `A`."""
        if task == "flat":
            return self._task(
                "flat", f"forum/flat/{split}.topics.trec", f"forum/flat/{split}.qrels"
            )
        stem = f"forum/{split}/{'own-thread' if task == 'A' else 'new-question'}"
        found = self._task("forum", f"{stem}.topics.tsv", f"{stem}.qrels")
        if task == "open":
            return found
        return found._replace(candidates=read_run(self.folder / f"{stem}.candidates.run"))

    def scifact(self):
        return self._task("scifact", "scifact/queries.jsonl", "scifact/qrels/train.tsv")

    def vaswani(self):
        return self._task("vaswani", "vaswani/query-text.trec", "vaswani/qrels")

    def demo(self):
        return self._task(demo.NAME, demo.TOPICS, demo.QRELS)

    def _task(self, collection, topics, qrels):
        return Task(collection, read_topics(self.folder / topics), read_qrels(self.folder / qrels))
