import unicodedata

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from retrievegpt.engine.text.query import QueryWord, is_code_mixed, parse_query
from retrievegpt.engine.text.romanize import romanize
from retrievegpt.engine.text.stems import stem
from retrievegpt.engine.text.words import MAX_WORD_LENGTH, word_spans, words

seeded = settings(derandomize=True, max_examples=300, deadline=None)
texts = st.one_of(
    st.text(),
    st.text("aeiKZ0169 '’.,:-_\t\n\x01\x02\x1c"),
    st.text("aK6 '’.,:\u00a0éßİﬁ…½ﷺ你😀\u200c\u200d\ufe0f\u0301কতযরঅািেো্\u09bc\u09dfঁ৩"),
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Hyderabad-er TRAIN, kobe?", "hyderabad er train kobe"),
        ("don't don’t 'quoted' Rahul's", "dont dont quoted rahuls"),
        ("3:55pm 12704e 2BHK Rs500 3.5", "3:55 pm 12704 e 2 bhk rs 500 3.5"),
        ("1,20,000 12703,12704 1,2", "120000 12703 12704 1 2"),
        ("+91-98300-12345", "91 98300 12345"),
        ("p53 ki6u 6ilo 6am", "p53 ki6u 6ilo 6 am"),
        ("Café ＴＲＡＩＮ 𝐁𝐨𝐥𝐝 Straße", "cafe train bold strasse"),
        ("ট্রেন ৩:৫৫ ১২৭০৪।ভালো", "ট্রেন 3:55 12704 ভালো"),
        ("valo😀thik…na snake_case", "valo thik na snake case"),
        ("नमस्ते 你好", "नमस्ते 你 好"),
    ],
)
def test_words(text, expected):
    assert words(text) == expected.split()


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("ভাল\u09cb", "ভাল\u09c7\u09be"),
        ("বা\u09dcি", "বা\u09a1\u09bcি"),
        ("র\u200d্যাব", "র্যাব"),
        ("হঠাত্\u200d", "হঠাৎ"),
        ("অামি", "আমি"),
        ("tr\u00adain", "train"),
    ],
)
def test_forms_that_look_alike_are_one_word(one, other):
    assert words(one) == words(other)
    assert len(words(one)) == 1


def test_a_huge_token_is_cut_short():
    assert words("x" * 500_000) == ["x" * MAX_WORD_LENGTH]
    assert words("ক" * 500_000) == ["ক" * MAX_WORD_LENGTH]


@seeded
@given(texts)
def test_no_word_spans_white_space(text):
    found = words(text)
    assert found == [word for chunk in text.split() for word in words(chunk)]
    assert all(word.split() == [word] for word in found)


@seeded
@given(texts)
def test_spans_are_the_words_in_order(text):
    spans = word_spans(text)
    assert [word for _, _, word in spans] == words(text)
    edges = [0, *(edge for start, end, _ in spans for edge in (start, end)), len(text)]
    assert edges == sorted(edges)


def test_spans_point_into_the_original_text():
    text = "😀 İstanbul’s ট্রেন, ৩:৫৫"
    assert [text[start:end] for start, end, _ in word_spans(text)] == ["İstanbul’s", "ট্রেন", "৩:৫৫"]


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_romanize_writes_what_people_type(form):
    text = unicodedata.normalize(form, "হাওড়া থেকে ট্রেন কবে? আপনার জন্য ভালো ব্যবহার, Howrah ১২৭০৪")
    assert romanize(text) == "haora theke tren kobe? apnar jonno bhalo bebohar, Howrah 12704"


@seeded
@given(texts)
def test_romanize_keeps_the_chunks_and_all_other_text(text):
    before, after = text.split(), romanize(text).split()
    assert len(before) == len(after)
    for chunk, romanized in zip(before, after, strict=True):
        assert chunk == romanized or any("\u0980" <= char <= "\u09ff" for char in chunk)


def test_inflections_share_a_stem():
    assert stem("booking") == stem("books") != stem("boot")


def test_a_chatty_question_is_searched_by_what_it_is_about():
    parsed = parse_query("Keu ki janen, howrah theke the train kobe? train!", code_mixed=True)
    weights = {word: weight for word, weight, _ in parsed}
    assert list(weights) == ["janen", "howrah", "train"]
    assert weights["janen"] < weights["howrah"] == weights["train"] / 2


def test_bengali_function_words_are_content_in_an_english_collection():
    assert [each.word for each in parse_query("the tooth ache", False)] == ["tooth", "ache"]
    assert [each.word for each in parse_query("the tooth ache", True)] == ["tooth"]


def test_function_words_are_kept_when_there_is_nothing_else():
    assert [each.word for each in parse_query("ki kore hobe", True)] == ["ki", "kore", "hobe"]
    assert parse_query("?! 😀", True) == []


@pytest.mark.parametrize("query", ['"the valo" tren 12704', "“the valo” tren ১২৭০৪"])
def test_quoted_words_and_numbers_are_exact(query):
    assert parse_query(query, True) == [
        QueryWord("the", 1, True),
        QueryWord("valo", 1, True),
        QueryWord("tren", 1, False),
        QueryWord("12704", 1, True),
    ]


@pytest.mark.parametrize("query", ['"valo tren', '32" valo tv 40" dam'])
def test_stray_marks_quote_nothing(query):
    assert QueryWord("valo", 1, False) in parse_query(query, True)


@pytest.mark.parametrize(
    ("frequencies", "mixed"),
    [
        ({"the": 900, "of": 500, "take": 200, "ache": 90, "kobe": 2}, False),
        ({"the": 90, "theke": 40, "ache": 60}, True),
        ({"the": 90, "থেকে": 40}, True),
        ({"valo": 1}, True),
    ],
)
def test_a_collection_is_code_mixed_unless_it_is_plainly_english(frequencies, mixed):
    vocabulary = {word: term for term, word in enumerate(frequencies)}
    assert is_code_mixed(vocabulary, np.array(list(frequencies.values()))) is mixed
