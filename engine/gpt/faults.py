"""What each of the SDK's errors means for the run, and what the user can do about it."""

import re

import openai

from retrievegpt.engine.gpt.replies import Reply
from retrievegpt.engine.gpt.settings import GptSettings

NO_QUOTA = re.compile(r"insufficient_quota|credit_balance_exhausted|billing_hard_limit")
_NO_MODEL = re.compile(
    r"model_not_found|(?:invalid|unknown|not a valid) model"
    r"|model\b.{0,120}(?:not found|not exist|deprecated|shut down)",
    re.IGNORECASE,
)
_TOO_LONG = re.compile(r"context[ _](?:length|size|window)|maximum model length", re.IGNORECASE)
_SHOWN_CHARACTERS = 200


def complaint_of(error: openai.APIStatusError) -> str:
    """The parameter and the message of an error reply, for matching."""
    return f"{error.param or ''} {error.body}"


def is_too_long(error: openai.APIStatusError) -> bool:
    return error.status_code == 413 or bool(_TOO_LONG.search(complaint_of(error)))


def explain(error: openai.APIError, settings: GptSettings) -> Reply:
    """For an error that the SDK's own retries did not get past."""
    if isinstance(error, openai.APIStatusError):
        stop = _reason_to_stop(error, settings)
        failure = stop or _reason_to_skip(error, settings)
        return Reply(failure=failure, answered=False, billable=False, fatal=bool(stop))
    never_connected = type(error.__cause__).__name__ == "ConnectTimeout"
    if isinstance(error, openai.APITimeoutError) and not never_connected:
        failure = f"no reply in {settings.timeout:g} s; raise timeout or lower --concurrency"
        return Reply(failure=failure, answered=False)
    failure = (
        f"Cannot reach {settings.host}. Check that the server is running, the network, "
        "and --base-url or OPENAI_BASE_URL."
    )
    return Reply(failure=failure, answered=False, billable=False, fatal=True)


def _reason_to_stop(error: openai.APIStatusError, settings: GptSettings) -> str | None:
    host, model, status = settings.host, settings.model, error.status_code
    complaint = complaint_of(error)
    if status == 402 or NO_QUOTA.search(complaint):
        return f"The account at {host} has no quota left. Add credit or raise its spending limit."
    if status == 401:
        # The server's own words quote part of the key.
        return f"{host} did not accept the API key. Set OPENAI_API_KEY to a key for that host."
    if _NO_MODEL.search(complaint):
        return f"{host} has no model {model!r}. Name one with --model or RETRIEVEGPT_MODEL."
    if status == 403:
        return f"{host} denied access ({_said(error, settings)}). Check the key's permissions."
    if status in (404, 405):
        return (
            f"{host} has no model {model!r}, or no chat API at that address. Check --model, "
            "and that --base-url ends in /v1."
        )
    if status < 400:
        return f"{host} redirects elsewhere. If you trust that address, give it as --base-url."
    if status in (400, 422) and re.search(r"temperature|reasoning_effort", complaint):
        return (
            f"{model} refused a setting ({_said(error, settings)}). Leave out --temperature "
            "and reasoning_effort, or choose another --model."
        )
    return None


def _reason_to_skip(error: openai.APIStatusError, settings: GptSettings) -> str:
    if is_too_long(error):
        return "the prompt is too long for the model; lower request_tokens in config.toml"
    if error.status_code == 429:
        return "still rate limited after retrying; wait, or lower --concurrency"
    return f"the server failed ({_said(error, settings)})"


def _said(error: openai.APIStatusError, settings: GptSettings) -> str:
    body = error.body
    message = body.get("message") or body.get("detail") or body if isinstance(body, dict) else body
    line = " ".join(settings.without_secrets(str(message or "")).split())[:_SHOWN_CHARACTERS]
    return f"HTTP {error.status_code}: {''.join(filter(str.isprintable, line))}"
