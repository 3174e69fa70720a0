"""Other grammatical forms of a word: Bengali endings and clitics, and English stems."""

import re
from collections.abc import Iterator, Mapping, Sequence
from zlib import crc32

import numpy as np

from retrievegpt.engine.arrays import Array
from retrievegpt.engine.text.stems import stem
from retrievegpt.engine.text.words import words as split

# Case endings, classifiers, plurals and the emphatic clitics, as they are typed.
_ROMAN_ENDINGS = split("""
    e er r te ete y ye yer ke re ra der ta tar tay tai tate take ti tir
    gulo gula guli gulor gular gulote i o ei eo
""")
_BENGALI_ENDINGS = [
    *split("এ এর র তে য় য়ে য়ের কে রা দের টা টার টায় টাই টাতে টাকে টি টির গুলো গুলা গুলি গুলোর গুলোতে ই ও"),
    *("ে", "ের", "েই", "েও"),
]
_SHORTEST_BASE = 3
_TENSE_MARKS = [vowel + sound for vowel in ("e", "") for sound in ("chh", "ch", "c", "s", "6")]
_TENSED_VERB = re.compile(f"([a-z]{{3,}}?)(?:{'|'.join(_TENSE_MARKS)})(i|e|o|en|ilam|ilo|ilen)")


def _endings(word: str) -> list[str]:
    return _ROMAN_ENDINGS if word.isascii() else _BENGALI_ENDINGS


def bases(word: str) -> list[str]:
    """The word without each ending that it may have."""
    cut = (word[: -len(ending)] for ending in _endings(word) if word.endswith(ending))
    return [base for base in cut if len(base) >= _SHORTEST_BASE]


def with_endings(base: str, vocabulary: Mapping[str, int]) -> list[int]:
    """The terms that are this word and an ending."""
    if len(base) < _SHORTEST_BASE:
        return []
    held = filter(vocabulary.__contains__, map(base.__add__, _endings(base)))
    return [vocabulary[form] for form in held]


def dialect_forms(word: str, vocabulary: Mapping[str, int]) -> list[int]:
    """The terms that are this verb as other regions say it: korechi, korsi and korci."""
    if not (verb := _TENSED_VERB.fullmatch(word)):
        return []
    said = (verb[1] + mark + verb[2] for mark in _TENSE_MARKS)
    return [vocabulary[form] for form in said if form in vocabulary]


def _stem_keys(words: Sequence[str]) -> Array:
    return np.array([crc32(stem(word).encode()) for word in words], np.uint32)


def stem_tables(words: Sequence[str]) -> dict[str, Array]:
    keys = _stem_keys(words)
    order = np.argsort(keys).astype(np.int32)
    return {"stem_keys": keys[order], "stem_members": order}


def same_stem(
    asked: Sequence[str], words: Sequence[str], tables: Mapping[str, Array]
) -> Iterator[list[int]]:
    """For each word asked, the terms that share its English stem."""
    keys = _stem_keys(asked)
    starts = tables["stem_keys"].searchsorted(keys).tolist()
    stops = tables["stem_keys"].searchsorted(keys, "right").tolist()
    for word, start, stop in zip(asked, starts, stops, strict=True):
        root = stem(word)
        members = tables["stem_members"][start:stop].tolist()
        yield [term for term in members if stem(words[term]) == root]
