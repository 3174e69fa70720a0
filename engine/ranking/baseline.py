"""The `baseline` ranker: rank_bm25 on lower-cased words, as papers on this task use it."""

import re
from collections.abc import Iterable

import numpy as np
from rank_bm25 import BM25Okapi

from retrievegpt.data.records import Message
from retrievegpt.engine.arrays import Array

_WORD = re.compile(r"[\w\u0980-\u09ff]+")


class Baseline:
    def __init__(self, messages: Iterable[Message]) -> None:
        corpus = [_WORD.findall(message.full_text.lower()) for message in messages]
        self.size = len(corpus)
        # rank_bm25 divides by the number of words.
        self._model = BM25Okapi(corpus) if any(corpus) else None

    def scores(self, query: str) -> Array:
        if self._model is None:
            return np.zeros(self.size)
        scores: Array = self._model.get_scores(_WORD.findall(query.lower()))
        return scores
