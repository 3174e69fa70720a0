"""Adding messages to a collection, all or nothing, and writing them out again."""

import io
import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from retrievegpt.data.errors import InputError
from retrievegpt.data.readers.batches import read_batches
from retrievegpt.data.readers.identity import History
from retrievegpt.data.readers.ledger import Ledger
from retrievegpt.data.readers.options import DEFAULT_OPTIONS, ReadOptions, Tally, counted
from retrievegpt.data.readers.source import Reading, Source
from retrievegpt.data.readers.times import with_plain_times
from retrievegpt.data.records import Message
from retrievegpt.data.store.collections import (
    CollectionInfo,
    append_messages,
    collection_info,
    create_collection,
    find_collection,
    messages_by_id,
    scan_messages,
)
from retrievegpt.data.store.database import Store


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
    with store.writing():
        before = find_collection(store, name) or create_collection(store, name)
        history = History(lambda: scan_messages(store, before.id, stop=before.size))
        ledger = _ledger(store, before)
        for batch in read_batches(paths, Reading(options, tally, history), ledger):
            append_messages(store, before.id, batch)
            if progress:
                progress(tally.read.total())
        return _report(store, before, ledger, tally)


def import_messages(
    store: Store, messages: Iterable[Message], name: str, note: str = ""
) -> ImportReport:
    """Add messages made by a program, checked as those from a file are."""
    tally = Tally()
    source = Source(name, io.BytesIO(), Reading(DEFAULT_OPTIONS, tally, History()))
    source.format = "given directly"
    with store.writing():
        before = find_collection(store, name) or create_collection(store, name, note)
        ledger = _ledger(store, before)
        with source.blamed():
            for batch in ledger.new_batches(
                with_plain_times(map(_checked, messages), source), source
            ):
                append_messages(store, before.id, batch)
        return _report(store, before, ledger, tally)


def _checked(message: Message) -> Message:
    is_whole = isinstance(message, Message) and None not in message[:2]
    if not is_whole or not all(field is None or isinstance(field, str) for field in message):
        raise InputError(f"{message!r:.80} is not a Message with an id and a text, all strings.")
    return message


def _ledger(store: Store, collection: CollectionInfo) -> Ledger:
    if not collection.size:
        return Ledger()
    return Ledger(lambda ids: messages_by_id(store, collection.id, ids).values())


def _report(store: Store, before: CollectionInfo, ledger: Ledger, tally: Tally) -> ImportReport:
    after = collection_info(store, before.id)
    return ImportReport(after, after.size - before.size, ledger.already_present, tally)


def write_messages(messages: Iterable[Message], file: TextIO) -> None:
    """Our JSON Lines, which import as the same messages."""
    for message in messages:
        record = {field: value for field, value in message._asdict().items() if value is not None}
        file.write(json.dumps(record, ensure_ascii=False) + "\n")
