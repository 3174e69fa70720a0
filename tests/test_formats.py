"""What a released version stored opens, whole, in this one. Never regenerate these files."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from retrievegpt.data.store.exchanges import get_exchange
from retrievegpt.data.store.migrations import FORMAT_VERSION
from retrievegpt.engine import Library

FORMATS = Path(__file__).with_name("formats")


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_released_library_opens_whole(home, cli, version):
    home.mkdir()
    with closing(sqlite3.connect(home / "library.db")) as connection:
        connection.executescript((FORMATS / f"{version}.sql").read_text("utf-8"))
    for command, printed in json.loads((FORMATS / f"{version}.json").read_text("utf-8")).items():
        assert cli(*command.split())[:2] == (0, printed), command
    library = Library(home)
    assert "dentist" in get_exchange(library.store, 1).prompt
    assert library.collection("group").rank("dentist", "hdct").ids
    assert library.collection("group").settings()["hdct_model"] == 1
