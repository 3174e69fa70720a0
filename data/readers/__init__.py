"""One reader per format, each yielding Messages. The format is recognised from the content."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from retrievegpt.data.readers.options import DEFAULT_OPTIONS, ReadOptions, Tally
from retrievegpt.data.records import Message

__all__ = ["ReadOptions", "Tally", "read_messages"]


def read_messages(
    paths: Sequence[Path], options: ReadOptions = DEFAULT_OPTIONS, tally: Tally | None = None
) -> Iterator[Message]:
    """The messages in files, folders and archives, each id once."""
    # Every command imports this package for its options; few of them read a file.
    from retrievegpt.data.readers.batches import read_batches
    from retrievegpt.data.readers.identity import History
    from retrievegpt.data.readers.ledger import Ledger
    from retrievegpt.data.readers.source import Reading

    reading = Reading(options, tally or Tally(), History())
    return chain.from_iterable(read_batches(paths, reading, Ledger()))
