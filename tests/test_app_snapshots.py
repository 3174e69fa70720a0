"""What the screens look like, from scores that are fixed here."""

from dataclasses import replace

import numpy as np
import pytest

from retrievegpt.data.records import Message
from retrievegpt.engine.ranking.paper import PaperRule
from retrievegpt.engine.ranking.scores import Scores
from retrievegpt.engine.result import Explanation, SearchResult
from retrievegpt.engine.sessions import save_search
from tests.driving import LARGE, SMALL, press, running, screen_text, settle
from tests.snapshots import assert_snapshot, frozen_clock  # noqa: F401

pytestmark = pytest.mark.usefixtures("frozen_clock", "no_encoder")
NONE = np.nan
ROWS = [  # thread, BM25, HDCT, local, chain, text
    (0, 12.4, 88.0, 0.30, 0.05, "Hyd theke Howrah train cholche?"),
    (0, 4.1, 120.5, 0.80, 0.91, "Falaknuma train roj ache, Secunderabad theke bikele chare"),
    (0, NONE, NONE, 0.40, 0.74, "ha, roj 3:55 e"),
    (0, NONE, NONE, 0.30, 0.08, "following"),
    (4, 6.0, 40.0, 0.20, 0.02, "Howrah bridge er chobi dao"),
    (4, NONE, NONE, 0.10, 0.01, "ei nao"),
]


@pytest.fixture
def result(library):
    messages = [
        Message(f"m{n}", row[-1], f"m{row[0]}", author="Rina", time=f"2025-01-02 10:0{n}:00")
        for n, row in enumerate(ROWS)
    ]
    library.import_messages("para", messages)
    threads, bm25, hdct, local, chain = map(np.array, list(zip(*ROWS, strict=True))[:-1])
    positions, none = np.arange(len(ROWS)), np.full(len(ROWS), NONE)
    layout = (positions, threads, positions - threads, np.bincount(threads)[threads])
    columns = (none, bm25, hdct, local, none, none, chain, chain > 0.5, local, positions * 0)
    scores = Scores(*layout, positions + threads, *columns).with_rule(PaperRule())
    weights = {"falaknuma": 70, "train": 90, "roj": 30, "secunderabad": 44}
    return SearchResult(
        "howrah tren",
        scores,
        dict(enumerate(messages)),
        "threads",
        {"howrah": {"howrah": 1.0}, "tren": {"train": 0.9, "trin": 0.7}},
        {1: Explanation(weights, {"tren": 4.1}, {"tren": 120.5})},
        {"spelling": True, "hdct": "trained on thread openings"},
    )


@pytest.mark.parametrize("size", [SMALL, LARGE])
async def test_search(library, result, size):
    save_search(library.store, 1, result)
    async with running(size, session=1) as pilot:
        await assert_snapshot(pilot, f"app_search_{size[0]}")


async def test_library(result):
    async with running(SMALL) as pilot:
        await press(pilot, "f5")
        await assert_snapshot(pilot, "app_library_80")


async def test_a_result_from_another_system_with_qrels(library, result):
    none = np.full(len(ROWS), NONE)
    stages = dict.fromkeys(("bm25", "hdct", "local", "paper", "chain"), none)
    scores = replace(result.scores, given=result.scores.bm25, on_path=none > 0, **stages)
    bare = SearchResult(result.query, scores, result.messages, "inferred", ranker="baseline")
    save_search(library.store, 1, result)
    async with running(SMALL, session=1) as pilot:
        pilot.app.screen.flow.show(bare, 1, {"m1": 1, "m4": 0})
        await assert_snapshot(pilot, "app_given_80")


async def test_the_screen_says_when_nothing_is_likely(library, result):
    scores = replace(result.scores, chain=result.scores.chain / 100)
    save_search(library.store, 1, replace(result, scores=scores))
    async with running(SMALL, session=1) as pilot:
        assert "Nothing here is likely to answer this." in screen_text(pilot.app)


async def test_any_size_and_zoom_keep_the_answer_in_view(library, result):
    save_search(library.store, 1, result)
    async with running(SMALL, session=1) as pilot:
        for size in ((10, 4), (1, 1), (200, 20), (60, 60), SMALL):
            await pilot.resize_terminal(*size)
            await settle(pilot)
        await press(pilot, "tab", "z")
        assert "Falaknuma train roj ache" in screen_text(pilot.app)
        assert "Thread 1 of 2" not in screen_text(pilot.app)
        await press(pilot, "escape")
        assert "Thread 1 of 2" in screen_text(pilot.app)
