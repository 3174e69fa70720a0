"""Adding messages to a collection, all or nothing, and writing them out again."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TextIO

from retrievegpt.data.readers import read_messages
from retrievegpt.data.readers.options import DEFAULT_OPTIONS, ReadOptions, Tally, counted
from retrievegpt.data.records import Message
from retrievegpt.data.store.collections import (
    CollectionInfo,
    append_messages,
    collection_info,
    create_collection,
    find_collection,
    positions_of,
)
from retrievegpt.data.store.database import Store

BATCH_SIZE = 2000


@dataclass(frozen=True)
class ImportReport:
    collection: CollectionInfo
    added: int
    already_present: int
    tally: Tally

    def lines(self) -> list[str]:
        present = f"; {self.already_present:,} already there" if self.already_present else ""
        return [
            *self.tally.lines(),
            f"Added {counted(self.added, 'message')} to {self.collection.name}{present}. "
            f"It now holds {self.collection.size:,}.",
        ]


def import_files(
    store: Store,
    paths: Sequence[Path],
    name: str,
    options: ReadOptions = DEFAULT_OPTIONS,
    progress: Callable[[int], None] | None = None,
) -> ImportReport:
    """Add the files' new messages. `progress` is given the number read so far."""
    tally = Tally()
    return _append(store, read_messages(paths, options, tally), name, "", tally, progress)


def import_messages(
    store: Store, messages: Iterable[Message], name: str, note: str = ""
) -> ImportReport:
    return _append(store, messages, name, note, Tally(), None)


def _append(
    store: Store,
    messages: Iterable[Message],
    name: str,
    note: str,
    tally: Tally,
    progress: Callable[[int], None] | None,
) -> ImportReport:
    messages, read = iter(messages), 0
    with store.writing():
        before = find_collection(store, name) or create_collection(store, name, note)
        while batch := list(islice(messages, BATCH_SIZE)):
            stored = positions_of(store, before.id, (m.id for m in batch)) if before.size else {}
            append_messages(store, before.id, [m for m in batch if m.id not in stored])
            read += len(batch)
            if progress:
                progress(read)
        after = collection_info(store, before.id)
    added = after.size - before.size
    return ImportReport(after, added, read - added, tally)


def write_messages(messages: Iterable[Message], file: TextIO) -> None:
    """Our JSON Lines, which import as the same messages."""
    for message in messages:
        record = {field: value for field, value in message._asdict().items() if value is not None}
        file.write(json.dumps(record, ensure_ascii=False) + "\n")
