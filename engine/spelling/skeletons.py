"""Consonant skeletons, which find the few hundred words that may be spellings of another."""

from collections.abc import Sequence

import numpy as np

from retrievegpt.engine.arrays import Array
from retrievegpt.engine.text.romanize import romanize

# Digraphs become a capital, so that a later rule does not read their letters again.
_DIGRAPHS = "chh:S ch:S sh:S ph:P bh:B kh:K gh:G jh:J th:T dh:D rh:R x:KS"
_AS_BENGALI = f"{_DIGRAPHS} c:S"
_AS_ENGLISH = f"tion:Sn ture:Sr ght:T {_DIGRAPHS} ce:S ci:S cy:S c:K ge:J gi:J gy:J"
_READINGS = [
    [rule.encode().split(b":") for rule in rules.split()] for rules in (_AS_BENGALI, _AS_ENGLISH)
]
_CLASSES = ["\n", "bv", "d", "g", "h", "jz", "kq", "l", "m", "n", "pf", "r", "s6", "t2"]
_CLASS_OF = {
    byte: code for code, group in enumerate(_CLASSES) for byte in (group + group.upper()).encode()
}
_CODES = bytes(_CLASS_OF.get(byte, 0) for byte in range(256))
_VOWELS = bytes(byte for byte in range(256) if byte not in _CLASS_OF)

_KEY_LENGTH = 6
_BEFORE_GAP = 16 ** np.arange(_KEY_LENGTH, -1, -1) - 1
KEY_BITS = 4 * _KEY_LENGTH


def skeletons(words: Sequence[str]) -> Array:
    """A row for each word: its first consonants at four bits each, read as Bengali and English."""
    text = "".join([f"\n{romanize(word)}" for word in words]).encode("ascii", "ignore")
    readings = []
    for rules in _READINGS:
        reading = text
        for old, new in rules:
            reading = reading.replace(old, new)
        readings.append(reading)
    # One long array, with a zero before each word and no consonant twice running.
    codes = np.frombuffer(b"".join(readings).translate(_CODES, _VOWELS), np.uint8)
    kept = codes == 0
    kept[1:] |= codes[1:] != codes[:-1]
    codes = codes[kept].astype(np.int64)
    starts = np.flatnonzero(codes == 0)
    places = np.arange(len(codes)) - starts[np.cumsum(codes == 0) - 1]
    packed = np.bitwise_or.reduceat(codes << 4 * np.minimum(places, _KEY_LENGTH + 2), starts)
    return (packed >> 4).reshape(len(_READINGS), -1).T


def kinship(own: Array, others: Array) -> Array:
    """Whether the skeletons agree: read as Bengali, read any way, and in their first consonant."""
    straight, crossed = own ^ others, own[..., ::-1] ^ others
    nearest = np.minimum(straight, crossed)
    first = np.minimum(straight & 15, crossed & 15)
    differences = [
        straight[..., 0],
        np.minimum(nearest[..., 0], nearest[..., 1]),
        first[..., 0] * first[..., 1],
    ]
    agreements: Array = np.stack(differences, axis=-1) == 0
    return agreements


def skeleton_keys(packed: Array) -> Array:
    """By word and reading: the skeleton, then the skeleton without each consonant in turn.

    Two words share a key if their skeletons are at most one edit apart (symmetric deletion).
    """
    whole = packed[:, :, None]
    keys: Array = (whole & _BEFORE_GAP | whole >> 4 & ~_BEFORE_GAP) & (1 << KEY_BITS) - 1
    return keys
