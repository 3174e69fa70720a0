"""The Library tab."""

import json
import threading

import pytest

from retrievegpt.data import importing
from retrievegpt.data.records import Message
from retrievegpt.tui.tracking import Tracker
from retrievegpt.tui.widgets.text_box import typed_path
from tests.driving import SMALL, notifications, paste, press, running, screen_text, see, settle

pytestmark = pytest.mark.usefixtures("no_encoder")
CHAT = (
    "25/01/2025, 10:00 - Rina: howrah er tren kobe?\n25/01/2025, 10:02 - Amit: roj 3:55 e chare\n"
)


@pytest.fixture
def group(library):
    return library.import_messages("group", [Message("a", "mach kothay pabo")])


def sizes(library):
    return {info.name: info.size for info in library.collections()}


async def start_import(pilot, path):
    await press(pilot, "f5", "i")
    await paste(pilot, str(path))


async def test_a_chat_is_imported_by_a_completed_path_and_searched(library, group, tmp_path):
    (tmp_path / "Para chat.txt").write_text(CHAT)
    async with running(SMALL) as pilot:
        await start_import(pilot, tmp_path / "Par")
        await press(pilot, "tab", "enter")
        assert "Added 2 messages to Para chat" in screen_text(pilot.app)
        await press(pilot, "f2")
        await paste(pilot, "howrah")
        assert "roj 3:55 e chare" in screen_text(pilot.app)
        assert "Inferred conversation 1 of 1" in screen_text(pilot.app)


async def test_an_ambiguity_is_named_and_settled_by_an_option(library, group, tmp_path):
    (tmp_path / "twice.jsonl").write_text('{"id": "1", "text": "ha"}\n{"id": "1", "text": "na"}\n')
    async with running() as pilot:
        await start_import(pilot, tmp_path / "twice.jsonl")
        await press(pilot, "enter")
        assert "already belongs to a different message" in screen_text(pilot.app)
        assert sizes(library) == {"group": 1}
        form = pilot.app.screen.form
        form.duplicates.value = "all"
        await press(pilot, "enter")
        assert sizes(library)["twice"] == 2
        assert form.duplicates.selection is None


async def test_a_file_joins_a_collection_of_its_name_only_if_agreed(library, group, tmp_path):
    (tmp_path / "group.txt").write_text(CHAT)
    async with running() as pilot:
        await start_import(pilot, tmp_path / "group.txt")
        await press(pilot, "enter", "enter")
        assert sizes(library) == {"group": 1}
        await press(pilot, "enter", "left", "enter")
        assert sizes(library) == {"group": 3}


async def test_a_stopped_import_changes_nothing(library, group, tmp_path, monkeypatch):
    append, release = importing.append_messages, threading.Event()
    monkeypatch.setattr(importing, "append_messages", lambda *a: release.wait(30) and append(*a))
    (tmp_path / "chat.txt").write_text(CHAT)
    async with running() as pilot:
        await start_import(pilot, tmp_path / "chat.txt")
        await pilot.press("enter")
        await see(pilot, "Reading messages…")
        await pilot.press("escape")
        release.set()
        await see(pilot, "Nothing was changed.")
    assert sizes(library) == {"group": 1}


async def test_switch_rename_and_export(library, group, tmp_path):
    library.import_messages("other", [Message("b", "mach nei")])
    async with running() as pilot:
        await paste(pilot, "mach")
        await pilot.click("TitleBar", offset=(155, 0))
        await settle(pilot)
        await press(pilot, "up", "r")
        await paste(pilot, "other")
        await press(pilot, "enter")
        assert "already a collection" in notifications(pilot.app)[0]
        await press(pilot, "r")
        await paste(pilot, "para")
        await press(pilot, "enter", "e")
        await paste(pilot, str(tmp_path))
        await press(pilot, "enter", "enter")
        assert "para, 1 message " in screen_text(pilot.app)
        assert "mach kothay pabo" in screen_text(pilot.app)
    assert json.loads((tmp_path / "para.jsonl").read_text())["text"] == "mach kothay pabo"


async def test_deleting_needs_agreement_and_falls_back_to_the_demo(library, group):
    async with running() as pilot:
        await press(pilot, "f5", "d", "y", "enter")
        assert sizes(library) == {"group": 1}
        await press(pilot, "d", "left", "enter")
        assert list(sizes(library)) == ["demo"]
        await press(pilot, "f2")
        assert "Try one" in screen_text(pilot.app)
        assert pilot.app.collection.info.name == "demo"


@pytest.mark.parametrize("typed", ["{}/a b.txt", "'{}/a b.txt' ", '"{}/a b.txt"', "{}/a\\ b.txt"])
def test_a_dropped_file_is_found_however_the_terminal_quotes_it(tmp_path, typed):
    assert typed_path(typed.format(tmp_path)) == tmp_path / "a b.txt"


def test_progress_estimates_from_where_a_resumed_job_started(monkeypatch):
    clock = iter([0, 10])
    monkeypatch.setattr("retrievegpt.tui.tracking.monotonic", lambda: next(clock))
    tracker = Tracker("Weighting")
    tracker("Weighting", 500, 1000)
    tracker("Weighting", 600, 1000)
    assert tracker.step.describe() == "Weighting: 60%, 40 s left"
