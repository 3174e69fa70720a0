import numpy as np
import pytest

from retrievegpt.data import demo
from retrievegpt.data.readers.trec import read_qrels, read_topics
from retrievegpt.data.records import Message
from retrievegpt.engine import Library
from retrievegpt.engine.collection import RANKERS
from retrievegpt.engine.gpt import Verdict
from retrievegpt.engine.ranking.pool import WHOLE_THREAD
from retrievegpt.engine.refit import forget_refit, refit_chain
from retrievegpt.engine.sessions import load_search, save_search
from retrievegpt.engine.workbench.measures import Ranked, evaluate_ranked

QUERY = demo.EXAMPLE_QUERIES[0]
ODD = [
    "",
    "?!",
    "🙂",
    "[/b]",
    "\x1b[2J\x07",
    "\x00",
    "\udcff tren",
    "'; drop table x",
    "tren " * 2000,
]
ENGLISH = [
    Message("t1", "Which dentist do you recommend near the station?", "t1", author="A"),
    Message("t1-1", "Try Dr Sen at the Apollo clinic, opposite the market.", "t1", author="B"),
    Message("t1-2", "Thanks a lot!", "t1", author="A"),
    Message("t2", "Where can I buy fresh fish?", "t2", author="C"),
    Message("t2-1", "Go to the Ramnagar market early in the morning.", "t2", author="B"),
]


@pytest.fixture
def collection(demo_library):
    return demo_library.collection("demo")


def test_the_demo_is_as_large_as_promised_and_its_qrels_match():
    messages, qrels = list(demo.messages()), read_qrels(demo.QRELS)
    assert len(messages) >= 1000 and len({message.thread for message in messages}) >= 120
    assert list(qrels) == list(read_topics(demo.TOPICS)) and len(qrels) == 30
    assert {name for grades in qrels.values() for name in grades} <= {m.id for m in messages}


def test_the_chain_finds_answers_that_bm25_misses(collection):
    topics, qrels = read_topics(demo.TOPICS), read_qrels(demo.QRELS)

    def mean_precision(ranker):
        ranked = {t: Ranked(collection.rank(q, ranker, 1000).ids) for t, q in topics.items()}
        return evaluate_ranked(qrels, ranked).overall["map"]

    assert mean_precision("chain") > 2 * mean_precision("bm25")


def test_an_english_answer_is_found_by_meaning_alone(library):
    assert library.import_messages("c", ENGLISH).rank("toothache", "chain").ids[0] == "t1-1"


@pytest.mark.parametrize(
    ("query", "answer"),
    [
        ("pune theke goa bus", "out-1"),
        ("goa theke pune bus", "back-1"),
        ("bus from goa to pune", "back-1"),
    ],
)
def test_a_journey_is_told_from_its_return(library, query, answer):
    messages = [
        Message(name + suffix, text, name)
        for name, question in (
            ("out", "Pune theke Goa bus ache?"),
            ("back", "Goa theke Pune bus ache?"),
        )
        for suffix, text in (("", question), ("-1", "ha, roj rat 9 tay"))
    ]
    assert library.import_messages("c", messages).rank(query, "chain").ids[0] == answer


def test_a_search_shows_whole_threads_and_explains_its_scores(collection):
    result = collection.search(QUERY)
    scores = result.scores
    for rows in result.threads:
        assert scores.depths[rows].tolist() == list(range(scores.thread_sizes[rows[0]]))
    for stage in ("bm25", "hdct"):
        for row in result.panes[stage]:
            shares = getattr(result.explanations[scores.positions[row]], stage)
            assert sum(shares.values()) == pytest.approx(getattr(scores, stage)[row], rel=1e-4)
    assert "train" in result.spellings["tren"]
    assert np.isnan(scores.gpt).all() and scores.judge == "local"


def test_the_screen_and_rank_agree(collection):
    listed = collection.search(QUERY).to_json()
    for pane, ranker in (("bm25", "bm25"), ("hdct", "hdct"), ("answers", "chain")):
        found = collection.rank(QUERY, ranker, 50)
        assert [entry["id"] for entry in listed[pane]] == found.ids
        assert [entry["score"] for entry in listed[pane]] == found.scores


def test_the_screen_leaves_out_a_lone_words_long_shots(collection):
    result = collection.search("daktar")
    assert "doctor" in result.spellings["daktar"] and "dorkar" not in result.spellings["daktar"]
    shown = [result.message(row).id for row in result.panes["bm25"]]
    assert shown == collection.rank("daktar").ids[: len(shown)]


def test_it_says_when_nothing_is_likely(collection):
    assert collection.search("dentist").has_likely_answer
    assert not collection.search("quantum chromodynamics").has_likely_answer


def test_gpt_moves_the_chain_and_a_missing_score_is_not_a_zero(collection):
    result = collection.search(QUERY)
    row, other = result.panes["answers"][0], result.threads[-1]
    position = int(result.scores.positions[row])
    low, failed, high = (
        result.with_verdicts([Verdict(position, score, failure, 1)], {}).scores
        for score, failure in ((0.0, None), (None, "refused"), (1.0, None))
    )
    assert low.chain[row] < 0.2 < failed.chain[row] == result.scores.chain[row] < high.chain[row]
    np.testing.assert_array_equal(low.chain[other], result.scores.chain[other])
    assert high.paper[row] == 1.0 and np.isnan(high.paper[other]).all()
    assert failed.judge == "local" and failed.failures == {position: "refused"}


def test_without_threads_the_papers_rule_reads_the_file_in_order(library):
    texts = ["filter design", "filter noise", "unrelated", "filter theory"]
    collection = library.import_messages("c", [Message(t.replace(" ", ""), t) for t in texts])
    verdicts = [Verdict(p, score, None, 1) for p, score in ((0, 0.9), (1, 0.4), (3, 0.4))]
    scores = collection.score("filter").with_verdicts(verdicts)
    assert [scores.paper[scores.row_of[position]] for position in (0, 1, 3)] == [0.9, 0.6, 0.4]


@pytest.mark.parametrize("text", ODD, ids=range(len(ODD)))
def test_no_query_breaks_any_ranker(collection, text):
    for ranker in RANKERS:
        found = collection.rank(text, ranker)
        assert np.isfinite(found.scores).all() and len(found.ids) == len(set(found.ids))
    assert collection.search(text).to_json()["query"] == text


@pytest.mark.parametrize("texts", [[], [""], ["🙂", "?!"], ["tren"]])
def test_collections_with_next_to_nothing_in_them(library, texts):
    collection = library.import_messages("c", [Message(str(i), t) for i, t in enumerate(texts)])
    for ranker in RANKERS[1:]:
        assert set(collection.rank("tren", ranker).ids) <= set(map(str, range(len(texts))))
    assert len(collection.search("tren").panes["bm25"]) == texts.count("tren")


def test_a_huge_thread_is_read_around_its_candidates(library, no_encoder):
    texts = ["needle" if index == 4000 else "hay" for index in range(5000)]
    result = library.import_messages(
        "c", [Message(str(i), text, "0") for i, text in enumerate(texts)]
    ).search("needle")
    assert {0, 4000, 4001} <= set(result.scores.depths.tolist())
    assert len(result.scores) < WHOLE_THREAD and set(result.scores.thread_sizes) == {5000}


def test_a_stored_search_shows_the_same_after_the_collection_grows(collection, home, request):
    result = collection.search(QUERY)
    seen, explained = result.to_json(), dict(result.explanations)
    stored = save_search(collection.store, collection.id, result)
    Library(home).import_messages("demo", [Message("new", QUERY, "t032")])
    assert collection.search(QUERY).to_json() != seen
    request.getfixturevalue("no_encoder")
    again = load_search(Library(home).store, stored.id)
    assert (again.to_json(), again.explanations) == (seen, explained)
    assert (again.settings, again.spellings) == (result.settings, result.spellings)


def test_a_refit_learns_what_the_user_calls_relevant(collection):
    topics, before = read_topics(demo.TOPICS), collection.rank(QUERY, "chain")
    qrels = {t: dict.fromkeys(collection.rank(q, k=3).ids, 1) for t, q in topics.items()}
    refit = refit_chain(collection, topics, qrels)
    assert refit.kept and refit.refitted.map > refit.built_in.map
    assert collection.rank(QUERY, "chain") != before and "refit" in collection.settings()["chain"]
    forget_refit(collection)
    assert collection.rank(QUERY, "chain") == before
