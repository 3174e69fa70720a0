"""One file being read: its text, and the place that an error in it should name."""

import io
import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import PurePath
from typing import IO, Any

from retrievegpt.data.errors import InputError
from retrievegpt.data.readers import limits
from retrievegpt.data.readers.options import ReadOptions, Tally

HEAD_BYTES = 2**20


class Unreadable(Exception):
    """A fault in a file. `Source.blamed` adds the file's name and the line."""


class Unrecognised(Unreadable):
    """A file in no format that holds messages. Inside a folder or a zip it is passed over."""

    reason = "no messages recognised"


class Allowance:
    """How many more bytes may be unpacked from one file on the disk."""

    def __init__(self, packed_bytes: int) -> None:
        self.left = max(limits.UNPACKED_FLOOR_BYTES, packed_bytes * limits.UNPACKED_RATIO)

    def check(self, size: int) -> None:
        if size > self.left:
            raise Unreadable(
                f"it unpacks to over {limits.UNPACKED_RATIO} times its size, which is the limit. "
                "If you trust it, unpack it and import what it holds"
            )

    def spend(self, size: int) -> None:
        self.check(size)
        self.left -= size


class Source(io.RawIOBase):
    """A stream whose head can be inspected before it is read, even from a pipe."""

    def __init__(
        self,
        name: str,
        stream: IO[bytes],
        options: ReadOptions,
        tally: Tally,
        allowance: Allowance | None = None,
    ) -> None:
        self.name, self.stream, self.options, self.tally = name, stream, options, tally
        self.allowance = allowance
        self.file_name = PurePath(name).name
        self.format = ""
        self.unit, self.place = "line", 0
        self.named_by_user = False

    @cached_property
    def head(self) -> bytes:
        return self._take(HEAD_BYTES)

    @cached_property
    def _unread_head(self) -> io.BytesIO:
        return io.BytesIO(self.head)

    def _take(self, size: int) -> bytes:
        data = self.stream.read(size)
        if self.allowance:
            self.allowance.spend(len(data))
        return data

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._unread_head.read(len(buffer)) or self._take(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    @cached_property
    def encoding(self) -> str:
        return self.options.encoding or json.detect_encoding(self.head)

    @cached_property
    def opening(self) -> str:
        """The head as text, for recognising the format."""
        return self.head.decode(self.encoding, "replace").lstrip("\ufeff \t\r\n")

    @cached_property
    def text(self) -> IO[str]:
        return io.TextIOWrapper(io.BufferedReader(self, 2**16), self.encoding)

    def lines(self) -> Iterator[str]:
        """Each line with its end, keeping `place` at its number."""
        longest = limits.LINE_CHARACTERS
        for self.place, line in enumerate(iter(partial(self.text.readline, longest), ""), 1):
            if len(line) == longest:
                raise Unreadable(f"the line is longer than the limit of {longest:,} characters")
            # Files joined with `cat` have a byte order mark in the middle.
            yield line.removeprefix("\ufeff")
        self.place = 0

    def skip(self, reason: str) -> None:
        self.tally.skipped[reason] += 1

    def note(self, text: str) -> None:
        self.tally.note(f"{self.file_name}: {text}.")

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Turn a fault met while reading into one line that says where it is."""
        try:
            yield
        except Unreadable as error:
            place = f", {self.unit} {self.place}" if self.place else ""
            raise InputError(f"{self.name}{place}: {error}.") from error
        except UnicodeError as error:
            raise InputError(
                f"{self.name} is not {self.encoding} text. Save it as UTF-8, or import it with "
                "--encoding NAME (cp1252 for a Western Windows file)."
            ) from error
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"Cannot read {self.name}: {error}.") from error
