"""Finding the files inside folders and archives. Nothing is unpacked to the disk."""

import gzip
import os
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import IO, cast

from retrievegpt.data.errors import InputError
from retrievegpt.data.readers import limits
from retrievegpt.data.readers.identity import History
from retrievegpt.data.readers.options import DEFAULT_OPTIONS, Tally, printable
from retrievegpt.data.readers.source import Allowance, Reading, Source, Unreadable, zstd

ZIP = b"PK\x03\x04"
_GZIP = b"\x1f\x8b"
_ZSTANDARD = b"\x28\xb5\x2f\xfd"
_REDDIT_WINDOW: dict[int, int] = {zstd.DecompressionParameter.window_log_max: 31}
_WHATSAPP_CHAT = re.compile(r"(?i)(?:_chat|WhatsApp[ _-]Chat.*)\.txt")
# Office documents are zips too. Their part names stand in the clear.
_OFFICE = re.compile(rb"\[Content_Types\]\.xml|_rels/|docProps/|xl/|mimetype")


def is_office_document(source: Source) -> bool:
    first_name_offset = 30
    return source.head.startswith(ZIP) and bool(_OFFICE.match(source.head, first_name_offset))


def holds_posts(name: object) -> bool:
    """Reddit dumps keep the posts, which open the threads, apart from the comments."""
    return bool(re.search(r"(?i)(submissions|posts|^RS_)", PurePath(str(name)).name))


def _reading_order(name: object) -> tuple[bool, list[str | int]]:
    # Messenger's message_1.json is its newest part.
    sign = -1 if re.search(r"message_\d+\.json$", str(name)) else 1
    parts = re.split(r"([0-9]{1,18})", str(name))
    return not holds_posts(name), [sign * int(p) if i % 2 else p for i, p in enumerate(parts)]


def _is_clutter(name: str) -> bool:
    return name.startswith((".", "~$")) or name == "__MACOSX"


def _files_under(folder: Path) -> list[Path]:
    def refuse(error: OSError) -> None:
        raise error

    found: list[Path] = []
    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if not _is_clutter(name)]
        found += (Path(parent, name) for name in names if not _is_clutter(name))
    return sorted(filter(Path.is_file, found), key=_reading_order)


def sources_at(path: Path, reading: Reading) -> Iterator[Source]:
    """Each file at this path, unpacked. A source is closed when the next is asked for."""
    try:
        for file in _files_under(path) if path.is_dir() else [path]:
            with file.open("rb") as stream:
                source = Source(str(file), stream, reading)
                source.named_by_user = file == path
                yield from _unpacked(source, Allowance(file.stat().st_size), depth=0)
    except OSError as error:
        name = printable(str(error.filename or path))
        raise InputError(f"Cannot read {name}: {error.strerror}.") from error


def _unpacked(source: Source, allowance: Allowance, depth: int) -> Iterator[Source]:
    with source.blamed():
        if not source.head.startswith((ZIP, _GZIP, _ZSTANDARD)) or is_office_document(source):
            yield source
            return
        if depth == limits.ARCHIVE_DEPTH:
            raise Unreadable(f"archives nest deeper than the limit of {depth}. Unpack it first")
        unpack = _zip_members if source.head.startswith(ZIP) else _decompressed
        for inner in unpack(source, allowance):
            yield from _unpacked(inner, allowance, depth + 1)


def _decompressed(source: Source, allowance: Allowance) -> Iterator[Source]:
    is_gzip = source.head.startswith(_GZIP)
    with (
        gzip.GzipFile(fileobj=source, mode="rb")
        if is_gzip
        else zstd.ZstdFile(source, options=_REDDIT_WINDOW) as stream
    ):
        inner = Source(source.name, cast(IO[bytes], stream), source.reading, allowance)
        inner.named_by_user = source.named_by_user
        yield inner


def open_zip(stream: IO[bytes]) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(stream)
    except NotImplementedError as error:
        raise zipfile.BadZipFile(error) from error


def _zip_members(source: Source, allowance: Allowance) -> Iterator[Source]:
    on_disk = source.allowance is None and source.stream.seekable()
    with open_zip(source.stream if on_disk else source.whole()) as archive:
        members = [
            member
            for member in archive.infolist()
            if not member.filename.endswith("/")
            and not any(map(_is_clutter, PurePath(member.filename).parts))
        ]
        members = _without_attachments(members, source)
        allowance.check(sum(member.file_size for member in members))
        for member in sorted(members, key=lambda member: _reading_order(member.filename)):
            try:
                stream = archive.open(member)
            except RuntimeError as error:
                raise Unreadable(
                    "it needs a password, or uses a rare kind of compression. Unpack it first"
                ) from error
            with stream:
                yield Source(f"{source.name}/{member.filename}", stream, source.reading, allowance)


def _without_attachments(members: list[zipfile.ZipInfo], source: Source) -> list[zipfile.ZipInfo]:
    """In WhatsApp's own zip, everything but the chat was sent in it, even a sheet of comments."""
    chats = [member for member in members if _WHATSAPP_CHAT.fullmatch(member.filename)]
    if len(chats) != 1 or any("/" in member.filename for member in members):
        return members
    for member in members:
        if member is not chats[0]:
            source.reading.tally.pass_over(member.filename, "attachments of the chat")
    return chats


@contextmanager
def single_source(path: Path) -> Iterator[Source]:
    """A file of topics, qrels or a run, which may be compressed."""
    one_file = InputError(f"{printable(str(path))} is not one file. Name the file to read.")
    sources = sources_at(path, Reading(DEFAULT_OPTIONS, Tally(), History()))
    source = None if path.is_dir() else next(sources, None)
    if source is None:
        raise one_file
    with source.blamed():
        yield source
    if next(sources, None):
        raise one_file
