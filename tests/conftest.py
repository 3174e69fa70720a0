import os
import shutil
from typing import NamedTuple

import pytest

from retrievegpt.engine import Library
from retrievegpt.tui.cli import main


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test sees the developer's library, settings or key."""
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "RETRIEVEGPT_")) and name != "RETRIEVEGPT_ENCODER":
            monkeypatch.delenv(name)
    monkeypatch.setenv("RETRIEVEGPT_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def weighted_demo_folder(tmp_path_factory):
    library = Library(tmp_path_factory.mktemp("demo") / "home")
    library.collection("demo").weigh()
    library.store.purge_journal()
    return library.store.folder


@pytest.fixture
def library(home):
    return Library(home)


@pytest.fixture
def demo_library(home, weighted_demo_folder):
    """The library at RETRIEVEGPT_HOME, holding the demo as weighted by the real encoder."""
    shutil.copytree(weighted_demo_folder, home, ignore=shutil.ignore_patterns("*-wal", "*-shm"))
    return Library(home)


@pytest.fixture
def no_encoder(tmp_path, monkeypatch):
    monkeypatch.setenv("RETRIEVEGPT_ENCODER", str(tmp_path / "no-encoder"))


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Runs a command in this process."""

    def run(*arguments):
        status = 0
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as exit:
            status = exit.code
        return Outcome(status, *capsys.readouterr())

    return run
