"""Which messages belong together, and in what order they are read."""

from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from retrievegpt.engine.arrays import Array, offsets_of, run_starts
from retrievegpt.engine.index.counting import NO_TIME, Traits

Layout: TypeAlias = Literal["threads", "inferred", "documents"]
"""Threads came with the messages; were inferred from a stream; or neighbours are unrelated."""


class Conversations(NamedTuple):
    order: Array
    """Positions, conversation by conversation, each in reading order."""
    starts: Array
    group_of: Array
    slot_of: Array
    reading: Array
    """For each position, a number that is one more than its predecessor's in its thread or, where
    there are no threads, its file. The paper's rule follows this, not inferred conversations."""
    layout_name: Array

    @property
    def layout(self) -> Layout:
        layout: Layout = self.layout_name.item()
        return layout

    @property
    def sizes(self) -> Array:
        return np.diff(self.starts)

    @property
    def openers(self) -> Array:
        positions: Array = self.order[self.starts[:-1]]
        return positions

    @property
    def depths(self) -> Array:
        """How many messages come before each in its conversation."""
        depths: Array = self.slot_of - self.starts[self.group_of]
        return depths


def stream_order(traits: Traits) -> Array:
    """The positions that have no thread: each chat in time order, other files as they came."""
    loose = (traits.threads == 0).nonzero()[0]
    channels = traits.channels[loose]
    return _grouped(loose, channels, traits.times[loose], channels == 0)


def parents(traits: Traits) -> Array:
    """The position that each message replies to, or -1."""
    found = np.full(len(traits.ids), -1)
    replies = traits.replies_to.nonzero()[0]
    if len(replies):
        wanted, by_code = traits.replies_to[replies], np.argsort(traits.codes)
        slots = np.searchsorted(traits.codes, wanted, sorter=by_code)
        nearest = by_code[slots.clip(max=len(by_code) - 1)]
        found[replies] = np.where(traits.codes[nearest] == wanted, nearest, -1)
    return found


def arrange(traits: Traits, stream: Array, roots: Array) -> Conversations:
    """The real threads, then the stream, whose i-th message joins that at index roots[i]."""
    size = len(traits.ids)
    threaded = _thread_order(traits)
    by_root = np.argsort(roots, kind="stable")
    order = np.concatenate((threaded, stream[by_root])).astype(np.int32)
    thread_starts = run_starts(traits.threads[threaded])
    is_first = np.concatenate((thread_starts, run_starts(roots[by_root])))
    group_of, slot_of, reading = np.empty((3, size), dtype=np.int32)
    group_of[order] = np.cumsum(is_first) - 1
    slot_of[order] = np.arange(size)
    afresh = np.concatenate((thread_starts, run_starts(traits.channels[stream])))
    reading[np.concatenate((threaded, stream))] = np.cumsum(1 + afresh)
    sizes = np.bincount(group_of)
    layout = "threads" if len(threaded) >= len(stream) else "inferred"
    if sizes[sizes > 1].sum() * 2 <= size:
        layout = "documents"
    starts = offsets_of(sizes)
    return Conversations(order, starts, group_of, slot_of, reading, np.array(layout))


def _thread_order(traits: Traits) -> Array:
    threaded = traits.threads.nonzero()[0]
    if not len(threaded):
        return threaded
    threads = traits.threads[threaded]
    # Nested replies stay under the comments they answer, which time order would undo.
    replies_to = traits.replies_to[threaded]
    nested = (replies_to != 0) & (replies_to != threads)
    is_post = traits.codes[threaded] == threads
    return _grouped(threaded, threads, traits.times[threaded], nested, is_post)


def _grouped(
    positions: Array, keys: Array, times: Array, keep_order: Array, lead: Array | None = None
) -> Array:
    """Groups by first appearance, each by time unless a member lacks one or keeps the order."""
    _, first, groups = np.unique(keys, return_index=True, return_inverse=True)
    untimed = np.bincount(groups, keep_order | (times == NO_TIME))[groups] > 0
    follows = np.zeros(len(keys), dtype=bool) if lead is None else ~lead
    ordered: Array = positions[np.lexsort((np.where(untimed, 0, times), follows, first[groups]))]
    return ordered
