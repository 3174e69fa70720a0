"""What an open collection has loaded, kept in step with the store."""

import threading
from dataclasses import dataclass
from functools import partial
from typing import Any

from retrievegpt.data.errors import EncoderError
from retrievegpt.data.store.collections import (
    CollectionInfo,
    collection_info,
    messages_at,
    revision,
)
from retrievegpt.data.store.database import Store
from retrievegpt.data.store.models import StoredModel, newest_model
from retrievegpt.engine.hdct.encoder import Encoder, load_encoder
from retrievegpt.engine.hdct.model import HdctModel
from retrievegpt.engine.hdct.weighted import open_weighted
from retrievegpt.engine.index.lexical import open_lexical
from retrievegpt.engine.locations import cache_folder
from retrievegpt.engine.ranking.retrieval import Indexes


@dataclass(frozen=True)
class State:
    info: CollectionInfo
    indexes: Indexes
    unweighted: int
    """How many messages have no HDCT weights. HDCT serves only when none is left."""
    chain: StoredModel | None
    """The user's refit of the chain model."""

    @property
    def refits(self) -> dict[str, Any]:
        return self.chain.parameters if self.chain else {}


class Loader:
    def __init__(self, store: Store, collection_id: int) -> None:
        self._store, self._collection_id = store, collection_id
        self._state: State | None = None
        self._key: object = None
        self._lock = threading.Lock()
        self._encoder: Encoder | None = None
        self.encoder_problem = ""

    def current(self) -> State:
        """The state as of now: what other processes have added or trained is picked up."""
        key = revision(self._store, self._collection_id)
        state = self._state
        if state is None or key != self._key:
            with self._lock:
                if self._state is None or key != self._key:
                    self._state, self._key = self._load(), key
                state = self._state
        return state

    def encoder(self) -> Encoder | None:
        if self._encoder is None:
            try:
                self._encoder, self.encoder_problem = load_encoder(download=False), ""
            except EncoderError as error:
                self.encoder_problem = str(error)
        return self._encoder

    def _load(self) -> State:
        store, earlier = self._store, self._state
        info = collection_info(store, self._collection_id)
        cache = cache_folder(store, info)
        unchanged = earlier and earlier.indexes.lexical.size == info.size
        lexical = (
            earlier.indexes.lexical if earlier and unchanged else open_lexical(store, info, cache)
        )
        stored = newest_model(store, info.id, "hdct")
        weighted = stored and open_weighted(cache, stored.id, HdctModel(**stored.parameters))
        unweighted = lexical.size - (weighted.size if weighted else 0)
        read = partial(messages_at, store, info.id)
        indexes = Indexes(lexical, None if unweighted else weighted or None, read)
        return State(info, indexes, max(unweighted, 0), newest_model(store, info.id, "chain"))
