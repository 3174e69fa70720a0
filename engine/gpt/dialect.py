"""The optional request parameters, which differ from one server and model to the next."""

from typing import Any

from retrievegpt.engine.gpt.prompts import Request
from retrievegpt.engine.gpt.settings import OPENAI_HOST, GptSettings

REASONING_TOKENS = 4000
"""Added to the output limit of a model that may think first, as its thoughts count towards it."""

_LIMIT_NAMES = ("max_completion_tokens", "max_tokens")


class Dialect:
    """Starts with every parameter, and does without those that the server refuses by name."""

    def __init__(self, settings: GptSettings) -> None:
        self._settings = settings
        # Ollama ignores max_completion_tokens; OpenAI's reasoning models refuse max_tokens.
        self._limit_names = _LIMIT_NAMES if settings.host == OPENAI_HOST else _LIMIT_NAMES[::-1]
        self._refused: set[str] = set()
        # What the user chose is never dropped: a sweep would store five runs that are one.
        self._optional = ["response_format", self._limit_names[0]]
        if settings.reasoning_effort == "none":
            self._optional.append("reasoning_effort")
        if settings.temperature is None:
            self._optional.append("temperature")

    def output_limit(self, request: Request) -> int:
        thinks = self._settings.reasoning_effort != "none" or "reasoning_effort" in self._refused
        return request.output_limit + REASONING_TOKENS * thinks

    def parameters(self, request: Request) -> dict[str, Any]:
        limit_name = self._limit_names[self._limit_names[0] in self._refused]
        parameters: dict[str, Any] = {
            "temperature": self._settings.temperature or 0,
            "reasoning_effort": self._settings.reasoning_effort,
            limit_name: self.output_limit(request),
        }
        if request.structured:
            schema = {"name": "scores", "strict": True, "schema": request.schema}
            parameters["response_format"] = {"type": "json_schema", "json_schema": schema}
        return {name: value for name, value in parameters.items() if name not in self._refused}

    def give_way(self, sent: dict[str, Any], complaint: str) -> bool:
        """Drop the parameter that a complaint names first. False if it names none we can spare."""
        complaint = complaint.replace("json_schema", "response_format")
        named = min((name for name in sent if name in complaint), key=complaint.find, default=None)
        if named not in self._optional:
            return False
        self._refused.add(named)
        return True
