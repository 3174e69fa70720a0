"""Where the library, and each collection's files in it, are kept."""

import os
from pathlib import Path

from platformdirs import user_data_path

from retrievegpt.data.store.collections import CollectionInfo
from retrievegpt.data.store.database import Store

COLLECTION_FOLDERS = ("index", "models")


def default_home() -> Path:
    home = os.environ.get("RETRIEVEGPT_HOME")
    return Path(home).expanduser() if home else user_data_path("retrievegpt", appauthor=False)


def cache_folder(store: Store, info: CollectionInfo) -> Path:
    return store.folder / "index" / info.cache_key


def models_folder(store: Store, info: CollectionInfo) -> Path:
    """Fine-tuned encoders, which are too large for the database."""
    return store.folder / "models" / info.cache_key
