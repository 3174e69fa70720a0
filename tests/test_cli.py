import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from retrievegpt.data import demo
from tests.gpt_server import GptServer

QUERY = demo.EXAMPLE_QUERIES[0]
STAGES = {"bm25", "hdct", "local", "gpt", "paper", "chain"}
ROOT = Path(__file__).parent.parent


def test_search_prints_every_stage_and_the_session_shows_it_again(demo_library, cli):
    status, printed, notes = cli("search", QUERY, "--json")
    found = json.loads(printed)
    assert status == 0 and "model-written" in notes
    assert list(found) == ["query", "bm25", "hdct", "answers", "threads"]
    messages = {m["id"]: m for thread in found["threads"] for m in thread["messages"]}
    for pane, stage in (("bm25", "bm25"), ("hdct", "hdct"), ("answers", "chain")):
        assert found[pane] and all(messages[e["id"]][stage] == e["score"] for e in found[pane])
    assert all(message.keys() >= STAGES and message["gpt"] is None for message in messages.values())
    assert cli("search", "dentist", "--session", 1).status == 0
    assert [s["searches"] for s in json.loads(cli("sessions", "--json").out)] == [2]
    assert json.loads(cli("sessions", 1, "--json").out)[0] == found


def test_gpt_is_asked_only_on_request_and_paid_once(demo_library, cli, monkeypatch):
    with GptServer() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", "sk-test-0123456789")
        assert cli("search", QUERY).status == 0
        assert "request" in cli("search", QUERY, "--judge", "gpt", "--dry-run").out
        assert not server.requests
        first = cli("search", QUERY, "--judge", "gpt", "--json")
        sent = len(server.requests)
        second = cli("search", QUERY, "--judge", "gpt", "--json")
        assert sent and len(server.requests) == sent
    assert "127.0.0.1" in first.err and first.out == second.out
    best = json.loads(first.out)["threads"][0]["messages"]
    assert all(message["gpt"] is not None for message in best)
    assert json.loads(cli("sessions", 2, "--json").out) == [json.loads(first.out)]


def test_a_collections_life(cli, tmp_path):
    assert "1,125 messages" in cli("import", demo.CORPUS, "-c", "a", "--no-hdct").out
    assert "--no-hdct" in cli("search", QUERY, "-c", "a").err
    assert "trained on thread openings" in cli("weigh", "-c", "a").out
    assert cli("rename", "a", "b").status == 0
    assert cli("export", "-c", "b", "-o", tmp_path / "out.jsonl").status == 0
    assert "Added 0 messages" in cli("import", tmp_path / "out.jsonl", "-c", "b").out
    assert "Collection b: 1,125" in cli("doctor").out
    assert cli("delete", "-c", "b", "--yes").status == 0
    assert json.loads(cli("collections", "--json").out) == []


def test_train_and_refit_print_their_figures(demo_library, cli):
    judged = ("--topics", demo.TOPICS, "--qrels", demo.QRELS)
    assert "Held-out loss 0." in cli("train", "--labels", "relevance", *judged).out
    assert "5-fold cross-validation" in cli("refit", *judged).out


def test_escape_codes_in_messages_never_reach_the_terminal(cli, tmp_path, no_encoder):
    (tmp_path / "m.jsonl").write_text(json.dumps({"id": "1", "text": "tren \x1b]0;x\x07 [/b]"}))
    cli("import", tmp_path / "m.jsonl", "-c", "c")
    assert "tren ␛]0;x␇ [/b]" in cli("search", "tren").out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["search", "x", "-c", "nope"], "no collection named 'nope'"),
        (["search"], "QUERY"),
        (["import", "missing.txt", "-c", "c"], "missing.txt"),
        (["import", demo.CORPUS, "-c", ""], "name"),
        (["sessions", 7], "no session 7"),
        (["sessions", 10**30], "ID"),
        (["train", "--labels", "relevance"], "--qrels"),
        (["refit"], "at least 5 topics"),
        (["export", "-o", "/no/such/folder/x"], "no folder"),
        (["frobnicate"], "frobnicate"),
    ],
)
def test_an_error_is_one_line_on_stderr(demo_library, cli, arguments, cause):
    status, printed, error = cli(*arguments)
    assert status != 0 and printed == ""
    assert cause in error and error.count("\n") == 1


def test_with_no_network_search_works_and_says_how_to_get_hdct(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        hub = f"http://127.0.0.1:{closed.getsockname()[1]}"
        environment = {"HF_ENDPOINT": hub, "HF_HUB_CACHE": str(tmp_path), "NO_PROXY": "127.0.0.1"}
        done = subprocess.run(
            [sys.executable, "-m", "retrievegpt.tui", "search", QUERY, "--json"],
            env=os.environ | environment,
            capture_output=True,
            text=True,
            check=True,
        )
    found = json.loads(done.stdout)
    assert found["bm25"] and found["answers"] and not found["hdct"]
    assert "Could not download the encoder" in done.stderr


def test_the_wheel_holds_every_file_of_the_three_packages(tmp_path):
    source, packages = tmp_path / "source", ("tui", "engine", "data")
    for name in packages:
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    expected = {
        p.relative_to(source) for n in packages for p in (source / n).rglob("*") if p.is_file()
    }
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", source]
    subprocess.run(build, check=True, capture_output=True)
    (wheel,) = source.glob("dist/*.whl")
    shutil.unpack_archive(wheel, tmp_path / "site", "zip")
    installed = tmp_path / "site" / "retrievegpt"
    assert {p.relative_to(installed) for p in installed.rglob("*") if p.is_file()} == expected
    assert {path.name.partition("-")[0] for path in installed.parent.iterdir()} == {"retrievegpt"}
