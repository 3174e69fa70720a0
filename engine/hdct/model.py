"""A fitted HDCT model, and the arithmetic that turns word scores into document weights."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import numpy as np

from retrievegpt.engine.arrays import Array
from retrievegpt.engine.hdct.passages import Passage
from retrievegpt.engine.index.postings import Bm25, Entries, sum_entries

LabelSource: TypeAlias = Literal["content", "relevance", "prf"]
Aggregation: TypeAlias = Literal["sum", "decay"]

SCALE = 100
"""The paper's N."""
_FLOOR_SHARE = 0.2


@dataclass(frozen=True)
class HdctModel:
    labels: LabelSource
    signal: str
    """What the labels were, in words for the screen."""
    aggregation: Aggregation = "sum"
    layer: list[float] = field(default_factory=list)
    """Weights over the frozen encoder's token vector, then the bias."""
    fine_tuned: str | None = None
    """The name of the encoder that was trained whole, which then replaces the layer."""
    queries: list[str] = field(default_factory=list)
    judged: list[tuple[int, int]] = field(default_factory=list)
    """Pairs of a message's position and a query, by index, that it is or seems relevant to."""
    mean_label: float = 0.1
    held_out_loss: float | None = None
    constant_loss: float | None = None
    """The held-out loss of giving every word the mean label."""
    borrowed: bool = False
    """The collection had no labels, so the layer is the general one."""
    request: str = ""
    """A digest of what was asked for, by which an interrupted training is recognised."""

    def describe(self) -> str:
        if self.fine_tuned:
            return f"{self.fine_tuned} fine-tuned on {self.signal}"
        return f"trained on {self.signal}"

    def word_scores(self, predicted: Array, labels: Array) -> Array:
        """The encoder's score, averaged with the word's own label where it has one.

        A linear layer cannot remember single documents as the paper's fine-tuned BERT does. The
        floor keeps every word findable.
        """
        scores = np.where(np.isnan(labels), predicted, (predicted + labels) / 2)
        floored: Array = np.maximum(scores, max(_FLOOR_SHARE * self.mean_label, 0.001))
        return floored


def document_weights(
    passages: Sequence[Passage],
    scores: Sequence[Array],
    vocabulary: Mapping[str, int],
    aggregation: Aggregation,
    scale: int = SCALE,
) -> Entries:
    """Dai and Callan's equations: round(N * sqrt(y)) in a passage, summed over the passages."""
    terms = np.array([vocabulary[word] for p in passages for word in p.words], dtype=np.int64)
    owners = np.repeat(np.arange(len(passages)), [len(passage.words) for passage in passages])
    pairs, groups = np.unique(owners << 32 | terms, return_inverse=True)
    weights = np.zeros(len(pairs))
    np.maximum.at(weights, groups, np.rint(scale * np.sqrt(np.concatenate(scores).clip(min=0))))
    texts, numbers = np.array([(p.text, p.number) for p in passages])[pairs >> 32].T
    if aggregation == "decay":
        weights /= numbers
    return sum_entries(pairs & 0xFFFFFFFF, texts, weights)


def bm25_for(parts: Sequence[Entries], borrowed: bool) -> Bm25:
    """k1 follows the size of the weights. Borrowed ones are less sure, and saturate sooner."""
    count = sum(len(part.frequencies) for part in parts)
    mass = sum(int(part.frequencies.sum(dtype=np.int64)) for part in parts)
    return Bm25(k1=(1.2 if borrowed else 2.5) * mass / count if count else 1.0, b=0.7)
