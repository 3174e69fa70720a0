"""Reddit submissions and comments, as the public dumps hold them."""

from collections.abc import Iterable, Iterator

from retrievegpt.data.readers.json_entries import Entry, Record
from retrievegpt.data.readers.sgml import unescaped
from retrievegpt.data.readers.source import Source
from retrievegpt.data.readers.times import plain_time
from retrievegpt.data.records import Message

_GONE = ("[deleted]", "[removed]")


def is_reddit(record: Record) -> bool:
    return record.keys() >= {"id", "body", "link_id"} or record.keys() >= {"id", "selftext"}


def read_reddit(entries: Iterable[Entry], source: Source) -> Iterator[Message]:
    source.format, source.ids_are_universal = "Reddit", True
    for _, record in entries:
        is_comment = "link_id" in record
        message_id = f"{'t1' if is_comment else 't3'}_{record['id']}"
        text = (record.get("body" if is_comment else "selftext") or "").strip()
        title, author = None if is_comment else record["title"], record.get("author")
        if not title and (not text or text in _GONE):
            source.skip("deleted")
            continue
        parent = record.get("parent_id")
        yield Message(
            message_id,
            "" if text in _GONE else unescaped(text),
            thread=record["link_id"] if is_comment else message_id,
            title=title and unescaped(title),
            author=None if author in _GONE else author,
            time=plain_time(record.get("created_utc")),
            reply_to=parent if isinstance(parent, str) else None,
        )
