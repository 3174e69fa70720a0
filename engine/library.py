"""A user's library: collections, and all that is stored about them."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from retrievegpt.data import demo, importing
from retrievegpt.data.errors import NotFoundError
from retrievegpt.data.home import default_home
from retrievegpt.data.readers.options import DEFAULT_OPTIONS, ReadOptions
from retrievegpt.data.records import Message
from retrievegpt.data.store import collections
from retrievegpt.data.store.collections import CollectionInfo
from retrievegpt.data.store.database import Store
from retrievegpt.engine.collection import Collection
from retrievegpt.engine.index import folders
from retrievegpt.engine.locations import COLLECTION_FOLDERS
from retrievegpt.engine.progress import Progress, quiet


class Library:
    """The library in a folder: by default RETRIEVEGPT_HOME, or else the user's data folder."""

    def __init__(self, path: str | os.PathLike[str] | None = None, auto_weigh: bool = True) -> None:
        self.store = Store(default_home() if path is None else Path(path).expanduser())
        self._auto_weigh = auto_weigh
        self._open: dict[int, Collection] = {}
        self._sweep()

    def collections(self) -> list[CollectionInfo]:
        return collections.list_collections(self.store)

    def collection(self, name: str | None = None) -> Collection:
        """The named collection, or else the newest. The demo is added when it is first wanted."""
        if name is None:
            own = [info.name for info in self.collections() if info.note != demo.NOTE]
            name = (own or [info.name for info in self.collections()] or [demo.NAME])[-1]
        if name == demo.NAME and not collections.find_collection(self.store, name):
            importing.import_messages(self.store, demo.messages(), name, demo.NOTE)
        return self.collection_by_id(self.info(name).id)

    def collection_by_id(self, collection_id: int) -> Collection:
        opened = Collection(self.store, collection_id, self._auto_weigh)
        return self._open.setdefault(collection_id, opened)

    def import_files(
        self,
        paths: Sequence[str | os.PathLike[str]],
        name: str,
        options: ReadOptions = DEFAULT_OPTIONS,
        hdct: bool = True,
        progress: Progress = quiet,
    ) -> importing.ImportReport:
        """Store and index the files' new messages. `Collection.weigh` then adds HDCT."""
        with self.store.writing():
            report = importing.import_files(
                self.store,
                [Path(path) for path in paths],
                name,
                options,
                lambda read: progress("Reading messages", read, None),
            )
            if hdct or report.added:
                collections.set_lexical_only(self.store, report.collection.id, not hdct)
        progress("Indexing", 0, None)
        self.collection(name).lexical  # noqa: B018 - built now, so that the first search is quick
        return report

    def import_messages(self, name: str, messages: Iterable[Message]) -> Collection:
        importing.import_messages(self.store, messages, name)
        return self.collection(name)

    def rename(self, name: str, new_name: str) -> None:
        collections.rename_collection(self.store, self.info(name).id, new_name)

    def delete(self, name: str) -> None:
        """Remove the collection from the disk, with its sessions, runs, prompts and index."""
        info = self.info(name)
        collections.delete_collection(self.store, info.id)
        self._open.pop(info.id, None)
        self._sweep()

    def info(self, name: str) -> CollectionInfo:
        if info := collections.find_collection(self.store, name):
            return info
        names = ", ".join(repr(info.name) for info in self.collections())
        hint = f"The library has {names}." if names else "Make one with `retrievegpt import`."
        raise NotFoundError(f"There is no collection named {name!r}. {hint}")

    def _sweep(self) -> None:
        """Remove deleted collections' files, also those that a killed deletion left."""
        # Listed first: a folder is only ever made after its collection is stored.
        found = [
            path for kind in COLLECTION_FOLDERS for path in self.store.folder.glob(f"{kind}/*")
        ]
        kept = {info.cache_key for info in self.collections()}
        for path in found:
            if path.name not in kept and path.name.startswith(collections.CACHE_KEY_PREFIX):
                folders.remove(path)
