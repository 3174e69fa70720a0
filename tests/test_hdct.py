import io
import json

import numpy as np
import pytest

from retrievegpt.data import demo
from retrievegpt.data.errors import EncoderError, InputError
from retrievegpt.data.readers.trec import read_qrels, read_topics
from retrievegpt.data.records import Message
from retrievegpt.engine import Library, Training
from retrievegpt.engine.hdct import weighted
from retrievegpt.engine.hdct.anserini import write_vectors
from retrievegpt.engine.hdct.encoder import load_encoder
from retrievegpt.engine.hdct.labels import Labeller
from retrievegpt.engine.hdct.model import HdctModel, document_weights
from retrievegpt.engine.hdct.passages import MAX_TOKENS, Passage
from retrievegpt.engine.text.words import words

QUERY = "howrah tren"


def passage(text, number, held):
    return Passage(text, number, None, held.split(), None, None)


@pytest.mark.parametrize(
    ("aggregation", "scale", "expected"),
    [
        ("sum", 100, {(0, 0): 80 + 50 + 30, (2, 0): 10, (1, 1): 100}),
        ("decay", 100, {(0, 0): 80 + 25 + 10, (2, 0): 5, (1, 1): 100}),
        ("sum", 10, {(0, 0): 8 + 5 + 3, (2, 0): 1, (1, 1): 10}),
    ],
)
def test_hdcts_arithmetic(aggregation, scale, expected):
    passages = [
        passage(0, 1, "a b a"),
        passage(0, 2, "a c"),
        passage(0, 3, "a"),
        passage(1, 1, "b"),
    ]
    scores = [np.array(y) for y in ([0.04, -0.3, 0.64], [0.25, 0.01], [0.09], [1.0])]
    terms, documents, weights = document_weights(
        passages, scores, {"a": 0, "b": 1, "c": 2}, aggregation, scale
    )
    assert dict(zip(zip(terms, documents, strict=True), weights, strict=True)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "",
        "🙂 !!",
        "ট্রেন kobe [SEP] charbe?",
        "hyderabad theke howrah, " * 400,
        "x" * 5000,
        "a-" * 900,
    ],
    ids=lambda text: text[:12],
)
def test_passages_fit_the_encoder_and_hold_every_word_once(text):
    passages = load_encoder().splitter.split([text])
    assert [word for each in passages for word in each.words] == words(text)
    assert [each.number for each in passages] == list(range(1, len(passages) + 1))
    for each in passages:
        assert len(each.tokens) <= MAX_TOKENS + 2
        assert ((each.firsts > 0) & (each.firsts < len(each.tokens) - 1)).all()


def test_a_word_is_read_at_its_first_subword_and_bengali_is_romanized():
    splitter = load_encoder().splitter
    mixed, first, roman = splitter.split(["কাল, falaknuma train", "falaknuma", "kal train"])
    assert mixed.tokens[mixed.firsts].tolist() == [
        roman.tokens[1],
        first.tokens[1],
        roman.tokens[-2],
    ]


def labels_of(collection, model, position):
    labeller = Labeller(collection.store, collection.id, collection.lexical, model)
    (example,) = labeller.examples([position], load_encoder().splitter)
    return dict(zip(example.passage.words, example.labels, strict=True))


def test_labels_are_the_share_of_references_that_hold_the_word(library):
    collection = library.import_messages(
        "c",
        [Message("t", "any ideas", "t", "cheap trains"), Message("r", "cheap train ideas", "t")],
    )
    assert labels_of(collection, HdctModel("content", ""), 1) == {
        "cheap": 1,
        "train": 1,
        "ideas": 0,
    }
    model = HdctModel(
        "relevance", "", queries=["cheap bus", "cheap train"], judged=[(1, 0), (1, 1)]
    )
    assert labels_of(collection, model, 1) == {"cheap": 1, "train": 0.5, "ideas": 0}


def test_the_fitted_layer_beats_a_constant_and_prefers_what_a_message_is_about(demo_library):
    collection = demo_library.collection("demo")
    model = collection.state.indexes.weighted.model
    assert model.held_out_loss < model.constant_loss
    result = collection.search("dentist")
    weights = result.explanations[result.scores.positions[result.panes["hdct"][0]]].weights
    assert weights["dentist"] > np.median(list(weights.values()))


def test_a_collection_without_labels_gets_the_general_layer_and_says_so(library):
    texts = ["digital storage of data", "microwave filter design", "transistor amplifier noise"]
    collection = library.import_messages("c", [Message(t[:5], t) for t in texts])
    assert collection.rank("filter", "hdct").ids == ["micro"]
    assert "public collections" in collection.settings()["hdct"]
    with pytest.raises(InputError, match="--labels prf"):
        collection.train(Training("content"))


@pytest.mark.parametrize("labels", ["relevance", "prf"])
def test_an_interrupted_training_resumes_while_the_old_weights_serve(
    demo_library, labels, monkeypatch
):
    monkeypatch.setattr(weighted, "_CHUNK_WORDS", 3000)
    collection = demo_library.collection("demo")
    before = collection.rank(QUERY, "hdct")
    training = Training(labels, read_topics(demo.TOPICS), read_qrels(demo.QRELS), "decay")

    def stop(stage, done, total):
        if stage == "Weighting messages" and done > 400:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        collection.train(training, stop)
    assert Library(collection.store.folder).collection("demo").rank(QUERY, "hdct") == before
    encoded = count_encoded(monkeypatch)
    collection.train(training)
    assert 0 < sum(encoded) < collection.info.size - 400
    assert collection.rank(QUERY, "hdct") != before
    assert "30 queries" in collection.settings()["hdct"]


def count_encoded(monkeypatch):
    encoder, counts = load_encoder(), []
    states = encoder.states
    monkeypatch.setattr(encoder, "states", lambda found: counts.append(len(found)) or states(found))
    return counts


def test_only_new_messages_are_encoded(demo_library, monkeypatch):
    encoded = count_encoded(monkeypatch)
    new = Message("new", "zanzibar jawar jahaj", "t001")
    collection = demo_library.import_messages("demo", [*demo.messages(), new])
    assert collection.rank("zanzibar", "hdct").ids[0] == "new"
    assert encoded == [1]


def test_without_the_encoder_bm25_works_and_hdct_says_why(library, no_encoder):
    collection = library.collection("demo")
    result = collection.search(QUERY)
    assert len(result.panes["bm25"]) and len(result.panes["answers"])
    assert not len(result.panes["hdct"])
    assert "RETRIEVEGPT_ENCODER" in result.settings["hdct_missing"]
    with pytest.raises(EncoderError, match="no HDCT weights"):
        collection.rank(QUERY, "hdct")


def test_weights_export_as_a_json_vector_collection(demo_library):
    collection, file = demo_library.collection("demo"), io.StringIO()
    write_vectors(collection.state.indexes, file)
    records = {r["id"]: r["vector"] for r in map(json.loads, file.getvalue().splitlines())}
    assert len(records) == collection.info.size
    result = collection.search(QUERY)
    position = result.scores.positions[result.panes["hdct"][0]]
    assert records[result.messages[position].id] == result.explanations[position].weights
