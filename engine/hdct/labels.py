"""HDCT's labels: the share of a message's references that hold each of its words."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from retrievegpt.data.records import Message
from retrievegpt.data.store.collections import messages_at
from retrievegpt.data.store.database import Store
from retrievegpt.engine.arrays import Array
from retrievegpt.engine.hdct.model import HdctModel
from retrievegpt.engine.hdct.passages import Passage, Splitter
from retrievegpt.engine.index.lexical import LexicalIndex
from retrievegpt.engine.text.query import FUNCTION_WORDS
from retrievegpt.engine.text.romanize import romanize
from retrievegpt.engine.text.stems import stem
from retrievegpt.engine.text.words import words


class Example(NamedTuple):
    passage: Passage
    labels: Array
    """One for each word; NaN if the message has no references."""
    in_title: Array

    @property
    def teaches(self) -> Array:
        """The words to learn from. A title's own would only teach where titles stand."""
        usable: Array = ~np.isnan(self.labels) & ~self.in_title
        return usable


class Labeller:
    """A message's references are its title or its thread's opening, or else a set of queries."""

    def __init__(
        self, store: Store, collection_id: int, index: LexicalIndex, model: HdctModel
    ) -> None:
        self._store, self._collection_id, self._index = store, collection_id, index
        self._by_content = model.labels == "content"
        conversations = index.conversations
        self._openers = conversations.openers[conversations.group_of]
        queries = [_keys(query) for query in model.queries]
        self._judged: dict[int, list[frozenset[str]]] = defaultdict(list)
        for position, query in model.judged:
            self._judged[position].append(queries[query])

    def labelled(self) -> Array:
        """The positions of the messages that have references."""
        if not self._by_content:
            return np.array(sorted(self._judged), dtype=np.int64)
        is_reply = self._openers != np.arange(self._index.size)
        positions: Array = (is_reply | self._index.traits.titled).nonzero()[0]
        return positions

    def examples(self, positions: Sequence[int], splitter: Splitter) -> list[Example]:
        openers = self._openers[positions].tolist()
        found = messages_at(self._store, self._collection_id, {*positions, *openers})
        messages = [found[position] for position in positions]
        if self._by_content:
            openings = {p: _keys(found[p].title or found[p].text) for p in set(openers)}
            references = [
                _content_references(message, openings[opener], opener == position)
                for message, position, opener in zip(messages, positions, openers, strict=True)
            ]
        else:
            references = [self._judged.get(position, []) for position in positions]
        return [
            Example(
                passage,
                _shares(passage.words, references[passage.text]),
                passage.offsets < len(messages[passage.text].title or "") * self._by_content,
            )
            for passage in splitter.split([message.full_text for message in messages])
        ]


def _content_references(
    message: Message, opening: frozenset[str], is_opener: bool
) -> list[frozenset[str]]:
    own = [_keys(message.title)] if message.title else []
    return own if is_opener else [*own, opening]


def _shares(passage_words: Sequence[str], references: Sequence[frozenset[str]]) -> Array:
    if not references:
        return np.full(len(passage_words), np.nan)
    keys = list(map(_key, passage_words))
    shares: Array = np.mean([[key in held for key in keys] for held in references], axis=0)
    return shares


def _keys(text: str) -> frozenset[str]:
    return frozenset(_key(word) for word in words(text) if word not in FUNCTION_WORDS)


@lru_cache(maxsize=1 << 17)
def _key(word: str) -> str:
    return stem(romanize(word))
