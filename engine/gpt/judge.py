"""Scoring messages with a language model, paying once for each question and message."""

import asyncio
import hashlib
import json
import time
import unicodedata
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from functools import cached_property, partial
from typing import NamedTuple

from retrievegpt.data.errors import GptError
from retrievegpt.data.records import Message
from retrievegpt.data.store import exchanges
from retrievegpt.data.store.database import Store
from retrievegpt.engine.gpt.connection import Connection
from retrievegpt.engine.gpt.dialect import Dialect
from retrievegpt.engine.gpt.packing import Conversation, Packer
from retrievegpt.engine.gpt.prompts import Request, wording
from retrievegpt.engine.gpt.redaction import Redactor
from retrievegpt.engine.gpt.replies import Reply, read_scores
from retrievegpt.engine.gpt.settings import GptSettings
from retrievegpt.engine.gpt.usage import Estimate, Usage, cost_of


class Verdict(NamedTuple):
    position: int
    score: float | None
    failure: str | None
    exchange_id: int | None


class GptJudge:
    """Holds a connection only while a call is running, so there is nothing to close."""

    def __init__(
        self, store: Store, collection_id: int, settings: GptSettings, usage: Usage | None = None
    ) -> None:
        self.settings = settings
        self.usage = usage or Usage()
        self._store = store
        self._collection_id = collection_id
        self._dialect = Dialect(settings)
        self._connection: Connection | None = None

    def stored(self, query: str, conversations: Sequence[Conversation]) -> list[Verdict]:
        """The scores already paid for. Sends nothing."""
        paid = exchanges.paid_scores(self._store, self._collection_id, self._question(query))
        positions = dict.fromkeys(p for thread in conversations for p in thread.messages)
        return [Verdict(p, paid[p][0], None, paid[p][1]) for p in positions if p in paid]

    def estimate(self, query: str, conversations: Sequence[Conversation]) -> Estimate:
        """What `judge` would spend. Sends nothing."""
        stored, requests = self._plan(query, conversations)
        input_tokens = sum(request.input_tokens for request in requests)
        output_tokens = sum(request.output_tokens for request in requests)
        return Estimate(
            requests=len(requests),
            tokens=input_tokens + output_tokens,
            cost=cost_of(self.settings, input_tokens, output_tokens),
            messages=sum(len(request.positions) for request in requests),
            answered=len(stored),
        )

    async def judge(
        self, query: str, conversations: Sequence[Conversation], grace: float = 0
    ) -> AsyncGenerator[list[Verdict]]:
        """The stored verdicts, then those of each reply once it is stored. Pass the best first.

        When cancelled, waits up to `grace` seconds to store the replies that are on their way.
        """
        question = self._question(query)
        async with self._connect() as connection, connection.turns[question]:
            stored, requests = await asyncio.to_thread(self._plan, query, conversations)
            if stored:
                yield stored
            if not requests:
                return
            await connection.open()
            tasks = [asyncio.create_task(self._score(connection, question, r)) for r in requests]
            stop: GptError | None = None
            try:
                for task in asyncio.as_completed(tasks):
                    try:
                        yield await task
                    except GptError as error:
                        # Requests that are already out are paid for, so their replies are kept.
                        stop = stop or error
            finally:
                await connection.withdraw(tasks, grace)
            if stop:
                raise stop

    async def check(self) -> str:
        """Have one invented message scored. Reads nothing from the library and stores nothing."""
        sample = Message("sample", "ha, roj 3:55 e chare")
        packer = Packer(self.settings, Redactor([]), "howrah er tren roj chole?")
        (request,) = packer.requests([Conversation(sample, {0: sample})], [])
        async with self._connect() as connection:
            await connection.open()
            started, again = time.monotonic(), True
            while again:
                reply, _, again = await connection.ask(request)
        (reading,) = read_scores(request, reply)
        who = f"{self.settings.model} at {self.settings.host}"
        if isinstance(reading, str):
            advice = " Try a larger or instruction-tuned --model." if reply.answered else ""
            raise GptError(reading if reply.fatal else f"{who} gave no score: {reading}.{advice}")
        return f"{who} scored a test message in {time.monotonic() - started:.1f} s"

    async def _score(
        self, connection: Connection, question: str, request: Request, queue: bool = True
    ) -> list[Verdict]:
        output_limit = partial(self._dialect.output_limit, request)
        async with connection.gate.admit(request.input_tokens, output_limit, queue):
            exchange = await asyncio.to_thread(self._begin, request)
            reply, parameters, again = await connection.ask(request)
            exchange = exchange._replace(settings=exchange.settings | {"sent": parameters})
            verdicts = await _uninterrupted(self._finish, exchange, question, request, reply)
        if again:
            # In a form that the server takes, and without losing its place.
            return await self._score(connection, question, request, queue=False)
        if reply.fatal:
            raise GptError(reply.failure)
        self.usage.failures += sum(verdict.score is None for verdict in verdicts)
        return verdicts

    def _begin(self, request: Request) -> exchanges.Exchange:
        model, settings = self.settings.model, self.settings.public()
        return exchanges.begin_exchange(
            self._store, self._collection_id, request.transcript, model, settings
        )

    def _finish(
        self, exchange: exchanges.Exchange, question: str, request: Request, reply: Reply
    ) -> list[Verdict]:
        readings = dict(zip(request.positions, read_scores(request, reply), strict=True))
        scores = {p: r for p, r in readings.items() if not isinstance(r, str)}
        failures = {p: r for p, r in readings.items() if isinstance(r, str)}
        exchange = exchange._replace(
            reply=reply.text,
            model=reply.model or exchange.model,
            input_tokens=reply.input_tokens,
            output_tokens=reply.output_tokens,
            failure="; ".join(dict.fromkeys(failures.values())) or None,
        )
        exchanges.finish_exchange(self._store, exchange, question, scores)
        return [Verdict(p, scores.get(p), failures.get(p), exchange.id) for p in readings]

    @asynccontextmanager
    async def _connect(self) -> AsyncIterator[Connection]:
        connection = self._connection or Connection(self.settings, self._dialect, self.usage)
        self._connection = connection
        connection.callers += 1
        try:
            yield connection
        finally:
            connection.callers -= 1
            if not connection.callers:
                self._connection = None
                await connection.close()

    def _plan(
        self, query: str, conversations: Sequence[Conversation]
    ) -> tuple[list[Verdict], list[Request]]:
        stored = self.stored(query, conversations)
        packer = Packer(self.settings, self._redactor, query)
        return stored, packer.requests(conversations, (verdict.position for verdict in stored))

    @cached_property
    def _redactor(self) -> Redactor:
        return Redactor(exchanges.authors_to_withhold(self._store, self._collection_id))

    def _question(self, query: str) -> str:
        """Names all that decides a score, and nothing that only decides how it is fetched."""
        settings = self.settings
        identity = [
            unicodedata.normalize("NFC", query).casefold().split(),
            settings.public()["base_url"],
            settings.model,
            wording(settings),
            float(settings.temperature or 0),
            settings.reasoning_effort,
        ]
        return hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:32]


async def _uninterrupted(work: Callable[..., list[Verdict]], *arguments: object) -> list[Verdict]:
    """Run in a thread, to the end: a reply that has arrived is stored even on cancellation."""
    running = asyncio.get_running_loop().run_in_executor(None, work, *arguments)
    try:
        return await asyncio.shield(running)
    except asyncio.CancelledError:
        await asyncio.wait([running])
        raise
