"""One reader per format, each yielding Messages. The format is recognised from the content."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from retrievegpt.data.readers.files import sources_at
from retrievegpt.data.readers.formats import messages_in
from retrievegpt.data.readers.identity import Ledger
from retrievegpt.data.readers.options import DEFAULT_OPTIONS, ReadOptions, Tally
from retrievegpt.data.readers.source import Unrecognised
from retrievegpt.data.records import Message

__all__ = ["ReadOptions", "Tally", "read_messages"]


def read_messages(
    paths: Sequence[Path], options: ReadOptions = DEFAULT_OPTIONS, tally: Tally | None = None
) -> Iterator[Message]:
    """The messages in files, folders and archives, each id once."""
    tally = tally or Tally()
    ledger = Ledger(options, tally)
    for path in paths:
        for source in sources_at(path, options, tally):
            with source.blamed():
                try:
                    for message in ledger.distinct(messages_in(source), source.name):
                        tally.read[source.format] += 1
                        yield message
                except Unrecognised as error:
                    if source.named_by_user:
                        raise
                    tally.passed_over.setdefault(error.reason, []).append(source.file_name)
