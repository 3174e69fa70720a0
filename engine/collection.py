"""One collection of the library: searching it, and keeping its weights up to date."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple, get_args

import numpy as np

from retrievegpt.data.errors import EncoderError, InputError
from retrievegpt.data.store import collections
from retrievegpt.data.store.collections import CollectionInfo
from retrievegpt.data.store.database import Store
from retrievegpt.engine.arrays import Array, top
from retrievegpt.engine.hdct.encoder import load_encoder
from retrievegpt.engine.hdct.model import HdctModel
from retrievegpt.engine.hdct.training import Trainer, Training
from retrievegpt.engine.index.lexical import LexicalIndex
from retrievegpt.engine.lookup import Explanations, StoredMessages
from retrievegpt.engine.progress import Progress, quiet
from retrievegpt.engine.ranking.judging import judged
from retrievegpt.engine.ranking.retrieval import DEPTH, PANE, Retrieval
from retrievegpt.engine.ranking.scores import Ranker, Scores
from retrievegpt.engine.result import SearchResult
from retrievegpt.engine.state import Loader, State

if TYPE_CHECKING:
    from retrievegpt.engine.ranking.baseline import Baseline

RANKERS: tuple[Ranker, ...] = get_args(Ranker)
LEXICAL_RANKERS = ("baseline", "bm25", "hdct")
QUICK_WEIGHING = 5000
"""So few unweighted messages are weighted on the spot, when a search first needs them."""


class Ranking(NamedTuple):
    ids: list[str]
    scores: list[float]


class Collection:
    """Safe to share between threads. With `auto_weigh` off, a search never waits for HDCT."""

    def __init__(self, store: Store, collection_id: int, auto_weigh: bool = True) -> None:
        self.store, self.id, self._auto_weigh = store, collection_id, auto_weigh
        self._loader = Loader(store, collection_id)
        self._baseline: Baseline | None = None
        self._weighing_problem = ""

    @property
    def info(self) -> CollectionInfo:
        return collections.collection_info(self.store, self.id)

    @property
    def state(self) -> State:
        return self._loader.current()

    @property
    def lexical(self) -> LexicalIndex:
        return self.state.indexes.lexical

    def rank(
        self, query: str, ranker: Ranker = "bm25", k: int = 100, spelling: bool = True
    ) -> Ranking:
        """The k best messages. Nothing is stored, and GPT is never asked."""
        if k < 1:
            raise InputError("k is the number of messages wanted, and must be at least 1.")
        indexes = self.ready_for(ranker).indexes
        lexical = indexes.lexical
        if ranker in ("bm25", "hdct"):
            index = lexical if ranker == "bm25" else indexes.best
            values = index.matcher.scores(lexical.terms(query, spelling))
            best = top(values, k)
            return Ranking(lexical.ids(best), values[best].tolist())
        scores = self.score(query, ranker, k, spelling)
        rows = scores.ranking(ranker, k)
        return Ranking(lexical.ids(scores.positions[rows]), scores.column(ranker)[rows].tolist())

    def score(
        self,
        query: str,
        ranker: Ranker = "chain",
        k: int = DEPTH,
        spelling: bool = True,
        candidates: Mapping[int, float] | None = None,
    ) -> Scores:
        """The scores of every stage up to the ranker, for at least its k best and the top threads.

        `candidates`, scores by position, replace the search. They become the `given` column.
        """
        lexical_ranker = ranker in LEXICAL_RANKERS
        retrieval = self.retrieve(query, ranker, spelling)
        if candidates is not None:
            rows = retrieval.given_rows(candidates)
        elif lexical_ranker:
            values = self.baseline(query) if ranker == "baseline" else getattr(retrieval, ranker)
            best = top(values, k)
            rows = retrieval.rows(np.concatenate((best[:PANE], retrieval.shown())), alone=best)
            if ranker == "baseline":
                given = values[rows.positions]
                rows = replace(rows, given=np.where(given > 0, given, np.nan))
        else:
            rows = retrieval.rows(retrieval.candidates(max(k, DEPTH)))
        return rows if lexical_ranker else judged(retrieval, rows, self.state.refits)

    def search(self, query: str, spelling: bool = True, answers: bool = True) -> SearchResult:
        """What the screen shows. Without `answers`, only the candidates, which come sooner."""
        state = self.ready_for("chain")
        retrieval = self.retrieve(query, "chain" if answers else "bm25", spelling, doubtful=False)
        rows = retrieval.rows(retrieval.candidates() if answers else retrieval.shown())
        scores = judged(retrieval, rows, state.refits) if answers else rows
        words = retrieval.indexes.lexical.words
        spellings = {
            word: {words[t]: round(p, 4) for t, p in zip(terms, likelihoods, strict=True)}
            for word, _, terms, likelihoods in retrieval.terms
        }
        layout, settings = retrieval.indexes.conversations.layout, self.settings(spelling)
        result = SearchResult(query, scores, {}, layout, spellings, {}, settings).trimmed()
        positions = result.scores.positions
        listed = positions[np.concatenate(list(result.panes.values()))]
        messages = StoredMessages(self.store, self.id, listed)
        explanations = Explanations(retrieval, positions, messages)
        return replace(result, messages=messages, explanations=explanations)

    def retrieve(
        self, query: str, ranker: Ranker = "chain", spelling: bool = True, doubtful: bool = True
    ) -> Retrieval:
        """The first stage, with the encoder only if the ranker reads sentence vectors."""
        indexes = self.ready_for(ranker).indexes
        dense = indexes.reads_meaning and ranker not in LEXICAL_RANKERS
        terms = indexes.lexical.terms(query, spelling, doubtful)
        return Retrieval(indexes, query, terms, self._loader.encoder() if dense else None)

    def baseline(self, query: str) -> Array:
        """rank_bm25's score for every message."""
        from retrievegpt.engine.ranking.baseline import Baseline

        size = self.lexical.size
        if self._baseline is None or self._baseline.size != size:
            self._baseline = Baseline(collections.scan_messages(self.store, self.id, stop=size))
        return self._baseline.scores(query)

    def settings(self, spelling: bool = True) -> dict[str, Any]:
        """The models that serve now, as searches and runs record them."""
        state = self.state
        weighted = state.indexes.weighted
        settings: dict[str, Any] = {"spelling": spelling, "messages": state.info.size}
        settings["chain"] = (
            f"refit {state.chain.id}" if state.chain and state.refits else "built in"
        )
        if weighted is None:
            return {**settings, "hdct": None, "hdct_missing": self.why_no_hdct()}
        settings |= {"hdct": weighted.model.describe(), "hdct_model": weighted.model_id}
        if self._loader.encoder_problem:
            settings["encoder_missing"] = self._loader.encoder_problem
        return settings

    def why_no_hdct(self) -> str:
        state = self.state
        if not state.info.size:
            return "The collection has no messages."
        command = f"`retrievegpt weigh -c {state.info.name}`"
        if state.info.lexical_only:
            return f"Imported with --no-hdct. {command} adds the weights."
        waiting = f"{state.unweighted:,} messages are not weighted yet. {command} does it."
        return self._weighing_problem or waiting

    @property
    def needs_weighing(self) -> bool:
        """Whether `weigh` has work to do that the user has not declined."""
        state = self.state
        if state.info.lexical_only or not state.info.size:
            return False
        return bool(state.unweighted) or (
            state.indexes.reads_meaning and not self._loader.encoder()
        )

    def weigh(self, progress: Progress = quiet, wait: bool = True) -> None:
        """Fetch the encoder if need be, and weight the messages that lack weights. Resumable."""
        if self.state.info.lexical_only:
            collections.set_lexical_only(self.store, self.id, False)
        try:
            if self.state.unweighted:
                Trainer(self.store, self.state.info, self.lexical, progress).weigh(wait)
            load_encoder(progress)
            self._weighing_problem = ""
        except EncoderError as error:
            self._weighing_problem = str(error)
            raise

    def train(self, training: Training, progress: Progress = quiet) -> HdctModel:
        """Fit a new HDCT model. The old one serves until every message has its new weights."""
        model = Trainer(self.store, self.state.info, self.lexical, progress).train(training)
        collections.set_lexical_only(self.store, self.id, False)
        return model

    def catch_up(self, progress: Progress = quiet) -> None:
        """Weight what can be weighted in seconds. Without the encoder, searches stay lexical."""
        if self.state.unweighted <= QUICK_WEIGHING and self.needs_weighing:
            with suppress(EncoderError):
                self.weigh(progress, wait=False)

    def ready_for(self, ranker: Ranker) -> State:
        """The state, once it has what the ranker needs and can be had in seconds."""
        if ranker not in RANKERS:
            raise InputError(f"There is no ranker {ranker!r}. Choose from {', '.join(RANKERS)}.")
        state = self.state
        if ranker in ("baseline", "bm25"):
            return state
        if state.unweighted and self._auto_weigh and not self._weighing_problem:
            self.catch_up()
            state = self.state
        if ranker == "hdct" and state.indexes.weighted is None and state.info.size:
            raise EncoderError(f"There are no HDCT weights. {self.why_no_hdct()}")
        return state
