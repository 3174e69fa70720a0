"""Messenger chats, from a Facebook download or from the store of encrypted chats."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from retrievegpt.data.readers.identity import digest, numbered_digests
from retrievegpt.data.readers.json_entries import Entry, Record
from retrievegpt.data.readers.source import Source
from retrievegpt.data.readers.times import plain_time
from retrievegpt.data.records import Message

_NOTICE = re.compile(
    r"Reacted \S{1,16} to your message ?|[^\n]{1,60} (?:reacted \S{1,16} to your message ?"
    r"|sent an attachment\.|(?:joined|left|started|missed) (?:the|a|your) "
    r"(?:group|call|video chat|video call)\.|(?:added|removed) [^\n]{1,200} (?:to|from) the group\."
    r"|named the group [^\n]{1,200}\.|changed the group photo\.|pinned a message\.)"
)


def mended(text: str | None) -> str | None:
    """Facebook's downloads escape each byte of UTF-8 as if it were a character."""
    with suppress(UnicodeError):
        return text and text.encode("latin-1").decode()
    return text


def is_messenger(record: Record) -> bool:
    return record.keys() >= {"sender_name", "timestamp_ms"} or (
        record.keys() >= {"senderName", "timestamp"}
    )


def read_messenger(entries: Iterable[Entry], source: Source) -> Iterator[Message]:
    source.format, source.ids_are_universal = "Messenger", True
    # All are read first: the chat's name follows them, and they may come newest first.
    chats, records = zip(*entries, strict=True)
    channel = _channel(chats[0])
    said = []
    for record in reversed(records) if "sender_name" in records[0] else records:
        if "sender_name" in record:
            author, text = mended(record["sender_name"]), mended(record.get("content"))
        else:
            author, text = record.get("senderName"), record.get("text")
        if record.get("is_unsent") or record.get("isUnsent"):
            source.skip("deleted")
        elif not text or not text.strip():
            source.skip("media")
        elif _is_notice(record, text):
            source.skip("system")
        else:
            sent = int(record.get("timestamp_ms") or record["timestamp"])
            said.append((sent, author or None, text.strip()))
    said.sort(key=lambda message: message[0])
    for key, (sent, author, text) in zip(numbered_digests(said), said, strict=True):
        message_id = f"fb-{digest(channel, key)}"
        yield Message(message_id, text, author=author, time=plain_time(sent), channel=channel)


def _is_notice(record: Record, text: str) -> bool:
    is_event = record.get("type") in ("Subscribe", "Unsubscribe", "Call")
    return is_event or "call_duration" in record or bool(_NOTICE.fullmatch(text))


def _channel(chat: Record) -> str:
    """A name that outlasts archiving, renaming and the numbering of a later download."""
    if path := chat.get("thread_path"):
        return "Messenger " + str(path).rpartition("/")[2].rpartition("_")[2]
    name = mended(chat.get("title")) or re.sub(r"_\d+$", "", chat.get("threadName") or "")
    return f"Messenger {name or digest(chat.get('participants'))}"
