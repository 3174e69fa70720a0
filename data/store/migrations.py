"""The schema. A released migration is never edited: add one, and raise FORMAT_VERSION."""

from pathlib import Path

from sqlite_utils import Database, Migrations

FORMAT_VERSION = 1

migrations = Migrations("retrievegpt")


@migrations()
def m001_library(db: Database) -> None:
    # One statement at a time, as running a script would end the transaction.
    for statement in Path(__file__).with_name("format_1.sql").read_text().split(";"):
        db.execute(statement)
