"""Text snapshots of a screen. `UPDATE_SNAPSHOTS=1 pytest` rewrites them; read the diff.

Build the screen from fixed scores, on `frozen_clock`: the models' numbers differ between CPUs.
"""

import os
from datetime import datetime
from pathlib import Path

import pytest

from tests.driving import screen_text, settle

FOLDER = Path(__file__).with_name("snapshots")


@pytest.fixture
def frozen_clock(monkeypatch):
    class Frozen(datetime):
        @classmethod
        def now(cls, tz=None):
            return cls(2025, 10, 1, 9, 30, tzinfo=tz)

    monkeypatch.setattr("retrievegpt.data.store.database.datetime", Frozen)


async def assert_snapshot(pilot, name):
    await settle(pilot)
    path, text = FOLDER / f"{name}.txt", screen_text(pilot.app) + "\n"
    if os.environ.get("UPDATE_SNAPSHOTS"):
        FOLDER.mkdir(exist_ok=True)
        path.write_text(text, "utf-8")
    assert text == path.read_text("utf-8")
