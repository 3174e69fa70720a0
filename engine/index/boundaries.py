"""Evidence that a message of a stream opens a new conversation: its words and its neighbours'."""

from typing import NamedTuple

import numpy as np

from retrievegpt.engine.arrays import Array
from retrievegpt.engine.index.counting import Traits
from retrievegpt.engine.index.cues import cue_features
from retrievegpt.engine.index.postings import Postings

REACH = 8
"""How many messages away a shared word still says something."""


class Links(NamedTuple):
    """Pairs of nearby messages in a stream that share a word."""

    earlier: Array
    later: Array
    chance: Array
    """The share of the collection that holds the word."""


def find_links(postings: Postings, stream: Array) -> Links:
    size, counts = len(postings.lengths), postings.document_frequencies
    places = postings.documents
    if len(stream) < size or (np.diff(stream) < 0).any():
        place_of = np.full(size, np.iinfo(np.int32).max, dtype=np.int32)
        place_of[stream] = np.arange(len(stream))
        keys = postings.entries().terms.astype(np.int64) << 32 | place_of[places]
        places = np.sort(keys).astype(np.int32)
    gaps = np.diff(places)
    near = (gaps > 0) & (gaps <= REACH) & np.repeat(counts < size / 20 + 3, counts)[1:]
    near[postings.starts[1:-1] - 1] = False
    slots = near.nonzero()[0]
    terms = np.searchsorted(postings.starts, slots, side="right") - 1
    return Links(places[slots], places[slots + 1], counts[terms] / size)


def relatedness(links: Links, postings: Postings, length: int) -> float:
    """How many times more often than by chance a message shares a rare word with the next."""
    size, counts = len(postings.lengths), postings.document_frequencies
    rare = max(size / 100, 4)
    seen = np.count_nonzero((links.later - links.earlier == 1) & (links.chance * size < rare))
    expected = np.sum((counts * (counts - 1.0))[counts < rare]) * length / size**2
    # Too short a stream to tell counts as related, as most streams are.
    return float((seen + 2) / (expected + 1))


def boundary_features(
    links: Links, traits: Traits, postings: Postings, stream: Array
) -> dict[str, Array]:
    length, gaps = len(stream), links.later - links.earlier
    surprise = np.maximum(-np.log(links.chance * gaps * 4), 0)

    def summed(places: Array, weights: Array) -> Array:
        return np.bincount(places, weights, length + 1)

    def crossing(weights: Array) -> Array:
        change = summed(links.earlier + 1, weights) - summed(links.later + 1, weights)
        across: Array = np.log1p(np.cumsum(change)[:length].clip(min=0))
        return across

    cues = cue_features(traits.cues[stream], traits.closing_cues[stream])
    nearby = {
        "length": np.log1p(postings.lengths[stream]),
        "crossing": crossing(surprise),
        "echoes": np.log1p(summed(links.later, surprise)[:length]),
        "echoed": np.log1p(summed(links.earlier, surprise)[:length]),
        "asks": cues["question_mark"],
        "thanked": cues["thanks"],
    }
    return {**cues, **_with_neighbours(nearby), "crossing_near": crossing(surprise * (gaps <= 2))}


def _with_neighbours(features: dict[str, Array]) -> dict[str, Array]:
    return {
        f"{name}{shift:+}": np.roll(values.astype(np.float32), -shift)
        for name, values in features.items()
        for shift in (-2, -1, 0, 1, 2)
    }
