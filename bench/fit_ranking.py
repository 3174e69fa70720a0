"""Fit the answer prior, the local judge and the chain model that ship with the package."""

import json
from dataclasses import replace

import numpy as np

from bench.data import Data
from bench.fit_prior import SENSES, PriorFit
from retrievegpt.data.store.collections import positions_of
from retrievegpt.engine.hdct.encoder import load_encoder
from retrievegpt.engine.index.wording import WORDING_WEIGHTS
from retrievegpt.engine.ranking.fitting import fit_chain, judged_pool, targets
from retrievegpt.engine.ranking.judging import SHIPPED_MODELS, gather
from retrievegpt.engine.ranking.retrieval import Retrieval
from retrievegpt.engine.scorer import Scorer, joined, logistic_loss

WORDS = ["thread_rank", "thread_covers", "opener_covers", "covers"]
MEANING = ["alike", "opener_alike", "best_alike", "feedback", "echo"]
CHAIN_FEATURES = {
    "candidates lexical": ["answer", "thread", "opener_covers", "covers", "given_rank"],
    "candidates dense": ["answer", *MEANING, "thread_feedback", "opener_covers", "given_rank"],
    "threads lexical": ["answer", *WORDS],
    "threads dense": ["answer", *MEANING, "thread_rank", "thread_covers"],
    "documents lexical": ["bm25", "best_covers"],
    "documents dense": ["bm25", "covers", "hdct", "alike"],
}
JUDGE_FEATURES = ["answer", "bm25", "thread", "opener_covers", "alike", "opener_alike"]
NOISY = 0.2
"""The weight of the forum's train topics, whose labels their makers call noisy."""
PENALTY = 20
RELEVANT_WEIGHT = 5
"""The judge's scores are on a judge's scale, where 0.5 is borderline: relevant rows count more."""


class Fitter:
    def __init__(self, data):
        self.data = data
        own = {**data.forum("A", "train").qrels, **data.forum("A", "dev").qrels}
        self.prior = PriorFit(data.collection("forum").state.indexes, own)
        self.fold_priors = self.prior.fold_models()

    def pools(self, task, senses, weight=1.0, unanswerable=False):
        """By topic, the candidates and their evidence. `lexical` is as without the encoder."""
        collection = self.data.collection(task.collection)
        indexes, prior = collection.state.indexes, None
        if task.collection in ("forum", "flat"):
            prior = self.prior.out_of_fold(self.fold_priors, indexes, senses)
        if senses == "lexical":
            indexes = replace(indexes, weighted=None)
        encoder = load_encoder() if indexes.reads_meaning else None
        found = {}
        for topic, query in task.topics.items():
            retrieval = Retrieval(indexes, query, indexes.lexical.terms(query, True), encoder)
            if task.candidates:
                rows = retrieval.given_rows(by_position(collection, task.candidates[topic]))
            else:
                rows = retrieval.rows(retrieval.candidates())
            grades = by_position(collection, task.qrels[topic])
            if unanswerable:
                answered = rows.threads[np.isin(rows.positions, [p for p in grades if grades[p]])]
                rows = rows.take(np.flatnonzero(~np.isin(rows.threads, answered)))
            if len(rows):
                pool = judged_pool(rows, gather(retrieval, rows, prior), grades)
                found[topic] = pool._replace(weight=weight)
        return found

    def training(self, task, senses):
        if task == "documents":
            return list(self.pools(self.data.scifact(), senses).items())
        found = []
        for split, weight in (("train", NOISY), ("dev", 1.0)):
            if task == "candidates":
                for name in "CA":
                    found += self.pools(self.data.forum(name, split), senses, weight).items()
                continue
            # People also type a few words, and ask what nobody has answered. The forum's topics
            # do neither, so each is also cut to its subject, and asked with its answers removed.
            whole = self.data.forum("open", split)
            for asked in (whole, whole._replace(topics=subjects_of(whole.topics))):
                found += self.pools(asked, senses, weight / 2).items()
                found += self.pools(asked, senses, weight / 4, unanswerable=True).items()
        return found


def subjects_of(topics):
    return {topic: query.partition(". ")[0] for topic, query in topics.items()}


def by_position(collection, by_id):
    positions = positions_of(collection.store, collection.id, by_id)
    return {positions[name]: value for name, value in by_id.items()}


def labels_and_weights(pools, relevant_weight):
    labels, weights = targets(pools)
    return labels, weights * np.where(labels, relevant_weight, 1)


def fit_models(pools, coupling=0.0):
    """The judge and the chain, whose coupling is fitted only on fully judged threads."""
    features = joined([pool.features for pool in pools])
    is_open = pools[0].evidence.task != "candidates"
    labels, weights = labels_and_weights(pools, RELEVANT_WEIGHT if is_open else 1)
    judge = Scorer.untrained(name for name in JUDGE_FEATURES if name in features)
    chain = Scorer.untrained(CHAIN_FEATURES[pools[0].evidence.model_name], extra=[coupling])
    loss = logistic_loss(labels, weights)
    return judge.fitted(features, loss, PENALTY), fit_chain(chain, pools, PENALTY)


def recalibrated(model, pools, relevant_weight):
    """The model with a new scale and offset, which leave each query's ranking as it was."""
    features = joined([pool.features for pool in pools])
    labels, weights = labels_and_weights(pools, relevant_weight)
    inputs = {"model": model.log_odds(features), "best_covers": features["best_covers"]}
    fit = Scorer.untrained(inputs).fitted(inputs, logistic_loss(labels, weights), penalty=1)
    scale, covers, offset = fit.weights
    scaled = [*model.weights[:-1] * scale, covers, model.weights[-1] * scale + offset]
    return Scorer([*model.names, "best_covers"], np.array(scaled), model.extra)


def main():
    fitter = Fitter(Data(__doc__))
    by_word, priors = fitter.prior.fit(fitter.prior.labelled)
    models = {"prior": {}, "judge": {}, "chain": {}}
    for senses, (scorer, direction) in priors.items():
        stored = None if direction is None else direction.round(4).tolist()
        models["prior"][senses] = {"scorer": scorer.to_json(), "direction": stored}
    for senses in SENSES:
        coupling = 0.0
        for task in ("candidates", "threads", "documents"):
            judge, chain = fit_models([pool for _, pool in fitter.training(task, senses)], coupling)
            coupling = chain.extra[0]
            models["judge"][f"{task} {senses}"] = judge.to_json()
            models["chain"][f"{task} {senses}"] = chain.to_json()
    # The forum's sparse judgments make a model far too unsure of Bengali-English threads, for
    # which the demo's model-made labels are the only ones there are.
    demo = fitter.data.demo()
    subjects = subjects_of(fitter.data.forum("open", "train").topics)
    off_topic = demo._replace(topics=subjects, qrels={topic: {} for topic in subjects})
    pools = [
        *fitter.pools(demo, "dense").values(),
        *fitter.pools(demo, "dense", weight=0.25, unanswerable=True).values(),
        *fitter.pools(off_topic, "dense", weight=0.25).values(),
    ]
    for kind, relevant_weight in (("judge", 2), ("chain", 1)):
        lexical = Scorer.from_json(models[kind]["threads lexical"])
        models[kind]["threads code-mixed"] = recalibrated(lexical, pools, relevant_weight).to_json()
    np.savez_compressed(WORDING_WEIGHTS, **fitter.prior.hashed(by_word))
    SHIPPED_MODELS.write_text(json.dumps(models, indent=1) + "\n")
    print("Fitted. Raise the index's VERSION, so that caches take up the new word weights.")


if __name__ == "__main__":
    main()
