"""The records of a JSON Lines file or of a JSON document, one at a time."""

import json
import re
from collections.abc import Iterator
from typing import Any, TypeAlias

from retrievegpt.data.readers import limits
from retrievegpt.data.readers.source import Source, Unreadable

Record: TypeAlias = dict[str, Any]
Entry: TypeAlias = tuple[Record, Record]
"""A record, after the object whose list holds it, such as a chat, as far as that has been read."""

_LISTS = {
    *("messages", "comments", "data", "posts", "items", "records", "results"),
    *("group_posts_v2", "group_comments_v2", "comments_v2"),
}
_TEXT_KEYS = {"text", "message", "body"}
_CHUNK_CHARACTERS = 2**16
_decode = json.JSONDecoder(strict=False).raw_decode


def is_json(opening: str) -> bool:
    return bool(re.match(r'\{\s*["}]|\[\s*[{\]]', opening))


def json_entries(source: Source) -> Iterator[Entry]:
    return _line_entries(source) if _has_a_record_a_line(source.opening) else _listed(source)


def _has_a_record_a_line(opening: str) -> bool:
    try:
        first, _ = _decode(opening.partition("\n")[0])
    except (ValueError, RecursionError):
        return False
    return isinstance(first, dict) and (
        bool(first.keys() & _TEXT_KEYS)
        or not ("chats" in first or any(isinstance(first.get(key), list) for key in _LISTS))
    )


def _line_entries(source: Source) -> Iterator[Entry]:
    no_parent: Record = {}
    for line in source.lines():
        if line := line.strip():
            try:
                record, end = _decode(line)
            except ValueError as error:
                raise _invalid(getattr(error, "msg", "a number is too long")) from error
            except RecursionError as error:
                raise Unreadable(limits.TOO_DEEP) from error
            if type(record) is not dict or (end < len(line) and line[end:] != ","):
                raise Unreadable("each line must be one JSON object")
            yield no_parent, record


def _invalid(cause: str) -> Unreadable:
    return Unreadable(f"this is not valid JSON ({cause}). The file may be damaged or cut short")


class _Lines:
    """Feeds the parser no more than a line at a time, so that a fault has a line number."""

    def __init__(self, source: Source) -> None:
        self._source, self._line_ended = source, True
        self.since_last_value = 0

    def read(self, size: int) -> bytes:
        chunk = self._source.text.readline(size)
        if chunk:
            self._source.place += self._line_ended
            self._line_ended = chunk.endswith("\n")
        self.since_last_value += len(chunk)
        if self.since_last_value > limits.LINE_CHARACTERS:
            raise Unreadable(limits.TOO_LONG)
        return (chunk.replace("\ufeff", " ", 1) if chunk[:1] == "\ufeff" else chunk).encode()


def _listed(source: Source) -> Iterator[Entry]:
    """Build each record of a list of messages and let it go, so that a large file streams."""
    import ijson

    lines = _Lines(source)
    events = ijson.basic_parse(lines, _CHUNK_CHARACTERS, multiple_values=True)
    keys: list[str] = []
    containers: list[Any] = []
    key, list_depth, had_list = "", 0, False
    try:
        for event, value in events:
            lines.since_last_value = 0
            if event == "map_key":
                key = value
                continue
            if event in ("start_map", "start_array"):
                if len(containers) == limits.JSON_DEPTH:
                    raise Unreadable(limits.TOO_DEEP)
                keys.append(key)
                containers.append({} if event == "start_map" else [])
                if event == "start_array" and not list_depth and _holds_records(keys, containers):
                    list_depth, had_list = len(containers), True
                key = ""
                continue
            if event in ("end_map", "end_array"):
                key, value = keys.pop(), containers.pop()
                if len(containers) < list_depth:
                    list_depth = 0
            if not containers:
                if not had_list and isinstance(value, dict):
                    yield {}, value
                had_list = False
            elif len(containers) == list_depth:
                if isinstance(value, dict):
                    yield containers[-2] if list_depth > 1 else {}, value
            elif isinstance(containers[-1], dict):
                containers[-1][key] = value
            else:
                containers[-1].append(value)
            key = ""
    except ijson.JSONError as error:
        cause = str(error).removeprefix("b'").replace("\\n", "\n").partition("\n")[0]
        raise _invalid(cause.rpartition("error: ")[2].rstrip(".")) from error
    source.place = 0


def _holds_records(keys: list[str], containers: list[Any]) -> bool:
    if len(keys) == 2 and isinstance(containers[0], dict):
        return keys[1] in _LISTS and not containers[0].keys() & _TEXT_KEYS
    return len(keys) == 1 or keys[2:] == ["list", "", "messages"]
