"""What simultaneous calls on one judge share: the HTTP client and the gate before it."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from retrievegpt.engine.gpt.dialect import Dialect
from retrievegpt.engine.gpt.gate import Gate
from retrievegpt.engine.gpt.prompts import Request
from retrievegpt.engine.gpt.replies import Reply
from retrievegpt.engine.gpt.settings import GptSettings
from retrievegpt.engine.gpt.usage import Usage, count_tokens

if TYPE_CHECKING:
    from retrievegpt.engine.gpt.endpoint import Endpoint


class Connection:
    """Belongs to one event loop, and lasts while any call is using it."""

    def __init__(self, settings: GptSettings, dialect: Dialect, usage: Usage) -> None:
        self.callers = 0
        self.gate = Gate(settings, usage)
        self.turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        """By question: a second call for one waits for the first, and then finds it paid for."""
        self._settings = settings
        self._dialect = dialect
        self._usage = usage
        self._endpoint: Endpoint | None = None
        self._opening = asyncio.Lock()

    async def open(self) -> "Endpoint":
        async with self._opening:
            self._endpoint = self._endpoint or await asyncio.to_thread(self._load_endpoint)
            return self._endpoint

    def _load_endpoint(self) -> "Endpoint":
        from retrievegpt.engine.gpt.endpoint import Endpoint

        return Endpoint(self._settings)

    async def close(self) -> None:
        if self._endpoint:
            await self._endpoint.close()

    async def withdraw(self, tasks: Sequence[asyncio.Task[Any]], grace: float) -> None:
        """Cancel waiting requests now, and those already sent after `grace` seconds."""
        try:
            for task in tasks:
                if not grace or task not in self.gate.in_flight:
                    task.cancel()
            await asyncio.wait(tasks, timeout=grace or None)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def ask(self, request: Request) -> tuple[Reply, dict[str, Any], bool]:
        """Send and count a request. Also returns its parameters, and whether to try fewer."""
        endpoint = await self.open()
        parameters = self._dialect.parameters(request)
        started = time.monotonic()
        # A request that is abandoned on its way may still be billed.
        reply = Reply()
        try:
            reply, complaint = await endpoint.ask(request, parameters)
        finally:
            self._charge(request, reply)
        if self._dialect.give_way(parameters, complaint):
            return reply, parameters, True
        self.gate.observe(reply, request.input_tokens, time.monotonic() - started)
        return reply, parameters, False

    def _charge(self, request: Request, reply: Reply) -> None:
        """By the server's counts, or by estimate where it gave none."""
        input_tokens = reply.input_tokens or request.input_tokens * reply.billable
        output_tokens = reply.output_tokens or count_tokens(reply.text or "")
        self._usage.charge(self._settings, input_tokens, output_tokens)
