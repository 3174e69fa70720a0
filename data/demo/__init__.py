"""The bundled demo: a made-up group of Bengalis in Hyderabad, Bengaluru and Delhi."""

from collections.abc import Iterator
from pathlib import Path

from retrievegpt.data.readers import read_messages
from retrievegpt.data.records import Message

NAME = "demo"
NOTE = "A made-up group: model-written and model-labelled, with invented names and numbers."
CORPUS, TOPICS, QRELS = (
    Path(__file__).with_name(name) for name in ("corpus.jsonl", "topics.tsv", "qrels")
)
EXAMPLE_QUERIES = (
    "hyderabad theke howrah tren kobe charbe",
    "bangalore e fuchka kothay pabo",
    "pujor somoy kolkatar flight sostay kivabe",
    "voter card onno sohore transfer",
    "পাটিসাপটা চাটুতে আটকে যায় কেন",
)


def messages() -> Iterator[Message]:
    return read_messages([CORPUS])
