"""Comment sheets: a table's rows as messages, in threads where its columns give them."""

import re
from collections import defaultdict
from collections.abc import Iterator

from retrievegpt.data.readers.columns import require_chosen, settled
from retrievegpt.data.readers.source import Source
from retrievegpt.data.readers.tables import Table
from retrievegpt.data.readers.times import with_plain_times
from retrievegpt.data.records import Message

_NOTHING = {"", "0", "-", "n/a", "#n/a", "na", "nan", "none", "null"}
_ROW_NUMBER = re.compile(r"\d+(?:[-.]\d+)?")


def read_sheet(table: Table, source: Source) -> Iterator[Message]:
    source.format = "sheet"
    headers, found = table.header.cells, table.header.found
    require_chosen(headers, found, source)
    columns = settled(headers, found, source)
    places: list[int] = []
    messages = list(with_plain_times(_rows(table, columns, places, source), source))
    if any(m.reply_to or m.thread for m in messages) or "reply_to" in columns:
        messages = _with_threads(messages)
    # A post that is only a photo still opens its thread.
    openers = {m.thread for m in messages if m.id != m.thread}
    order = []
    for row in _openers_first(messages):
        if messages[row].full_text or messages[row].id in openers:
            order.append(row)
        else:
            source.skip("without text")
    kept = [messages[row] for row in order]
    if "id" not in columns:
        kept = source.history.rows(kept)
    for row, message in zip(order, kept, strict=True):
        source.place = places[row]
        yield message
    source.place = 0


def _rows(
    table: Table, columns: dict[str, int], places: list[int], source: Source
) -> Iterator[Message]:
    headers = table.header.cells
    # One exporter numbers comments in a first unnamed column, and their replies in a second.
    is_numbered = headers[:2] == ["", ""] and not columns.keys() & {"id", "reply_to"}
    times, comment = table.header.found.get("time", []), ""
    day_column = _day_column(headers, times)
    for row in table.rows:
        if not any(row) or row[: len(headers)] == headers:
            continue
        cells = {field: row[column] for field, column in columns.items()}
        cells.setdefault("id", f"row {len(places)}")
        for field in cells.keys() & {"id", "thread", "reply_to"}:
            cells[field] = re.sub(r"^(\d+)\.0$", r"\1", cells[field])
        if day_column is not None and len(cells["time"]) <= len("12:00:00 p.m."):
            cells["time"] = f"{row[day_column]} {cells['time']}".strip()
        if is_numbered and _ROW_NUMBER.fullmatch(row[1]):
            cells["reply_to"] = comment
        elif is_numbered and _ROW_NUMBER.fullmatch(row[0]):
            comment = cells["thread"] = cells["id"]
        places.append(source.place)
        optional = (cells.get(field) or None for field in Message._fields[2:])
        yield Message(cells["id"], cells["text"], *optional)


def _day_column(headers: list[str], time_columns: list[int]) -> int | None:
    """The `Date` beside a `Time` that holds only the clock."""
    folded = [header.lower() for header in headers]
    is_split = time_columns and folded[time_columns[0]] == "time" and "date" in folded
    return folded.index("date") if is_split else None


def _with_threads(messages: list[Message]) -> list[Message]:
    """Parents, named by id or by their text, as ids; and the topmost parent as the thread."""
    ids = {message.id for message in messages}
    by_text = {message.text: message.id for message in reversed(messages)}
    parents: dict[str, str] = {}
    linked = []
    for message in messages:
        parent = _parent(message.reply_to or "", ids, by_text)
        if parent and parent != message.id:
            parents[message.id] = parent
        linked.append(message._replace(reply_to=parents.get(message.id) if parent else None))
        by_text[message.text] = message.id
    if any(message.channel for message in messages):
        return linked
    threads = {message.id: message.thread for message in messages if message.thread}
    return [m._replace(thread=m.thread or _thread(m.id, parents, threads)) for m in linked]


def _parent(written: str, ids: set[str], by_text: dict[str, str]) -> str | None:
    for name in (written, written.removeprefix("t1_")):
        if name in ids:
            return name or None
    return None if written.lower() in _NOTHING else by_text.get(written, written)


def _thread(message_id: str, parents: dict[str, str], threads: dict[str, str]) -> str:
    climbed: set[str] = set()
    while message_id in parents and message_id not in threads and message_id not in climbed:
        climbed.add(message_id)
        message_id = parents[message_id]
    thread = threads.get(message_id, message_id)
    threads |= dict.fromkeys(climbed, thread)
    return thread


def _openers_first(messages: list[Message]) -> list[int]:
    """The order to keep the rows in: as they stand, but a newest-first thread turned round."""
    threads = defaultdict(list)
    for row, message in enumerate(messages):
        if message.thread:
            threads[message.thread].append(row)
    order = list(range(len(messages)))
    for thread, rows in threads.items():
        first, last = messages[rows[0]], messages[rows[-1]]
        wanted = rows
        if first.id != thread and first.time and last.time and first.time > last.time:
            wanted = sorted(rows, key=lambda row: (messages[row].time or "", -row))
        wanted = sorted(wanted, key=lambda row: messages[row].id != thread)
        for slot, row in zip(rows, wanted, strict=True):
            order[slot] = row
    return order
