"""Counting requests, tokens and money, before and after they are spent."""

import math
from dataclasses import dataclass
from typing import Literal

from retrievegpt.data.readers.options import counted
from retrievegpt.engine.gpt.settings import GptSettings

BYTES_PER_TOKEN = 3.6
"""Between English and Romanized Bengali. The true tokenizer depends on the model."""


def count_tokens(text: str) -> int:
    return math.ceil(len(text.encode()) / BYTES_PER_TOKEN)


def cost_of(settings: GptSettings, input_tokens: int, output_tokens: int) -> float | None:
    if settings.prices is None:
        return None
    input_price, output_price = settings.prices
    return (input_tokens * input_price + output_tokens * output_price) / 1e6


@dataclass(frozen=True)
class Estimate:
    requests: int = 0
    tokens: int = 0
    cost: float | None = None
    """Dollars; None where no price is set."""
    messages: int = 0
    """Those that would be sent."""
    answered: int = 0
    """Those whose scores are already stored."""

    def __add__(self, other: "Estimate") -> "Estimate":
        return Estimate(
            self.requests + other.requests,
            self.tokens + other.tokens,
            _add_costs(self.cost, other.cost),
            self.messages + other.messages,
            self.answered + other.answered,
        )

    def __radd__(self, other: Literal[0]) -> "Estimate":
        """For `sum`, which starts from 0."""
        return self

    def describe(self) -> str:
        parts = [
            f"{counted(self.requests, 'request')} for {counted(self.messages, 'message')}",
            f"about {counted(self.tokens, 'token')}",
            "no price set" if self.cost is None else f"about {dollars(self.cost)}",
        ]
        return ", ".join(parts) + (f"; {self.answered:,} already scored" if self.answered else "")


@dataclass
class Usage:
    """A running total. Judges that share one share the budget cap."""

    requests: int = 0
    tokens: int = 0
    cost: float | None = None
    failures: int = 0
    """Messages that were sent and got no score."""

    def charge(self, settings: GptSettings, input_tokens: int, output_tokens: int) -> None:
        self.requests += 1
        self.tokens += input_tokens + output_tokens
        self.cost = _add_costs(self.cost, cost_of(settings, input_tokens, output_tokens))

    def describe(self) -> str:
        parts = [counted(self.requests, "request"), counted(self.tokens, "token")]
        if self.cost is not None:
            parts.append(dollars(self.cost))
        if self.failures:
            parts.append(f"{counted(self.failures, 'message')} failed")
        return ", ".join(parts)


def dollars(amount: float) -> str:
    if 0 < amount < 0.0001:
        return f"${amount:.6f}"
    return f"${amount:.4f}" if 0 < amount < 0.1 else f"${amount:,.2f}"


def _add_costs(first: float | None, second: float | None) -> float | None:
    return second if first is None else first + (second or 0)
