"""Fitting the is-this-an-answer prior on the forum's own-thread labels."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import lsqr

from retrievegpt.engine.index.wording import word_hashes, wording
from retrievegpt.engine.ranking.context import Context
from retrievegpt.engine.ranking.pool import unscored
from retrievegpt.engine.ranking.prior import AnswerPrior, prior_features
from retrievegpt.engine.scorer import Scorer, logistic_loss

FOLDS = 5
SENSES = ("lexical", "dense")
LEAST_FREQUENCY = 5


def fold_of(topic):
    """A new question and the own-thread topics made from its threads (Q268_R4) share a fold."""
    return int(topic.lstrip("Q").split("_")[0]) % FOLDS


class PriorFit:
    def __init__(self, indexes, own_thread_qrels):
        self.index = index = indexes.lexical
        self.rows = rows = unscored(index.conversations, np.arange(index.size))
        self.context = Context(rows, indexes.weighted.vectors)
        row_of = {name: row for row, name in enumerate(index.ids(rows.positions))}
        self.labels, self.folds = np.full(len(rows), np.nan), self.context.thread % FOLDS
        for topic, grades in own_thread_qrels.items():
            for name, grade in grades.items():
                self.labels[row_of[name]], self.folds[row_of[name]] = grade > 0, fold_of(topic)
        self.labelled = ~np.isnan(self.labels)
        postings = index.postings
        self.common = np.flatnonzero(postings.document_frequencies >= LEAST_FREQUENCY)
        held = (
            1 / np.sqrt(postings.lengths[postings.documents]),
            postings.documents,
            postings.starts,
        )
        words = sparse.csc_matrix(held, shape=(index.size, len(index.words)))[:, self.common]
        plain = prior_features(index, self.context, np.zeros(index.size), np.zeros(384))
        plain = np.array(list(plain.values()), dtype=float).T
        plain = (plain - plain.mean(axis=0)) / (plain.std(axis=0) + 1e-9)
        # A column for each thread, so that the weights learn what sets its replies apart.
        threads = sparse.csr_matrix(
            (np.full(len(rows), 3), (np.arange(len(rows)), self.context.thread))
        )
        constant = np.full((len(rows), 1), 9)
        parts = (words.tocsr()[rows.positions], self.context.vectors, plain, threads, constant)
        self.design = sparse.hstack([sparse.csr_matrix(part) for part in parts]).tocsr()

    def text_weights(self, chosen):
        """Ridge weights for the words and the sentence vector, beside the other features."""
        found = lsqr(self.design[chosen], self.labels[chosen], damp=2.5, iter_lim=200)[0]
        by_word = np.zeros(len(self.index.words), dtype=np.float32)
        by_word[self.common] = found[: len(self.common)]
        return by_word, found[len(self.common) :][:384]

    def fit(self, chosen):
        """The word weights, and a prior for each of the senses."""
        # The scorer must see the text weights as they do on threads that they were not fitted on.
        unseen = {}
        for fold in np.unique(self.folds[chosen]):
            by_word, direction = self.text_weights(chosen & (self.folds != fold))
            scores = wording(self.index.postings, by_word)
            for name, values in prior_features(self.index, self.context, scores, direction).items():
                unseen[name] = np.where(self.folds == fold, values, unseen.get(name, 0))
        features = {name: values[chosen] for name, values in unseen.items()}
        by_word, direction = self.text_weights(chosen)
        lexical = prior_features(self.index, self.context, scores, None)
        priors = {}
        for senses, names in zip(SENSES, (lexical, features), strict=True):
            start = Scorer.untrained(name for name in names if name != "filler")
            scorer = start.fitted(features, logistic_loss(self.labels[chosen]), penalty=30)
            priors[senses] = AnswerPrior(scorer, direction if senses == "dense" else None)
        return by_word, priors

    def fold_models(self):
        return [self.fit(self.labelled & (self.folds != fold)) for fold in range(FOLDS)]

    def out_of_fold(self, models, indexes, senses):
        """By position, each message's prior from the model that did not see its thread.

        `indexes` hold the forum's messages in the same order, in real or inferred threads.
        """
        index, found = indexes.lexical, np.zeros(self.index.size, dtype=np.float32)
        terms = np.array([self.index.vocabulary.get(word, -1) for word in index.words])
        rows = unscored(index.conversations, np.arange(index.size))
        context = Context(rows, indexes.weighted.vectors)
        folds = self.folds[np.argsort(self.rows.positions)][rows.positions]
        for fold, (by_word, priors) in enumerate(models):
            scores = wording(index.postings, np.append(by_word, 0)[terms])
            values = priors[senses].log_probability(index, context, scores)
            found[rows.positions[folds == fold]] = values[folds == fold]
        return found

    def hashed(self, by_word):
        hashes = word_hashes(self.index.words)[self.common]
        order = np.argsort(hashes)
        return {"hashes": hashes[order], "weights": by_word[self.common][order].astype(np.float16)}
