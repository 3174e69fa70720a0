"""The Runs, Compare and What-if screens, on runs whose scores are fixed here."""

import json
from dataclasses import replace

import numpy as np
import pytest

from retrievegpt.data.records import Message
from retrievegpt.data.store import runs, sessions
from retrievegpt.engine.ranking.paper import PaperRule
from retrievegpt.engine.ranking.pool import unscored
from retrievegpt.engine.sessions import save_search
from retrievegpt.engine.workbench.drafts import Draft, outcome
from retrievegpt.engine.workbench.judgments import Judgments, NamedQrels
from retrievegpt.engine.workbench.making import Runner
from retrievegpt.engine.workbench.stored import StoredRun
from tests.driving import LARGE, SMALL, notifications, paste, press, running, screen_text, see
from tests.snapshots import assert_snapshot, frozen_clock  # noqa: F401

pytestmark = pytest.mark.usefixtures("frozen_clock", "no_encoder")
TOPICS = {"q1": "howrah tren", "q2": "ilish mach [/b]", "q3": "adhar card"}
QRELS = NamedQrels("qrels", {"q1": {"m0": 0, "m1": 1, "m2": 1}, "q2": {"x0": 1}, "q3": {"x9": 1}})
THREAD = ["Hyd theke Howrah train cholche?", "Falaknuma roj ache", "ha, 3:55 e", "following"]
BM25 = [12.4, 4.1, np.nan, np.nan, *np.linspace(9, 5, 10)]
LOCAL = [0.2, 0.8, 0.35, 0.1, *np.linspace(0.36, 0.45, 10)]


@pytest.fixture
def collection(library):
    thread = [Message(f"m{n}", text, "m0") for n, text in enumerate(THREAD)]
    others = [Message(f"x{n}", f"onno kotha {n}", f"x{n}") for n in range(10)]
    collection = library.import_messages("para", [*thread, *others])
    rows = unscored(collection.lexical.conversations, np.arange(len(BM25)))
    lexical = replace(rows, bm25=np.array(BM25))
    judged = replace(lexical, local=np.array(LOCAL), chain=np.array(LOCAL)).with_rule(PaperRule())
    settings = {"spelling": True, "depth": 1000, "layout": "threads", "reranked": False}
    for ranker, judge, scores in (("bm25", "", lexical), ("paper", "local", judged)):
        fields = {"name": ranker, "ranker": ranker, "judge": judge, "settings": settings}
        draft = Draft(collection, TOPICS, None, **fields)
        draft.add(list(TOPICS), [outcome(collection, scores, ranker, 1000)] * len(TOPICS))
        draft.finish(QRELS)
    return collection


async def answer(pilot, text):
    await press(pilot, "ctrl+u")
    await paste(pilot, str(text))
    await press(pilot, "enter")


@pytest.mark.parametrize("size", [SMALL, LARGE], ids=["small", "large"])
async def test_what_each_screen_looks_like(collection, size):
    async with running(size) as pilot:
        for name, keys in (
            ("runs", ["f3"]),
            ("run", ["enter", "down"]),
            ("run_topic", ["up", "enter"]),
            ("what_if", ["escape", "escape", "w", "right", "right"]),
            ("compare", ["f4"]),
        ):
            await press(pilot, *keys)
            await assert_snapshot(pilot, f"{name}_{size[0]}x{size[1]}")


async def test_an_empty_library_says_what_to_do_and_every_key_is_safe(library):
    library.import_messages("c", [Message("1", "tren")])
    async with running(SMALL) as pilot:
        await press(pilot, "f3")
        await pilot.press("enter", *"cwraledx")
        await see(pilot, "Nothing is stored yet")
        await press(pilot, "f4")
        await pilot.press("enter", "s", "e", "down", "tab", "enter")
        await see(pilot, "Comparing needs two runs")


async def test_runs_and_sessions_are_found_named_exported_and_deleted(collection, tmp_path):
    store = collection.store
    session = save_search(store, collection.id, collection.search("falaknuma")).session_id
    save_search(store, collection.id, collection.search("onno"), session)
    async with running() as pilot:
        await press(pilot, "f3", "slash")
        await answer(pilot, "ONNO")
        assert [item.key for item in pilot.app.screen.list.items] == ["session 1"]
        await press(pilot, "a")
        await answer(pilot, "[/b] note")
        assert sessions.get_session(store, session).notes == "[/b] note"
        await press(pilot, "e")
        await answer(pilot, tmp_path / "s.json")
        assert len(json.loads((tmp_path / "s.json").read_text())["searches"]) == 2
        await press(pilot, "enter", "enter")
        await see(pilot, "❯ falaknuma")
        await press(pilot, "f3", "escape", "home", "r")
        await answer(pilot, "mine")
        await press(pilot, "e")
        await answer(pilot, tmp_path / "mine.run")
        assert (tmp_path / "mine.run").read_text().startswith("q1 Q0 m1 1 0.800000 mine\n")
        await press(pilot, "d", "left", "enter")
        assert [run.name for run in runs.list_runs(store)] == ["bm25"]


async def test_a_judgment_changes_the_figures_reaches_other_runs_and_is_undone(collection):
    judgments = Judgments(collection.store, collection.id)
    async with running() as pilot:
        await press(pilot, "f3", "enter", "enter", "n")
        assert judgments.grades("howrah tren") == {"m1": 0}
        assert "MAP 0.5000" in screen_text(pilot.app)
        await press(pilot, "escape", "escape", "down", "enter")
        assert "on qrels with your judgments" in screen_text(pilot.app)
        await press(pilot, "enter", "u", "m")
        assert judgments.grades("howrah tren") == {}
        assert "1/2 lost by BM25: it ranks 12" in screen_text(pilot.app)
        await press(pilot, "full_stop")
        assert "q2 (2/3)  ilish mach [/b]" in screen_text(pilot.app)


async def test_what_if_updates_and_keeps_a_run(collection):
    async with running() as pilot:
        await press(pilot, "f3", "w", "enter")
        await answer(pilot, "much")
        assert "is a number from 0 to 1" in notifications(pilot.app)[-1]
        assert "0.55 +0.2 ✓" in screen_text(pilot.app)
        await press(pilot, "enter")
        await answer(pilot, "0,4")
        assert "0.55 +0.2" not in screen_text(pilot.app)
        await press(pilot, "ctrl+s", "enter", "escape")
        kept = StoredRun.find(collection.store, "paper-0.4-0.2-0.5")
        assert kept.ids("q1").index("m2") == 11
        assert kept.info.name in screen_text(pilot.app)


async def test_comparing_chosen_runs_down_to_a_thread(collection, tmp_path):
    Runner(collection, {"other": "onno"}).make("bm25")
    async with running() as pilot:
        await press(pilot, "f3", "down", "c", "down", "c")
        screen = pilot.app.screen
        assert [run.info.id for run in screen.comparison.runs] == [2, 1]
        await press(pilot, "s", "home", "e")
        await answer(pilot, tmp_path / "c.json")
        assert json.loads((tmp_path / "c.json").read_text())["topics"][0]["topic"] == "q1"
        await press(pilot, "tab", "enter")
        assert "bm25 · q1" in screen_text(pilot.app)
        await press(pilot, "o")
        assert "paper · q1" in screen_text(pilot.app)
        await press(pilot, "escape", "m")
        await answer(pilot, "disagree")
        assert "By how far the top 10 disagree" in screen_text(pilot.app)
        await press(pilot, "a", "enter")
        assert "No other run shares topics" in notifications(pilot.app)[-1]
        runs.delete_run(collection.store, 1)
        await press(pilot, "f3", "f4")
        assert "Comparing needs two runs" in screen_text(pilot.app)


async def test_runs_are_made_imported_and_given_qrels_in_the_app(collection, tmp_path):
    files = {"topics": "1\tfalaknuma\n", "qrels": "1 0 m1 1\n", "their.run": "1 Q0 m2 1 3 x\n"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    async with running() as pilot:
        await press(pilot, "f3", "n")
        for typed in ("matching", tmp_path / "topics", tmp_path / "qrels"):
            await answer(pilot, typed)
        assert runs.find_run(collection.store, 3).measures["map"] == 1
        await press(pilot, "i")
        await answer(pilot, tmp_path / "their.run")
        await press(pilot, "enter", "enter", "l")
        await answer(pilot, tmp_path / "qrels")
        assert runs.find_run(collection.store, "their.run").measures["num_rel"] == 1
        await press(pilot, "enter", "enter", "y")
        assert "Import the run with --topics" in notifications(pilot.app)[-1]


async def test_judgments_are_exported_in_the_app(collection, tmp_path):
    async with running() as pilot:
        await press(pilot, "f3", "enter", "enter", "y", "escape", "escape", "x")
        await answer(pilot, tmp_path / "qrels")
        await answer(pilot, tmp_path / "topics")
    topic, query = (tmp_path / "topics").read_text().split("\t")
    assert ((tmp_path / "qrels").read_text(), query) == (f"{topic} 0 m1 1\n", "howrah tren\n")
