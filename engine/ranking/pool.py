"""From candidate messages to the rows that are scored: their conversations, in order."""

import numpy as np

from retrievegpt.engine.arrays import Array, ranges
from retrievegpt.engine.index.conversations import Conversations
from retrievegpt.engine.ranking.scores import Scores

WHOLE_THREAD = 300
"""A longer thread is read only at its start and around its candidates."""
_START, _BEFORE, _AFTER = 20, 2, 6
STRETCH = _BEFORE + _AFTER


def unscored(conversations: Conversations, candidates: Array, alone: Array | None = None) -> Scores:
    """Empty rows for the candidates' conversations, and for the messages wanted `alone`."""
    slots, groups = conversations.slot_of[candidates], conversations.group_of[candidates]
    first, last = conversations.starts[groups], conversations.starts[groups + 1]
    whole = last - first <= WHOLE_THREAD
    _, once = np.unique(groups, return_index=True)
    spans = [
        ranges(first[once], np.where(whole, last, first + _START)[once]),
        ranges(
            np.maximum(slots - _BEFORE, first)[~whole], np.minimum(slots + _AFTER, last)[~whole]
        ),
    ]
    if alone is not None:
        spans.append(conversations.slot_of[alone])
    slots = np.sort(np.concatenate(spans))
    slots = slots[np.diff(slots, prepend=-1) > 0]
    positions = conversations.order[slots]
    groups = conversations.group_of[positions]
    first, last = conversations.starts[groups], conversations.starts[groups + 1]
    single, double = (np.full(len(slots), np.nan, dtype=kind) for kind in (np.float32, np.float64))
    return Scores(
        positions=positions,
        threads=conversations.order[first],
        depths=(slots - first).astype(np.int32),
        thread_sizes=(last - first).astype(np.int32),
        reading=conversations.reading[positions],
        given=double,
        bm25=single,
        hdct=single,
        local=single,
        gpt=double,
        paper=double,
        chain=double,
        on_path=np.zeros(len(slots), dtype=bool),
        evidence=single,
        exchanges=np.zeros(len(slots), dtype=np.int64),
    )
