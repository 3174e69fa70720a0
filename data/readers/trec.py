"""The files that go with a test collection's corpus."""

from retrievegpt.data.readers.judgments import read_qrels, read_run
from retrievegpt.data.readers.topics import read_topics

__all__ = ["read_qrels", "read_run", "read_topics"]
