"""Print the ranking ladder: what each stage adds, on every test collection."""

from statistics import fmean

import numpy as np

from bench.data import Data
from bench.fit_prior import FOLDS, fold_of
from bench.fit_ranking import Fitter, by_position, fit_models
from retrievegpt.engine import Training
from retrievegpt.engine.arrays import top, unit_rows
from retrievegpt.engine.hdct.encoder import load_encoder
from retrievegpt.engine.ranking.fitting import calibration_error
from retrievegpt.engine.ranking.judging import scored
from retrievegpt.engine.workbench.measures import Ranked, measure

FITTED = ("judge", "paper", "chain")
LABELS = ("content", "relevance", "prf")
STAGES = (
    "given order",
    "baseline",
    "bm25",
    *(f"hdct, {name}" for name in LABELS),
    "fusion",
    *FITTED,
)
DEPTH = 1000


class Column:
    """One task and measure. A ranking is a function from a topic to positions, best first."""

    def __init__(self, data, task, metric, left_out=()):
        self.task, self.metric, self.left_out = task, metric, left_out
        self.collection = data.collection(task.collection)
        self.cells = {}
        self.topics = [
            topic
            for topic in task.topics
            if metric == "semeval" or any(g > 0 for g in task.qrels.get(topic, {}).values())
        ]

    def add(self, stage, ranking):
        self.cells[stage] = fmean(self.value(topic, ranking(topic)) for topic in self.topics)

    def value(self, topic, positions):
        positions = positions[~np.isin(positions, self.left_out)]
        ids, grades = self.collection.lexical.ids(positions), self.task.qrels[topic]
        if self.metric != "semeval":
            return measure(grades, Ranked(ids))[self.metric]
        hits = np.array([grades.get(name, 0) > 0 for name in ids[:10]])
        precisions = np.cumsum(hits) / np.arange(1, len(hits) + 1)
        return 100 * precisions[hits].sum() / max(hits.sum(), 1)

    def best(self, topic, values):
        """By a score for every message."""
        if not self.task.candidates:
            return top(values, DEPTH)
        given = self.given(topic)
        return given[np.argsort(-values[given], kind="stable")]

    def given(self, topic):
        return np.array(list(by_position(self.collection, self.task.candidates[topic])))

    def add_first_stages(self):
        collection, topics = self.collection, self.task.topics
        if self.task.candidates:
            self.add("given order", self.given)
        self.add("baseline", lambda t: self.best(t, collection.baseline(topics[t])))
        self.add("bm25", lambda t: self.best(t, collection.retrieve(topics[t], "bm25").bm25))
        self.add_hdct("content", collection)
        vectors = collection.state.indexes.weighted.vectors.raw(slice(None))
        self.add("fusion", lambda t: self.best(t, fusion(collection.retrieve(topics[t]), vectors)))

    def add_hdct(self, labels, collection):
        topics = self.task.topics
        self.add(
            f"hdct, {labels}", lambda t: self.best(t, collection.retrieve(topics[t], "hdct").hdct)
        )

    def add_fitted(self, scores=None):
        """From each topic's cross-validated scores or, given none, from the shipped models."""
        scores = scores or {t: self.collection.score(self.task.topics[t]) for t in self.topics}

        def ranked(topic, ranker):
            found = scores[topic]
            rows = found.ranking(ranker)
            return rows[~np.isnan(found.given[rows])] if self.task.candidates else rows[:DEPTH]

        for ranker in FITTED:
            self.add(ranker, lambda t, r=ranker: scores[t].positions[ranked(t, r)])
        probabilities, labels = [], []
        for topic in self.topics:
            rows, grades = ranked(topic, "chain"), self.task.qrels[topic]
            rows = rows[~np.isin(scores[topic].positions[rows], self.left_out)][:10]
            probabilities += scores[topic].chain[rows].tolist()
            ids = self.collection.lexical.ids(scores[topic].positions[rows])
            labels += [grades.get(name, 0) > 0 for name in ids]
        self.error = calibration_error(np.array(probabilities), np.array(labels))


def fusion(retrieval, vectors):
    """The peer: reciprocal rank fusion of BM25 and exhaustive MiniLM search."""
    fused, (_, states) = np.zeros(len(vectors)), load_encoder().read(retrieval.query)
    for values in (retrieval.bm25, vectors @ unit_rows(states.sum(axis=0)) + 1):
        best = top(values, DEPTH)
        fused[best] += 1 / (61 + np.arange(len(best)))
    return fused


def forum_columns(data, fitter):
    posts = data.collection("forum").lexical.conversations.openers
    metrics = {"open": "map", "flat": "map", "C": "semeval", "A": "semeval"}
    columns = {n: Column(data, data.forum(n, "dev"), m, posts) for n, m in metrics.items()}
    couplings = [0.0] * FOLDS
    for task, names in (("candidates", ("C", "A")), ("threads", ("open", "flat"))):
        training, dev = fitter.training(task, "dense"), columns["C"].task.topics
        models = [
            fit_models(
                [p for t, p in training if t.split("_")[0] not in dev or fold_of(t) != fold],
                couplings[fold],
            )
            for fold in range(FOLDS)
        ]
        couplings = [chain.extra[0] for _, chain in models]
        for name in names:
            pools = fitter.pools(columns[name].task, "dense")
            columns[name].add_fitted(
                {t: scored(p.rows, p.evidence, *models[fold_of(t)]) for t, p in pools.items()}
            )
    for labels in LABELS[1:]:
        for source, names in (("open", ("open", "C", "A")), ("flat", ("flat",))):
            trained = with_labels(data, labels, data.forum(source, "train"))
            for name in names:
                columns[name].add_hdct(labels, trained)
    titles = ("Open MAP", "Flat MAP", "SemEval C", "SemEval A")
    return dict(zip(titles, columns.values(), strict=True))


def scifact_columns(data, fitter):
    """Labels come from a random half of the queries, and figures from the other half."""
    task = data.scifact()
    topics = np.random.default_rng(0).permutation(list(task.topics)).tolist()
    training, held_out = (
        task._replace(topics={t: task.topics[t] for t in half})
        for half in (topics[::2], topics[1::2])
    )
    seen = {name for topic in training.topics for name in task.qrels[topic]}
    new = {t: query for t, query in held_out.topics.items() if seen.isdisjoint(task.qrels[t])}
    columns = {
        "SciFact": Column(data, held_out, "ndcg_cut_10"),
        "SciFact, new documents": Column(data, task._replace(topics=new), "ndcg_cut_10"),
    }
    for labels in LABELS[1:]:
        trained = with_labels(data, labels, training)
        for column in columns.values():
            column.add_hdct(labels, trained)
    models = fit_models(list(fitter.pools(training, "dense").values()))
    for column in columns.values():
        pools = fitter.pools(column.task, "dense")
        column.add_fitted({t: scored(p.rows, p.evidence, *models) for t, p in pools.items()})
    return columns


def with_labels(data, labels, task):
    name = f"{task.collection}-{labels}"
    data.library.import_files([data.corpus(task.collection)], name)
    collection = data.library.collection(name)
    collection.train(Training(labels, task.topics, task.qrels))
    return collection


def main():
    data = Data(__doc__)
    shipped = {"Vaswani MAP": Column(data, data.vaswani(), "map")}
    shipped["Demo MAP"] = Column(data, data.demo(), "map")
    for column in shipped.values():
        column.add_fitted()
    fitter = Fitter(data)
    columns = forum_columns(data, fitter) | scifact_columns(data, fitter) | shipped
    for column in columns.values():
        column.add_first_stages()
    print(f"| Ranker | {' | '.join(columns)} |\n|---|{'---|' * len(columns)}")
    print(f"| topics | {' | '.join(str(len(c.topics)) for c in columns.values())} |")
    for stage in STAGES:
        cells = [
            f"{c.cells[stage]:.{1 if c.metric == 'semeval' else 3}f}" if stage in c.cells else ""
            for c in columns.values()
        ]
        print(f"| {stage} | {' | '.join(cells)} |")
    print(
        f"| chain's calibration error | {' | '.join(f'{c.error:.3f}' for c in columns.values())} |"
    )


if __name__ == "__main__":
    main()
