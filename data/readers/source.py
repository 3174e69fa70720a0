"""One file being read: its text, and the place that an error in it should name."""

import io
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import PurePath
from typing import IO, Any
from zipfile import BadZipFile

from retrievegpt.data.errors import InputError
from retrievegpt.data.readers import limits
from retrievegpt.data.readers.identity import History
from retrievegpt.data.readers.options import ReadOptions, Tally, printable

if sys.version_info >= (3, 14):
    from compression import zstd as zstd
else:
    from backports import zstd as zstd

HEAD_BYTES = 2**20
OPENING_CHARACTERS = 2**16
# Among more code pages, a few accents or curly quotes are too little to choose by.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252")


@dataclass(frozen=True)
class Reading:
    """What the files of one read share."""

    options: ReadOptions
    tally: Tally
    history: History


class Unreadable(Exception):
    """A fault in a file. `Source.blamed` adds the file's name and the line."""


class Unrecognised(Unreadable):
    """A file in no format that holds messages. Inside a folder or a zip it is passed over."""

    reason = "no messages recognised"


class NotMessages(Unrecognised):
    """A file that goes with a corpus or a chat, such as qrels or a photo. Always passed over."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"{reason}, not messages")
        self.reason = str(self)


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
        self, name: str, stream: IO[bytes], reading: Reading, allowance: Allowance | None = None
    ) -> None:
        self.name, self.stream, self.reading, self.allowance = name, stream, reading, allowance
        self.options, self.history = reading.options, reading.history
        self.file_name = PurePath(name).name
        self.named_by_user = self.is_only_file = False
        self.unit, self.place = "line", 0
        self.format = ""
        self.ids_are_universal = False
        """Whether an id met twice is certainly one message, perhaps edited."""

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

    def whole(self) -> io.BytesIO:
        content = io.BytesIO()
        while content.write(self.read(HEAD_BYTES) or b""):
            if content.tell() > limits.WHOLE_FILE_BYTES:
                raise Unreadable(limits.TOO_LARGE)
        content.seek(0)
        return content

    @cached_property
    def encoding(self) -> str:
        if self.options.encoding:
            return self.options.encoding
        import chardet

        guess = chardet.detect(self.head, max_bytes=HEAD_BYTES, include_encodings=_ENCODINGS)
        return "utf-8" if guess["encoding"] in (None, "ascii") else str(guess["encoding"])

    @cached_property
    def opening(self) -> str:
        """The head as text, for recognising the format."""
        text = self.head.decode(self.encoding, "replace").lstrip("\ufeff \t\r\n")
        return text[:OPENING_CHARACTERS].replace("\r\n", "\n").replace("\r", "\n")

    @cached_property
    def text(self) -> IO[str]:
        if not self.options.encoding and not self.encoding.lower().startswith("utf"):
            self.note(f"read as {self.encoding} (--encoding sets another)")
        return io.TextIOWrapper(io.BufferedReader(self, 2**16), self.encoding)

    def lines(self) -> Iterator[str]:
        """Each line with its end, keeping `place` at its number."""
        longest = limits.LINE_CHARACTERS
        for number, line in enumerate(iter(partial(self.text.readline, longest), ""), 1):
            self.place = number
            if len(line) == longest:
                raise Unreadable(f"the line is longer than the limit of {longest:,} characters")
            # Files joined with `cat` have a byte order mark in the middle.
            yield line.removeprefix("\ufeff")
        self.place = 0

    def skip(self, reason: str) -> None:
        self.reading.tally.skipped[reason] += 1

    def note(self, text: str) -> None:
        self.reading.tally.note(text, self.file_name)

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Turn a fault met while reading into one line that says where it is."""
        name = printable(self.name)
        try:
            yield
        except Unreadable as error:
            place = f", {self.unit} {self.place}" if self.place else ""
            raise InputError(f"{name}{place}: {error}.") from error
        except UnicodeError as error:
            raise InputError(
                f"{name} is not all {self.encoding} text. Save it as UTF-8, or import it with "
                "--encoding NAME."
            ) from error
        except (OSError, EOFError, zlib.error, zstd.ZstdError, BadZipFile) as error:
            raise InputError(
                f"Cannot read {name}: {printable(str(error))}. It may be damaged or cut short."
            ) from error
