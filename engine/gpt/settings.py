"""What to ask, whom to ask, and how much may be spent."""

import re
from dataclasses import dataclass, field, fields
from typing import Any, Literal
from urllib.parse import unquote, urlsplit

from retrievegpt.data.errors import GptError, InputError

PAPER_TEMPERATURES = (0.5, 0.6, 0.7, 0.8, 0.9)
DEFAULT_MODEL = "gpt-6-luna"
DEFAULT_MODEL_PRICES = (0.10, 0.50)
OPENAI_HOST = "api.openai.com"
TEMPLATE_FIELDS = {"thread": ("query", "messages"), "paper": ("query", "message")}

NUMBERS: dict[str, tuple[type[int] | type[float], float, float]] = {
    "temperature": (float, 0, 2),
    "concurrency": (int, 1, 256),
    "timeout": (float, 0.01, 3600),
    "retries": (int, 0, 10),
    "request_tokens": (int, 200, 100_000),
    "input_price": (float, 0, 10_000),
    "output_price": (float, 0, 10_000),
    "max_tokens_total": (int, 0, 10**12),
    "max_cost": (float, 0, 10**6),
}
"""Each numeric setting's type, least value and greatest value."""

_SHORTEST_SECRET = 8
"""Local servers take dummy keys such as `x` or `ollama`; masking those would garble replies."""


class Secret(str):
    """Text that stays out of tracebacks that print local variables."""

    def __repr__(self) -> str:
        return "'…'"


@dataclass(frozen=True)
class GptSettings:
    model: str = DEFAULT_MODEL
    base_url: str = field(default=f"https://{OPENAI_HOST}/v1", repr=False)
    api_key: str | None = field(default=None, repr=False)
    prompt: Literal["thread", "paper"] = "thread"
    template: str | None = None
    """The text of the user's own template."""
    temperature: float | None = None
    """None asks for 0, and does without on a model that takes no temperature."""
    reasoning_effort: str = "none"
    concurrency: int = 32
    timeout: float = 120.0
    retries: int = 3
    request_tokens: int = 2600
    """Of messages in one request. With the rest, the default fits a context of 4,096 tokens."""
    input_price: float | None = None
    """Dollars for a million tokens."""
    output_price: float | None = None
    max_tokens_total: int | None = None
    max_cost: float | None = None

    def __post_init__(self) -> None:
        self._check_numbers()
        self._check_endpoint()
        if self.prompt not in TEMPLATE_FIELDS:
            raise InputError(f"The prompt is thread or paper, not {self.prompt!r}.")
        for name in TEMPLATE_FIELDS[self.prompt]:
            if self.template is not None and f"{{{name}}}" not in self.template:
                raise InputError(f"A template for the {self.prompt} prompt needs {{{name}}} in it.")
        if (self.input_price is None) != (self.output_price is None):
            raise InputError("Set both input_price and output_price, or neither.")
        if self.max_cost is not None and self.prices is None:
            raise InputError(
                f"A cost cap needs the price of {self.model}: set input_price and output_price "
                "in config.toml, or use --max-tokens-total."
            )

    def _check_numbers(self) -> None:
        for name, (kind, least, most) in NUMBERS.items():
            value = getattr(self, name)
            if value is not None and not (type(value) in (int, kind) and least <= value <= most):
                what = "a whole number" if kind is int else "a number"
                raise InputError(f"{name} must be {what} from {least} to {most:,}, not {value!r}.")

    def _check_endpoint(self) -> None:
        try:
            url = urlsplit(self.base_url)
            usable = url.scheme in ("http", "https") and url.hostname and url.port != 0
        except ValueError:
            usable = False
        if not usable or not re.fullmatch(r"[!-~]+", self.base_url):
            raise InputError("The base URL must look like http://localhost:11434/v1.")
        if re.search(r"[?#]", self.base_url):
            raise InputError("The base URL cannot hold ? or #. Give a key in OPENAI_API_KEY.")
        if self.api_key and not re.fullmatch(r"[!-~]+", self.api_key):
            raise InputError("The API key holds a space or a stray character: copy it again.")
        if not self.model.strip() or not self.model.isprintable():
            raise InputError(f"Name a model, such as {DEFAULT_MODEL}.")

    @property
    def host(self) -> str:
        """Where messages go, with the port if the URL has one."""
        return urlsplit(self.base_url).netloc.rpartition("@")[2].lower()

    @property
    def is_local(self) -> bool:
        return urlsplit(self.base_url).hostname in ("localhost", "127.0.0.1", "::1", "0.0.0.0")

    @property
    def prices(self) -> tuple[float, float] | None:
        if self.input_price is not None and self.output_price is not None:
            return self.input_price, self.output_price
        return (
            DEFAULT_MODEL_PRICES
            if (self.host, self.model) == (OPENAI_HOST, DEFAULT_MODEL)
            else None
        )

    def require_key(self) -> None:
        if self.host == OPENAI_HOST and not self.api_key:
            raise GptError(
                "There is no API key. Set OPENAI_API_KEY, or name a server of your own with "
                "--base-url or OPENAI_BASE_URL."
            )

    def public(self) -> dict[str, Any]:
        """The settings that are safe to store and show: no key, and a URL without credentials."""
        url = urlsplit(self.base_url)
        shown = {item.name: getattr(self, item.name) for item in fields(self) if item.repr}
        return shown | {"base_url": f"{url.scheme}://{self.host}{url.path.rstrip('/')}"}

    def without_secrets(self, text: str) -> str:
        """A server's words with the credentials masked, as some servers echo them."""
        url = urlsplit(self.base_url)
        for secret in map(Secret, (self.api_key or "", unquote(url.password or ""))):
            if len(secret) >= _SHORTEST_SECRET:
                text = text.replace(secret, "[key]")
        return text
