import numpy as np

from retrievegpt.engine.arrays import Array
from retrievegpt.engine.index.conversations import Conversations, arrange, stream_order
from retrievegpt.engine.index.counting import Traits
from retrievegpt.engine.index.postings import Postings


def find_conversations(
    traits: Traits, postings: Postings, vectors: Array | None = None
) -> Conversations:
    stream = stream_order(traits)
    return arrange(traits, stream, np.arange(len(stream)), np.ones(len(stream)))
