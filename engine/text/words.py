"""Splitting text into folded words."""

import re

_WORD = re.compile(r"(?:[^\W_]|[\u0980-\u09ff])+")


def word_spans(text: str) -> list[tuple[int, int, str]]:
    """Each word's start and end in the text, and its folded form."""
    return [(match.start(), match.end(), match[0].casefold()) for match in _WORD.finditer(text)]


def words(text: str) -> list[str]:
    """The folded words. None spans white space, so text may be split there first."""
    return [word for _, _, word in word_spans(text)]
