"""Asking GPT from the screen, through the real SDK and a server on loopback."""

import re

import numpy as np
import pytest

from retrievegpt.engine.sessions import load_search
from tests.driving import notifications, paste, press, running, screen_text, see, settle, until
from tests.gpt_server import FAULTS, GptServer

QUERY = "hyderabad theke howrah tren kobe charbe"


@pytest.fixture
def server(monkeypatch, library, no_encoder):
    with GptServer(scorer=lambda query, text: 0.83) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", "sk-loopback-only")
        monkeypatch.setenv("RETRIEVEGPT_MODEL", "loopback")
        yield server


async def agree(pilot):
    await paste(pilot, QUERY)
    await press(pilot, "ctrl+g", "left")
    await pilot.press("enter")


async def test_nothing_is_sent_until_the_host_is_agreed_to(server):
    async with running() as pilot:
        await paste(pilot, QUERY)
        await press(pilot, "enter", "ctrl+g")
        assert f"Send to 127.0.0.1:{server.server_port}?" in screen_text(pilot.app)
        await press(pilot, "y", "space", "enter")
        assert "Judge: local" in screen_text(pilot.app)
    assert server.requests == []


async def test_scores_fill_in_are_stored_and_are_paid_for_once(server, library):
    async with running() as pilot:
        await agree(pilot)
        await see(pilot, "Judge: GPT (loopback)")
        await settle(pilot)
        sent = len(server.requests)
        assert re.search(
            rf"GPT \(loopback\) · {sent} requests?, \S+ tokens", screen_text(pilot.app)
        )
        assert re.search(r"0\.83 +1\.03 \+0\.2 ✓", screen_text(pilot.app))
        await press(pilot, "ctrl+g", "tab", "p")
        assert len(server.requests) == sent
        assert '"1":0.83' in screen_text(pilot.app)
        shown = pilot.app.get_screen_stack("search")[0].flow.shown.result
    np.testing.assert_array_equal(load_search(library.store, 1).scores.gpt, shown.scores.gpt)


async def test_the_thread_being_looked_at_is_scored_too(server):
    async with running() as pilot:
        await agree(pilot)
        await see(pilot, "Judge: GPT")
        await press(pilot, "tab", "[")
        view = pilot.app.screen.flow
        assert np.isnan(view.shown.result.scores.gpt[view.row])
        await press(pilot, "ctrl+g")
        assert view.shown.result.scores.gpt[view.row] == 0.83


async def test_failed_cells_say_so_and_are_retried(server):
    healthy, server.always = server.always, FAULTS["refusal"]
    async with running() as pilot:
        await agree(pilot)
        await see(pilot, "failed. ^g retries")
        assert " fail " in screen_text(pilot.app)
        assert "Judge: local" in screen_text(pilot.app)
        await settle(pilot)
        server.always = healthy
        await press(pilot, "ctrl+g")
        assert "Judge: GPT" in screen_text(pilot.app)
        assert " fail " not in screen_text(pilot.app)
        assert "retries" not in screen_text(pilot.app)


@pytest.mark.parametrize("key", ["escape", "x"])
async def test_escape_or_a_new_query_stops_the_sending(server, monkeypatch, key):
    monkeypatch.setenv("RETRIEVEGPT_PROMPT", "paper")
    monkeypatch.setenv("RETRIEVEGPT_CONCURRENCY", "1")
    server.delay = 0.3
    async with running() as pilot:
        await agree(pilot)
        await until(pilot, lambda: server.requests)
        await see(pilot, "GPT is scoring")
        await press(pilot, key)
        assert "GPT is scoring" not in screen_text(pilot.app)
        assert pilot.app.screen.box.value.startswith(QUERY)
    assert len(server.requests) < 20


async def test_a_bad_key_is_a_notification_without_the_key(server):
    server.always = FAULTS["bad_key"]
    async with running() as pilot:
        await agree(pilot)
        await until(pilot, lambda: notifications(pilot.app))
        assert "key" in notifications(pilot.app)[0]
        assert "sk-loopback-only" not in notifications(pilot.app)[0]


async def test_without_a_key_the_screen_says_how_to_set_one(library, no_encoder):
    async with running() as pilot:
        await paste(pilot, QUERY)
        await press(pilot, "ctrl+g")
        assert "Set OPENAI_API_KEY" in notifications(pilot.app)[0]
