import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from retrievegpt.data.errors import InputError
from retrievegpt.data.readers import read_messages
from retrievegpt.data.records import Message
from tests.samples import json_lines, seeded, write
from tests.samples import read as read


def garbled(text):
    return text.encode().decode("latin-1")


def telegram(number, text, **more):
    return {"id": number, "type": "message", "date": "2024-03-25T21:05:00", "text": text, **more}


TELEGRAM_CHAT = {
    "name": "Adda",
    "id": 77,
    "messages": [
        {"id": 1, "type": "service", "date": "2024-03-25T21:00:00", "action": "join", "text": ""},
        telegram(2, ["tren ", {"type": "bold", "text": "kobe"}, "?"], **{"from": "Rimi"}),
        telegram(3, "3:55", reply_to_message_id=2, **{"from": None}),
        telegram(4, "", photo="photo.jpg"),
        telegram(5, "onno group", reply_to_message_id=2, reply_to_peer_id="channel9"),
        {"id": 6, "type": "unsupported"},
        telegram(7, "", blocks=[{"text": ["a", {"text": "b"}]}, {"blocks": [{"text": "c"}]}]),
    ],
}


def test_telegram_chat(read):
    messages = read(TELEGRAM_CHAT)
    time = "2024-03-25 21:05:00"
    assert messages[0] == Message(
        "tg-77-2", "tren kobe?", author="Rimi", time=time, channel="tg-77"
    )
    rest = [(m.text, m.reply_to) for m in messages[1:]]
    assert rest == [("3:55", "tg-77-2"), ("onno group", None), ("ab\nc", None)]
    assert read.tally.skipped == {"system": 2, "media": 1}
    assert read(json.dumps(dict(reversed(TELEGRAM_CHAT.items())))) == messages


def test_the_chats_of_a_telegram_account_stay_apart(read):
    chats = [{"id": number, "messages": [telegram(1, "ok")]} for number in (7, 8)]
    account = {"contacts": {"list": [{"first_name": "Rimi"}]}, "chats": {"list": chats}}
    assert [(m.id, m.channel) for m in read(account)] == [("tg-7-1", "tg-7"), ("tg-8-1", "tg-8")]


def messenger(*said):
    messages = [
        {"sender_name": garbled("রিমি"), "timestamp_ms": 1711400700000 + 1000 * second, **more}
        for second, more in said
    ]
    return {
        "participants": [],
        "messages": messages,
        "title": "Adda",
        "thread_path": "inbox/adda_5",
    }


def test_messenger_is_mended_and_oldest_first_across_its_parts(tmp_path):
    newest = messenger(
        (5, {"content": garbled("Reacted 👍 to your message ")}),
        (4, {"is_unsent": True}),
        (3, {"photos": []}),
        (2, {"content": "café"}),
        (1, {"content": garbled("কবে? 😀")}),
    )
    write(tmp_path, "message_1.json", newest)
    write(tmp_path, "message_2.json", messenger((0, {"content": "prothom"})))
    messages = list(read_messages([tmp_path]))
    assert [m.text for m in messages] == ["prothom", "কবে? 😀", "café"]
    assert {(m.author, m.channel) for m in messages} == {("রিমি", "Messenger 5")}
    assert messages[0].time == "2024-03-25 21:05:00"


def test_encrypted_messenger_chat(read):
    said = [
        {"senderName": "রিমি", "text": text, "timestamp": 1711400700000}
        for text in ("Ã©", "ok", "ok")
    ]
    assert read.texts({"threadName": "Rimi_3", "messages": said}) == ["Ã©", "ok", "ok"]


def test_facebook_posts_become_threads(read):
    def entry(name, minute, *comments):
        time = f"2024-03-25T21:{minute:02}:00+0530"
        return {"id": name, "message": name, "created_time": time, "comments": {"data": comments}}

    post = entry("post", 0, entry("late", 9), entry("early", 1, entry("reply", 20)))
    post["comments"]["paging"] = {"next": "https://example.org/?access_token=secret"}
    photo = {**entry("photo", 30, entry("sundor", 31)), "message": None}
    messages = read({"data": [post, photo]})
    assert [(m.id, m.thread, m.reply_to) for m in messages] == [
        ("post", "post", None),
        ("early", "post", "post"),
        ("reply", "post", "early"),
        ("late", "post", "post"),
        ("photo", "photo", None),
        ("sundor", "photo", "photo"),
    ]
    assert messages[0].time == "2024-03-25 15:30:00"
    assert "more comments than the file holds" in read.tally.lines()[-1]
    assert read(post) == messages[:4]


def test_facebook_comments_without_ids_get_lasting_ones(read):
    comments = {"data": [{"message": "ha", "comments": {"data": [{"message": "thanks"}]}}]}
    post, comment, reply = read({"data": [{"id": "p", "message": "ache?", "comments": comments}]})
    assert (post.id, comment.thread, reply.thread, reply.reply_to) == ("p", "p", "p", comment.id)


def test_own_writing_in_groups(read):
    comment = {"comment": garbled("হ্যাঁ"), "author": "Rimi", "timestamp": 1711400700}
    [message] = read(
        {"group_comments_v2": [{"timestamp": 1711400700, "data": [{"comment": comment}]}]}
    )
    assert (message.text, message.author, message.time) == ("হ্যাঁ", "Rimi", "2024-03-25 21:05:00")
    posts = [{"timestamp": 1711400700, "data": [{"post": "flat chai"}, {}], "title": "Rimi posted"}]
    assert read.texts({"group_posts_v2": posts}) == ["flat chai"]


def test_reddit_posts_come_before_their_comments(tmp_path):
    comment = {"link_id": "t3_a", "parent_id": "t3_a", "created_utc": "1711400700"}
    comments = [
        {"id": "a", "body": "R&amp;D", **comment},
        {"id": "b", "body": "[deleted]", **comment},
    ]
    write(tmp_path, "kolkata_comments", json_lines(*comments))
    write(
        tmp_path,
        "kolkata_submissions",
        json_lines({"id": "a", "title": "Job?", "selftext": "[removed]"}),
    )
    assert list(read_messages(sorted(tmp_path.iterdir()))) == [
        Message("t3_a", "", "t3_a", "Job?"),
        Message("t1_a", "R&D", "t3_a", time="2024-03-25 21:05:00", reply_to="t3_a"),
    ]


def test_youtube_replies_join_their_comment(read):
    first = {"cid": "Ug1", "text": "kothay?", "time": "2 years ago", "time_parsed": 1711400700.5}
    assert read(json_lines(first, {"cid": "Ug1.r", "text": "Behala", "channel": "UC1"})) == [
        Message("Ug1", "kothay?", "Ug1", time="2024-03-25 21:05:00"),
        Message("Ug1.r", "Behala", "Ug1", reply_to="Ug1"),
    ]


def test_beir_keeps_titles_and_empty_documents(read):
    corpus = json_lines(
        {"_id": 1, "title": "T", "text": "a", "metadata": {}}, {"_id": "2", "title": "", "text": ""}
    )
    assert read(corpus) == [Message("1", "a", title="T"), Message("2", "")]


def test_other_keys_are_recognised_or_named(read):
    assert read('{"ID": 1.0, "Comment": "ha", "user": {"name": "Rimi"}}') == [
        Message("1", "ha", author="Rimi")
    ]
    assert "--column text=HEADER" in read.refusal('{"id": "1", "kotha": "ha"}')
    assert read.texts('{"id": "1", "kotha": "ha"}', columns={"text": "kotha"}) == ["ha"]


def test_ids_and_text_are_made_fit_to_store(read):
    records = [
        {"id": "a 1", "thread": "a 1", "text": "cut \ud83d"},
        {"id": "b", "text": "x", "reply_to": "a 1"},
    ]
    assert read(json_lines(*records)) == [
        Message("a_1", "cut \ufffd", "a_1"),
        Message("b", "x", reply_to="a_1"),
    ]


@pytest.mark.parametrize(
    ("written", "time"),
    [
        ("2024-03-25T21:05:00Z", "2024-03-25 21:05:00"),
        ("2024-03-26T02:35:00.250+05:30", "2024-03-25 21:05:00"),
        (1711400700000, "2024-03-25 21:05:00"),
        ("March 25, 2024 at 9:05 PM", "2024-03-25 21:05:00"),
        ("2024/03/25 21:05", "2024-03-25 21:05:00"),
        ("25/03/2024", "2024-03-25 00:00:00"),
        ("0000-00-00 00:00:00", None),
        ("2 days ago", None),
        ("March 25", None),
        ("2024-03-25 21:" + "9" * 30, None),
    ],
)
def test_times_are_made_plain(read, written, time):
    assert read(json_lines({"id": "1", "text": "ha", "time": written}))[0].time == time


@pytest.mark.parametrize(
    ("second_line", "cause"),
    [
        ('{"id": "2", "text": "cut', "not valid JSON"),
        ('{"id": "2"}', 'no "text"'),
        ('{"text": "ha"}', "no id"),
        ('{"id": "2", "text": ["ha"]}', "must be text"),
        ("[1]", "one JSON object"),
        (json.dumps({"id": "আ" * 70, "text": "ha"}), "limit of 200 bytes"),
        ("[" * 100_000, "nested deeper"),
    ],
    ids=lambda value: value[:25],
)
def test_a_broken_line_is_named(read, second_line, cause):
    refusal = read.refusal('{"id": "1", "text": "ha"}\n' + second_line)
    assert "export, line 2: " in refusal and cause in refusal


def test_a_broken_document_names_its_line(read):
    assert "line 3: this is not valid JSON" in read.refusal('{\n"messages": [\n{"id": 1,,')
    assert "nested deeper" in read.refusal('{"a":' * 100_000)


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from(["", "ha", "message", "1.2"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["data", "name", "id", "text"]), inner, max_size=2)
    ),
    max_leaves=4,
)
SHAPES = [
    telegram(1, "ha", reply_to_message_id=1, **{"from": "Rimi"}),
    {"sender_name": "Rimi", "timestamp_ms": 1, "content": "ha"},
    {"id": "a", "body": "ha", "link_id": "t3_a", "author": "Rimi", "created_utc": 1},
    {"cid": "a", "text": "ha", "author": "Rimi", "time_parsed": 1},
    {"id": "a", "message": "ha", "created_time": "", "from": {}, "comments": {}, "parent": {}},
    {"timestamp": 1, "data": [{"post": "ha"}]},
    {"id": "a", "text": "ha", "thread": "a", "time": "", "author": ""},
]


@pytest.mark.parametrize("shape", SHAPES)
@seeded
@given(data=st.data())
def test_an_odd_value_gives_sound_messages_or_a_refusal(read, shape, data):
    odd = {**shape, data.draw(st.sampled_from(sorted(shape))): data.draw(values)}
    with suppress(InputError):
        for message in read([shape, odd], duplicates="all"):
            assert isinstance(message.text, str) and message.id.split() == [message.id]
            assert all(part is None or isinstance(part, str) for part in message)


@seeded
@given(
    st.lists(st.text(max_size=20), min_size=1, max_size=5),
    st.sampled_from([None, 2]),
    st.booleans(),
)
def test_lines_lists_and_wrapped_lists_agree(read, texts, indent, escaped):
    records = [{"id": str(number), "text": text} for number, text in enumerate(texts)]
    for documents in (records, [records], [{"about": [1], "messages": records}]):
        content = "\n".join(json.dumps(d, indent=indent, ensure_ascii=escaped) for d in documents)
        assert read.texts(content) == texts
