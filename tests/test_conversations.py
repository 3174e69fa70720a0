import numpy as np
import pytest

from retrievegpt.data import demo
from retrievegpt.data.records import Message


def groups(collection):
    conversations, index = collection.lexical.conversations, collection.lexical
    return [index.ids(rows) for rows in np.split(conversations.order, conversations.starts[1:-1])]


def bare(messages):
    return [Message(message.id, message.full_text) for message in messages]


def chat(name, text, time, **fields):
    return Message(name, text, time=f"2025-03-{time}:00", **{"channel": "group", **fields})


def test_a_thread_starts_with_its_post_and_follows_the_clock(library):
    messages = [
        Message("late", "b", "post", time="2025-01-03 00:00:00"),
        Message("other", "c", "another"),
        Message("early", "a", "post", time="2025-01-02 00:00:00"),
        Message("post", "q", "post", time="2025-01-04 00:00:00"),
    ]
    assert groups(library.import_messages("c", messages)) == [["post", "early", "late"], ["other"]]


def test_conversations_are_recovered_from_a_bare_stream(library):
    messages = list(demo.messages())
    conversations = library.import_messages("c", bare(messages)).lexical.conversations
    assert conversations.layout == "inferred"
    posts = {position for position, m in enumerate(messages) if m.id == m.thread}
    found = set(conversations.openers.tolist())
    assert 2 * len(posts & found) / (len(posts) + len(found)) > 0.65


@pytest.mark.parametrize("seed", range(3))
def test_a_shuffled_stream_is_measured_as_unrelated(library, seed):
    messages = bare(demo.messages())
    np.random.default_rng(seed).shuffle(messages)
    assert library.import_messages("c", messages).lexical.conversations.layout == "documents"


def test_pauses_split_a_chat_and_reply_links_join_it(library):
    messages = [
        chat("q1", "kondapur e bhalo dentist keu janen?", "01 09:00"),
        chat("a1", "Dr Sen", "01 09:02"),
        chat("q2", "ilish mach kothay pabo bolte parben?", "03 18:00"),
        chat("a2", "Ramnagar", "03 18:01"),
        chat("late", "Dr Roy o achen", "03 18:02", reply_to="q1"),
        chat("elsewhere", "ok", "03 18:03", channel="family"),
    ]
    library.import_messages("c", messages[2:])
    expected = [["q1", "a1", "late"], ["q2", "a2"], ["elsewhere"]]
    assert groups(library.import_messages("c", messages)) == expected


def test_replies_that_point_forwards_or_nowhere_are_harmless(library):
    links = {"a": "b", "b": "a", "c": "c", "d": "gone"}
    messages = [chat(name, "ha", "01 09:00", reply_to=to) for name, to in links.items()]
    found = groups(library.import_messages("c", messages))
    assert sorted(name for group in found for name in group) == list(links)
