"""The records that readers yield and the store keeps."""

from typing import NamedTuple, TypeAlias


class Message(NamedTuple):
    id: str
    text: str
    thread: str | None = None
    title: str | None = None
    author: str | None = None
    time: str | None = None
    """`YYYY-MM-DD HH:MM:SS`, so that text order is time order."""
    reply_to: str | None = None
    channel: str | None = None
    """The chat a message was sent in. A conversation is never inferred across two channels."""

    @property
    def full_text(self) -> str:
        """What is searched and shown: the title, unless the text opens with it, then the text."""
        if not self.title or self.text.startswith(self.title):
            return self.text
        return f"{self.title}\n{self.text}"


Topics: TypeAlias = dict[str, str]
"""Topic id to query, in file order."""

Qrels: TypeAlias = dict[str, dict[str, int]]
"""Topic id to message id to grade."""

RunScores: TypeAlias = dict[str, dict[str, float]]
"""Topic id to message id to score, each topic's messages best first."""
