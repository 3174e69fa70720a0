"""Reading every file of an import in turn."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from retrievegpt.data.errors import InputError
from retrievegpt.data.readers.files import holds_posts, sources_at
from retrievegpt.data.readers.formats import messages_in
from retrievegpt.data.readers.ledger import Ledger
from retrievegpt.data.readers.options import listed
from retrievegpt.data.readers.source import NotMessages, Reading, Unrecognised
from retrievegpt.data.records import Message


def read_batches(
    paths: Sequence[Path], reading: Reading, ledger: Ledger
) -> Iterator[list[Message]]:
    tally = reading.tally
    for path in sorted(paths, key=lambda path: not holds_posts(path)):
        for source in sources_at(path, reading):
            source.is_only_file = source.named_by_user and len(paths) == 1
            with source.blamed():
                try:
                    yield from ledger.new_batches(messages_in(source), source)
                except Unrecognised as error:
                    if source.named_by_user and not isinstance(error, NotMessages):
                        raise
                    tally.pass_over(source.file_name, error.reason)
    if not tally.read:
        found_nothing = f"Found no messages in {listed([str(path) for path in paths])}."
        raise InputError(" ".join([found_nothing, *tally.lines()]))
