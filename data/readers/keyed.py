"""JSON records whose keys name a message's fields: our own, BEIR's and the like."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from retrievegpt.data.readers.columns import (
    MESSAGE_NAMES,
    Names,
    NoTextColumn,
    candidates,
    cell_text,
    require_chosen,
    settled,
)
from retrievegpt.data.readers.json_entries import Entry, Record
from retrievegpt.data.readers.source import Source, Unreadable
from retrievegpt.data.readers.times import with_plain_times
from retrievegpt.data.records import Message

_SHAPES_REMEMBERED = 1000


def keys_of(record: Record, names: Names, source: Source) -> dict[str, str]:
    """The key of each field. A key spelt just as the field wins, as in our own JSON Lines."""
    keys, chosen = list(record), source.options.columns
    exact = {name: name for name in names if name in record and name not in chosen.values()}
    found = candidates(keys, names, {**exact, **chosen})
    return {field: keys[column] for field, column in settled(keys, found, source).items()}


def read_keyed(entries: Iterable[Entry], source: Source) -> Iterator[Message]:
    messages = with_plain_times(_messages(entries, source), source)
    for first in messages:
        if first.id:
            yield from chain([first], messages)
        else:
            rest = [first, *messages]
            if any(message.id for message in rest):
                raise Unreadable("its first message has no id, though others do")
            yield from source.history.rows(rest)


def _messages(entries: Iterable[Entry], source: Source) -> Iterator[Message]:
    shapes: dict[tuple[str, ...], list[str | None]] = {}
    for _, record in entries:
        shape = tuple(record)
        if shape not in shapes:
            keys = _checked_keys(record, source, is_first=not shapes)
            if len(shapes) == _SHAPES_REMEMBERED:
                shapes.clear()
            shapes[shape] = [keys.get(field) for field in Message._fields]
        values = [
            value or None if type(value) is str or value is None else _scalar(value)
            for value in map(record.get, shapes[shape])  # type: ignore[arg-type]
        ]
        values[0], values[1] = (values[0] or "").strip(), values[1] or ""
        yield Message._make(values)


def _checked_keys(record: Record, source: Source, is_first: bool) -> dict[str, str]:
    keys = keys_of(record, MESSAGE_NAMES, source)
    if is_first:
        has_text = "text" in keys and not isinstance(record[keys["text"]], dict | list)
        is_only_a_title = keys.keys() >= {"id", "title"} and len(keys) == len(record)
        if not has_text and ("text" in keys or not is_only_a_title):
            raise NoTextColumn([key for key in record if key != keys.get("text")], source)
        require_chosen(list(record), keys, source)
        source.format = "BEIR" if "_id" in record else "JSON"
    elif not keys.keys() & {"text", "title"}:
        raise Unreadable('this record has no "text"')
    return keys


def _scalar(value: Any) -> str | None:
    """Some exports give the author as an object with a name."""
    if isinstance(value, dict) and isinstance(value.get("name"), str):
        value = value["name"]
    if isinstance(value, dict | list):
        raise Unreadable("a message's fields must be text or numbers, not lists or objects")
    return cell_text(value) or None
