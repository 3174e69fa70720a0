"""Opening the library's database: permissions, version check, migrations and transactions."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from sqlite_utils import Database

from retrievegpt.data.errors import LibraryError
from retrievegpt.data.store.migrations import FORMAT_VERSION, migrations

BUSY_SECONDS = 120
"""How long a writer waits for another, which may be in the middle of a large import."""


def now() -> str:
    return datetime.now().isoformat(" ", "seconds")


class Store:
    """One library's database, safe to share between threads and processes."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.path = folder / "library.db"
        self._local = threading.local()
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not self.path.exists():
                # SQLite gives its journal files the mode of the database file.
                self.path.touch(mode=0o600)
            self._migrate()
        except (OSError, sqlite3.Error) as error:
            raise LibraryError(f"Cannot open the library {self.path}: {error}") from error

    @property
    def db(self) -> Database:
        """This thread's connection."""
        try:
            db: Database = self._local.db
        except AttributeError:
            connection = sqlite3.connect(self.path, timeout=BUSY_SECONDS, isolation_level=None)
            connection.execute("pragma foreign_keys = on")
            connection.execute("pragma secure_delete = on")
            db = self._local.db = Database(connection, execute_plugins=False)
        return db

    @contextmanager
    def writing(self) -> Iterator[Database]:
        """A transaction that holds the write lock from its start. Nested ones join the outer."""
        connection = self.db.conn
        if connection.in_transaction:
            yield self.db
            return
        try:
            connection.execute("begin immediate")
            yield self.db
            connection.commit()
        except sqlite3.OperationalError as error:
            raise LibraryError(
                f"Cannot write to the library {self.path}: {error}. Nothing was changed."
            ) from error
        finally:
            connection.rollback()

    def purge_journal(self) -> None:
        """Drop the old copies of deleted pages that the write-ahead log still holds."""
        self.db.execute("pragma wal_checkpoint(truncate)")

    def _migrate(self) -> None:
        version = self.db.execute("pragma user_version").fetchone()[0]
        if version > FORMAT_VERSION:
            raise LibraryError(
                f"The library {self.path} has format {version}, and this RetrieveGPT reads up to "
                f"{FORMAT_VERSION}. Upgrade RetrieveGPT; the library was not changed."
            )
        if version < FORMAT_VERSION:
            from filelock import FileLock

            # SQLite does not wait for another process while it switches journal mode.
            with FileLock(self.folder / "migration.lock", mode=0o600):
                self.db.execute("pragma page_size = 16384")
                self.db.execute("pragma journal_mode = wal")
                with self.writing() as db:
                    migrations.apply(db)
                    db.execute(f"pragma user_version = {FORMAT_VERSION}")
