"""The weighted index: every message's HDCT weights and sentence vector under one model."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

import numpy as np

from retrievegpt.engine.arrays import Array
from retrievegpt.engine.hdct.model import HdctModel, bm25_for
from retrievegpt.engine.index import folders
from retrievegpt.engine.index.lexical import WORDS_VERSION, LexicalIndex
from retrievegpt.engine.index.postings import Entries, Postings, build_postings
from retrievegpt.engine.index.scoring import Matcher
from retrievegpt.engine.index.vectors import Vectors, build_vectors
from retrievegpt.engine.progress import Progress

Weigher: TypeAlias = Callable[[Sequence[int]], tuple[Entries, Array]]
"""Gives the weights, with documents counted from 0, and the vectors of these positions."""

_CHUNK_WORDS = 30_000
"""A second or two of work, which is the most that an interruption loses."""


class WeightedIndex:
    def __init__(self, model_id: int, model: HdctModel, arrays: Mapping[str, Array]) -> None:
        self.model_id, self.model = model_id, model
        self.postings = Postings(**folders.under("postings.", arrays))
        self.matcher = Matcher(self.postings)
        self.vectors = Vectors(**folders.under("vectors.", arrays))
        self.size = len(self.postings.lengths)


def open_weighted(cache: Path, model_id: int, model: HdctModel) -> WeightedIndex | None:
    """What has been built for the model, which may not cover the newest messages."""
    arrays = folders.load_arrays(_folder(cache, model_id))
    return WeightedIndex(model_id, model, arrays) if arrays else None


def extend_weighted(
    cache: Path,
    model_id: int,
    model: HdctModel,
    index: LexicalIndex,
    weigh: Weigher,
    progress: Progress,
) -> None:
    """Weigh the messages that the model has not yet seen, keeping each chunk as it is done."""
    earlier = open_weighted(cache, model_id, model)
    done = first = earlier.size if earlier else 0
    if earlier and done >= index.size:
        return
    parts = [earlier.postings.entries()] if earlier else []
    vectors = [earlier.vectors.quantised] if earlier else []
    chunks = cache / f"hdct-chunks-{WORDS_VERSION}-{model_id}"
    effort = np.cumsum(index.postings.lengths + 5, dtype=np.float64)
    while done < index.size:
        progress("Weighting messages", done - first, index.size - first)
        chunk = folders.load_arrays(chunks / str(done))
        if chunk is None:
            stop = min(int(np.searchsorted(effort, effort[done] + _CHUNK_WORDS)), index.size)
            entries, quantised = weigh(range(done, stop))
            chunk = {**entries._asdict(), "vectors": quantised}
            folders.save_arrays(chunks / str(done), chunk)
        # Copies, as each mapped file holds a descriptor and a large collection has many chunks.
        terms, documents, weights = (np.array(chunk[name]) for name in Entries._fields)
        parts.append(Entries(terms, documents + done, weights))
        vectors.append(np.array(chunk["vectors"]))
        done += len(vectors[-1])
    postings = build_postings(parts, len(index.words), index.size, bm25_for(parts, model.borrowed))
    dense = build_vectors(np.concatenate(vectors))
    arrays = {
        **folders.prefixed("postings.", postings._asdict()),
        **folders.prefixed("vectors.", dense._asdict()),
    }
    folders.save_arrays(_folder(cache, model_id), arrays)
    folders.remove(chunks)
    progress("Weighting messages", done - first, done - first)


def drop_other_models(cache: Path, model_id: int) -> None:
    folders.remove_others(_folder(cache, model_id), "hdct-")


def _folder(cache: Path, model_id: int) -> Path:
    return cache / f"hdct-{WORDS_VERSION}-{model_id}"
