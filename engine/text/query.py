"""From a typed question to the weighted words that are searched for."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from retrievegpt.engine.arrays import Array
from retrievegpt.engine.text.function_words import (
    ASKING,
    BENGALI_ROMAN,
    BENGALI_SCRIPT,
    ENGLISH,
    FUNCTION_WORDS,
)
from retrievegpt.engine.text.words import words

__all__ = ["FUNCTION_WORDS", "QueryWord", "is_code_mixed", "parse_query"]

_ASKING_WEIGHT = 0.3
_CODE_MIXED_SHARE = 0.05
_UNAMBIGUOUS = ENGLISH | BENGALI_SCRIPT
_BENGALI_MARKERS = BENGALI_SCRIPT | {word for word in BENGALI_ROMAN if len(word) > 2} - {
    *("take", "ache", "ace", "tar", "jar", "hole", "pare", "jay", "tor")
}
# A mark straight after a letter or digit (a 32" screen) opens no quotation.
_QUOTED = re.compile(r'(?<!\w)["“”„]([^"“”„]*)["“”]')


class QueryWord(NamedTuple):
    word: str
    weight: float
    exact: bool
    """Quoted words and numbers match only as they are written."""


def parse_query(query: str, code_mixed: bool) -> list[QueryWord]:
    """The distinct words in order, without function words unless they are quoted or all there is.

    Romanized Bengali function words go only if `code_mixed`, as "ache" and "take" are English too.
    """
    skipped = FUNCTION_WORDS if code_mixed else _UNAMBIGUOUS
    parts = _QUOTED.split(query)
    quoted = {word for part in parts[1::2] for word in words(part)}
    typed = words(query)
    kept = [word for word in typed if word not in skipped or word in quoted] or typed
    weights: dict[str, float] = {}
    for word in kept:
        weight = _ASKING_WEIGHT if word in ASKING and word not in quoted else 1.0
        weights[word] = weights.get(word, 0.0) + weight
    return [
        QueryWord(word, weight, word in quoted or word[-1].isdigit())
        for word, weight in weights.items()
    ]


def is_code_mixed(vocabulary: Mapping[str, int], document_frequencies: Array) -> bool:
    """Whether Bengali function words are a real share of the collection's function words."""

    def occurrences(markers: frozenset[str]) -> int:
        terms = [vocabulary[word] for word in markers if word in vocabulary]
        return int(document_frequencies[terms].sum())

    return occurrences(_BENGALI_MARKERS) >= _CODE_MIXED_SHARE * occurrences(ENGLISH)
