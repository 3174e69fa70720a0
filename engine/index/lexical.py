"""The lexical index of one collection: vocabulary, postings, spellings and conversations."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np
from filelock import FileLock

from retrievegpt.data.errors import InputError
from retrievegpt.data.records import Message
from retrievegpt.data.store.collections import CollectionInfo, collection_info, scan_messages
from retrievegpt.data.store.database import Store
from retrievegpt.engine import spelling
from retrievegpt.engine.arrays import Array
from retrievegpt.engine.index import folders
from retrievegpt.engine.index.conversations import Conversations
from retrievegpt.engine.index.counting import Traits, WordCounter
from retrievegpt.engine.index.inference import find_conversations
from retrievegpt.engine.index.postings import Bm25, Postings, build_postings
from retrievegpt.engine.index.scoring import Matcher, Term
from retrievegpt.engine.index.wording import shipped_weights, wording
from retrievegpt.engine.text.query import is_code_mixed, parse_query

WORDS_VERSION = 1
"""Raised whenever text splits into other words, as HDCT's weights must then be made again too."""
VERSION = f"{WORDS_VERSION}.9.{spelling.TABLES_VERSION}"
"""The middle number is raised whenever the arrays or the models behind them change."""
BM25 = Bm25(k1=1.2, b=0.75)
MAX_QUERY_LENGTH = 100_000
_BATCH = 20_000
_CERTAIN = (1.0,)


class LexicalIndex:
    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self._arrays = arrays
        self.postings = Postings(**folders.under("postings.", arrays))
        self.matcher = Matcher(self.postings)
        self.traits = Traits(**folders.under("traits.", arrays))
        self.conversations = Conversations(**folders.under("conversations.", arrays))
        self.code_mixed = bool(arrays["code_mixed"])
        self.wording = arrays["wording"]
        self.size = len(self.traits.ids)

    @cached_property
    def words(self) -> list[str]:
        return self._arrays["words"].tobytes().decode().splitlines()

    @cached_property
    def vocabulary(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))

    @cached_property
    def speller(self) -> spelling.Speller:
        tables = folders.under("spelling.", self._arrays)
        return spelling.Speller(self.words, self.vocabulary, self.postings, tables, self.code_mixed)

    def ids(self, positions: Array) -> list[str]:
        # Ids hold no white space, and one decode is much faster than one each.
        return b"\n".join(self.traits.ids[positions].tolist()).decode().split()

    def terms(self, query: str, tolerant: bool, doubtful: bool = True) -> list[Term]:
        if len(query) > MAX_QUERY_LENGTH:
            raise InputError(f"A query is at most {MAX_QUERY_LENGTH:,} characters long.")
        parsed = parse_query(query, self.code_mixed)
        loose = [word for word, _, exact in parsed if not exact] if tolerant else []
        variants = dict(zip(loose, self.speller.variants(loose), strict=True)) if loose else {}
        vocabulary, terms = self.vocabulary, []
        for word, weight, _ in parsed:
            if word in variants:
                found = variants[word] if doubtful else variants[word].without_doubtful()
                terms.append(Term(word, weight, *found))
            elif word in vocabulary:
                terms.append(Term(word, weight, (vocabulary[word],), _CERTAIN))
            else:
                terms.append(Term(word, weight, (), ()))
        return terms


def open_lexical(store: Store, info: CollectionInfo, cache: Path) -> LexicalIndex:
    """The index of the collection as it stands, first built or extended if need be."""
    folder = cache / f"lexical-{VERSION}"
    index = _load(folder)
    if index and index.size == info.size:
        return index
    with FileLock(folders.private_folder(cache) / "lexical.lock", mode=0o600):
        index, size = _load(folder), collection_info(store, info.id).size
        if index and index.size == size:
            return index
        if index and index.size > size:
            # The database was restored from an older backup, so no array here can be trusted.
            index = None
            folders.remove_others(folder, "hdct-")
        messages = scan_messages(store, info.id, index.size if index else 0, size)
        arrays = _extended(index, messages)
        folders.save_arrays(folder, arrays)
        folders.remove_others(folder, "lexical-")
        return _load(folder) or LexicalIndex(arrays)


def _load(folder: Path) -> LexicalIndex | None:
    arrays = folders.load_arrays(folder)
    return LexicalIndex(arrays) if arrays else None


def _extended(earlier: LexicalIndex | None, messages: Iterator[Message]) -> dict[str, Array]:
    counter = WordCounter(earlier.vocabulary if earlier else {})
    size = earlier.size if earlier else 0
    parts = [(earlier.postings.entries(), earlier.traits) if earlier else counter.count([], 0)]
    while batch := list(islice(messages, _BATCH)):
        parts.append(counter.count(batch, size))
        size += len(batch)
    entries, traits_parts = zip(*parts, strict=True)
    traits = Traits(*map(np.concatenate, zip(*traits_parts, strict=True)))
    words = list(counter.vocabulary)
    postings = build_postings(entries, len(words), size, BM25)
    frequencies = postings.document_frequencies
    return {
        "words": np.frombuffer("\n".join(words).encode(), dtype=np.uint8),
        "code_mixed": np.array(is_code_mixed(counter.vocabulary, frequencies)),
        "wording": wording(postings, shipped_weights(words)),
        **folders.prefixed("postings.", postings._asdict()),
        **folders.prefixed("traits.", traits._asdict()),
        **folders.prefixed("conversations.", find_conversations(traits, postings)._asdict()),
        **folders.prefixed("spelling.", spelling.build_tables(words, frequencies)),
    }
