"""Where a collection's files are kept in the library's folder."""

from pathlib import Path

from retrievegpt.data.store.collections import CollectionInfo
from retrievegpt.data.store.database import Store

COLLECTION_FOLDERS = ("index", "models")


def cache_folder(store: Store, info: CollectionInfo) -> Path:
    return store.folder / "index" / info.cache_key


def models_folder(store: Store, info: CollectionInfo) -> Path:
    """Fine-tuned encoders, which are too large for the database."""
    return store.folder / "models" / info.cache_key
