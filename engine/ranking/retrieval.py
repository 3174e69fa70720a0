"""The first stage: what BM25, HDCT and the sentence vectors find for one query."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from retrievegpt.data.records import Message
from retrievegpt.engine.arrays import Array, top, unit_rows
from retrievegpt.engine.hdct.encoder import Encoder
from retrievegpt.engine.hdct.passages import Passage
from retrievegpt.engine.hdct.ridge import general_layer
from retrievegpt.engine.hdct.weighted import WeightedIndex
from retrievegpt.engine.index.conversations import Conversations
from retrievegpt.engine.index.lexical import BM25, LexicalIndex
from retrievegpt.engine.index.postings import Bm25
from retrievegpt.engine.index.scoring import Grouping, Matcher, Matches, Term, total
from retrievegpt.engine.index.vectors import Vectors
from retrievegpt.engine.ranking.pool import STRETCH, WHOLE_THREAD, unscored
from retrievegpt.engine.ranking.scores import Scores
from retrievegpt.engine.text.direction import goes_the_other_way, origins
from retrievegpt.engine.text.words import words

PANE = 50
"""How many candidates and answers a search shows."""
DEPTH = 1000
_LEAST_EMPHASIS = 0.02
_CHECKED_THREADS, _CHECKED_LENGTH = 20, 1000
_REVERSED = 0.4
"""What is left of the score of a thread about the return journey. Set by reason."""


@dataclass(frozen=True, eq=False)
class Indexes:
    """All that a query reads, as of one moment."""

    lexical: LexicalIndex
    weighted: WeightedIndex | None
    read: Callable[[Iterable[int]], Mapping[int, Message]]

    @property
    def conversations(self) -> Conversations:
        return self.lexical.conversations

    @property
    def best(self) -> WeightedIndex | LexicalIndex:
        return self.weighted or self.lexical

    @property
    def reads_meaning(self) -> bool:
        """Whether queries go through the encoder, which knows no Bengali and would mislead."""
        return self.weighted is not None and not self.lexical.code_mixed

    @cached_property
    def threads(self) -> Matcher:
        """Each thread as one HDCT document, whose passages are its messages."""
        conversations, postings = self.conversations, self.best.postings
        # Gentler than the paper's 1/i, since an inferred conversation may start at the wrong place.
        weights = 1 / np.sqrt(conversations.depths + 1, dtype=np.float32)
        lengths = np.bincount(conversations.group_of, weights * postings.lengths)
        norms = Bm25(float(postings.ceiling) - 1, BM25.b).norms(lengths)
        return Matcher(postings, Grouping(conversations.group_of, weights, norms))


class Retrieval:
    """One query's first-stage scores, each computed when first wanted."""

    def __init__(
        self, indexes: Indexes, query: str, terms: list[Term], encoder: Encoder | None = None
    ) -> None:
        self.indexes, self.query, self.terms, self._encoder = indexes, query, terms, encoder

    @cached_property
    def bm25_matches(self) -> list[Matches]:
        return [self.indexes.lexical.matcher.match(term) for term in self.terms]

    @cached_property
    def hdct_matches(self) -> list[Matches]:
        weighted = self.indexes.weighted
        return [weighted.matcher.match(term) for term in self.terms] if weighted else []

    @cached_property
    def bm25(self) -> Array:
        return total(self.bm25_matches, self.indexes.lexical.size)

    @cached_property
    def hdct(self) -> Array:
        return total(self.hdct_matches, self.indexes.lexical.size)

    @cached_property
    def thread_scores(self) -> Array:
        pairs = zip(self.terms, self.emphasis.tolist(), strict=True)
        terms = [term._replace(weight=term.weight * emphasis) for term, emphasis in pairs]
        scores = self.indexes.threads.scores(terms)
        scores[self._reversed(top(scores, _CHECKED_THREADS))] *= _REVERSED
        return scores

    def _reversed(self, threads: Array) -> list[int]:
        """Those of the threads that ask about the query's journey in the other direction."""
        starts, conversations = origins(words(self.query)), self.indexes.conversations
        if not starts:
            return []
        spelt = self.indexes.lexical.words
        query_word_of = {spelt[each]: term.word for term in self.terms for each in term.spellings}
        openers = self.indexes.read(conversations.order[conversations.starts[threads]])
        return [
            int(conversations.group_of[position])
            for position, opener in openers.items()
            if goes_the_other_way(starts, words(opener.full_text[:_CHECKED_LENGTH]), query_word_of)
        ]

    @cached_property
    def _encoded(self) -> tuple[Passage, Array] | None:
        return self._encoder.read(self.query) if self._encoder and self.terms else None

    @cached_property
    def vector(self) -> Array | None:
        return unit_rows(self._encoded[1].sum(axis=0)) if self._encoded else None

    @property
    def vectors(self) -> Vectors | None:
        """The messages' vectors, if the query has one to compare them with."""
        weighted = self.indexes.weighted
        return weighted.vectors if weighted and self.vector is not None else None

    @cached_property
    def centred_vector(self) -> Array:
        assert self.vectors and self.vector is not None
        return unit_rows(self.vector - self.vectors.centre)

    @cached_property
    def emphasis(self) -> Array:
        """How much each term says about the question: HDCT's general layer, run on the query."""
        found: dict[str, float] = {}
        if self._encoded:
            passage, states = self._encoded
            layer = general_layer()
            scores = states[passage.firsts] @ layer[:-1] + layer[-1]
            for word, score in zip(passage.words, scores.tolist(), strict=True):
                found[word] = max(found.get(word, _LEAST_EMPHASIS), score)
        return np.sqrt([found.get(term.word, 0.1) for term in self.terms], dtype=np.float32)

    def rows(self, candidates: Array, alone: Array | None = None) -> Scores:
        """The candidates' threads, with their BM25 and HDCT scores."""
        rows = unscored(self.indexes.conversations, candidates, alone)
        bm25, hdct = self.bm25[rows.positions], self.hdct[rows.positions]
        return replace(
            rows, bm25=np.where(bm25 > 0, bm25, np.nan), hdct=np.where(hdct > 0, hdct, np.nan)
        )

    def given_rows(self, candidates: Mapping[int, float]) -> Scores:
        rows = self.rows(np.fromiter(candidates, dtype=np.intp))
        given = [candidates.get(position, np.nan) for position in rows.positions.tolist()]
        return replace(rows, given=np.array(given, dtype=np.float64))

    def shown(self) -> Array:
        return np.concatenate((top(self.bm25, PANE), top(self.hdct, PANE)))

    def candidates(self, depth: int = DEPTH) -> Array:
        """The best of every source, with enough threads to rank this many messages."""
        conversations = self.indexes.conversations
        sources = [top(self.bm25, depth), top(self.hdct, depth // 4)]
        if self.vectors:
            sources.append(self.vectors.nearest(self.centred_vector, depth // 4))
        if conversations.layout == "documents":
            return np.concatenate(sources)
        sources.append(
            conversations.order[conversations.starts[top(self.thread_scores, depth // 4)]]
        )
        ranks = np.concatenate([np.arange(len(source)) for source in sources])
        merged = np.concatenate(sources)[np.argsort(ranks, kind="stable")]
        groups = conversations.group_of[merged]
        sizes = conversations.starts[groups + 1] - conversations.starts[groups]
        is_new = np.zeros(len(merged), dtype=bool)
        is_new[np.unique(groups, return_index=True)[1]] = True
        # A long thread counts for less than its length, so that a few cannot crowd out the rest.
        costs = np.where(sizes > WHOLE_THREAD, STRETCH, is_new * np.minimum(sizes, 30))
        return np.concatenate((merged[np.cumsum(costs) <= 1.6 * depth], self.shown()))
