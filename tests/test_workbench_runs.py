import json
import random

import pytest

from retrievegpt.data import demo
from retrievegpt.data.errors import InputError, NotFoundError
from retrievegpt.data.readers.trec import read_run, read_topics
from retrievegpt.data.records import Message
from retrievegpt.data.store import runs
from retrievegpt.engine.collection import RANKERS
from retrievegpt.engine.workbench.making import Runner
from retrievegpt.engine.workbench.stored import StoredRun


@pytest.fixture
def topics(tmp_path):
    path = tmp_path / "topics.tsv"
    path.write_text("".join(demo.TOPICS.read_text().splitlines(keepends=True)[:3]))
    return path


def listed(text):
    found = {}
    for topic, _, message, *_ in map(str.split, text.splitlines()):
        found.setdefault(topic, []).append(message)
    return found


@pytest.mark.parametrize("ranker", RANKERS)
def test_a_run_is_the_engines_ranking_and_trec_eval_reads_it_so(
    cli, demo_library, topics, tmp_path, ranker
):
    outcome = cli("run", topics, "--ranker", ranker, "--qrels", demo.QRELS)
    (tmp_path / "run").write_text(outcome.out)
    collection = demo_library.collection("demo")
    expected = {t: collection.rank(q, ranker, 1000).ids for t, q in read_topics(topics).items()}
    assert listed(outcome.out) == expected
    assert {topic: list(ids) for topic, ids in read_run(tmp_path / "run").items()} == expected
    assert cli("runs", "export", ranker).out == outcome.out
    both = cli("eval", demo.QRELS, tmp_path / "run", ranker, "--json", "--skip-missing").out
    (stored,) = json.loads(cli("runs", "--json").out)
    for measures in json.loads(both):
        assert {name: measures[name] for name in stored["measures"]} == stored["measures"]


@pytest.mark.parametrize("ranker", RANKERS)
def test_reranking_keeps_exactly_the_candidates(cli, demo_library, topics, tmp_path, ranker):
    handed = ["t003-1", "t042", "t090-2", "t011-3"]
    lines = (f"q01 Q0 {name} {n} {9 - n} x\n" for n, name in enumerate([*handed, "ghost"]))
    (tmp_path / "given").write_text("".join(lines))
    outcome = cli("run", topics, "--ranker", ranker, "--candidates", tmp_path / "given")
    (found,) = listed(outcome.out).values()
    assert sorted(found) == sorted(handed)
    assert "lacks 1 id (ghost)" in outcome.err
    assert "No results for 2 topics" in outcome.err
    if ranker in ("bm25", "hdct"):
        assert found == ["t042", "t003-1", "t090-2", "t011-3"]


def test_an_interrupted_run_is_not_served_and_carries_on(demo_library):
    collection, topics, reports = demo_library.collection("demo"), read_topics(demo.TOPICS), []

    def interrupt(stage, done, total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Runner(collection, topics, progress=interrupt).make("bm25")
    assert runs.list_runs(demo_library.store) == []
    with pytest.raises(NotFoundError):
        runs.find_run(demo_library.store, 1)
    other = Runner(collection, topics, depth=3).make("bm25")
    resumed = Runner(collection, topics, progress=lambda *step: reports.append(step)).make("bm25")
    assert (resumed.info.id, reports[0][1:]) == (1, (16, 30))
    assert max(info.results for info in other.topics.values()) == 3
    assert list(resumed.trec()) == list(Runner(collection, topics).make("bm25").trec())


def test_a_run_never_mixes_two_states_of_the_collection(library):
    collection = library.import_messages("c", [Message("1", "tren")])

    def grow(stage, done, total):
        library.import_messages("c", [Message(f"new{done}", "tren")])

    with pytest.raises(InputError, match="changed meanwhile"):
        Runner(collection, {"q": "tren"}, progress=grow).make("bm25")


def test_a_run_shows_the_same_after_growth_and_goes_with_its_collection(library):
    collection = library.import_messages("c", [Message("1", "tren kobe"), Message("2", "tren")])
    before = Runner(collection, {"q": "tren"}).make("bm25").result("q").to_json()
    library.import_messages("c", [Message("3", "tren tren")])
    assert StoredRun.find(library.store, 1).result("q").to_json() == before
    library.delete("c")
    assert library.store.db.execute("select count(*) from run_topics").fetchone() == (0,)


def test_storage_does_not_grow_with_the_text(library):
    sizes, rng = [], random.Random(0)
    for words in (1, 1000):
        # Lengths differ in both, as scores that tie would pack smaller.
        lengths = range(words, words + 99)
        texts = ("tren " + " ".join(f"w{rng.randrange(999)}" for _ in range(n)) for n in lengths)
        messages = [Message(str(number), text) for number, text in enumerate(texts)]
        run = Runner(library.import_messages(f"c{words}", messages), {"q": "tren"}).make("bm25")
        query = "select length(ids) + length(stages) from run_topics where run_id = ?"
        sizes += library.store.db.execute(query, [run.info.id]).fetchone()
    assert sizes[1] < 1.2 * sizes[0]


def test_without_the_encoder_only_hdct_is_refused(cli, no_encoder, topics):
    outcome = cli("run", topics, "--depth", 5)
    assert [len(ids) for ids in listed(outcome.out).values()] == [5, 5, 5]
    assert "without the encoder" in outcome.err
    refused = cli("run", topics, "--ranker", "hdct")
    assert (refused.status, refused.out) == (1, "")
    assert len(json.loads(cli("runs", "--json").out)) == 1


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["--ranker", "bm25", "--judge", "gpt"], "uses no judge"),
        (["--sweep"], "needs --judge gpt"),
        (["--name", " "], "printable"),
        (["--qrels", "other.qrels"], "No topic id of other.qrels"),
        (["--candidates", "other.run"], "No candidate"),
        (["-o", "topics.tsv"], "also an input"),
        (["-o", "nowhere/run"], "no folder"),
    ],
)
def test_bad_options_are_refused_first(cli, topics, monkeypatch, options, complaint):
    monkeypatch.chdir(topics.parent)
    (topics.parent / "other.qrels").write_text("7 0 t042 1\n")
    (topics.parent / "other.run").write_text("q01 Q0 ghost 1 1 x\n")
    outcome = cli("run", topics, *options)
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (1, "", 1)
    assert complaint in outcome.err


def test_an_imported_run_keeps_its_order_and_its_unknown_ids(cli, no_encoder, topics, tmp_path):
    path = tmp_path / "theirs.run"
    path.write_text("q01 Q0 t042 1 -1 x\nq01 Q0 t042-1 2 -1 x\nq01 Q0 ghost 3 inf x\n")
    outcome = cli("runs", "import", path, "--topics", topics, "--qrels", demo.QRELS)
    assert "lacks 1 id (ghost)" in outcome.err
    assert listed(cli("runs", "export", "theirs.run").out) == {"q01": ["ghost", "t042-1", "t042"]}
    shown = json.loads(cli("report", "--run", 1, "--topic", "q01", "--json").out)
    assert [answer["id"] for answer in shown["answers"]] == ["t042-1", "t042"]
    assert len(shown["threads"][0]["messages"]) > 2
    path.write_text("q01 Q0 ghost 1 1 x\n")
    assert "holds none of the run's messages" in cli("runs", "import", path).err


def test_runs_are_named_annotated_measured_and_deleted(cli, topics):
    cli("run", topics, "--ranker", "bm25", "--no-spelling")
    cli("runs", "edit", 1, "--name", "exact", "--notes", "no variants", "--qrels", demo.QRELS)
    run = json.loads(cli("runs", "show", "exact", "--json").out)
    assert (run["notes"], run["settings"]["spelling"]) == ("no variants", False)
    assert run["measures"]["num_q"] == 3
    assert "no variants" in cli("runs").out
    assert "nDCG@10" in cli("runs", "show", 1).out
    assert cli("runs", "delete", "exact", "--yes").status == 0
    assert json.loads(cli("runs", "--json").out) == []


def test_the_experiment_runs_every_ranker_and_imports_once(cli, demo_library, topics, tmp_path):
    corpus = tmp_path / "corpus.jsonl"
    corpus.write_text("".join(demo.CORPUS.read_text().splitlines(keepends=True)[:60]))
    arguments = "experiment", corpus, topics, demo.QRELS, "--json", "--runs-to", tmp_path / "out"
    table = json.loads(cli(*arguments).out)
    assert [row["run"] for row in table] == list(RANKERS)
    assert {path.stem for path in (tmp_path / "out").iterdir()} == set(RANKERS)
    assert json.loads(cli(*arguments).out) == table
    corpus.write_text('{"id": "t001", "text": "another corpus under the same name"}\n')
    assert cli(*arguments).status == 0
    assert [info.size for info in demo_library.collections()][1:] == [60, 1]
