"""JSON Lines: our own messages and BEIR corpora."""

import json
from collections.abc import Iterator
from typing import Any

from retrievegpt.data.readers.source import Source, Unreadable
from retrievegpt.data.records import Message


def json_records(source: Source) -> Iterator[dict[str, Any]]:
    for line in source.lines():
        if line.strip():
            try:
                yield json.loads(line)
            except ValueError as error:
                raise Unreadable(f"this is not valid JSON ({error})") from error


def read_json_lines(source: Source) -> Iterator[Message]:
    source.format = "JSON Lines"
    for record in json_records(source):
        rest = (record.get(field) or None for field in Message._fields[2:])
        yield Message(str(record.get("id", record.get("_id"))), record["text"], *rest)
