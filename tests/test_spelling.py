from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from retrievegpt.data.records import Message
from retrievegpt.engine import Library
from retrievegpt.engine.index.lexical import BM25
from retrievegpt.engine.index.postings import build_postings, sum_entries
from retrievegpt.engine.spelling import Speller, build_tables
from retrievegpt.engine.spelling.alignment import SUBSTITUTE, best_alignments
from retrievegpt.engine.text.words import words

seeded = settings(derandomize=True, max_examples=60, deadline=None)

VOCABULARY = words("""
    bhalo valo vlo bhaalo ভালো kalo korechi korsi korci koreci comment cmnt kal khal kaal train
    trainta tren ট্রেন hyderabad hydrabad hyderabade hyderabader flat flatgulo hotel hotels hostel
    doctor daktar facebook ফেসবুক 12704 12703 form from receive book booking good नमस्ते
""")


def speller_for(terms, code_mixed=True):
    """Each term has five messages to itself."""
    documents = np.arange(5 * len(terms))
    entries = sum_entries(documents // 5, documents)
    postings = build_postings([entries], len(terms), len(documents), BM25)
    vocabulary = {word: term for term, word in enumerate(terms)}
    tables = build_tables(terms, postings.document_frequencies)
    return Speller(terms, vocabulary, postings, tables, code_mixed)


@pytest.fixture(scope="module")
def speller():
    return speller_for(VOCABULARY)


def in_a_question(speller, word):
    terms, likelihoods = speller.variants([word, "doctor"])[0]
    return {VOCABULARY[term]: float(p) for term, p in zip(terms, likelihoods, strict=True)}


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("bhalo", "valo vlo bhaalo ভালো"),
        ("ভালো", "bhalo valo vlo"),
        ("bhalooooooo", "bhalo valo"),
        ("korsi", "korci"),
        ("korechi", "koreci korci"),
        ("comment", "cmnt"),
        ("ট্রেন", "train tren"),
        ("train", "ট্রেন tren trainta"),
        ("facebook", "ফেসবুক"),
        ("ডাক্তার", "daktar"),
        ("hyderabad", "hydrabad hyderabade hyderabader"),
        ("hyderabade", "hyderabad hyderabader"),
        ("ট্রেনটা", "train trainta ট্রেন"),
        ("flatgulo", "flat"),
        ("hotel", "hotels"),
    ],
)
def test_spellings_scripts_and_forms_are_found(speller, word, expected):
    assert set(expected.split()) <= set(in_a_question(speller, word))


@pytest.mark.parametrize(
    ("word", "same", "other"),
    [
        ("kal", "kaal", "khal"),
        ("valo", "bhalo", "kalo"),
        ("hotel", "hotels", "hostel"),
        ("hyderabad", "hydrabad", "hyderabader"),
    ],
)
def test_a_respelling_counts_for_more_than_a_near_word(speller, word, same, other):
    found = in_a_question(speller, word)
    assert found[same] > 1.5 * found.get(other, 0)


@pytest.mark.parametrize("word", ["12704", "नमस्ते"])
def test_numbers_and_other_scripts_match_only_themselves(speller, word):
    assert in_a_question(speller, word) == {word: 1}


def test_nonsense_matches_nothing(speller):
    assert not len(speller.variants(["zxqwv"])[0].terms)


def test_an_english_collection_gets_stems_and_typos_but_not_near_words():
    english = speller_for(VOCABULARY, code_mixed=False)
    assert in_a_question(english, "book")["booking"] > 0.8
    assert in_a_question(english, "recieve")["receive"] > 0.5
    assert in_a_question(english, "form").get("from", 0) < 0.25


@seeded
@given(st.lists(st.sampled_from(VOCABULARY) | st.text("abhlov6কালো্ж", max_size=70), max_size=20))
def test_variants_fall_from_the_exact_spelling(speller, typed):
    asked = words(" ".join(typed))
    for word, (terms, likelihoods) in zip(asked, speller.variants(asked), strict=True):
        assert len(set(terms)) == len(terms) == len(likelihoods)
        assert all(p > 0 for p in likelihoods) and (np.diff(likelihoods) <= 0).all()
        certain = [VOCABULARY[term] for term, p in zip(terms, likelihoods, strict=True) if p >= 1]
        assert certain == ([word] if word in VOCABULARY else [])


def test_a_word_is_judged_the_same_in_any_company_and_thread():
    together = speller_for(VOCABULARY).variants(VOCABULARY)
    shared = speller_for(VOCABULARY)
    with ThreadPoolExecutor(4) as pool:
        apart = list(pool.map(lambda word: shared.variants([word, "a"])[0], VOCABULARY))
    for one, other in zip(together, apart, strict=True):
        assert dict(zip(*one, strict=True)) == pytest.approx(
            dict(zip(*other, strict=True)), abs=1e-4
        )


@pytest.mark.parametrize("terms", [[], ["12704"], ["你"], ["a"]])
def test_a_collection_with_nothing_to_respell(terms):
    assert [len(found.terms) for found in speller_for(terms).variants(["valo", "ভালো"])] == [0, 0]


@seeded
@given(st.text("abc", max_size=7), st.lists(st.text("abc", max_size=7), min_size=1, max_size=4))
def test_unit_edit_scores_give_the_levenshtein_distance(word, candidates):
    edits = np.full((1, 3, len(word) + 2, 9, len(candidates)), -1, np.float32)
    for k, candidate in enumerate(candidates):
        for i, j in np.ndindex(len(word), len(candidate)):
            edits[0, SUBSTITUTE, i + 1, j + 1, k] = -(word[i] != candidate[j])
    lengths = np.array([[len(candidate) for candidate in candidates]])
    scores = best_alignments(edits, np.array([len(word)]), lengths)
    assert (-scores[0]).tolist() == [Levenshtein.distance(word, each) for each in candidates]


def test_searching_a_collection(tmp_path):
    texts = ["valo hotel ache", "bhalo hotel ache", "ভালো hotel ache", "kalo gari ache"]
    messages = [Message(str(number), text) for number, text in enumerate(texts)]
    collection = Library(tmp_path).import_messages("group", messages)
    found = collection.rank("bhalo").ids
    assert found[0] == "1" and set(found[:3]) == {"0", "1", "2"}
    assert collection.rank('"bhalo"').ids == collection.rank("bhalo", spelling=False).ids == ["1"]


def test_words_written_apart_or_run_together_find_each_other(tmp_path):
    texts = ["salt lake e bari", "saltlake e dokan", "salt lake jabo", "car ache", "pet kharap"]
    texts += [f"onno kotha {number}" for number in range(20)]
    messages = [Message(str(number), text) for number, text in enumerate(texts)]
    collection = Library(tmp_path).import_messages("group", messages)
    together, apart = collection.rank("saltlake").ids, collection.rank("salt lake").ids
    assert together[0] == "1" and set(together[1:3]) == {"0", "2"}
    assert set(apart[:3]) == {"0", "1", "2"}
    assert collection.rank('"saltlake"').ids == ["1"]
    assert "1" not in collection.rank('"salt lake"').ids
    assert not {"car", "pet"} & set(collection.search("carpet").spellings["carpet"])
