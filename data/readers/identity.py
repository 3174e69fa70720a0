"""Message ids: making them where a format has none, and settling two messages that share one."""

import hashlib
from collections.abc import Iterable, Iterator

from retrievegpt.data.errors import InputError
from retrievegpt.data.readers.options import ReadOptions, Tally
from retrievegpt.data.records import Message


def digest(*parts: object) -> str:
    content = "\x1f".join(map(str, parts)).encode(errors="replace")
    return hashlib.blake2b(content, digest_size=8).hexdigest()


class Ledger:
    """The ids met so far, each with a fingerprint of its message."""

    def __init__(self, options: ReadOptions, tally: Tally) -> None:
        self._duplicates, self._tally = options.duplicates, tally
        self._texts: dict[str, int] = {}

    def distinct(self, messages: Iterable[Message], origin: str) -> Iterator[Message]:
        for message in messages:
            if message.id not in self._texts:
                self._texts[message.id] = hash(message.text)
                yield message
            elif self._texts[message.id] != hash(message.text):
                raise InputError(f"{origin}: two different messages have the id {message.id}.")
