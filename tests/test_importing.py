import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from retrievegpt.data.errors import InputError
from retrievegpt.data.importing import import_files, import_messages, write_messages
from retrievegpt.data.readers import ReadOptions
from retrievegpt.data.records import Message
from retrievegpt.data.store.collections import find_collection, list_collections, scan_messages
from retrievegpt.data.store.database import Store
from tests.samples import json_lines, seeded, write, zipped


class Importer:
    def __init__(self, folder):
        self.folder, self.store, self.name = folder, Store(folder / "library"), "adda"

    def __call__(self, file_name, content, **options):
        path = write(self.folder, file_name, content)
        return import_files(self.store, [path], self.name, ReadOptions(**options))

    def stored(self):
        return list(scan_messages(self.store, find_collection(self.store, self.name).id))

    def start_another(self):
        self.name = f"adda {len(list_collections(self.store))}"


@pytest.fixture
def add(tmp_path):
    return Importer(tmp_path)


def chat(*said):
    return "".join(f"25/03/24, 21:{minute:02} - {line}\n" for minute, line in said)


SAID = [
    (0, "Rimi: kobe?"),
    (1, "Tapas: ok"),
    (1, "Tapas: ok"),
    (2, "Rimi: thanks"),
    (3, "Tapas: ok"),
]


def test_the_report_says_what_was_read_skipped_and_inferred(add):
    add("chat.txt", chat(*SAID[:3]))
    assert add("chat.txt", chat(*SAID, (4, "Rimi left"))).lines() == [
        "Read 5 messages (WhatsApp).",
        "Skipped: 1 system.",
        "chat.txt: dates read day first.",
        "Added 2 messages to adda; 3 already there. It now holds 5.",
    ]


def test_one_chat_under_any_name_adds_nothing(add):
    assert add("WhatsApp Chat with Adda.txt", chat(*SAID)).added == 5
    for name, content in [
        ("chat (1).txt", chat(*SAID)),
        ("export.zip", zipped({"_chat.txt": chat(*SAID)})),
        ("WhatsApp Chat with New name.txt", chat(*SAID)),
        ("other phone.txt", chat(*SAID).replace("Tapas", "+91 98300 00000")),
    ]:
        assert add(name, content).added == 0


def test_a_later_export_of_a_named_chat_joins_it_without_overlap(add):
    add("WhatsApp Chat with Adda.txt", chat(*SAID[:3]))
    add("WhatsApp Chat with Adda (1).txt", chat(*SAID[3:]))
    assert {message.channel for message in add.stored()} == {"WhatsApp Chat with Adda"}


def test_two_chats_stay_apart_though_they_share_a_name_and_a_message(add):
    other = chat((0, "Mou: flat chai"), (1, "Tapas: ok"), (2, "Mou: keu?"))
    add("chat.txt", chat(*SAID))
    assert add("chat.txt", other).added == 3
    assert add("again.txt", other).added == 0
    assert [message.channel for message in add.stored()] == ["chat"] * 5 + ["chat (2)"] * 3


@seeded
@given(
    st.lists(
        st.lists(st.sampled_from(["ok", "ha"]), min_size=1, max_size=3), min_size=1, max_size=8
    ),
    st.data(),
)
def test_overlapping_exports_hold_each_message_once(add, minutes, data):
    said = [(minute, f"Rimi: {text}") for minute, texts in enumerate(minutes) for text in texts]
    end = data.draw(st.integers(1, len(said)))
    start = data.draw(st.integers(0, said[end - 1][0]))
    exports = [said[:end], [entry for entry in said if entry[0] >= start]]
    add.start_another()
    for number, export in enumerate(data.draw(st.permutations(exports))):
        add(f"export {number}.txt", chat(*export))
    assert sorted((int(m.time[14:16]), f"Rimi: {m.text}") for m in add.stored()) == sorted(said)


def test_sheets_without_ids_grow_and_stay_apart(add):
    add("a.csv", "comment\ntren kobe?\nthanks\nthanks\n")
    assert add("b.csv", "comment\nflat chai\nthanks\n").added == 2
    assert add("a (1).csv", "comment\nnotun\ntren kobe?\nthanks\nthanks\n").added == 1


def test_two_messages_with_one_id(add):
    add("a.csv", "id,parent,text\n1,,tren kobe?\n2,1,kal\n")
    second = "id,parent,text\n1,,flat chai\n2,1,Kondapur e\n3,1,amio\n"
    with pytest.raises(InputError, match=r"b.csv, line 2: the id '1' .* --duplicates all"):
        add("b.csv", second)
    assert add("b.csv", second, duplicates="all").added == 3
    assert add("b.csv", second, duplicates="all").added == 0
    post, *replies = add.stored()[2:]
    assert post.id != "1" and {(m.thread, m.reply_to) for m in replies} == {(post.id, post.id)}
    assert add("c.csv", "id,text\n1,onno\n4,notun\n4,aro\n", duplicates="first").added == 1
    assert add.stored()[-1].text == "notun"


def test_a_message_edited_on_its_platform_keeps_its_first_wording(add):
    add("a.jsonl", json_lines({"cid": "Ug1", "text": "3:50"}))
    report = add("b.jsonl", json_lines({"cid": "Ug1", "text": "3:55"}))
    assert [message.text for message in add.stored()] == ["3:50"]
    assert "1 differing" in report.lines()[1]


def test_a_failed_import_changes_nothing(add):
    broken = json_lines(*({"id": str(n), "text": "ha"} for n in range(5000))) + "{"
    with pytest.raises(InputError, match="line 5001"):
        add("broken.jsonl", broken)
    assert list_collections(add.store) == []
    before = add("good.jsonl", json_lines({"id": "a", "text": "ha"})).collection
    with pytest.raises(InputError):
        add("broken.jsonl", broken)
    assert list_collections(add.store) == [before] and len(add.stored()) == 1


def test_progress_counts_the_messages_read(add):
    path = write(add.folder, "a", json_lines(*({"id": str(n), "text": "ha"} for n in range(4500))))
    counts = []
    import_files(add.store, [path], "adda", progress=counts.append)
    assert len(counts) > 1 and counts == sorted(counts) and counts[-1] == 4500


def test_messages_from_a_program_are_checked_too(add):
    report = import_messages(add.store, [Message("a b", "ha")] * 2, "adda", note="invented")
    assert (report.collection.note, add.stored()) == ("invented", [Message("a_b", "ha")])


optional = st.none() | st.text(min_size=1, max_size=8)
times = st.none() | st.datetimes().map(lambda moment: moment.isoformat(" ", "seconds"))
ids = st.text("ab1কি-", min_size=1, max_size=6)
messages = st.builds(
    Message, ids, st.text(), optional, optional, optional, times, st.none() | ids, optional
)


@seeded
@given(st.lists(messages, min_size=1, max_size=5, unique_by=lambda message: message.id))
def test_written_messages_import_as_the_same(add, written):
    file = io.StringIO()
    write_messages(written, file)
    add.start_another()
    add("export.jsonl", file.getvalue())
    assert add.stored() == written
