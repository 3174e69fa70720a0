"""What a user may settle before a read, and the account that the read gives of itself."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class ReadOptions:
    columns: Mapping[str, str] = field(default_factory=dict)
    """A message field, such as `text`, to the header or JSON key that holds it."""
    date_order: str | None = None
    """`dmy`, `mdy` or `ymd`."""
    encoding: str | None = None
    duplicates: str | None = None
    """Of two different messages with one id, keep the `first`, or `all`."""


DEFAULT_OPTIONS = ReadOptions()
_NAMES_SHOWN = 3


@dataclass
class Tally:
    read: Counter[str] = field(default_factory=Counter)
    """Messages per format."""
    skipped: Counter[str] = field(default_factory=Counter)
    """Entries per reason."""
    passed_over: dict[str, list[str]] = field(default_factory=dict)
    """File names per reason."""
    notes: list[str] = field(default_factory=list)

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def lines(self) -> list[str]:
        lines = [f"Read {counted(n, 'message')} ({kind})." for kind, n in self.read.items()]
        if self.skipped:
            reasons = ", ".join(f"{n:,} {reason}" for reason, n in self.skipped.most_common())
            lines.append(f"Skipped: {reasons}.")
        for reason, names in self.passed_over.items():
            more = f" and {len(names) - _NAMES_SHOWN:,} more" if names[_NAMES_SHOWN:] else ""
            lines.append(f"Passed over {', '.join(names[:_NAMES_SHOWN])}{more}: {reason}.")
        return lines + self.notes


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
