"""Spelling tolerance beside three peers, and what it costs on English collections.

python -m bench.spelling DATA [--folds FOLDER] [--ranker R]

With the models from `bench.fit_spelling --folds`, each word is also searched for with the model
that never saw it, and every system is scored on the words of the folds that the folder holds.
"""

import argparse
import re
import tempfile
from collections.abc import Callable, Container, Sequence
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import TypeAlias
from unittest.mock import patch

import bm25s
import pytrec_eval
import tantivy
from anyascii import anyascii

from bench.spelling_sources import fold_of
from retrievegpt.data.readers import read_messages
from retrievegpt.data.readers.trec import read_qrels, read_topics
from retrievegpt.data.records import Message, Qrels, RunScores, Topics
from retrievegpt.engine import Library
from retrievegpt.engine.collection import RANKERS, Collection
from retrievegpt.engine.ranking.scores import Ranker
from retrievegpt.engine.spelling import speller

Search: TypeAlias = Callable[[str], dict[str, float]]

_DEPTH = 1000
_SCRIPTS = ("roman", "bengali")
_ENGLISH = {
    "forum, dev": (
        "forum/corpus.jsonl",
        "forum/dev/new-question.topics.tsv",
        "forum/dev/new-question.qrels",
    ),
    "SciFact": ("scifact/corpus.jsonl", "scifact/queries.jsonl", "scifact/qrels/train.tsv"),
    "Vaswani": ("vaswani/doc-text.trec", "vaswani/query-text.trec", "vaswani/qrels"),
}


def mean_average_precision(run: RunScores, qrels: Qrels) -> float:
    """Over every topic with a relevant text, including those for which nothing was found."""
    judged = {topic: grades for topic, grades in qrels.items() if max(grades.values()) > 0}
    found = {topic: scores for topic, scores in run.items() if scores}
    results = pytrec_eval.RelevanceEvaluator(judged, {"map"}).evaluate(found)
    return fmean(results[topic]["map"] if topic in results else 0 for topic in judged)


def _run(search: Search, topics: Topics) -> RunScores:
    return {topic: search(query) for topic, query in topics.items()}


def _peer_words(text: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", anyascii(text).lower())


def _grams(text: str) -> list[str]:
    padded = [f"#{word}#" for word in _peer_words(text)]
    return [word[at : at + n] for word in padded for n in (3, 4) for at in range(len(word) - n + 1)]


def _bm25s(messages: Sequence[Message], split: Callable[[str], list[str]]) -> Search:
    index = bm25s.BM25(k1=1.2, b=0.75)
    index.index([split(message.text) for message in messages], show_progress=False)

    def search(query: str) -> dict[str, float]:
        scores = index.get_scores(split(query) or [""])
        best = (-scores).argsort()[:_DEPTH]
        return {messages[at].id: float(scores[at]) for at in best if scores[at] > 0}

    return search


def _tantivy(messages: Sequence[Message]) -> Search:
    """Exact or fuzzy: one edit from three letters, and two as well from six."""
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("text")
    builder.add_text_field("id", stored=True)
    schema = builder.build()
    index = tantivy.Index(schema)
    writer = index.writer(num_threads=1)
    for message in messages:
        writer.add_document(
            tantivy.Document(id=message.id, text=" ".join(_peer_words(message.text)))
        )
    writer.commit()
    index.reload()
    searcher = index.searcher()

    def search(query: str) -> dict[str, float]:
        clauses = []
        for word in _peer_words(query):
            clauses.append(tantivy.Query.term_query(schema, "text", word))
            for distance in range(1, min(len(word) // 3, 2) + 1):
                clauses.append(tantivy.Query.fuzzy_term_query(schema, "text", word, distance))
        either = tantivy.Query.boolean_query([(tantivy.Occur.Should, each) for each in clauses])
        hits = searcher.search(either, _DEPTH).hits
        return {searcher.doc(address)["id"][0]: score for score, address in hits}

    return search


def _ours(
    collection: Collection, ranker: Ranker, spelling: bool = True, left_out: Container[str] = ()
) -> Search:
    def search(query: str) -> dict[str, float]:
        ids = collection.rank(query, ranker, _DEPTH, spelling).ids
        return {each: -float(rank) for rank, each in enumerate(ids) if each not in left_out}

    return search


def _held_out_runs(
    messages: Sequence[Message], topics: dict[str, Topics], models: dict[int, Path], ranker: Ranker
) -> dict[str, RunScores]:
    runs: dict[str, RunScores] = {script: {} for script in topics}
    for fold, model in models.items():
        network = partial(speller.load_network, model)
        unseen = [topic for topic, word in topics["bengali"].items() if fold_of(word) == fold]
        with patch.object(speller, "load_network", network), tempfile.TemporaryDirectory() as home:
            search = _ours(Library(home).import_messages("held-out", messages), ranker)
            for script, run in runs.items():
                run |= _run(search, {topic: topics[script][topic] for topic in unseen})
    return runs


def _spelling_table(data: Path, library: Library, folds: Path | None, ranker: Ranker) -> None:
    models = {int(path.stem): path for path in folds.glob("[0-9].npz")} if folds else {}
    rows: dict[str, list[float]] = {}
    for name in ("comments", "wiki"):
        folder = data / "spelling" / name
        messages, qrels = (
            list(read_messages([folder / "corpus.jsonl"])),
            read_qrels(folder / "qrels"),
        )
        topics = {script: read_topics(folder / f"{script}.topics.tsv") for script in _SCRIPTS}
        collection = library.import_messages(name, messages)
        searches = {
            "BM25 on words (bm25s)": _bm25s(messages, _peer_words),
            "BM25 on character 3- and 4-grams (bm25s)": _bm25s(messages, _grams),
            "tantivy, exact + fuzzy": _tantivy(messages),
            "Ours, tolerance off": _ours(collection, ranker, spelling=False),
            "Ours, shipped weights, fitted on these words": _ours(collection, ranker),
        }
        runs = {
            system: {script: _run(search, topics[script]) for script in _SCRIPTS}
            for system, search in searches.items()
        }
        if models:
            runs["Ours, held-out words"] = _held_out_runs(messages, topics, models, ranker)
            qrels = {
                t: qrels[t] for t, word in topics["bengali"].items() if fold_of(word) in models
            }
        for system, by_script in runs.items():
            scores = [mean_average_precision(run, qrels) for run in by_script.values()]
            rows.setdefault(system, []).extend(scores)
    _print(["comments, Roman", "comments, Bengali", "wiki, Roman", "wiki, Bengali"], rows)


def _english_table(data: Path, library: Library, ranker: Ranker) -> None:
    rows = {}
    for number, (name, (corpus, topic_file, qrels_file)) in enumerate(_ENGLISH.items()):
        messages, qrels = list(read_messages([data / corpus])), read_qrels(data / qrels_file)
        topics = {t: query for t, query in read_topics(data / topic_file).items() if t in qrels}
        collection = library.import_messages(f"english-{number}", messages)
        # The forum's task is to find comments, so its opening posts are left out of the run.
        openings = {message.id for message in messages if message.id == message.thread}
        rows[name] = [
            mean_average_precision(_run(_ours(collection, ranker, on, openings), topics), qrels)
            for on in (False, True)
        ]
    _print(["tolerance off", "tolerance on"], rows)


def _print(columns: list[str], rows: dict[str, list[float]]) -> None:
    print(f"\n| MAP | {' | '.join(columns)} |\n|---{'|---' * len(columns)}|")
    for name, scores in rows.items():
        print(f"| {name} | {' | '.join(f'{score:.3f}' for score in scores)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure spelling tolerance.")
    parser.add_argument("data", type=Path)
    parser.add_argument("--folds", type=Path, help="the models that each hold a fold out")
    parser.add_argument("--ranker", choices=RANKERS, default="bm25")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        library = Library(home)
        _spelling_table(arguments.data, library, arguments.folds, arguments.ranker)
        _english_table(arguments.data, library, arguments.ranker)


if __name__ == "__main__":
    main()
