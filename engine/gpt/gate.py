"""Deciding when the next request may leave: in order, within the concurrency and the budget."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, nullcontext

from retrievegpt.data.errors import GptError
from retrievegpt.engine.gpt.replies import Reply
from retrievegpt.engine.gpt.settings import GptSettings
from retrievegpt.engine.gpt.usage import Usage, cost_of, dollars

FIRST_REQUESTS = 4
"""How many go out before the server has shown that it works, and how fast."""
MOST_UNANSWERED = 8
INPUT_MARGIN = 1.3
"""The budget allows for prompts this much longer than estimated, or as long as seen so far."""

_KEPT = "Scores received so far are stored, and will not be paid for again."


class Gate:
    def __init__(self, settings: GptSettings, usage: Usage) -> None:
        self._settings = settings
        self._usage = usage
        self._width = min(FIRST_REQUESTS, settings.concurrency)
        self._margin = INPUT_MARGIN
        self.in_flight: dict[object, tuple[int, int]] = {}
        """By task, the input and output tokens that each request out may cost."""
        self._queue = asyncio.Lock()
        self._one_returned = asyncio.Event()
        self._unanswered = 0
        self._fault: str | None = None

    @asynccontextmanager
    async def admit(
        self, input_tokens: int, output_limit: Callable[[], int], queue: bool
    ) -> AsyncIterator[None]:
        """Wait for a place. A stop is raised only once the requests already paid for are back."""
        async with self._queue if queue else nullcontext():
            while True:
                claim = (input_tokens, output_limit())
                obstacle = self._fault or self._broken_cap([*self.in_flight.values(), claim])
                if not obstacle and len(self.in_flight) < self._width:
                    break
                if not self.in_flight:
                    raise GptError(obstacle)
                self._one_returned.clear()
                await self._one_returned.wait()
            task = asyncio.current_task()
            self.in_flight[task] = claim
        try:
            yield
        finally:
            del self.in_flight[task]
            self._one_returned.set()

    def observe(self, reply: Reply, estimated_input: int, seconds: float) -> None:
        """Learn from a reply how far to open, or that it is time to stop."""
        self._margin = max(self._margin, (reply.input_tokens or 0) / estimated_input)
        self._unanswered = 0 if reply.answered else self._unanswered + 1
        if reply.fatal:
            self._fault = self._fault or reply.failure
        elif self._unanswered >= MOST_UNANSWERED:
            self._fault = self._fault or (
                f"{MOST_UNANSWERED} requests in a row to {self._settings.host} failed: "
                f"{reply.failure}. {_KEPT}"
            )
        elif reply.answered:
            # A server that answers one at a time must clear the queue well within the timeout.
            clearable = int(self._settings.timeout / (2 * max(seconds, 1e-3)))
            self._width = max(self._width, min(clearable, self._settings.concurrency))

    def _broken_cap(self, claims: list[tuple[int, int]]) -> str | None:
        """The cap that would be passed if each of these requests cost its most."""
        settings, usage = self._settings, self._usage
        input_tokens = int(sum(claim[0] for claim in claims) * self._margin)
        output_tokens = sum(claim[1] for claim in claims)
        tokens = usage.tokens + input_tokens + output_tokens
        cost = (usage.cost or 0) + (cost_of(settings, input_tokens, output_tokens) or 0)
        if settings.max_tokens_total is not None and tokens > settings.max_tokens_total:
            cap, flag = f"{settings.max_tokens_total:,} tokens", "--max-tokens-total"
        elif settings.max_cost is not None and cost > settings.max_cost:
            cap, flag = dollars(settings.max_cost), "--max-cost"
        else:
            return None
        return (
            f"The next request could pass the budget cap of {cap} (used: {usage.describe()}). "
            f"Raise {flag} to go on. {_KEPT}"
        )
