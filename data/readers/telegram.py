"""Telegram Desktop's result.json, of one chat or of a whole account."""

from collections.abc import Iterable, Iterator
from typing import Any

from retrievegpt.data.readers.identity import digest
from retrievegpt.data.readers.json_entries import Entry, Record
from retrievegpt.data.readers.source import Source
from retrievegpt.data.readers.times import with_plain_times
from retrievegpt.data.records import Message


def is_telegram(record: Record) -> bool:
    kind = record.get("type")
    return "id" in record and (
        kind == "unsupported" or (kind in ("message", "service") and "date" in record)
    )


def read_telegram(entries: Iterable[Entry], source: Source) -> Iterator[Message]:
    source.format, source.ids_are_universal = "Telegram", True
    return with_plain_times(_messages(entries, source), source)


def _messages(entries: Iterable[Entry], source: Source) -> Iterator[Message]:
    waiting: list[Entry] = []
    for chat, record in entries:
        # Telegram writes a chat's id before its messages; a tool that reorders keys may not.
        if waiting or "id" not in chat:
            waiting.append((chat, record))
        else:
            yield from _message(chat, record, source)
    for chat, record in waiting:
        yield from _message(chat, record, source)


def _message(chat: Record, record: Record, source: Source) -> Iterator[Message]:
    if record["type"] != "message":
        source.skip("system")
        return
    text = _joined(record.get("text") or record.get("text_entities")) or _rich_text(record)
    if not text.strip():
        source.skip("media")
        return
    # A message's number is unique only within its chat.
    channel = f"tg-{chat.get('id') or digest(chat.get('name'))}"
    parent = None if "reply_to_peer_id" in record else record.get("reply_to_message_id")
    yield Message(
        f"{channel}-{record['id']}",
        text.strip(),
        author=record.get("from") or record.get("from_id"),
        time=str(record["date"]),
        reply_to=f"{channel}-{parent}" if parent else None,
        channel=channel,
    )


def _joined(text: Any) -> str:
    if isinstance(text, list):
        return "".join(map(_joined, text))
    if isinstance(text, dict):
        return _joined(text.get("text"))
    return text if isinstance(text, str) else ""


def _rich_text(node: Any, in_blocks: bool = False) -> str:
    """The text found at any depth under a `blocks` key, a block to a line."""
    if isinstance(node, dict):
        parts = [
            _joined(value)
            if in_blocks and key == "text"
            else _rich_text(value, in_blocks or key == "blocks")
            for key, value in node.items()
        ]
    else:
        parts = [_rich_text(item, in_blocks) for item in node] if isinstance(node, list) else []
    return "\n".join(filter(None, parts))
