"""Sentences that the app and the command line both say."""

from retrievegpt.data.readers.options import counted
from retrievegpt.data.store.collections import CollectionInfo
from retrievegpt.engine.index.conversations import Conversations

NOTHING_LIKELY = "Nothing here is likely to answer this."


def deletion_question(info: CollectionInfo) -> str:
    return (
        f"Delete {info.name} for good, with its {counted(info.size, 'message')}, sessions, runs, "
        "judgments and GPT prompts?"
    )


def describe_layout(conversations: Conversations) -> str:
    count = len(conversations.sizes)
    return {
        "threads": f"The messages came in {counted(count, 'thread')}.",
        "inferred": f"Inferred {counted(count, 'conversation')} from the stream of messages.",
        "documents": "Neighbouring messages are unrelated, so each is ranked by itself.",
    }[conversations.layout]
