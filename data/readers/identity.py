"""Ids for messages that have none, the same in every export that holds the message.

An id is made of a series (one chat, or one sheet as it grows) and the message's time, text and
number of earlier repeats. File names change, so an export's series is told by what it shares with
the series already met, in this read or in the collection.
"""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from retrievegpt.data.records import Message

NAMED_CHAT = "WhatsApp Chat with "
_MADE_ID = re.compile(r"(chat|row)-([0-9a-f]{8})-([0-9a-f]{16})")
_MINUTE = len("YYYY-MM-DD HH:MM")
_SURE_OVERLAP = 3
_DISTINCTIVE_CHARACTERS = 20


def digest(*parts: object) -> str:
    content = "\x1f".join(map(str, parts)).encode(errors="replace")
    return hashlib.blake2b(content, digest_size=8).hexdigest()


def numbered_digests(contents: Iterable[tuple[object, ...]]) -> list[str]:
    """A digest of each, different for each repeat."""
    repeats: Counter[str] = Counter()
    digests = []
    for content in contents:
        key = digest(*content)
        digests.append(digest(key, repeats[key]) if repeats[key] else key)
        repeats[key] += 1
    return digests


@dataclass(eq=False)
class _Series:
    tag: str
    channel: str | None
    messages: dict[str, Message] = field(default_factory=dict)


class History:
    """The series met so far. `stored` gives the collection's messages, if they are needed."""

    def __init__(self, stored: Callable[[], Iterable[Message]] = tuple) -> None:
        self._stored = stored

    @cached_property
    def _series(self) -> dict[str, dict[str, _Series]]:
        series: dict[str, dict[str, _Series]] = defaultdict(dict)
        for message in self._stored():
            if made := _MADE_ID.fullmatch(message.id):
                kind, tag, key = made.groups()
                series[kind].setdefault(tag, _Series(tag, message.channel)).messages[key] = message
        return series

    def chat(self, messages: Sequence[Message], name: str) -> list[Message]:
        """A chat's messages with ids and a channel."""
        # No author and no seconds: they depend on the address book and the phone that exported.
        keys = numbered_digests(((m.time or "")[:_MINUTE], m.text) for m in messages)
        new, chats = dict(zip(keys, messages, strict=True)), self._series["chat"]
        likely_first = sorted(chats.values(), key=lambda old: -len(_shared(old.messages, new)))
        series = next((old for old in likely_first if _continues_chat(old, new, name)), None)
        if series is None:
            channel, number = name, 1
            while digest(channel)[:8] in chats:
                number += 1
                channel = f"{name} ({number})"
            series = _Series(digest(channel)[:8], channel)
        return [m._replace(channel=series.channel) for m in self._join("chat", series, new)]

    def rows(self, messages: Sequence[Message]) -> list[Message]:
        """These messages with lasting ids for their passing ones, in replies and threads too."""
        keys = numbered_digests((m.time, m.author, m.title, m.text) for m in messages)
        new = dict(zip(keys, messages, strict=True))
        known = (old for old in self._series["row"].values() if _continues_rows(old, new))
        series = next(known, None) or _Series(digest(*keys)[:8], None)
        named = self._join("row", series, new)
        ids: dict[str | None, str] = {m.id: n.id for m, n in zip(messages, named, strict=True)}
        return [relinked(message, ids) for message in named]

    def _join(self, kind: str, series: _Series, new: dict[str, Message]) -> list[Message]:
        if new:
            self._series[kind][series.tag] = series
            series.messages |= new
        return [message._replace(id=f"{kind}-{series.tag}-{key}") for key, message in new.items()]


def relinked(message: Message, ids: dict[str | None, str]) -> Message:
    """The message, pointing at the new ids of its thread and its parent."""
    thread, parent = message.thread, message.reply_to
    return message._replace(thread=ids.get(thread, thread), reply_to=ids.get(parent, parent))


def _shared(old: dict[str, Message], new: dict[str, Message]) -> set[str]:
    return old.keys() & new.keys()


def _continues_chat(series: _Series, new: dict[str, Message], name: str) -> bool:
    old, shared = series.messages, _shared(series.messages, new)
    if not new or (not shared and series.channel != name):
        return False
    minutes = [{key: (m.time or "")[:_MINUTE] for key, m in side.items()} for side in (old, new)]
    start = max(min(side.values()) for side in minutes)
    end = min(max(side.values()) for side in minutes)
    if not shared:
        authors = {m.author for m in old.values()} & {m.author for m in new.values()}
        return start >= end and (name.startswith(NAMED_CHAT) or len(authors) > 1)
    # A message forwarded to two groups is shared too, but not what was said around it.
    unshared = [[minute for key, minute in side.items() if key not in shared] for side in minutes]
    inside = max(sum(start < minute < end for minute in side) for side in unshared)
    # An export may stop in the middle of a minute, so there only two-sided differences count.
    at_edges = sum(min(side.count(edge) for side in unshared) for edge in {start, end})
    if len(shared) <= inside + at_edges:
        return False
    names = {name, series.channel or ""}
    named_apart = len(names) == 2 and all(name.startswith(NAMED_CHAT) for name in names)
    same_authors = all(old[key].author == new[key].author for key in shared)
    return len(shared) >= _SURE_OVERLAP or (same_authors and not named_apart)


def _continues_rows(series: _Series, new: dict[str, Message]) -> bool:
    shared = [new[key] for key in _shared(series.messages, new)]
    return (
        len(shared) * 2 > min(len(series.messages), len(new))
        or any(m.time and m.author for m in shared)
        or sum(len(m.text) >= _DISTINCTIVE_CHARACTERS for m in shared) > 1
    )
