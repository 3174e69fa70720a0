import gzip
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from retrievegpt.data.errors import InputError
from retrievegpt.data.readers import Tally, limits, read_messages
from retrievegpt.data.readers.source import zstd
from tests.samples import json_lines, seeded, write, zipped
from tests.samples import read as read

CORPUS = json_lines(*({"_id": f"d{n}", "text": f"kotha {n}"} for n in range(300))).encode()
PACKERS = [
    gzip.compress,
    zstd.compress,
    lambda content: zipped({"a/corpus.jsonl": content, "__MACOSX/a/._corpus.jsonl": b"\0\5"}),
    lambda content: zipped({"inner.zip": zipped({"corpus.gz": gzip.compress(content)})}),
]


@pytest.mark.parametrize("pack", PACKERS)
def test_archives_are_read_and_cut_ones_refused(read, pack):
    packed = pack(CORPUS)
    assert read(packed) == read(CORPUS)
    assert "cut short" in read.refusal(packed[: len(packed) // 2])


def test_zstandard_with_the_window_of_reddit_dumps(read):
    packer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 31})
    assert len(read(packer.compress(CORPUS) + packer.flush())) == 300


@pytest.mark.parametrize("as_folder", [True, False])
def test_a_test_collection_gives_only_its_corpus(tmp_path, as_folder):
    paths = [
        write(tmp_path, "corpus.jsonl", CORPUS),
        write(tmp_path, "queries.jsonl", json_lines({"_id": "q", "text": "kobe"})),
        write(tmp_path, "queries.dev.tsv", "1\tkobe\n"),
        write(tmp_path, "Train.trec", "<top><num>1</num><title>kobe</title></top>"),
        write(tmp_path, "qrels/test.tsv", "query-id\tcorpus-id\tscore\nq\td1\t1\n"),
    ]
    tally = Tally()
    assert len(list(read_messages([tmp_path] if as_folder else paths, tally=tally))) == 300
    assert tally.lines()[1].endswith("and 1 more: topics, qrels or runs, not messages.")


def test_a_chat_with_its_attachments(read):
    members = {
        "_chat.txt": "[25/03/24, 21:05:33] Rimi: kobe?\n",
        "00000012-PHOTO.jpg": b"\xff\xd8\xff\xe0\0\x10JFIF",
        "notice.docx": zipped({"[Content_Types].xml": "<Types/>", "word/document.xml": "<w/>"}),
        "members.csv": "name,comment\nTapas,admin\n",
    }
    [message] = read(zipped(members), name="WhatsApp Chat - Adda.zip")
    assert message.channel == "WhatsApp Chat with Adda"
    assert sum(map(len, read.tally.passed_over.values())) == 3


def test_nothing_to_read_is_an_error(read, tmp_path):
    assert "Found no messages" in read.refusal("")
    assert "Found no messages" in read.refusal("id,text\n")
    assert "not a chat export" in read.refusal("<html><body>ha</body></html>")
    with pytest.raises(InputError, match="No such file"):
        list(read_messages([tmp_path / "missing"]))


def test_bytes_that_break_the_encoding_late_in_a_file_are_refused(read):
    content = b"text\n" + b"ha " * 400_000 + b"\ncaf\xe9\n"
    assert "--encoding" in read.refusal(content)
    assert read.texts(content, encoding="cp1252")[-1] == "café"


def test_limits(read):
    long = "a" * (limits.MESSAGE_CHARACTERS + 1)
    for content in (
        json_lines({"id": "1", "text": long}),
        f"id,text\n1,{long}\n",
        f"25/03/24, 21:05 - Rimi: {long}\n",
        f"<DOC><DOCNO>1</DOCNO>{long}</DOC>",
    ):
        assert "limit of 4,000,000 characters" in read.refusal(content)
    assert "archives nest deeper" in read.refusal(gzip.compress(PACKERS[-1](CORPUS)))
    bomb = CORPUS + (b" " * 2**16 + b"\n") * 1100
    for pack in PACKERS[:3]:
        assert "200 times its size" in read.refusal(pack(bomb))


SAMPLES = [
    CORPUS[:68],
    b'{"id": 5, "messages": [{"id": 1, "type": "message", "date": "2024-03-25", "text": "ha"}]}',
    b'id,text,date,parent\n1,"ha, na",25/03/24 9:05 pm,\n2,ki,26/03/24,1\n',
    b"25/03/24, 9:05 pm - Rimi: ha\nna\n26/03/24, 9:06 pm - Tapas left\n",
    b"<DOC>\n<DOCNO>1</DOCNO>\n<BODY>ha &#233;</BODY>\n</DOC>\n",
    b"1\tha\n2\tna\n",
    gzip.compress(CORPUS[:68], mtime=0),
    zipped({"a.csv": "text\nha\n"}),
]


@pytest.mark.parametrize("sample", SAMPLES, ids=range(len(SAMPLES)))
@seeded
@given(st.integers(0, 130), st.integers(0, 6), st.binary(max_size=3))
def test_damage_gives_sound_messages_or_a_refusal(read, sample, start, cut, noise):
    with suppress(InputError):
        for message in read(sample[:start] + noise + sample[start + cut :]):
            assert message.id.split() == [message.id]
            assert "".join(filter(None, message)).encode()
