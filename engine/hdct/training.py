"""Training a collection's HDCT model and weighting its messages, resumably."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from retrievegpt.data.errors import InputError
from retrievegpt.data.records import Qrels, Topics
from retrievegpt.data.store.collections import CollectionInfo, announce_change, positions_of
from retrievegpt.data.store.database import Store
from retrievegpt.data.store.models import add_model, mark_ready, newest_model
from retrievegpt.engine.arrays import Array, top
from retrievegpt.engine.hdct import ridge
from retrievegpt.engine.hdct.encoder import WIDTH, load_encoder
from retrievegpt.engine.hdct.labels import Labeller
from retrievegpt.engine.hdct.model import (
    Aggregation,
    HdctModel,
    LabelSource,
    document_weights,
)
from retrievegpt.engine.hdct.weighted import Weigher, drop_other_models, extend_weighted
from retrievegpt.engine.index import folders
from retrievegpt.engine.index.lexical import LexicalIndex
from retrievegpt.engine.index.postings import Entries
from retrievegpt.engine.index.vectors import quantise
from retrievegpt.engine.locations import cache_folder, models_folder
from retrievegpt.engine.progress import Progress

_PRF_DEPTH = 10
_BORROWED = "public collections' titles, as this one has none"


@dataclass(frozen=True)
class Training:
    """What to train HDCT on, and how."""

    labels: LabelSource = "content"
    topics: Topics = field(default_factory=dict)
    qrels: Qrels = field(default_factory=dict)
    aggregation: Aggregation = "sum"
    fine_tune: str | None = None
    """The name or folder of a BERT-family encoder to train whole."""
    epochs: int = 1


class Trainer:
    def __init__(
        self, store: Store, info: CollectionInfo, index: LexicalIndex, progress: Progress
    ) -> None:
        self._store, self._info, self._index, self._progress = store, info, index, progress
        self._cache = cache_folder(store, info)

    def weigh(self, wait: bool = True) -> None:
        """Give every message its weights, first fitting a model if the collection has none."""
        with self._alone(wait) as free:
            if not free:
                return
            if stored := newest_model(self._store, self._info.id, "hdct"):
                self._apply(stored.id, HdctModel(**stored.parameters))
            else:
                self._train(Training(), strict=False)

    def train(self, training: Training) -> HdctModel:
        with self._alone(wait=True):
            return self._train(training, strict=True)

    def _train(self, training: Training, strict: bool) -> HdctModel:
        asked = json.dumps([asdict(training), strict, self._index.size])
        request = hashlib.sha256(asked.encode()).hexdigest()[:16]
        stored = newest_model(self._store, self._info.id, "hdct", ready_only=False)
        if stored and stored.parameters["request"] == request:
            model_id, model = stored.id, HdctModel(**stored.parameters)
        else:
            model = self._fit(replace(self._unfitted(training), request=request), training, strict)
            model_id = add_model(self._store, self._info.id, "hdct", asdict(model), ready=False)
        self._apply(model_id, model)
        mark_ready(self._store, model_id)
        drop_other_models(self._cache, model_id)
        if self._encoder_folder(model).parent.is_dir():
            folders.remove_others(self._encoder_folder(model), "")
        return model

    def _unfitted(self, training: Training) -> HdctModel:
        model = HdctModel(training.labels, "", training.aggregation, fine_tuned=training.fine_tune)
        if training.labels == "content":
            signals = {
                "threads": "thread openings",
                "inferred": "inferred conversations",
                "documents": "titles",
            }
            return replace(model, signal=signals[self._index.conversations.layout])
        judged = [
            (position, number)
            for number, topic in enumerate(training.topics)
            for position in self._relevant(training, topic)
        ]
        used = len({number for _, number in judged})
        source = "judgments" if training.labels == "relevance" else "BM25's best"
        signal = f"{source} for {used:,} queries"
        return replace(model, signal=signal, queries=list(training.topics.values()), judged=judged)

    def _relevant(self, training: Training, topic: str) -> list[int]:
        if training.labels == "prf":
            terms = self._index.terms(training.topics[topic], tolerant=True)
            best: list[int] = top(self._index.matcher.scores(terms), _PRF_DEPTH).tolist()
            return best
        relevant = [name for name, grade in training.qrels.get(topic, {}).items() if grade > 0]
        return list(positions_of(self._store, self._info.id, relevant).values())

    def _fit(self, model: HdctModel, training: Training, strict: bool) -> HdctModel:
        labeller = self._labeller(model)
        if not len(labeller.labelled()):
            if strict:
                raise InputError(_NO_LABELS[model.labels])
            model = replace(model, signal=_BORROWED, borrowed=True)
        if training.fine_tune:
            from retrievegpt.engine.hdct.fine_tuning import fine_tune

            folder = self._encoder_folder(model)
            fit = fine_tune(training.fine_tune, folder, labeller, training.epochs, self._progress)
        else:
            encoder = load_encoder(self._progress)
            examples = ridge.sample(labeller, encoder.splitter)
            fit = ridge.fit_layer(encoder, *examples, ridge.general_layer(), self._progress)
        return replace(model, **fit._asdict())

    def _apply(self, model_id: int, model: HdctModel) -> None:
        weigher = self._weigher(model)
        extend_weighted(self._cache, model_id, model, self._index, weigher, self._progress)

    def _weigher(self, model: HdctModel) -> Weigher:
        encoder, labeller = load_encoder(self._progress), self._labeller(model)
        layer = np.array(model.layer or np.zeros(WIDTH + 1), dtype=np.float32)
        tuned = None
        if model.fine_tuned:
            from retrievegpt.engine.hdct.fine_tuning import TunedEncoder

            tuned = TunedEncoder(self._encoder_folder(model))

        def weigh(positions: Sequence[int]) -> tuple[Entries, Array]:
            examples = labeller.examples(positions, encoder.splitter)
            passages = [example.passage for example in examples]
            sums = np.zeros((len(positions), WIDTH), dtype=np.float32)
            predicted: list[Array] = [np.empty(0)] * len(passages)
            for index, states in encoder.states(passages):
                sums[passages[index].text] += states.sum(axis=0)
                predicted[index] = (states @ layer[:-1])[passages[index].firsts] + layer[-1]
            if tuned:
                examples = labeller.examples(positions, tuned.splitter)
                passages = [example.passage for example in examples]
                predicted = tuned.predict(passages)
            scores = list(map(model.word_scores, predicted, (e.labels for e in examples)))
            entries = document_weights(passages, scores, self._index.vocabulary, model.aggregation)
            return entries, quantise(sums)

        return weigh

    def _labeller(self, model: HdctModel) -> Labeller:
        return Labeller(self._store, self._info.id, self._index, model)

    def _encoder_folder(self, model: HdctModel) -> Path:
        return models_folder(self._store, self._info) / model.request

    @contextmanager
    def _alone(self, wait: bool) -> Iterator[bool]:
        """Keeps two processes from weighting one collection; False if one is and we don't wait."""
        lock = FileLock(folders.private_folder(self._cache) / "weighting.lock", mode=0o600)
        while not lock.is_locked:
            try:
                lock.acquire(timeout=0.25 if wait else 0)
            except Timeout:
                if not wait:
                    break
                self._progress("Waiting for another process's weighting", 0, None)
        try:
            yield lock.is_locked
            if lock.is_locked:
                announce_change(self._store, self._info.id)
        finally:
            lock.release()


_NO_LABELS = {
    "content": "This collection has no titles, threads or conversations to take content labels "
    "from. Use --labels prf with --topics, or --labels relevance with --topics and --qrels.",
    "relevance": "No message of this collection is judged relevant to any of the topics. Give "
    "--topics and --qrels whose ids match, or mark messages relevant in the app.",
    "prf": "Pseudo-relevance labels need queries that find something. Give them with --topics.",
}
