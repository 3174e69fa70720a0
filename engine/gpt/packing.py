"""Turning conversations into requests: short ones share a request, long ones get windows."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from retrievegpt.data.records import Message
from retrievegpt.engine.gpt.prompts import Request, quote, write_request
from retrievegpt.engine.gpt.redaction import Redactor, first_names_of
from retrievegpt.engine.gpt.settings import GptSettings
from retrievegpt.engine.gpt.usage import count_tokens
from retrievegpt.engine.text.words import words

MESSAGES_PER_REQUEST = 48
MESSAGE_BYTES = 6000
QUERY_BYTES = 2000
CONTEXT_BYTES = 400
"""Of an opening post or an earlier message that is shown but not scored."""


class Conversation(NamedTuple):
    opening: Message
    messages: Mapping[int, Message]
    """Those to score, in order, by position in the collection. May hold the opening post."""


class _Line(NamedTuple):
    position: int | None
    """None for a line that is only context."""
    text: str


class Packer:
    """Writes the requests for one query."""

    def __init__(self, settings: GptSettings, redactor: Redactor, query: str) -> None:
        self._settings = settings
        self._redactor = redactor
        redacted = redactor.redact(query[: 2 * QUERY_BYTES])
        self._query = quote(redacted, QUERY_BYTES)
        self._query_words = frozenset(words(redacted))

    def requests(self, conversations: Iterable[Conversation], done: Iterable[int]) -> list[Request]:
        """Requests, best first, that ask once for each message whose position is not done."""
        seen = set(done)
        batches: list[list[_Line]] = []
        for conversation in conversations:
            wanted = conversation.messages.keys() - seen
            seen |= wanted
            names = first_names_of(
                message.author
                for message in (conversation.opening, *conversation.messages.values())
            )
            if self._settings.prompt == "paper":
                batches += (
                    [_Line(position, self._quote(message, names, MESSAGE_BYTES))]
                    for position, message in conversation.messages.items()
                    if position in wanted
                )
                continue
            for window in self._windows(conversation, wanted, names):
                if batches and self._fits(batches[-1] + window):
                    batches[-1] += window
                else:
                    batches.append(window)
        return [self._request(batch) for batch in batches]

    def _windows(
        self, conversation: Conversation, wanted: set[int], names: frozenset[str]
    ) -> Iterator[list[_Line]]:
        """Each starts with the opening post, and no message comes without the one before it."""
        opening = conversation.opening

        def context(label: str, message: Message) -> _Line:
            return _Line(None, f"{label} {self._quote(message, names, CONTEXT_BYTES)}")

        window: list[_Line] = []
        before, before_shown = opening, False
        for position, message in conversation.messages.items():
            if position in wanted:
                opens = message.id == opening.id
                by_asker = message.author and message.author == opening.author
                role = "opening " if opens else "asker " if by_asker else ""
                line = _Line(position, role + self._quote(message, names, MESSAGE_BYTES))
                if window and not self._fits([*window, line]):
                    yield window
                    window, before_shown = [], False
                if not window:
                    window.append(_Line(None, "\nThread"))
                    if not opens:
                        window.append(context("opening", opening))
                if not before_shown and before.id != opening.id:
                    window.append(context("earlier", before))
                window.append(line)
            before, before_shown = message, position in wanted
        if window:
            yield window

    def _quote(self, message: Message, names: frozenset[str], most_bytes: int) -> str:
        # Redaction reads past the cut, which could otherwise leave half a phone number.
        text = self._redactor.redact(message.full_text[: 4 * most_bytes], names, self._query_words)
        return quote(text, most_bytes)

    def _fits(self, lines: list[_Line]) -> bool:
        return (
            sum(line.position is not None for line in lines) <= MESSAGES_PER_REQUEST
            and count_tokens("".join(line.text for line in lines)) <= self._settings.request_tokens
        )

    def _request(self, lines: list[_Line]) -> Request:
        positions: list[int] = []
        shown = []
        for position, text in lines:
            if position is not None:
                positions.append(position)
                if self._settings.prompt == "thread":
                    text = f"{len(positions)} {text}"
            shown.append(text)
        return write_request(self._settings, self._query, "\n".join(shown), tuple(positions))
