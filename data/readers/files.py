"""Finding the files inside folders and archives. Nothing is unpacked to the disk."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from retrievegpt.data.errors import InputError
from retrievegpt.data.readers.options import DEFAULT_OPTIONS, ReadOptions, Tally
from retrievegpt.data.readers.source import Source


def sources_at(path: Path, options: ReadOptions, tally: Tally) -> Iterator[Source]:
    files = sorted(p for p in path.rglob("*") if p.is_file()) if path.is_dir() else [path]
    for file in files:
        try:
            stream = file.open("rb")
        except OSError as error:
            raise InputError(f"Cannot read {file}: {error.strerror}.") from error
        with stream:
            source = Source(str(file), stream, options, tally)
            source.named_by_user = file == path
            yield source


@contextmanager
def single_source(path: Path) -> Iterator[Source]:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name one file in it.")
    for source in sources_at(path, DEFAULT_OPTIONS, Tally()):
        with source.blamed():
            yield source
