"""One stored request to GPT, and its reply, as text to read."""

import json

from rich.text import Text

from retrievegpt.data.store.exchanges import Exchange
from retrievegpt.tui.plain import visible
from retrievegpt.tui.themes import Inks


def exchange_paragraphs(exchange: Exchange, inks: Inks) -> list[Text]:
    tokens = "no token count"
    if exchange.input_tokens is not None:
        tokens = f"{exchange.input_tokens:,} tokens in, {exchange.output_tokens or 0:,} out"
    settings = {name: value for name, value in exchange.settings.items() if value is not None}
    sections = {
        "Model": f"{exchange.model}, {exchange.time}, {tokens}",
        "Failure": exchange.failure,
        "Reply": exchange.reply,
        "Prompt": exchange.prompt,
        "Settings": json.dumps(settings, ensure_ascii=False),
    }
    return [
        paragraph
        for name, body in sections.items()
        if body
        for paragraph in (Text.assemble((name, inks.accent.style)), Text(visible(body)), Text())
    ]
