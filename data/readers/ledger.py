"""The last gate for a message: fit to store, and the only one with its id."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from retrievegpt.data.readers import limits
from retrievegpt.data.readers.identity import digest, relinked
from retrievegpt.data.readers.options import excerpt
from retrievegpt.data.readers.source import Source, Unreadable
from retrievegpt.data.records import Message

Lookup = Callable[[Sequence[str]], Iterable[Message]]
_BATCH_MESSAGES = 2000
_BATCH_CHARACTERS = 2**24
_NOT_IN_ID = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_ALWAYS_SHORT_ID = limits.ID_BYTES // 4


class Ledger:
    """The ids met so far. `lookup` finds messages in the collection that is being added to."""

    def __init__(self, lookup: Lookup | None = None) -> None:
        self._lookup = lookup
        self._fingerprints: dict[str, int] = {}
        self._stored: dict[str, int] = {}
        self._renamed: dict[str | None, str] = {}
        self._respelt: dict[str | None, str] = {}
        self.already_present = 0

    def new_batches(self, messages: Iterable[Message], source: Source) -> Iterator[list[Message]]:
        """The messages that neither this read nor the collection has yet."""
        messages = iter(messages)
        while batch := list(_batch(messages, source, self._respelt)):
            reached = source.place
            self._recall([message.id for message, _ in batch])
            admitted = []
            for message, source.place in batch:
                if new := self._admit(message, source):
                    admitted.append(new)
            source.place = reached
            source.reading.tally.read[source.format] += len(batch)
            yield admitted

    def _recall(self, ids: Sequence[str]) -> None:
        if self._lookup:
            self._stored |= {message.id: _fingerprint(message) for message in self._lookup(ids)}

    def _admit(self, message: Message, source: Source) -> Message | None:
        given_id, fingerprint = message.id, _fingerprint(message)
        earlier = self._earlier(given_id)
        if earlier not in (None, fingerprint):
            if source.ids_are_universal or source.options.duplicates == "first":
                source.skip("differing from an earlier message with the same id, which was kept")
                return None
            if source.options.duplicates != "all":
                raise Unreadable(
                    f"the id {excerpt(given_id)} of {excerpt(message.full_text)} already belongs "
                    "to a different message. Keep both with --duplicates all, or only the earlier "
                    "one with --duplicates first"
                )
            suffix = digest(message.title, message.author, message.text)
            message = message._replace(id=f"{given_id[: _ALWAYS_SHORT_ID - 5]}~{suffix}")
            self._renamed[given_id] = message.id
            source.note("repeated ids were given a suffix")
            self._recall([message.id])
            earlier = self._earlier(message.id)
        elif self._renamed:
            self._renamed.pop(given_id, None)
        if message.id in self._fingerprints:
            source.skip("repeated")
            return None
        self._fingerprints[message.id] = fingerprint
        if earlier is not None:
            del self._stored[message.id]
            self.already_present += 1
            return None
        return relinked(message, self._renamed) if self._renamed else message

    def _earlier(self, message_id: str) -> int | None:
        return self._fingerprints.get(message_id, self._stored.get(message_id))


def _fingerprint(message: Message) -> int:
    return hash((message.title, message.author, message.text))


def _batch(
    messages: Iterator[Message], source: Source, respelt: dict[str | None, str]
) -> Iterator[tuple[Message, int]]:
    """The next messages, made fit to store, each with its place in the file."""
    room = _BATCH_CHARACTERS
    for message in islice(messages, _BATCH_MESSAGES):
        content = "".join(filter(None, message))
        if len(content) > limits.MESSAGE_CHARACTERS:
            raise Unreadable(limits.TOO_LONG)
        if not content.isascii() and _SURROGATE.search(content):
            source.note("halves of cut emoji were replaced by \ufffd")
            message = Message._make(part and _SURROGATE.sub("\ufffd", part) for part in message)
        if not 0 < len(message.id) <= _ALWAYS_SHORT_ID or _NOT_IN_ID.search(message.id):
            message = _with_usable_id(message, source, respelt)
        if respelt:
            message = relinked(message, respelt)
        yield message, source.place
        room -= len(content)
        if room < 0:
            return


def usable_id(text: str) -> str:
    """Ids are words of a TREC run, so they hold no white space."""
    return _NOT_IN_ID.sub("_", text.strip())


def _with_usable_id(message: Message, source: Source, respelt: dict[str | None, str]) -> Message:
    usable = usable_id(message.id)
    if not usable:
        raise Unreadable(f"the message {excerpt(message.full_text)} has no id, though others do")
    if len(usable.encode()) > limits.ID_BYTES:
        raise Unreadable(f"the id {excerpt(usable)} is over the limit of {limits.ID_BYTES} bytes")
    if usable != message.id:
        respelt[message.id] = usable
        source.note("white space in ids became _")
    return message._replace(id=usable)
