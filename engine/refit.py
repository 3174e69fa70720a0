"""Refitting the chain model on a user's own judgments, checked by cross-validation."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from retrievegpt.data.errors import InputError
from retrievegpt.data.records import Qrels, Topics
from retrievegpt.data.store.collections import announce_change, positions_of
from retrievegpt.data.store.models import add_model
from retrievegpt.engine.collection import Collection
from retrievegpt.engine.progress import Progress, quiet
from retrievegpt.engine.ranking.fitting import JudgedPool, calibration_error, fit_chain, judged_pool
from retrievegpt.engine.ranking.judging import chain_model, gather, scored
from retrievegpt.engine.ranking.retrieval import DEPTH
from retrievegpt.engine.scorer import Scorer
from retrievegpt.engine.workbench.measures import Ranked, measure

FOLDS = 5
_PENALTY = 20


class Figures(NamedTuple):
    map: float
    calibration_error: float


class Refit(NamedTuple):
    topics: int
    built_in: Figures
    refitted: Figures
    """Each topic is scored by a model that was fitted without it."""

    @property
    def kept(self) -> bool:
        return self.refitted.map >= self.built_in.map


def refit_chain(
    collection: Collection, topics: Topics, qrels: Qrels, progress: Progress = quiet
) -> Refit:
    """Fit, starting from the built-in model. The result serves only if it ranks no worse."""
    judged = [topic for topic in topics if any(g > 0 for g in qrels.get(topic, {}).values())]
    pools, grades = [], []
    for done, topic in enumerate(judged):
        progress("Searching the topics", done, len(judged))
        retrieval = collection.retrieve(topics[topic])
        rows = retrieval.rows(retrieval.candidates())
        positions = positions_of(collection.store, collection.id, qrels[topic])
        if len(rows) and positions:
            known = {position: qrels[topic][name] for name, position in positions.items()}
            pools.append(judged_pool(rows, gather(retrieval, rows), known))
            grades.append(qrels[topic])
    if len(pools) < FOLDS:
        raise InputError(
            f"A refit needs at least {FOLDS} topics with a relevant message in the collection; "
            f"there are {len(pools)}. Give --topics and --qrels, or judge more queries in the app."
        )
    name = pools[0].evidence.model_name
    built_in, by_fold = chain_model(name, {}), []
    for fold in range(FOLDS):
        progress("Cross-validating", fold, FOLDS)
        others = [pool for index, pool in enumerate(pools) if index % FOLDS != fold]
        by_fold.append(fit_chain(built_in, others, _PENALTY))
    figures = (_figures(collection, pools, grades, models) for models in ([built_in], by_fold))
    refit = Refit(len(pools), *figures)
    if refit.kept:
        _serve(collection, {name: fit_chain(built_in, pools, _PENALTY).to_json()})
    return refit


def forget_refit(collection: Collection) -> None:
    _serve(collection, {})


def _serve(collection: Collection, refits: dict[str, object]) -> None:
    with collection.store.writing():
        add_model(collection.store, collection.id, "chain", refits, ready=True)
        announce_change(collection.store, collection.id)


def _figures(
    collection: Collection,
    pools: Sequence[JudgedPool],
    grades: Sequence[dict[str, int]],
    models: Sequence[Scorer],
) -> Figures:
    precisions, probabilities, labels = [], [], []
    for index, pool in enumerate(pools):
        model = models[index % len(models)]
        scores = scored(pool.rows, pool.evidence, model, model)
        rows = scores.ranking("chain", DEPTH)
        ids = collection.lexical.ids(scores.positions[rows])
        precisions.append(measure(grades[index], Ranked(ids))["map"] or 0)
        best = rows[pool.teaches[rows]][:10]
        probabilities.append(scores.chain[best])
        labels.append(pool.relevant[best])
    error = calibration_error(np.concatenate(probabilities), np.concatenate(labels))
    return Figures(fmean(precisions), error)
