"""Facebook posts with nested comments, and an account's own writing in groups."""

from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any

from retrievegpt.data.readers.identity import relinked
from retrievegpt.data.readers.json_entries import Entry, Record
from retrievegpt.data.readers.messenger import mended
from retrievegpt.data.readers.source import Source
from retrievegpt.data.readers.times import plain_time
from retrievegpt.data.records import Message

_NOT_GRAPH_KEYS = {"text", "body", "comment", "content", "thread", "reply_to", "parent_id"}
_WITHHELD = "withheld "
"""Starts the passing id of a post whose own id Facebook did not give."""


def is_post(record: Record) -> bool:
    has_comments = isinstance(record.get("comments"), dict | list)
    return not record.keys() & _NOT_GRAPH_KEYS and (
        ("message" in record and has_comments)
        or ("created_time" in record and bool(record.keys() & {"message", "story", "id"}))
    )


def read_posts(entries: Iterable[Entry], source: Source) -> Iterator[Message]:
    """Pages of the Graph API. Links to further pages are never followed or kept."""
    source.format, source.ids_are_universal = "Facebook posts", True
    numbers = count()
    messages = [m for _, post in entries for m in _thread(post, None, None, numbers, source)]
    if any(message.id.startswith(_WITHHELD) for message in messages):
        lasting = source.history.rows(messages)
        made: dict[str | None, str] = {
            m.id: n.id for m, n in zip(messages, lasting, strict=True) if m.id.startswith(_WITHHELD)
        }
        messages = [relinked(m._replace(id=made.get(m.id, m.id)), made) for m in messages]
    yield from messages


def _thread(
    post: Record, thread: str | None, parent: str | None, numbers: Iterator[int], source: Source
) -> Iterator[Message]:
    message_id = str(post.get("id") or f"{_WITHHELD}{next(numbers)}")
    if stated := (post.get("parent") or {}).get("id"):
        parent = str(stated)
    thread = thread or parent or message_id
    comments = _comments(post, source)
    text = (post.get("message") or "").strip()
    if text or (comments and thread == message_id):
        author = post.get("from")
        name = author.get("name") if isinstance(author, dict) else author
        time = plain_time(post.get("created_time"))
        yield Message(message_id, text, thread, author=name, time=time, reply_to=parent)
        parent = message_id
    else:
        source.skip("media")
    for comment in comments:
        yield from _thread(comment, thread, parent, numbers, source)


def _comments(post: Record, source: Source) -> list[Record]:
    comments: Any = post.get("comments") or []
    if isinstance(comments, dict):
        if (comments.get("paging") or {}).get("next"):
            source.note("some posts have more comments than the file holds")
        comments = comments.get("data") or []
    return sorted(comments, key=lambda comment: plain_time(comment.get("created_time")) or "")


def is_own_writing(record: Record) -> bool:
    return (
        "timestamp" in record
        and (isinstance(record.get("data"), list) or isinstance(record.get("attachments"), list))
        and not record.keys() & {"text", "content", "message", "id"}
    )


def read_own_writing(entries: Iterable[Entry], source: Source) -> Iterator[Message]:
    """Posts and comments from "Download your information", which links none to another."""
    source.format = "Facebook download"
    messages = []
    for _, record in entries:
        parts = [
            part.get("comment") or {"comment": part.get("post")} for part in record.get("data", [])
        ]
        written = [part for part in parts if part.get("comment")]
        if not written:
            source.skip("media")
        for part in written:
            text, author = mended(part["comment"]) or "", mended(part.get("author"))
            time = plain_time(part.get("timestamp") or record["timestamp"])
            messages.append(Message("", text, author=author, time=time))
    yield from source.history.rows(sorted(messages, key=lambda message: message.time or ""))
