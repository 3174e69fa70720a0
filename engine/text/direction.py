"""Where a journey starts. "A theke B" and "B theke A" have the same words and opposite answers."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

_AFTER_ORIGIN = frozenset(("theke", "thke", "teke", "thika", "theika", "থেকে"))
_BEFORE_ORIGIN = "from"


def origins(text_words: Sequence[str]) -> set[str]:
    found = set()
    for first, second in pairwise(text_words):
        if second in _AFTER_ORIGIN:
            found.add(first)
        elif first == _BEFORE_ORIGIN:
            found.add(second)
    return found


def goes_the_other_way(
    starts: set[str], text_words: Sequence[str], query_word_of: Mapping[str, str]
) -> bool:
    """Whether the text names the query's starting place, but starts from another of its words."""
    named = {query_word_of.get(word) for word in text_words}
    theirs = {query_word_of[word] for word in origins(text_words) if word in query_word_of}
    return bool(theirs) and theirs.isdisjoint(starts) and not named.isdisjoint(starts)
