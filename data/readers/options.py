"""What a user may settle before a read, and the account that the read gives of itself."""

import io
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from retrievegpt.data.errors import InputError
from retrievegpt.data.records import Message

DATE_ORDERS = ("dmy", "mdy", "ymd")
DUPLICATE_RULES = ("first", "all")


@dataclass(frozen=True)
class ReadOptions:
    columns: Mapping[str, str] = field(default_factory=dict)
    """A message field, such as `text`, to the header or JSON key that holds it."""
    date_order: str | None = None
    """`dmy`, `mdy` or `ymd`."""
    encoding: str | None = None
    duplicates: str | None = None
    """Of two different messages with one id, keep the `first`, or `all`."""

    def __post_init__(self) -> None:
        for flag, values, allowed in (
            ("--column FIELD=HEADER", self.columns, Message._fields),
            ("--date-order", [self.date_order], DATE_ORDERS),
            ("--duplicates", [self.duplicates], DUPLICATE_RULES),
        ):
            for value in values:
                if value is not None and value not in allowed:
                    raise InputError(f"{flag} takes one of {', '.join(allowed)}, not {value!r}.")
        try:
            io.TextIOWrapper(io.BytesIO(), self.encoding or "utf-8")
        except LookupError:
            raise InputError(
                f"--encoding takes a name such as utf-8 or cp1252, not {self.encoding!r}."
            ) from None


DEFAULT_OPTIONS = ReadOptions()


@dataclass
class Tally:
    read: Counter[str] = field(default_factory=Counter)
    """Messages per format."""
    skipped: Counter[str] = field(default_factory=Counter)
    """Entries per reason."""
    passed_over: dict[str, list[str]] = field(default_factory=dict)
    """File names per reason."""
    notes: dict[str, list[str]] = field(default_factory=dict)
    """What was inferred, and in which files."""

    def pass_over(self, file_name: str, reason: str) -> None:
        self.passed_over.setdefault(reason, []).append(file_name)

    def note(self, text: str, file_name: str) -> None:
        names = self.notes.setdefault(text, [])
        if names[-1:] != [file_name]:
            names.append(file_name)

    def lines(self) -> list[str]:
        lines = [f"Read {counted(n, 'message')} ({kind})." for kind, n in self.read.items()]
        if self.skipped:
            reasons = ", ".join(f"{n:,} {reason}" for reason, n in self.skipped.most_common())
            lines.append(f"Skipped: {reasons}.")
        lines += [f"Passed over {listed(names)}: {why}." for why, names in self.passed_over.items()]
        return lines + [f"{listed(names)}: {text}." for text, names in self.notes.items()]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Sequence[str], shown: int = 3) -> str:
    more = f" and {len(names) - shown:,} more" if len(names) > shown else ""
    return ", ".join(map(printable, names[:shown])) + more


def printable(name: str) -> str:
    """A name from a file or the disk, without what would drive a terminal or fail to encode."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", "?", name)


def excerpt(text: str, length: int = 40) -> str:
    return repr(text if len(text) <= length else text[:length] + "…")
