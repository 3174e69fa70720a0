"""The Search tab on the demo, with the real encoder."""

import json
import re
import sqlite3
import subprocess
import sys
import threading

import pytest
from textual import events

from retrievegpt.data import demo
from retrievegpt.data.errors import NotFoundError
from retrievegpt.data.records import Message
from retrievegpt.data.store import sessions
from retrievegpt.engine import Collection, Library
from retrievegpt.engine.workbench.judgments import Judgments
from retrievegpt.tui.app import run_app
from tests.driving import SMALL, notifications, paste, press, running, screen_text, see, settle

QUERY = "hyderabad theke howrah tren kobe charbe"


def flow(pilot):
    return pilot.app.get_screen_stack("search")[0].flow


def selected(pilot):
    return flow(pilot).shown.result.message(flow(pilot).row)


def panes(pilot):
    """The screen between the title and the status line."""
    return screen_text(pilot.app).splitlines()[1:-2]


async def test_typing_shows_every_stage_and_stores_nothing(demo_library):
    expected = demo_library.collection("demo").search("howrah tren")
    async with running() as pilot:
        assert demo.EXAMPLE_QUERIES[1] in screen_text(pilot.app)
        assert "model-written and model-labelled" in screen_text(pilot.app)
        await pilot.press(*"howrah tren")
        await settle(pilot)
        for name, rows in expected.panes.items():
            assert flow(pilot).lists[name].positions == expected.scores.positions[rows].tolist()
        assert selected(pilot) == expected.message(expected.panes["answers"][0])
        text = screen_text(pilot.app)
        assert re.search(r"tren: .*train", text)
        assert re.search(r"BM25 +HDCT +Local +GPT +Paper +Chain +Message", text)
        assert "HDCT · trained on" in text
        assert "Judge: local, not GPT" in text
    assert sessions.list_sessions(demo_library.store) == []


async def test_selecting_in_one_pane_selects_in_all(demo_library):
    async with running() as pilot:
        await paste(pilot, QUERY)
        view = flow(pilot)
        bm25, hdct, answers = view.lists.values()
        await press(pilot, "down")
        assert view.position == answers.positions[1]
        await pilot.click(bm25, offset=(10, 1))
        await settle(pilot)
        assert view.position == bm25.positions[0] == hdct.positions[hdct.cursor]
        assert view.thread.rows[view.thread.cursor] == view.row
        assert selected(pilot).id in screen_text(pilot.app)
        row = view.row
        view.thread.focus()
        await press(pilot, "down", "c")
        assert view.row == row + 1
        assert pilot.app.clipboard == selected(pilot).full_text
        thread = selected(pilot).thread
        await press(pilot, "]")
        assert selected(pilot).thread != thread
        await press(pilot, "[")
        assert selected(pilot).thread == thread


async def test_a_slow_search_never_replaces_a_later_one(demo_library, monkeypatch):
    search, release = Collection.search, threading.Event()

    def slow(self, query, *arguments, **options):
        if query == "fuchka" and options.get("answers", True):
            release.wait(30)
        return search(self, query, *arguments, **options)

    monkeypatch.setattr(Collection, "search", slow)
    async with running() as pilot:
        pilot.app.screen.box.value = "fuchka"
        await see(pilot, "HDCT · trained on")
        assert flow(pilot).shown is None
        pilot.app.screen.box.value = "voter card"
        await pilot.pause()
        release.set()
        await settle(pilot)
        assert flow(pilot).shown.result.query == "voter card"
        assert "fuchka" not in screen_text(pilot.app)


async def test_keys_pressed_before_the_engine_is_loaded_count(demo_library, monkeypatch):
    sweep, release = Library._sweep, threading.Event()
    monkeypatch.setattr(Library, "_sweep", lambda self: release.wait(30) and sweep(self))
    async with running(settled=False) as pilot:
        await pilot.press(*"mach", "enter")
        await see(pilot, "❯ mach")
        release.set()
        await see(pilot, "Stored in session 1")
    assert sessions.list_sessions(demo_library.store)[0].first_query == "mach"


async def test_tolerance_can_be_switched_off(demo_library):
    async with running() as pilot:
        await paste(pilot, "howraah")
        assert flow(pilot).lists["bm25"].positions
        await press(pilot, "ctrl+t")
        assert "No message has these exact spellings." in screen_text(pilot.app)
        assert "Exact spelling only" in screen_text(pilot.app)


async def test_a_session_reopens_as_it_was_seen_and_continues(demo_library, monkeypatch, tmp_path):
    async with running() as pilot:
        await press(pilot, "enter", "enter")
        seen = panes(pilot)
    assert sessions.list_sessions(demo_library.store)[0].searches == 1
    demo_library.import_messages("demo", [Message("later", QUERY, "later")])
    monkeypatch.setenv("RETRIEVEGPT_ENCODER", str(tmp_path / "gone"))
    async with running(session=1) as pilot:
        assert panes(pilot) == seen
        assert "As seen on" in screen_text(pilot.app)
        await press(pilot, "escape")
        await paste(pilot, "fuchka")
        await press(pilot, "enter", "ctrl+r", "down", "enter")
        assert panes(pilot) == seen
        await press(pilot, "ctrl+n")
        await paste(pilot, "voter card")
        await press(pilot, "enter", "ctrl+o")
        await paste(pilot, "howrah")
        await press(pilot, "enter")
        assert flow(pilot).shown.result.query == "fuchka"
    assert [s.searches for s in sessions.list_sessions(demo_library.store)] == [1, 2]


async def test_judging_toggles_and_undoes(demo_library):
    judgments = Judgments(demo_library.store, demo_library.collection("demo").id)
    async with running(SMALL) as pilot:
        await paste(pilot, QUERY)
        await press(pilot, "tab", "y")
        message = selected(pilot).id
        assert judgments.grades(QUERY) == {message: 1}
        assert "● relevant" in screen_text(pilot.app)
        for key, grades in (("n", {message: 0}), ("n", {}), ("u", {message: 0})):
            await press(pilot, key)
            assert judgments.grades(QUERY) == grades
        assert "○ not relevant" in screen_text(pilot.app)


async def test_exports_ask_before_replacing_a_file(demo_library, tmp_path):
    path = tmp_path / "out.json"
    async with running() as pilot:
        await paste(pilot, QUERY)
        await press(pilot, "ctrl+s")
        await paste(pilot, str(path))
        await press(pilot, "enter")
        assert json.loads(path.read_text())["searches"][0]["query"] == QUERY
        flow(pilot).thread.focus()
        for answer, key in (([], "searches"), (["left"], "threads")):
            await press(pilot, "e")
            await paste(pilot, str(path))
            await press(pilot, "enter", "y", *answer, "enter")
            assert key in json.loads(path.read_text())


async def test_without_the_encoder_bm25_works_and_a_key_mends_hdct(library, monkeypatch, tmp_path):
    texts = ["howrah tren kobe?", "roj 3:55 e", "mach kothay pabo?", "bazar e"] * 5
    library.import_messages(
        "tiny", [Message(f"m{n}", t, f"t{n // 2}") for n, t in enumerate(texts)]
    )
    with monkeypatch.context() as offline:
        offline.setenv("RETRIEVEGPT_ENCODER", str(tmp_path / "gone"))
        async with running() as pilot:
            await paste(pilot, "howrah")
            assert flow(pilot).lists["bm25"].positions
            assert "F6 tries again" in screen_text(pilot.app)
            assert notifications(pilot.app) == []
            offline.undo()
            await press(pilot, "f6")
            assert flow(pilot).lists["hdct"].positions


async def test_a_candidate_shows_its_match_and_a_long_message_is_read_whole(library, no_encoder):
    text = "onek kotha " * 20 + "ilish mach " + "aro kotha " * 500 + "sesh"
    library.import_messages("long", [Message("m", text)])
    async with running(SMALL) as pilot:
        await paste(pilot, "ilish")
        assert re.search(r" 1 [\d.]+ …kotha ilish mach", screen_text(pilot.app))
        await press(pilot, "tab", "enter", "end")
        await see(pilot, "sesh")


AWKWARD = ["[/b] [bold]x", "\x1b[2J\x1b]0;owned\x07 x", "?!…", "🎉🎉", "x\ny\u202e", "x ki " * 2000]


async def test_awkward_text_is_shown_as_text(library, no_encoder):
    messages = [Message(f"[/i]{n}", t, "[/]", t, t[:50]) for n, t in enumerate(AWKWARD)]
    library.import_messages("[/b]", messages)
    async with running(SMALL) as pilot:
        for query in AWKWARD:
            await press(pilot, "escape")
            await paste(pilot, query)
            await press(pilot, "enter")
            assert not {"\x1b", "\x07", "\u202e"} & set(screen_text(pilot.app))
        await press(pilot, "ctrl+r")
        assert "[/b] [bold]x" in screen_text(pilot.app)
        await press(pilot, "escape", "tab")
        for _ in flow(pilot).lists["answers"].positions:
            await press(pilot, "enter")
            assert "\x1b" not in screen_text(pilot.app)
            await press(pilot, "escape", "down")
        assert notifications(pilot.app) == []
    assert len(sessions.recent_queries(library.store, 1)) == len(AWKWARD)


@pytest.mark.parametrize("error", [sqlite3.DatabaseError("malformed"), OSError("malformed")])
async def test_a_fault_is_a_notification(library, no_encoder, monkeypatch, error):
    def fail(*arguments, **options):
        raise error

    async with running() as pilot:
        monkeypatch.setattr(Collection, "search", fail)
        await paste(pilot, "tren")
        assert "malformed" in notifications(pilot.app)[0]


async def test_a_collection_deleted_elsewhere_crashes_nothing(library, no_encoder):
    async with running() as pilot:
        await paste(pilot, QUERY)
        library.delete("demo")
        await press(pilot, "tab", "]", "]", "enter", "escape", "c", "y", "escape", "x", "enter")
        assert "That collection has been deleted." in notifications(pilot.app)


@pytest.mark.parametrize("opener", ["ctrl+o", "ctrl+s", "f1"])
async def test_a_key_that_repeats_closes_only_the_dialog(
    library, no_encoder, monkeypatch, tmp_path, opener
):
    monkeypatch.chdir(tmp_path)
    async with running() as pilot:
        search = pilot.app.screen
        await press(pilot, "enter", opener)
        for _ in range(3):
            pilot.app.post_message(events.Key("enter", None))
        await settle(pilot)
        assert pilot.app.screen is search


async def test_help_palette_and_a_remembered_theme(library, no_encoder):
    async with running() as pilot:
        await press(pilot, "f1")
        assert re.search(r"ctrl\+g +Ask GPT", screen_text(pilot.app))
        await press(pilot, "escape", "ctrl+p")
        await paste(pilot, "light and dark")
        await see(pilot, "Switch between light and dark")
        await press(pilot, "enter")
        assert not pilot.app.current_theme.dark
    async with running() as pilot:
        assert not pilot.app.current_theme.dark


@pytest.mark.parametrize("on_terminal", [False, True])
@pytest.mark.parametrize("wanted", [("nope", None), (None, 7)])
def test_a_wrong_name_reaches_the_command_line(library, monkeypatch, wanted, on_terminal):
    monkeypatch.setattr("sys.stderr.isatty", lambda: on_terminal)
    monkeypatch.setattr(
        "textual.constants.DRIVER", "textual.drivers.headless_driver:HeadlessDriver"
    )
    with pytest.raises(NotFoundError, match="There is no"):
        run_app(*wanted)


def test_the_first_frame_needs_no_numpy():
    modules = "retrievegpt.tui.cli, retrievegpt.tui.app, retrievegpt.tui.screens.search"
    check = f"import sys, {modules}; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


@pytest.mark.parametrize(
    ("keys", "typed"),
    [
        ("t r x backspace e n", "tren"),
        ("b u s ctrl+u t r e n", "tren"),
        ("r n left e home t", "tren"),
        ("b u s ctrl+w t r e n enter", "tren"),
    ],
)
async def test_keys_that_arrive_together_keep_their_order(demo_library, keys, typed):
    async with running() as pilot:
        for key in keys.split():
            pilot.app.post_message(events.Key(key, None))
        await settle(pilot)
        assert pilot.app.screen.box.value == flow(pilot).shown.result.query == typed
