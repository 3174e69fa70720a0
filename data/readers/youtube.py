"""YouTube comments, as youtube-comment-downloader writes them."""

from collections.abc import Iterable, Iterator

from retrievegpt.data.readers.json_entries import Entry, Record
from retrievegpt.data.readers.source import Source
from retrievegpt.data.readers.times import plain_time
from retrievegpt.data.records import Message


def is_youtube(record: Record) -> bool:
    return record.keys() >= {"cid", "text"} and "id" not in record


def read_youtube(entries: Iterable[Entry], source: Source) -> Iterator[Message]:
    source.format, source.ids_are_universal = "YouTube", True
    for _, record in entries:
        thread, is_reply, _ = str(record["cid"]).partition(".")
        if not (text := record["text"].strip()):
            source.skip("without text")
            continue
        yield Message(
            str(record["cid"]),
            text,
            thread,
            author=record.get("author") or None,
            time=plain_time(record.get("time_parsed")),
            reply_to=thread if is_reply else None,
        )
