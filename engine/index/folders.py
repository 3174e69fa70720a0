"""Folders of memory-mapped arrays that appear whole or not at all, and notice damage."""

import json
import os
import shutil
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np

from retrievegpt.data.errors import LibraryError
from retrievegpt.engine.arrays import Array

_MANIFEST = "manifest.json"


def save_arrays(folder: Path, arrays: Mapping[str, Array]) -> None:
    """Write the folder. The caller holds the lock that keeps other writers away."""
    with replacing(folder) as draft:
        manifest = {}
        for name, array in arrays.items():
            path = draft / f"{name}.npy"
            array = np.asarray(array, order="C")
            with create(path) as file:
                np.save(file, array)
            manifest[name] = [*_stamp(path), _checksum(array)]
        with create(draft / _MANIFEST) as file:
            file.write(json.dumps(manifest).encode())


def load_arrays(folder: Path) -> dict[str, Array] | None:
    """The folder's arrays, or None if it is missing or damaged."""
    arrays = {}
    try:
        for name, (*stamp, checksum) in json.loads((folder / _MANIFEST).read_text()).items():
            path = folder / f"{name}.npy"
            # A plain view: np.memmap's own indexing costs more than a short query.
            arrays[name] = np.asarray(np.load(path, mmap_mode="r"))
            if _stamp(path) != stamp and _checksum(arrays[name]) != checksum:
                return None
    except (OSError, ValueError, EOFError, TypeError, AttributeError):
        return None
    return arrays or None


@contextmanager
def replacing(folder: Path) -> Iterator[Path]:
    """An empty draft that takes the folder's place once the block ends without an error."""
    draft = folder.with_name(f".{folder.name}")
    try:
        remove(draft)
        private_folder(draft)
        yield draft
        remove(folder)
        draft.rename(folder)
    except OSError as error:
        raise LibraryError(f"Cannot write {folder}: {error.strerror or error}.") from error
    finally:
        remove(draft)


def create(path: Path) -> BinaryIO:
    """A new file that only its owner can read."""
    return open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600))


def private_folder(folder: Path) -> Path:
    if not folder.is_dir():
        private_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def remove(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)


def remove_others(kept: Path, prefix: str) -> None:
    """Delete the earlier folders of one kind, and any draft that a killed process left."""
    for other in kept.parent.iterdir():
        if other != kept and other.name.lstrip(".").startswith(prefix):
            remove(other)


def under(prefix: str, arrays: Mapping[str, Array]) -> dict[str, Array]:
    """The arrays of one part, with its prefix taken off their names."""
    return {name.removeprefix(prefix): a for name, a in arrays.items() if name.startswith(prefix)}


def prefixed(prefix: str, arrays: Mapping[str, Array]) -> dict[str, Array]:
    return {prefix + name: array for name, array in arrays.items()}


def _stamp(path: Path) -> list[int]:
    status = path.stat()
    return [status.st_size, status.st_mtime_ns]


def _checksum(array: Array) -> int:
    return zlib.crc32(array.reshape(-1).view(np.uint8).data)
