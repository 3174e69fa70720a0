"""One chat completion, through the OpenAI SDK. Slow to import, so loaded on first use."""

import json
from typing import Any

import openai

from retrievegpt.engine.gpt.faults import NO_QUOTA, complaint_of, explain, is_too_long
from retrievegpt.engine.gpt.prompts import Request
from retrievegpt.engine.gpt.replies import Reply
from retrievegpt.engine.gpt.settings import GptSettings

CONNECT_SECONDS = 10
NOT_A_COMPLETION = "the reply was not a chat completion; check --base-url"


class Endpoint:
    def __init__(self, settings: GptSettings) -> None:
        settings.require_key()
        self._settings = settings
        self._client = openai.AsyncOpenAI(
            # The SDK insists on a key, even for a server that takes none.
            api_key=settings.api_key or "none",
            base_url=settings.base_url,
            max_retries=settings.retries,
            timeout=openai.Timeout(settings.timeout, connect=CONNECT_SECONDS),
            http_client=openai.DefaultAsyncHttpxClient(
                # Messages go to the host that the user agreed to, and a local one needs no proxy.
                follow_redirects=False,
                trust_env=not settings.is_local,
                event_hooks={"response": [_do_not_retry_billing_faults]},
            ),
        )
        self._completions = self._client.chat.completions.with_raw_response

    async def close(self) -> None:
        await self._client.close()

    async def ask(self, request: Request, parameters: dict[str, Any]) -> tuple[Reply, str]:
        """The reply and, if the server found fault with the request's form, its complaint."""
        try:
            response = await self._completions.create(
                model=self._settings.model,
                messages=[
                    {"role": "system", "content": request.rules},
                    {"role": "user", "content": request.text},
                ],
                **parameters,
            )
        except openai.APIError as error:
            complaint = ""
            if isinstance(error, openai.BadRequestError | openai.UnprocessableEntityError):
                complaint = "" if is_too_long(error) else complaint_of(error)
            return explain(error, self._settings), complaint
        return self._read(response.text), ""

    def _read(self, body: str) -> Reply:
        """The SDK does not validate replies, and compatible servers stray from the format."""
        try:
            completion = json.loads(body)
            choice = completion["choices"][0]
            text = self._text(choice["message"].get("content"))
            refusal = self._text(choice["message"].get("refusal"))
            usage = completion.get("usage") or {}
            counts = [_count(usage.get(name)) for name in ("prompt_tokens", "completion_tokens")]
        except (ValueError, LookupError, TypeError, AttributeError):
            return Reply(self._text(body[:2000]), NOT_A_COMPLETION, answered=False)
        failure = None
        if refusal or choice.get("finish_reason") == "content_filter":
            failure = "the model refused"
        elif choice.get("finish_reason") == "length":
            failure = "the reply was cut off"
        model = self._text(completion.get("model"))
        return Reply(refusal or text, failure, model, counts[0], counts[1])

    def _text(self, value: object) -> str | None:
        if not isinstance(value, str):
            return None
        # JSON can carry half a surrogate pair, which SQLite cannot store.
        return self._settings.without_secrets(value).encode(errors="replace").decode()


def _count(value: object) -> int | None:
    return value if isinstance(value, int) and 0 < value < 2**31 else None


async def _do_not_retry_billing_faults(response: Any) -> None:
    """They come as 429, which the SDK retries unless this header says not to."""
    if response.status_code == 429:
        await response.aread()
        if NO_QUOTA.search(response.text):
            response.headers["x-should-retry"] = "false"
