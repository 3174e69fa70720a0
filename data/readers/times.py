"""Times as exports write them, to `YYYY-MM-DD HH:MM:SS`."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from retrievegpt.data.readers.source import Source
from retrievegpt.data.readers.stamps import STAMP_OR_DATE, Stamp, date_order, stamp_of
from retrievegpt.data.records import Message

_NUMBER = re.compile(r"\d{5,16}(\.\d+)?")
_UNAMBIGUOUS = re.compile(r"(?i)^\d{4}\D|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec")
_LONGEST_TIME = 80

_SPREADSHEET_EPOCH, _UNIX_EPOCH = datetime(1899, 12, 30), datetime(1970, 1, 1)


def plain_time(value: object) -> str | None:
    """From ISO 8601, a month's name, Unix time or a spreadsheet's day number. Zones become UTC."""
    text = str(value).strip()
    try:
        moment = _moment(text)
        if moment.tzinfo:
            moment = moment.astimezone(UTC).replace(tzinfo=None)
    except (ValueError, ArithmeticError):
        return None
    return moment.isoformat(" ", "seconds")


def _moment(text: str) -> datetime:
    if _NUMBER.fullmatch(text) and not re.fullmatch(r"(19|20)\d{6}", text):
        return _counted_time(float(text))
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    if len(text) > _LONGEST_TIME or not _UNAMBIGUOUS.search(text):
        raise ValueError(text)
    from dateutil import parser

    moment = parser.parse(text, default=datetime.min, tzinfos=lambda _, offset: offset or 0)
    if moment.year == datetime.min.year:
        raise ValueError(text)
    return moment


def _counted_time(number: float) -> datetime:
    if number < 1e5:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86400))
    while number > 1e11:
        number /= 1000
    return _UNIX_EPOCH + timedelta(seconds=number)


def with_plain_times(messages: Iterable[Message], source: Source) -> Iterator[Message]:
    """From the first date like 03/04/24 on, messages wait until the file has shown their order."""
    waiting: list[tuple[Message, Stamp | None, int]] = []
    for message in messages:
        stamp = None
        if message.time and (plain := plain_time(message.time)) != message.time:
            match = None if plain else STAMP_OR_DATE.fullmatch(message.time.strip())
            stamp = stamp_of(match, source.place) if match and len(match["a"]) < 4 else None
            message = message._replace(time=plain)
            if not stamp and not plain:
                source.note("times that give no date, such as '2 days ago', were left out")
        if stamp or waiting:
            waiting.append((message, stamp, source.place))
        else:
            yield message
    if waiting:
        order = date_order([stamp for _, stamp, _ in waiting if stamp], source, in_time_order=False)
        for message, stamp, source.place in waiting:
            yield message._replace(time=stamp.moment(order)) if stamp else message
