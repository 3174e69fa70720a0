"""A result's messages and explanations, fetched only as they are looked at."""

from collections.abc import Iterator, Mapping
from functools import cached_property

import numpy as np

from retrievegpt.data.errors import NotFoundError
from retrievegpt.data.records import Message
from retrievegpt.data.store.collections import messages_at
from retrievegpt.data.store.database import Store
from retrievegpt.engine.arrays import Array
from retrievegpt.engine.index.scoring import shares
from retrievegpt.engine.ranking.retrieval import Retrieval
from retrievegpt.engine.result import Explanation
from retrievegpt.engine.text.words import words

_EXPLAINED = 10_000
"""The characters of a message whose words' weights are shown and stored."""


class StoredMessages(Mapping[int, Message]):
    """Any of a collection's messages by position; those `expected` are read at once."""

    def __init__(self, store: Store, collection_id: int, expected: Array) -> None:
        self._store, self._collection_id = store, collection_id
        self._read = messages_at(store, collection_id, expected.tolist())

    def __getitem__(self, position: int) -> Message:
        if position not in self._read:
            self._read |= messages_at(self._store, self._collection_id, [position])
            if position not in self._read:
                raise NotFoundError("That collection has been deleted.")
        return self._read[position]

    def __iter__(self) -> Iterator[int]:
        return iter(self._read)

    def __len__(self) -> int:
        return len(self._read)


class Explanations(Mapping[int, Explanation]):
    def __init__(
        self, retrieval: Retrieval, positions: Array, messages: Mapping[int, Message]
    ) -> None:
        self._retrieval, self._positions, self._messages = retrieval, positions, messages
        self._columns = {position: column for column, position in enumerate(positions.tolist())}

    def __getitem__(self, position: int) -> Explanation:
        column = self._columns[position]
        query_words = [term.word for term in self._retrieval.terms]
        bm25, hdct = (
            {query_words[row]: float(parts[row, column]) for row in parts[:, column].nonzero()[0]}
            for parts in self._shares
        )
        return Explanation(self._weights(position), bm25, hdct)

    def __iter__(self) -> Iterator[int]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)

    @cached_property
    def _shares(self) -> list[Array]:
        retrieval = self._retrieval
        return [
            shares(matches, self._positions, retrieval.indexes.lexical.size)
            for matches in (retrieval.bm25_matches, retrieval.hdct_matches)
        ]

    def _weights(self, position: int) -> dict[str, int]:
        indexes = self._retrieval.indexes
        if indexes.weighted is None:
            return {}
        postings, vocabulary = indexes.weighted.postings, indexes.lexical.vocabulary
        held = list(dict.fromkeys(words(self._messages[position].full_text[:_EXPLAINED])))
        held = [word for word in held if word in vocabulary]
        terms = np.array([vocabulary[word] for word in held], dtype=np.intp)
        return dict(zip(held, postings.frequencies_in(position, terms), strict=True))
