"""The judge through the real SDK, a loopback server and a real library."""

import asyncio
import subprocess
import sys
import threading
import time

import pytest

from retrievegpt.data.errors import GptError, NotFoundError
from retrievegpt.data.records import Message
from retrievegpt.data.store.collections import (
    append_messages,
    create_collection,
    delete_collection,
)
from retrievegpt.data.store.database import Store
from retrievegpt.data.store.exchanges import UNANSWERED, get_exchange
from retrievegpt.engine.gpt import (
    PAPER_TEMPERATURES,
    Conversation,
    GptJudge,
    GptSettings,
    Usage,
    consent_notice,
    give_consent,
    has_consent,
)
from tests.gpt_server import FAULTS, GptServer, overlap, scores

QUERY = "howrah tren kobe"
TEXTS = ["howrah jabo", "tren roj chole", "kobe howrah tren", "thanks", "jani na"]


class Group:
    """A stored collection of twenty threads, and a server to judge it."""

    def __init__(self, folder, server):
        self.server = server
        self.store = Store(folder)
        self.id = create_collection(self.store, "group").id
        self.size = 0
        self.threads = [self.add(*(f"{text} t{n}" for text in TEXTS)) for n in range(20)]

    def add(self, *texts, authors=()):
        messages = {
            self.size + n: Message(
                f"m{self.size + n}", text, author=dict(enumerate(authors)).get(n)
            )
            for n, text in enumerate(texts)
        }
        append_messages(self.store, self.id, list(messages.values()))
        self.size += len(messages)
        return Conversation(next(iter(messages.values())), messages)

    def judge(self, usage=None, **settings):
        return GptJudge(
            self.store, self.id, GptSettings(base_url=self.server.url, **settings), usage
        )

    @property
    def sent(self):
        return [text for request in self.server.requests for text in request.texts]


@pytest.fixture
def group(tmp_path):
    with GptServer() as server:
        yield Group(tmp_path, server)


async def verdicts_of(judge, threads, query=QUERY, **options):
    return {v.position: v async for batch in judge.judge(query, threads, **options) for v in batch}


async def until(condition):
    async with asyncio.timeout(20):
        while not condition():
            await asyncio.sleep(0.005)


@pytest.mark.parametrize(("prompt", "requests"), [("thread", 3), ("paper", 100)])
async def test_each_message_gets_its_own_score(group, prompt, requests):
    judge = group.judge(prompt=prompt)
    estimate = judge.estimate(QUERY, group.threads)
    assert not group.server.requests
    verdicts = await verdicts_of(judge, group.threads)
    assert {p: v.score for p, v in verdicts.items()} == {
        p: overlap(QUERY, m.text) for thread in group.threads for p, m in thread.messages.items()
    }
    assert estimate.requests == judge.usage.requests == len(group.server.requests) == requests


async def test_the_exchange_behind_a_score_can_be_read(group):
    judge = group.judge(model="small", temperature=0.7, input_price=2, output_price=10)
    verdicts = await verdicts_of(judge, group.threads[:1])
    exchange = get_exchange(group.store, verdicts[2].exchange_id)
    assert all(m["content"] in exchange.prompt for m in group.server.requests[0].body["messages"])
    assert exchange.reply == '{"1":0.37,"2":0.37,"3":0.9,"4":0.1,"5":0.1}'
    assert (exchange.model, exchange.failure) == ("small", None)
    assert exchange.settings["sent"]["temperature"] == 0.7
    assert judge.usage.tokens == exchange.input_tokens + exchange.output_tokens
    assert judge.usage.cost == (2 * exchange.input_tokens + 10 * exchange.output_tokens) / 1e6


async def test_a_repeated_question_pays_only_for_new_messages(group):
    first = await verdicts_of(group.judge(), group.threads[:8])
    again = group.judge(request_tokens=200, concurrency=2)
    assert await verdicts_of(again, group.threads[7::-1], "  Howrah  tren kobe") == first
    assert again.usage.requests == 0
    assert {v.position: v for v in again.stored(QUERY, group.threads)} == first
    estimate = again.estimate(QUERY, group.threads)
    assert (estimate.answered, estimate.messages) == (40, 60)
    await verdicts_of(again, group.threads)
    assert len(group.sent) == len(set(group.sent)) == 100


@pytest.mark.parametrize(
    "change",
    [{"model": "b"}, {"prompt": "paper"}, {"temperature": 0.5}, {"template": "{query}{messages}"}],
)
async def test_other_settings_ask_afresh(group, change):
    await verdicts_of(group.judge(), group.threads[:1])
    assert group.judge(**change).stored(QUERY, group.threads) == []
    assert group.judge().stored("another question", group.threads) == []


async def test_a_sweep_sends_each_temperature_on_one_account(group):
    usage = Usage()
    for temperature in PAPER_TEMPERATURES:
        judge = group.judge(usage, prompt="paper", temperature=temperature)
        await verdicts_of(judge, group.threads[:1])
    sent = [request.body["temperature"] for request in group.server.requests]
    assert sent == [t for t in (0.5, 0.6, 0.7, 0.8, 0.9) for _ in TEXTS]
    assert usage.requests == 25


async def test_best_candidates_go_first(group):
    await verdicts_of(group.judge(prompt="paper", concurrency=1), group.threads[1::-1])
    assert group.sent == [f"{text} t{n}" for n in (1, 0) for text in TEXTS]


async def test_simultaneous_calls_share_one_bound_and_one_payment(group):
    group.server.delay = 0.1
    judge = group.judge(prompt="paper", concurrency=6)
    await asyncio.gather(*(verdicts_of(judge, group.threads[:3], query) for query in "aba"))
    assert group.server.most_at_once == 6
    assert len(group.server.requests) == 30


async def test_a_slow_server_is_not_given_a_long_queue(group):
    group.server.delay = 0.3
    await verdicts_of(group.judge(prompt="paper", timeout=2), group.threads[:2])
    assert group.server.most_at_once == 4


@pytest.mark.parametrize(("grace", "kept"), [(0, 3), (10, 5)])
async def test_a_cancelled_call_sends_no_more_and_resumes(group, grace, kept):
    release = threading.Event()
    held = lambda request: release.wait(10) and scores()(request)  # noqa: E731
    group.server.script(scores(), scores(), scores(), held, held)
    judge = group.judge(prompt="paper", concurrency=2)
    task = asyncio.create_task(verdicts_of(judge, group.threads[:2], grace=grace))
    await until(lambda: len(group.server.requests) == 5)
    task.cancel()
    asyncio.get_running_loop().call_later(0.2, release.set)
    with pytest.raises(asyncio.CancelledError):
        await task
    release.set()
    assert asyncio.all_tasks() == {asyncio.current_task()}
    assert len(group.server.requests) == 5
    assert len(judge.stored(QUERY, group.threads)) == kept
    assert get_exchange(group.store, 5).failure == (None if grace else UNANSWERED)
    assert len(await verdicts_of(judge, group.threads[:2])) == 10
    assert len(group.server.requests) == 5 + 10 - kept


@pytest.mark.parametrize(
    ("cap", "flag"),
    [({"max_tokens_total": 1000}, "--max-tokens-total"), ({"max_cost": 0.001}, "--max-cost")],
)
async def test_the_budget_cap_holds_under_concurrency(group, cap, flag):
    judge = group.judge(prompt="paper", input_price=1, output_price=1, **cap)
    with pytest.raises(GptError, match=flag):
        await verdicts_of(judge, group.threads)
    assert 800 < judge.usage.tokens <= 1000
    assert len(judge.stored(QUERY, group.threads)) == len(group.server.requests)


async def test_a_server_that_counts_nothing_cannot_dodge_the_cap(group):
    group.server.always = scores(usage=False)
    judge = group.judge(prompt="paper", max_tokens_total=1000)
    with pytest.raises(GptError, match="budget cap"):
        await verdicts_of(judge, group.threads)
    assert len(group.server.requests) < 15


async def test_a_busy_library_holds_up_the_request_but_not_the_event_loop(group):
    judge = group.judge()
    await judge.check()
    with group.store.writing():
        task = asyncio.create_task(verdicts_of(judge, group.threads[:1]))
        started = time.monotonic()
        await asyncio.sleep(0.3)
        assert time.monotonic() - started < 5
        assert len(group.server.requests) == 1
    assert len(await task) == 5


def test_one_judge_serves_one_event_loop_after_another(group):
    judge = group.judge(prompt="paper", concurrency=2)
    for query in "ab":
        assert len(asyncio.run(verdicts_of(judge, group.threads[:1], query))) == 5


async def test_deleting_the_collection_deletes_its_prompts(group):
    await verdicts_of(group.judge(), group.threads)
    delete_collection(group.store, group.id)
    with pytest.raises(NotFoundError):
        get_exchange(group.store, 1)
    assert b"tren roj chole" not in group.store.path.read_bytes()
    assert group.store.db.table("gpt_scores").count == 0


async def test_check_sends_no_message_of_the_users(group):
    assert f"small at {group.judge().settings.host}" in await group.judge(model="small").check()
    assert group.sent == ["ha, roj 3:55 e chare"]
    for fault, advice in (("prose", "larger"), ("bad_key", "OPENAI_API_KEY")):
        group.server.script(FAULTS[fault])
        with pytest.raises(GptError, match=advice):
            await group.judge().check()


def test_estimates_add_up(group):
    judge = group.judge(input_price=1, output_price=1)
    one = judge.estimate(QUERY, group.threads)
    total = sum([one, one])
    assert (total.requests, total.tokens, total.cost) == (6, 2 * one.tokens, 2 * one.tokens / 1e6)
    assert total.describe().startswith(
        f"6 requests for 200 messages, about {total.tokens:,} tokens"
    )
    assert "no price set" in group.judge().estimate(QUERY, group.threads).describe()


def test_consent_is_remembered_for_each_host(group):
    here, there = group.judge().settings, GptSettings(base_url="http://models.invalid/v1")
    assert not has_consent(group.store, here)
    give_consent(group.store, here)
    assert has_consent(Store(group.store.folder), here)
    assert not has_consent(group.store, there)
    assert "models.invalid, unencrypted" in consent_notice(there)


def test_the_sdk_loads_only_when_a_request_is_sent():
    code = "import sys, retrievegpt.engine.gpt; sys.exit('openai' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
