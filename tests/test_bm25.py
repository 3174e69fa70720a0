import math

import numpy as np
import pytest
from rank_bm25 import BM25Okapi

from retrievegpt.data.errors import InputError
from retrievegpt.data.records import Message
from retrievegpt.engine.arrays import top
from retrievegpt.engine.index.lexical import BM25
from retrievegpt.engine.index.scoring import Term

WORDS = [f"w{letter}{other}x" for letter in "abcdef" for other in "ghijk"]


class LuceneBm25(BM25Okapi):
    def _calc_idf(self, frequencies):
        for word, count in frequencies.items():
            self.idf[word] = math.log(1 + (self.corpus_size - count + 0.5) / (count + 0.5))


def random_texts(random, count):
    odds = 1 / np.arange(1, len(WORDS) + 1)
    return [random.choice(WORDS, random.integers(0, 15), p=odds / odds.sum()) for _ in range(count)]


def collect(library, texts, name="c"):
    messages = [Message(str(index), text) for index, text in enumerate(texts)]
    return library.import_messages(name, messages)


@pytest.mark.parametrize("seed", range(5))
def test_bm25_agrees_with_rank_bm25_given_the_same_idf(library, seed):
    random = np.random.default_rng(seed)
    texts = random_texts(random, 300)
    collection = collect(library, map(" ".join, texts))
    oracle = LuceneBm25(texts, k1=BM25.k1, b=BM25.b)
    for query in random_texts(random, 10):
        found = collection.rank(" ".join(query), k=1000, spelling=False)
        expected = {str(i): s for i, s in enumerate(oracle.get_scores(query)) if s > 0}
        assert dict(zip(*found, strict=True)) == pytest.approx(expected, rel=1e-5)
        assert found.scores == sorted(found.scores, reverse=True)


@pytest.mark.parametrize("seed", range(5))
def test_an_index_grown_in_steps_is_the_index_built_at_once(library, seed):
    texts = [" ".join(text) for text in random_texts(np.random.default_rng(seed), 90)]
    for stop in (1, 40, 90):
        grown = collect(library, texts[:stop], "grown").lexical
    whole = collect(library, texts, "whole").lexical
    assert grown.words == whole.words
    for ours, theirs in zip(grown.postings, whole.postings, strict=True):
        np.testing.assert_array_equal(ours, theirs)


@pytest.mark.parametrize("seed", range(20))
def test_the_fast_top_k_is_a_full_sort(seed):
    random = np.random.default_rng(seed)
    size, k = random.integers(0, 20_000), random.integers(1, 200)
    scores = (random.integers(0, 50, size) * (random.random(size) < random.random() ** 4)).astype(
        "f4"
    )
    expected = [index for index in np.argsort(-scores, kind="stable")[:k] if scores[index] > 0]
    assert top(scores, k).tolist() == expected


def test_certain_spellings_score_as_one_word(library):
    split = collect(library, ["aa bb x", "bb y", "z", "aa"], "split").lexical
    merged = collect(library, ["aa aa x", "aa y", "z", "aa"], "merged").lexical
    term = Term("aa", 1.0, (split.vocabulary["aa"], split.vocabulary["bb"]), (1.0, 1.0))
    expected = merged.matcher.scores(merged.terms("aa", tolerant=False))
    np.testing.assert_allclose(split.matcher.scores([term]), expected, rtol=1e-6)


def test_a_word_scores_the_same_whatever_was_asked_before(library):
    texts = ["valo daktar", "bhalo doctor ache", "bhalo bhalo gari", "kal asbo"]
    queries = ["bhalo daktar", "bhalo bhalo daktar", "bhalo", '"bhalo" daktar', "bhalo daktar"]
    used = collect(library, texts[:2], "used")
    used.rank(queries[0])
    collect(library, texts, "used")
    for number, query in enumerate(queries):
        fresh = collect(library, texts, f"fresh{number}").rank(query)
        assert used.rank(query).ids == fresh.ids
        assert used.rank(query).scores == pytest.approx(fresh.scores, rel=1e-4)


def test_a_rare_misspelling_is_found_but_never_beats_the_exact_word(library):
    collection = collect(library, ["valo daktar", *["bhalo daktar"] * 20, "kal asbo"])
    assert collection.rank("bhalo").ids == [*map(str, range(1, 21)), "0"]
    assert "0" not in collection.rank("bhalo", spelling=False).ids
    assert "0" not in collection.rank('"bhalo"').ids


@pytest.mark.parametrize("options", [{"k": 0}, {"ranker": "best"}, {"query": "a " * 60_000}])
def test_bad_arguments_are_refused(library, options):
    with pytest.raises(InputError):
        collect(library, ["a"]).rank(**{"query": "a", **options})
