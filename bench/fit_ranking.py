"""Fit the answer prior, the local judge and the chain model that ship with the package."""

import json

import numpy as np

from bench.data import Data
from bench.fit_prior import SENSES, PriorFit
from retrievegpt.data.store.collections import positions_of
from retrievegpt.engine.hdct.encoder import load_encoder
from retrievegpt.engine.index.wording import WORDING_WEIGHTS
from retrievegpt.engine.ranking.fitting import fit_chain, judged_pool
from retrievegpt.engine.ranking.judging import SHIPPED_MODELS, gather
from retrievegpt.engine.ranking.retrieval import Indexes, Retrieval
from retrievegpt.engine.scorer import Scorer, joined, logistic_loss

WORDS = ["thread_rank", "thread_covers", "opener_covers", "covers"]
MEANING = ["alike", "opener_alike", "best_alike", "feedback", "echo"]
CHAIN_FEATURES = {
    "candidates lexical": ["answer", "thread", "opener_covers", "covers", "given_rank"],
    "candidates dense": ["answer", *MEANING, "thread_feedback", "opener_covers", "given_rank"],
    "threads lexical": ["answer", *WORDS],
    "threads dense": ["answer", *MEANING, "thread_rank", "thread_covers", "bm25"],
    "documents lexical": ["bm25", "covers"],
    "documents dense": ["bm25", "covers", "hdct", "alike"],
}
JUDGE_FEATURES = ["answer", "bm25", "opener_covers", "alike", "opener_alike"]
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

    def pools(self, task, senses, weight=1.0):
        """By topic, the candidates and their evidence. `lexical` is as without the encoder."""
        collection = self.data.collection(task.collection)
        indexes, encoder, prior = collection.state.indexes, load_encoder(), None
        if task.collection in ("forum", "flat"):
            prior = self.prior.out_of_fold(self.fold_priors, indexes, senses)
        if senses == "lexical":
            indexes, encoder = Indexes(indexes.lexical), None
        found = {}
        for topic, query in task.topics.items():
            retrieval = Retrieval(indexes, query, True, encoder)
            if task.candidates:
                rows = retrieval.given_rows(by_position(collection, task.candidates[topic]))
            else:
                rows = retrieval.rows(retrieval.candidates())
            if len(rows):
                grades = by_position(collection, task.qrels[topic])
                pool = judged_pool(rows, gather(retrieval, rows, prior), grades)
                found[topic] = pool._replace(weight=weight)
        return found

    def training(self, task, senses):
        if task == "documents":
            return list(self.pools(self.data.scifact(), senses).items())
        return [
            pair
            for name in (("open",) if task == "threads" else ("C", "A"))
            for split, weight in (("train", NOISY), ("dev", 1.0))
            for pair in self.pools(self.data.forum(name, split), senses, weight).items()
        ]


def by_position(collection, by_id):
    positions = positions_of(collection.store, collection.id, by_id)
    return {positions[name]: value for name, value in by_id.items()}


def fit_models(pools, coupling=0.0):
    """The judge and the chain, whose coupling is fitted only on fully judged threads."""
    features = joined([pool.features for pool in pools])
    labels = np.concatenate([pool.relevant[pool.teaches] for pool in pools])
    weights = np.concatenate([np.full(pool.teaches.sum(), pool.weight) for pool in pools])
    if pools[0].evidence.task != "candidates":
        weights *= np.where(labels, RELEVANT_WEIGHT, 1)
    judge = Scorer.untrained(name for name in JUDGE_FEATURES if name in features)
    chain = Scorer.untrained(CHAIN_FEATURES[pools[0].evidence.model_name], extra=[coupling])
    loss = logistic_loss(labels, weights)
    return judge.fitted(features, loss, PENALTY), fit_chain(chain, pools, PENALTY)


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
    np.savez_compressed(WORDING_WEIGHTS, **fitter.prior.hashed(by_word))
    SHIPPED_MODELS.write_text(json.dumps(models, indent=1) + "\n")
    print("Fitted. Raise the index's VERSION, so that caches take up the new word weights.")


if __name__ == "__main__":
    main()
