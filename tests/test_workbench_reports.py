import csv
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from retrievegpt.data.errors import InputError
from retrievegpt.data.readers.trec import read_qrels, read_topics
from retrievegpt.data.records import Message
from retrievegpt.engine.workbench.comparison import Comparison
from retrievegpt.engine.workbench.exports import export_thread
from retrievegpt.engine.workbench.imports import import_run
from retrievegpt.engine.workbench.judgments import Judgments, NamedQrels, judged_topics
from retrievegpt.engine.workbench.making import Runner
from retrievegpt.engine.workbench.misses import misses
from retrievegpt.engine.workbench.tables import as_markdown

TEXTS = ["tren kobe", '=HYPERLINK("x")', " +1 <b>hi</b> | [a](b)", "@all ট্রেন\n# two"]


@pytest.fixture
def collection(library, no_encoder):
    thread = [Message(f"m{n}", text, thread="t") for n, text in enumerate(TEXTS)]
    others = [Message(f"x{n}", "tren " + "ar " * n, thread=f"x{n}") for n in range(12)]
    return library.import_messages("c", [*thread, *others, Message("far", "mach", thread="far")])


@pytest.fixture
def judgments(collection):
    return Judgments(collection.store, collection.id)


def test_judgments_follow_the_querys_text_and_undo_step_by_step(judgments):
    for grade in (1, 0, 0, None):
        judgments.set("Tren  kobe?", "m1", grade)
    judgments.set("mach", "far", 1)
    seen = []
    for _ in range(3):
        judgments.undo("tren kobe")
        seen.append(judgments.grades("TREN KOBE"))
    assert seen == [{"m1": 0}, {"m1": 1}, {}]
    assert judgments.undo("tren kobe") is None
    assert judgments.undo().message_id == "far"


def test_judgments_export_as_files_that_are_read_back(cli, collection, judgments, tmp_path):
    assert "is judged" in cli("judgments").err
    judgments.set("tren\tkobe", "m1", 1)
    judgments.set("mach", "m1", 0)
    cli("judgments", "-o", tmp_path / "qrels", "--write-topics", tmp_path / "topics")
    written = read_topics(tmp_path / "topics"), read_qrels(tmp_path / "qrels")
    assert written == judged_topics(collection.store, collection.id)
    assert list(written[0].values()) == ["tren kobe", "mach"]
    (tmp_path / "topics").write_text("7\tTren kobe?\n")
    assert cli("judgments", "--topics", tmp_path / "topics").out == "7 0 m1 1\n"


def test_a_session_exports_with_its_text_as_text(cli, collection, tmp_path):
    cli("search", "tren kobe")
    cli("report", "--session", 1, "--thread", "t", "-o", tmp_path / "s.csv")
    rows = csv.DictReader(io.StringIO((tmp_path / "s.csv").read_text("utf-8-sig")))
    assert [row["text"] for row in rows] == [TEXTS[0], *(f"'{text}" for text in TEXTS[1:])]
    (search,) = json.loads(cli("report", "--session", 1, "--json").out)["searches"]
    (thread,) = (thread for thread in search["threads"] if thread["id"] == "t")
    assert ([each["text"] for each in thread["messages"]], search["judge"]) == (TEXTS, "local")
    page = MarkdownIt().enable("table").render(cli("report", "--session", 1).out)
    assert "<td>+1 &lt;b&gt;hi&lt;/b&gt; | [a](b)</td>" in page
    assert "No thread 'zz'" in cli("report", "--session", 1, "--thread", "zz").err


def test_a_thread_exports_alone(collection):
    result = collection.search("tren kobe")
    (thread,) = json.loads(export_thread(result, result.scores.row_of[2], "json"))["threads"]
    assert [each["id"] for each in thread["messages"]] == ["m0", "m1", "m2", "m3"]


@settings(derandomize=True, deadline=None)
@given(st.text("a1 \\`*_[]()<>&|~!#;:/", max_size=20))
def test_markdown_renders_any_text_as_itself(text):
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(as_markdown(["h"], [[text]]))
    _, cell = (token.children for token in tokens if token.type == "inline")
    assert {part.type for part in cell} <= {"text"}
    assert "".join(part.content for part in cell) == text.strip()


def test_topics_sort_by_difference_or_else_by_disagreement(cli, collection, judgments):
    topics = {"1": "tren", "2": "mach", "3": "kobe"}
    rankings = (("m0 m1", "m0 m1", "m0 m1"), ("m1 m0", "m0 m1", "m2 m3"))
    first, second = (
        import_run(
            collection,
            {
                t: dict(zip(ids.split(), (9, 8), strict=True))
                for t, ids in zip(topics, each, strict=True)
            },
            name,
            topics,
        )
        for name, each in zip("ab", rankings, strict=True)
    )
    found = Comparison(first, second).differences("map")
    assert [(each.topic, each.difference) for each in found] == [("3", 1), ("1", 0.5), ("2", 0)]
    judgments.set("tren", "m1", 1)
    judgments.set("kobe", "m0", 1)
    found = json.loads(cli("compare", "a", "b", "--json").out)
    assert [(each["topic"], each["difference"]) for each in found["topics"]] == [
        ("1", 0.5),
        ("3", -1),
    ]
    assert "wins 1, ties 0, losses 1" in cli("compare", "a", "b", "--format", "markdown").out
    assert "on your judgments" in cli("compare", "a", "b").out
    assert '"m1",2,1,1,' in cli("compare", "a", "b", "--topic", 1, "--format", "csv").out


def test_runs_whose_topics_only_share_ids_do_not_compare(collection):
    runs = (Runner(collection, {"1": query}).make("bm25") for query in ("tren", "mach"))
    with pytest.raises(InputError, match="share no topic"):
        Comparison(*runs)


def test_each_missed_message_has_its_stage(collection):
    grades = {"x0": 1, "x11": 1, "m1": 1, "far": 1, "ghost": 1, "m2": 0}
    runner = Runner(collection, {"1": "tren"}, NamedQrels("qrels", {"1": grades}))
    lexical = runner.make("bm25")
    assert misses(lexical, "1", grades) == {
        "x11": ("BM25", f"it ranks {lexical.ids('1').index('x11') + 1}"),
        "m1": ("BM25", "it matches no word of the query"),
        "far": ("BM25", "it matches no word of the query"),
        "ghost": ("import", "it is not in the collection"),
    }
    assert misses(runner.make("chain"), "1", grades)["far"].stage == "retrieval"
    reranked = Runner(collection, {"1": "tren"}, candidates={"1": {"m0": 1}}).make("chain")
    assert misses(reranked, "1", grades)["m1"].stage == "candidates"
