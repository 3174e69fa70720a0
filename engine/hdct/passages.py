"""Cutting texts into passages that fit an encoder, and finding each word's first subword."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from retrievegpt.engine.arrays import Array
from retrievegpt.engine.text.romanize import romanize
from retrievegpt.engine.text.words import word_spans

MAX_TOKENS = 254


class Passage(NamedTuple):
    text: int
    """Which of the texts it is from."""
    number: int
    """1 for a text's first passage."""
    tokens: Array
    words: list[str]
    firsts: Array
    """Where in the tokens each word begins."""
    offsets: Array
    """Where in the text each word begins."""


class Splitter:
    def __init__(self, tokenizer: Any, romanized: bool = True) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        # A message that says "[SEP]" is text like any other.
        tokenizer.encode_special_tokens = True
        self._tokenizer = tokenizer
        self._romanized = romanized
        marks = tokenizer.encode("").ids
        self._opening, self._closing = marks[:1], marks[1:]

    def split(self, texts: Sequence[str]) -> list[Passage]:
        """At least one passage for every text, in order."""
        spans = [word_spans(text) for text in texts]
        readable = [self._readable(*pair) for pair in zip(texts, spans, strict=True)]
        encodings = self._tokenizer.encode_batch(
            [text for text, _ in readable], add_special_tokens=False
        )
        passages = []
        for index, encoding in enumerate(encodings):
            tokens, words = encoding.ids, [word for _, _, word in spans[index]]
            offsets = np.array([start for start, _, _ in spans[index]], dtype=np.int32)
            ends = [end for _, end in encoding.offsets]
            firsts = np.searchsorted(ends, readable[index][1], side="right")
            firsts = np.minimum(firsts, max(len(tokens) - 1, 0))
            cuts = _cuts(firsts, len(tokens))
            bounds = [*np.searchsorted(firsts, cuts[:-1]), len(words)]
            for number, (start, stop) in enumerate(pairwise(cuts), 1):
                held = slice(bounds[number - 1], bounds[number])
                marked = np.array(self._opening + tokens[start:stop] + self._closing)
                within = firsts[held] - start + len(self._opening)
                passages.append(Passage(index, number, marked, words[held], within, offsets[held]))
        return passages

    def _readable(self, text: str, spans: list[tuple[int, int, str]]) -> tuple[str, list[int]]:
        """The text as the encoder is given it, and where its words then begin."""
        if text.isascii():
            return text, [start for start, _, _ in spans]
        pieces, starts, length, previous = [], [], 0, 0
        for start, end, word in spans:
            shown = text[start:end]
            if self._romanized and not shown.isascii():
                shown = romanize(word)
            starts.append(length + start - previous)
            pieces += [text[previous:start], shown]
            length, previous = starts[-1] + len(shown), end
        whole = "".join([*pieces, text[previous:]])
        # A terminal can hand over a lone surrogate, which the tokenizer refuses.
        return whole.encode(errors="replace").decode(), starts


def _cuts(firsts: Array, length: int) -> list[int]:
    """Token offsets that make passages of about equal size, between words where possible."""
    cuts = [0]
    while (left := length - cuts[-1]) > MAX_TOKENS:
        ideal = cuts[-1] + left // -(-left // MAX_TOKENS)
        before = np.searchsorted(firsts, ideal, side="right") - 1
        cuts.append(int(firsts[before]) if before >= 0 and firsts[before] > cuts[-1] else ideal)
    return [*cuts, length]


def batches(passages: Sequence[Passage], tokens: int) -> list[list[int]]:
    """Indices of passages of like length, about this many tokens to a batch."""
    groups: list[list[int]] = []
    for index in sorted(range(len(passages)), key=lambda i: len(passages[i].tokens)):
        if not groups or (len(groups[-1]) + 1) * len(passages[index].tokens) > tokens:
            groups.append([])
        groups[-1].append(index)
    return groups


def padded(passages: Sequence[Passage]) -> tuple[Array, Array]:
    """A batch's token ids and attention mask."""
    lengths = np.array([len(passage.tokens) for passage in passages])
    mask = np.arange(lengths.max()) < lengths[:, None]
    tokens = np.zeros(mask.shape, dtype=np.int64)
    tokens[mask] = np.concatenate([passage.tokens for passage in passages])
    return tokens, mask.astype(np.int64)
