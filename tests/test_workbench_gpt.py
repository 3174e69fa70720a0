import io
import json

import pytest

from retrievegpt.data.records import Message
from retrievegpt.engine.workbench.stored import StoredRun
from tests.gpt_server import FAULTS, GptServer

SCORES = {"tren howrah": 0.1, "tren roj": 0.6, "sokale": 0.35, "thanks": 0.31, "tren nei": 0.45}


@pytest.fixture
def server(library, no_encoder, tmp_path, monkeypatch):
    messages = [Message(f"m{n}", text, thread="ab"[n // 4]) for n, text in enumerate(SCORES)]
    library.import_messages("c", messages)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "topics").write_text("1\ttren\n2\ttren chare\n")
    (tmp_path / "qrels").write_text("1 0 m1 1\n1 0 m4 1\n2 0 m2 1\n")
    with GptServer(scorer=lambda query, text: SCORES[text]) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", "sk-loopback-only")
        yield server


RUN = ("run", "topics", "--ranker", "paper", "--judge", "gpt", "--prompt", "paper")


def stored(cli):
    return json.loads(cli("runs", "--json").out)


def test_nothing_is_sent_unasked_unconfirmed_or_dry(cli, server, monkeypatch):
    assert cli("run", "topics").status == 0
    assert "10 requests for 10 messages" in cli(*RUN, "--dry-run").out
    monkeypatch.setattr("sys.stdin", io.StringIO(""))
    refused = cli(*RUN)
    assert refused.status == 1
    assert f"sent to 127.0.0.1:{server.server_port}" in refused.err
    assert (server.requests, [run["judge"] for run in stored(cli)]) == ([], ["local"])


def test_the_rule_ranks_gpts_scores_and_a_repeat_is_free(cli, server, library):
    first = cli(*RUN, "--yes")
    ranking = [(line.split()[2], float(line.split()[4])) for line in first.out.splitlines()[:5]]
    assert ranking == [("m1", 0.6), ("m2", 0.55), ("m3", 0.51), ("m4", 0.45), ("m0", 0.1)]
    assert cli(*RUN).out == first.out
    assert len(server.requests) == 10
    assert "sk-loopback" not in json.dumps(StoredRun.find(library.store, 1).settings)


def test_a_sweep_stores_five_runs(cli, server, tmp_path):
    assert cli(*RUN, "--sweep", "--yes", "-o", "out.run").status == 0
    temperatures = [0.5, 0.6, 0.7, 0.8, 0.9]
    assert [run["name"] for run in stored(cli)][::-1] == [f"paper-gpt-t{t}" for t in temperatures]
    assert sorted(request.body["temperature"] for request in server.requests)[::10] == temperatures
    assert len(list(tmp_path.glob("out-t0.?.run"))) == 5


def test_a_capped_run_is_not_served_and_resumes_without_paying_twice(cli, server):
    capped = cli(*RUN, "--yes", "--concurrency", 1, "--max-tokens-total", 250)
    assert (capped.status, capped.out, stored(cli)) == (1, "", [])
    assert 0 < len(server.requests) < 10
    assert cli(*RUN, "--yes").status == 0
    assert (len(server.requests), [run["id"] for run in stored(cli)]) == (10, [1])


def test_failures_are_counted_and_asked_again(cli, server):
    server.script(FAULTS["refusal"])
    assert "no score for 1 message" in cli(*RUN, "--yes").err
    cli(*RUN, "--yes")
    assert ([run["failures"] for run in stored(cli)], len(server.requests)) == ([0, 1], 11)


@pytest.mark.parametrize("fault", ["refusal", "bad_key"])
def test_a_run_that_gpt_never_scored_is_not_stored_as_gpts(cli, server, fault):
    server.always = FAULTS[fault]
    outcome = cli(*RUN, "--yes")
    assert (outcome.status, outcome.out, stored(cli)) == (1, "", [])


def test_only_candidates_are_paid_for(cli, server, tmp_path):
    (tmp_path / "given").write_text("1 Q0 m2 1 1 x\n")
    cli(*RUN, "--yes", "--candidates", "given")
    assert [request.texts for request in server.requests] == [["sokale"]]


def test_what_if_reranks_stored_scores_without_asking(cli, server, library):
    cli(*RUN, "--yes", "--qrels", "qrels")
    outcome = cli("what-if", 1, "--floor", 0.4, "--name", "strict", "--json")
    was, now = json.loads(outcome.out)
    assert was["map"] == pytest.approx(((1 + 2 / 4) / 2 + 1 / 2) / 2)
    assert now["map"] == pytest.approx((1 + 1 / 3) / 2)
    kept = StoredRun.find(library.store, "strict")
    assert kept.ranked("1") == (["m1", "m4", "m2", "m3", "m0"], 1)
    assert (kept.info.measures["map"], kept.info.judge) == (now["map"], "gpt")
    assert json.loads(cli("what-if", "strict", "--json").out)[0]["run"] == "paper-0.4-0.2-0.5"
    assert len(server.requests) == 10
    assert "from 0 to 1" in cli("what-if", 1, "--bonus", "nan").err


def test_compare_names_gpt_as_the_stage_that_lost_a_message(cli, server, library, tmp_path):
    more = [Message(f"x{n}", "tren roj", thread=f"x{n}") for n in range(10)]
    library.import_messages("c", [*more, Message("best", "tren howrah", thread="best")])
    (tmp_path / "topics").write_text("1\ttren howrah\n")
    (tmp_path / "qrels").write_text("1 0 best 1\n")
    cli("run", "topics", "--ranker", "bm25")
    cli(*RUN, "--yes", "--qrels", "qrels")
    moves = json.loads(cli("compare", 1, 2, "--topic", 1, "--json").out)["messages"]
    (move,) = (move for move in moves if move["id"] == "best")
    assert move["first_lost_by"] is None
    assert move["second_lost_by"].startswith(f"GPT: BM25 {move['first']} → GPT ")


def test_the_experiment_adds_the_five_temperatures(cli, server):
    cli("export", "-o", "corpus.jsonl")
    arguments = "experiment", "corpus.jsonl", "topics", "qrels", "--judge", "gpt", "--json", "-y"
    names = [row["run"] for row in json.loads(cli(*arguments).out)]
    assert names[:5] == ["baseline", "bm25", "judge", "paper", "chain"]
    assert names[5:10] == [f"paper-gpt-t0.{n}" for n in range(5, 10)]
    assert (names[10:], len(server.requests)) == (["judge-gpt-t0.5", "chain-gpt-t0.5"], 50)
