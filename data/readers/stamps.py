"""Times like `03/04/24, 9:05 pm`, whose date order only the whole file can show."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, time
from itertools import pairwise
from typing import NamedTuple

from retrievegpt.data.readers.source import Source, Unreadable

_MORNING = r"a\.?\s?m\.?|ص|পূর্বাহ্ণ|সকাল|ভোর"
_AFTERNOON = r"p\.?\s?m\.?|م|অপরাহ্ণ|দুপুর|বিকাল|বিকেল|সন্ধ্যা"
_PERIOD = rf"(?i:{_MORNING}|{_AFTERNOON}|রাত্রি|রাত)"
_DATE = r"(?P<a>\d{1,4})[./-] ?(?P<b>\d{1,2})[./-] ?(?P<c>\d{1,4})\.?"
_CLOCK = (
    rf"(?:(?P<before>{_PERIOD})\s?)?(?P<hour>\d{{1,2}})[:.](?P<minute>\d\d)"
    rf"(?:[:.](?P<second>\d\d))?(?:\s?(?P<after>{_PERIOD}))?"
)
STAMP = rf"{_DATE}[,،]?\s{{1,3}}{_CLOCK}"
STAMP_OR_DATE = re.compile(rf"{_DATE}(?:[,،]?\s{{1,3}}{_CLOCK})?")
_ORDER_NAMES = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}


class Stamp(NamedTuple):
    """A time whose date is three numbers in an order that is not yet known."""

    numbers: tuple[str, str, str]
    clock: time
    place: int

    def day(self, order: str) -> date | None:
        year, month, day = (self.numbers[order.index(part)] for part in "ymd")
        if len(year) in (2, 4) and len(day) <= 2:
            century = 0 if len(year) == 4 else 2000 if int(year) < 70 else 1900
            with suppress(ValueError):
                return date(century + int(year), int(month), int(day))
        return None

    def moment(self, order: str) -> str:
        return f"{self.day(order)} {self.clock}"


def stamp_of(match: re.Match[str], place: int) -> Stamp | None:
    hour, minute, second = (int(match[unit] or 0) for unit in ("hour", "minute", "second"))
    period = match["before"] or match["after"]
    if period and hour <= 12:
        # Bengali's "night" runs from the evening to before dawn.
        is_night = period.startswith("রাত")
        is_late = 6 <= hour < 12 if is_night else re.fullmatch(_AFTERNOON, period.lower())
        hour = hour % 12 + (12 if is_late else 0)
    try:
        return Stamp((match["a"], match["b"], match["c"]), time(hour % 24, minute, second), place)
    except ValueError:
        return None


def date_order(stamps: Sequence[Stamp], source: Source, in_time_order: bool) -> str:
    """The one order that all of a file's dates allow."""
    days = [b for a, b in pairwise([None, *stamps]) if b and (not a or a.numbers != b.numbers)]
    chosen = source.options.date_order
    readings: dict[str, list[date]] = {order: [] for order in _ORDER_NAMES}
    if chosen and len(days[0].numbers[0]) < 4:
        readings = {chosen: []}
    for stamp in days:
        dates = {order: day for order in readings if (day := stamp.day(order))}
        if not dates:
            source.place = stamp.place
            fits = f"--date-order {chosen}" if chosen else "the order of the dates before it"
            raise Unreadable(f"{_written(stamp)} is not a date that fits {fits}")
        readings = {order: readings[order] for order in dates}
        for order, day in dates.items():
            readings[order].append(day)
    if in_time_order:
        steps_back = {o: sum(a > b for a, b in pairwise(dates)) for o, dates in readings.items()}
        readings = {o: readings[o] for o in readings if steps_back[o] == min(steps_back.values())}
    if "ymd" in readings and len(readings) > 1:
        # Nearly any 25/03/24 could be year first, which is rare: it needs the closest dates.
        spans = {order: max(dates) - min(dates) for order, dates in readings.items()}
        year_first = spans.pop("ymd")
        is_closest = in_time_order and year_first < min(spans.values())
        readings = {order: readings[order] for order in (["ymd"] if is_closest else spans)}
    order = next(iter(readings))
    for stamp in days:
        if len({stamp.day(other) for other in readings}) > 1:
            source.place = stamp.place
            raise Unreadable(
                f"{_written(stamp)} may be day or month first, and no other date settles it. "
                "Import with --date-order dmy or --date-order mdy"
            )
    source.note(f"dates read {_ORDER_NAMES[order]}")
    return order


def _written(stamp: Stamp) -> str:
    return "/".join(stamp.numbers)
