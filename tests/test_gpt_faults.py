"""Each way that a server can fail, produced by a real one on loopback."""

import traceback

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from retrievegpt.data.errors import GptError
from retrievegpt.data.store.exchanges import get_exchange
from retrievegpt.engine.gpt import GptSettings
from retrievegpt.engine.gpt.endpoint import Endpoint
from retrievegpt.engine.gpt.gate import FIRST_REQUESTS
from retrievegpt.engine.gpt.prompts import Request
from retrievegpt.engine.gpt.replies import Reply, read_scores
from tests.gpt_server import FAULTS, GptServer, fails, says, scores
from tests.test_gpt_judge import QUERY, group, verdicts_of

__all__ = ["group"]

KEY = "sk-test-0123456789abcdef"


@pytest.mark.parametrize("prompt", ["thread", "paper"])
@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("refusal", "refused"),
        ("filtered", "refused"),
        ("null", "empty"),
        ("cut_off", "cut off"),
        ("prose", "the reply was not"),
        ("out_of_range", "between 0 and 1"),
        ("too_long", "request_tokens"),
        ("html", "not a chat completion"),
    ],
)
async def test_a_bad_reply_is_a_counted_failure_that_can_be_retried(group, prompt, fault, reason):
    judge, threads = group.judge(prompt=prompt), [group.add("howrah tren kobe")]
    group.server.script(FAULTS[fault])
    (verdict,) = (await verdicts_of(judge, threads)).values()
    assert verdict.score is None
    assert reason in verdict.failure
    assert get_exchange(group.store, verdict.exchange_id).failure == verdict.failure
    assert judge.usage.describe().endswith("1 message failed")
    (verdict,) = (await verdicts_of(judge, threads)).values()
    assert (verdict.score, verdict.failure) == (0.9, None)


async def test_a_retry_asks_only_for_the_missing_item_in_its_context(group):
    group.server.script(FAULTS["missing"])
    verdicts = await verdicts_of(group.judge(), group.threads[:1])
    assert [v.score for v in verdicts.values()] == [0.37, 0.37, 0.9, 0.1, None]
    await verdicts_of(group.judge(), group.threads[:1])
    assert group.server.requests[1].prompt.endswith(
        'opening "howrah jabo t0"\nearlier "thanks t0"\n1 "jani na t0"'
    )


def read(text, count=None):
    request = Request("", "", tuple(range(count or 1)), structured=count is not None)
    return [r if isinstance(r, float) else None for r in read_scores(request, Reply(text))]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('{"2": 0, "1": 1}', [1, 0]),
        ('```json\n{"1": 0.2, "2": 0.4}\n```', [0.2, 0.4]),
        ('<think>0.9?</think>\n{"1": 0.2, "2": 0.4}', [0.2, 0.4]),
        ('{"1": 0.2, "2": 1.5}', [0.2, None]),
        ('{"1": 1, "2": 8}', [None, None]),
        ('{"1": true, "2": "0.4"}', [None, None]),
        ('{"1": NaN, "2": -0.1}', [None, None]),
        ('{"1": 0.2, "2": 0.4, "3": 0.1}', [None, None]),
        ('{"1": 0.2, "2": 0.4, "1": 1}', [None, None]),
        ('Here: {"1": 0.2, "2": 0.4}', [None, None]),
        ('[["1", 0.2], ["2", 0.4]]', [None, None]),
        pytest.param("[" * 100_000, [None, None], id="nested"),
    ],
)
def test_reading_a_thread_reply(text, expected):
    assert read(text, 2) == expected


def test_reading_a_paper_reply():
    assert [read(text)[0] for text in (" 0.75\n", "1", ".5", "0")] == [0.75, 1, 0.5, 0]
    for text in ("Score: 0.8", "0.8/1", "0,8", "80%", "1.01", "-0.2", "nan", "1. The", "0.2 0.9"):
        assert read(text) == [None]


@settings(derandomize=True, deadline=None)
@given(st.text('{}[]":,.-0129e `\n') | st.text(), st.sampled_from([None, 1, 3]))
def test_any_reply_gives_one_score_in_range_or_none_for_each_message(text, count):
    readings = read(text, count)
    assert len(readings) == (count or 1)
    assert all(score is None or 0 <= score <= 1 for score in readings)


@pytest.mark.parametrize("fault", ["rate_limit", "server_error", "hang_up"])
async def test_a_passing_fault_is_retried(group, fault):
    group.server.script(FAULTS[fault])
    assert (await verdicts_of(group.judge(), group.threads[:1]))[2].score == 0.9
    assert len(group.server.requests) == 2


@pytest.mark.parametrize("fault", ["rate_limit", "server_error"])
async def test_retries_are_bounded_and_a_dead_server_stops_the_run(group, fault):
    group.server.always = FAULTS[fault]
    assert (await verdicts_of(group.judge(), group.threads[:1]))[0].score is None
    assert len(group.server.requests) == 4
    with pytest.raises(GptError, match="8 requests in a row"):
        await verdicts_of(group.judge(prompt="paper", retries=0), group.threads)
    assert len(group.server.requests) < 20


async def test_a_silent_server_times_out(group):
    group.server.delay = 30
    verdicts = await verdicts_of(group.judge(timeout=0.1, retries=0), group.threads[:1])
    assert verdicts[0].failure.startswith("no reply in 0.1 s")


@pytest.mark.parametrize(
    ("responder", "fix"),
    [
        (FAULTS["no_quota"], "Add credit"),
        (FAULTS["bad_key"], "OPENAI_API_KEY"),
        (FAULTS["unknown_model"], "--model"),
        (fails(400, "gpt-7 is not a valid model ID"), "--model"),
        (fails(404, "Not Found"), "ends in /v1"),
        (fails(403, f"{KEY} may not do that"), "permissions"),
    ],
)
async def test_a_lasting_fault_stops_at_once_with_the_fix_and_no_key(group, responder, fix, caplog):
    caplog.set_level("DEBUG")
    group.server.always = responder
    with pytest.raises(GptError, match=fix) as caught:
        await verdicts_of(group.judge(prompt="paper", api_key=KEY), group.threads)
    assert len(group.server.requests) <= FIRST_REQUESTS
    assert group.server.requests[0].headers["authorization"] == f"Bearer {KEY}"
    trace = traceback.TracebackException.from_exception(caught.value, capture_locals=True)
    del trace.stack[0]
    assert KEY not in "".join(trace.format()) + caplog.text + "".join(group.store.db.iterdump())


async def test_a_key_echoed_in_a_reply_is_not_stored(group):
    group.server.script(says(f"your key is {KEY} \ud800"))
    await verdicts_of(group.judge(api_key=KEY), group.threads[:1])
    assert get_exchange(group.store, 1).reply == "your key is [key] ?"


async def test_a_server_that_has_gone_is_named(group):
    group.server.always = FAULTS["hang_up"]
    with pytest.raises(GptError, match=r"Cannot reach 127\.0\.0\.1"):
        await verdicts_of(group.judge(retries=0), group.threads)


async def test_messages_never_follow_a_redirect_or_a_proxy(group, monkeypatch):
    with GptServer() as elsewhere:
        monkeypatch.setenv("http_proxy", elsewhere.url)
        monkeypatch.setenv("no_proxy", "")
        group.server.always = fails(307, "Moved", {"location": f"{elsewhere.url}/chat/completions"})
        with pytest.raises(GptError, match="redirects"):
            await verdicts_of(group.judge(), group.threads)
        assert not elsewhere.requests


def test_openai_without_a_key_is_refused_before_a_client_exists():
    with pytest.raises(GptError, match="no API key"):
        Endpoint(GptSettings())


def refusing(*names):
    def respond(request):
        for name in request.body.keys() & names:
            return fails(400, f"Unsupported parameter: '{name}'", param=name)(request)
        return scores()(request)

    return respond


async def test_parameters_that_a_model_refuses_are_dropped_once(group):
    refused = {"reasoning_effort", "temperature", "max_tokens", "response_format"}
    group.server.always = refusing(*refused)
    judge = group.judge(concurrency=1)
    assert (await verdicts_of(judge, group.threads))[2].score == 0.9
    assert (len(group.server.requests), judge.usage.failures) == (4 + 3, 0)
    accepted = group.server.requests[4]
    assert accepted.texts[0] == "howrah jabo t0"
    assert accepted.body["max_completion_tokens"] > 4000
    assert len(judge.stored(QUERY, group.threads)) == 100


async def test_a_temperature_that_the_user_chose_is_never_dropped(group):
    group.server.always = refusing("temperature")
    with pytest.raises(GptError, match="Leave out --temperature"):
        await verdicts_of(group.judge(temperature=0.7), group.threads[:1])
