"""Words as rows of letter codes, which is how the network reads them."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from retrievegpt.engine.arrays import Array

MAX_LETTERS = 24
"""Longer words are not respelt."""
ALPHABET = " abcdefghijklmnopqrstuvwxyz0123456789" + "".join(map(chr, range(0x981, 0x9E0)))
FIRST_BENGALI = ALPHABET.index("\u0981")

_FOREIGN = 255
_CODES = np.full(0xA00, _FOREIGN, np.uint8)
_CODES[[ord(letter) for letter in ALPHABET]] = range(len(ALPHABET))
_CODES[0] = 0
_DOTTED = "\u09dc\u09dd\u09df"
"""Letters in their own right, which Unicode's normal forms split into another and a dot."""
_STRETCHED = re.compile(r"(.)\1\1\1+")


def letter_codes(words: Sequence[str]) -> Array:
    """A zero-padded row for each word; all zeros for numbers, other scripts and overlong words."""
    text = _STRETCHED.sub(r"\1\1\1", "\n".join(words))
    for letter in _DOTTED:
        text = text.replace(unicodedata.normalize("NFC", letter), letter)
    points = (
        np.array(text.splitlines(), f"U{MAX_LETTERS + 1}")
        .view(np.uint32)
        .reshape(-1, MAX_LETTERS + 1)
    )
    codes: Array = _CODES.take(points, mode="clip")
    numbers = np.array([word[0].isdigit() and word[-1].isdigit() for word in words], bool)
    codes[numbers | (codes[:, -1] > 0) | (codes == _FOREIGN).any(axis=1)] = 0
    return codes[:, :-1]
