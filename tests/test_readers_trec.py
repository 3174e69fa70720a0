import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from retrievegpt.data.errors import InputError
from retrievegpt.data.readers.trec import read_qrels, read_run, read_topics
from retrievegpt.data.records import Message
from tests.samples import read as read
from tests.samples import seeded, write


def test_documents_in_any_case_with_any_text_tags(read):
    corpus = (
        "<DOC>\n<DOCNO> 1 </DOCNO>\n<HEAD>Tren</HEAD>\n"
        "<BODY>dam <500 & <sigh> a<b, <i>khub</i> <3 ?x&copy=1 &amp; y</BODY>\n</DOC>\n"
        "<doc><docno>2</docno><docid>9</docid><text><p>ek</p><p>dui</p></text></doc>"
        "<DOC>\n<DOCNO>3</DOCNO>\nkhola lekha\n</DOC>\n"
    )
    assert read(corpus) == [
        Message("1", "dam <500 & <sigh> a<b, khub <3 ?x&copy=1 & y", title="Tren"),
        Message("2", "ek\ndui"),
        Message("3", "khola lekha"),
    ]


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        ("<DOC>\n<DOCNO>2</DOCNO>\nha", "never closed"),
        ("<DOC>\n<DOCNO>2</DOCNO>\n<DOC>\n<DOCNO>3</DOCNO>\n</DOC>", "not closed before"),
        ("<DOC>\n<BODY>ha</BODY>\n</DOC>", "no <DOCNO>"),
        ("</DOC>", "closes nothing"),
    ],
)
def test_a_broken_document_is_named(read, rest, cause):
    refusal = read.refusal("<DOC><DOCNO>1</DOCNO>ha</DOC>\n" + rest)
    assert "line 2: " in refusal and cause in refusal


@seeded
@given(st.lists(st.text('xy কি<>&;=\n"3', max_size=20).map(str.strip), min_size=1, max_size=5))
def test_any_text_survives_sgml(read, texts):
    corpus = (f"<DOC>\n<DOCNO>{n}</DOCNO>\n<BODY>{t}</BODY>\n</DOC>\n" for n, t in enumerate(texts))
    assert read.texts("".join(corpus)) == texts


def test_ms_marco(read):
    assert read('0\t"Ha" he said\n1\tmessage\n') == [
        Message("0", '"Ha" he said'),
        Message("1", "message"),
    ]
    assert read("D1\thttp://example.org\tTren\tkobe\n") == [Message("D1", "kobe", title="Tren")]
    assert read('"1"\t"ek ""dui"""\n') == [Message("1", 'ek "dui"')]
    assert "line 2: expected 2 cells" in read.refusal("0\tha\n1 na\n")


@pytest.mark.parametrize(
    "content",
    [
        "7\ttren kobe, <3?\r\n\r\n8\tflat chai\r\n",
        '\ufeffqid;Query\n7;"tren kobe, <3?"\n8;flat chai\n',
        '7,"tren kobe, <3?"\n8,flat chai',
        '{"_id": "7", "text": "tren kobe, <3?"}\n{"_id": 8, "text": "flat chai", "metadata": {}}\n',
        "<TOP><NUM>7</NUM><TITLE>\ntren kobe,\n<3?\n</TITLE></TOP>\n"
        "<top lang='bn'>\n<num>8</num>\n<title>flat chai</title><desc>na</desc></top>",
        "<top>\n<num> Number: 7\n<title> Topic: tren kobe, <3?\n\n<desc> Description:\nna\n</top>\n"
        "<top>\n<num> Number: 8\n<desc> Description:\nflat chai\n<narr> Narrative:\nna\n</top>\n",
        gzip.compress("7\ttren kobe, <3?\n8\tflat chai\n".encode("utf-16"), mtime=0),
    ],
)
def test_topics_in_every_form(tmp_path, content):
    topics = read_topics(write(tmp_path, "topics", content))
    assert topics == {"7": "tren kobe, <3?", "8": "flat chai"}


@pytest.mark.parametrize(
    "content",
    [
        "7 0 a 2\n7 0 b 0\n\n8\tQ0\ta\t-1\n8 0 a -1\n",
        "query-id\tcorpus-id\tscore\n7\ta\t2\n7\tb\t0\n8\ta\t-1\n",
        "Score\tCorpus Id\tQuery Id\tnote\n2\ta\t7\tx\n0\tb\t7\tx\n-1\ta\t8\tx\n",
        '\ufeffqid,iter,docno,rel\r\n"7",0,a,2.0\r\n7,0,b,0\r\n,,,\r\n8,0,a,-1',
    ],
)
def test_qrels_in_every_form(tmp_path, content):
    assert read_qrels(write(tmp_path, "qrels", content)) == {"7": {"a": 2, "b": 0}, "8": {"a": -1}}


def test_a_run_is_in_the_order_of_trec_eval(tmp_path):
    run = read_run(write(tmp_path, "run", "7 Q0 10 1 1.5 x\n7 Q0 9 2 1.5 x\n7 Q0 1 3 2e0 x\n"))
    assert list(run["7"].items()) == [("1", 2.0), ("9", 1.5), ("10", 1.5)]


@pytest.mark.parametrize(
    ("reader", "content", "cause"),
    [
        (read_run, "7 Q0 a 1 2 x\n7 Q0 a 2 1 x\n", "line 2: topic '7' lists 'a' twice"),
        (read_run, "7 Q0 a 1 nan x\n", "line 1: the score 'nan'"),
        (read_run, "7 Q0 a 1 2,5 x\n", "line 1: the score '2,5'"),
        (read_run, "7 0 a 1\n", "line 1: expected `topic Q0"),
        (read_qrels, "7 Q0 a 1 2 x\n", "line 1: expected `topic 0"),
        (read_qrels, "7 0 a 1\n7 0 12\n", "line 2: expected"),
        (read_qrels, "7 0 a 1\n7 0 a 0\n", "line 2: topic '7' gives 'a' two grades"),
        (read_qrels, "7 0 a 0.5\n", "line 1: the grade '0.5'"),
        (read_qrels, "", "no line of"),
        (read_topics, "7\tha\n7\tna\n", "line 2: two different topics"),
        (read_topics, "tren kobe\n", "line 1: expected an id, a tab"),
        (read_topics, "7\tflat chai\n2 bhk\n", "line 2: expected an id, a tab"),
        (read_topics, "7 0 a 1\n", "qrels or a run"),
        (read_topics, "<top>\n<num>7</num>\n</top>", "line 1: a topic needs"),
        (read_topics, "", "no topics"),
    ],
)
def test_faults_name_their_line(tmp_path, reader, content, cause):
    with pytest.raises(InputError) as caught:
        reader(write(tmp_path, "file", content))
    assert cause in str(caught.value)


word = st.text("ab1,-কি", min_size=1, max_size=4).map("d{}z".format)


@seeded
@given(
    st.dictionaries(
        word, st.dictionaries(word, st.floats(allow_nan=False), min_size=1), min_size=1
    ),
    st.sampled_from([" ", "\t", "  "]),
)
def test_any_run_is_read_back(tmp_path, run, gap):
    rows = ([t, "Q0", d, "1", repr(s), "x"] for t, hits in run.items() for d, s in hits.items())
    assert read_run(write(tmp_path, "run", "\n".join(map(gap.join, rows)))) == run
