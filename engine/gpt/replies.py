"""Reading scores from a reply. What is not plainly a score is a failure, never a guess."""

import json
import re
from typing import Any, NamedTuple, TypeAlias

from retrievegpt.engine.gpt.prompts import Request

Reading: TypeAlias = float | str
"""A score, or why there is none."""

_WRAPPING = re.compile(r"\A\s*(?:<think>.*?</think>\s*)?(?:```(?:json)?(.*)```|(.*))\Z", re.DOTALL)
_NUMBER = re.compile(r"-?(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)")
OUT_OF_RANGE = "the score is not between 0 and 1"


class Reply(NamedTuple):
    text: str | None = None
    failure: str | None = None
    model: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    answered: bool = True
    """False if the server gave an error, or nothing, in place of a completion."""
    billable: bool = True
    fatal: bool = False
    """True if every later request would fail in the same way."""


class _Pairs(list[tuple[str, Any]]):
    """A JSON object with its repeated keys kept."""


def read_scores(request: Request, reply: Reply) -> list[Reading]:
    """One reading for each message of the request."""
    count = len(request.positions)
    if reply.failure:
        return [reply.failure] * count
    text = _WRAPPING.sub(r"\1\2", (reply.text or "").strip()).strip()
    if not text:
        return ["the reply was empty"] * count
    if request.structured:
        readings = _read_object(text, count)
        return [readings] * count if isinstance(readings, str) else readings
    return [
        _read_value(float(text)) if _NUMBER.fullmatch(text) else "the reply was not just a number"
    ]


def _read_object(text: str, count: int) -> list[Reading] | str:
    try:
        pairs = json.loads(text, object_pairs_hook=_Pairs, parse_int=float)
    except (ValueError, RecursionError):
        pairs = None
    if not isinstance(pairs, _Pairs):
        return "the reply was not a JSON object of scores"
    values = dict(pairs)
    numbers = [str(number) for number in range(1, count + 1)]
    if len(values) < len(pairs) or values.keys() - set(numbers):
        # The model has lost count, so any score might belong to another message.
        return "the reply had extra or repeated items"
    scores = [value for value in values.values() if isinstance(value, float)]
    if any(score > 1 for score in scores) and not any(0 < score < 1 for score in scores):
        # On a scale to 10 or 100, a 1 would be read as the best score.
        return OUT_OF_RANGE
    return [
        _read_value(values[number]) if number in values else "the reply left this message out"
        for number in numbers
    ]


def _read_value(value: object) -> Reading:
    if not isinstance(value, float):
        return "the score is not a number"
    return value if 0 <= value <= 1 else OUT_OF_RANGE
