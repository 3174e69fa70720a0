import sys
from importlib.util import find_spec
from itertools import islice

import pytest

from retrievegpt.data import demo
from retrievegpt.engine import Training

needs_extra = pytest.mark.skipif(not find_spec("torch"), reason="`make test-train` runs this")
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


@pytest.fixture
def small(library):
    return library.import_messages("small", islice(demo.messages(), 400))


def test_without_the_extra_it_says_what_to_install(small, cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.delitem(sys.modules, "retrievegpt.engine.hdct.fine_tuning", raising=False)
    status, _, error = cli("train", "-c", "small", "--fine-tune")
    assert status == 1
    assert '".[train]"' in error


@needs_extra
def test_fine_tuning_by_name_learns_and_serves(small, cli):
    status, printed, error = cli("train", "-c", "small", "--fine-tune", "--epochs", 4)
    assert status == 0, error
    assert f"{ENCODER} fine-tuned on thread openings" in printed
    model = small.state.indexes.weighted.model
    assert model.held_out_loss < model.constant_loss
    assert small.rank("howrah", "hdct").ids


@needs_extra
def test_fine_tuning_from_a_folder_resumes_after_an_interruption(small, tmp_path):
    import transformers

    sizes = {"hidden_size": 16, "num_attention_heads": 2, "intermediate_size": 16}
    tiny = transformers.BertModel(transformers.BertConfig(num_hidden_layers=1, **sizes))
    tiny.save_pretrained(tmp_path / "tiny")
    transformers.AutoTokenizer.from_pretrained(ENCODER).save_pretrained(tmp_path / "tiny")
    training, steps = Training(fine_tune=str(tmp_path / "tiny"), epochs=2), []

    def watch(stage, done, total):
        if stage == "Fine-tuning":
            steps.append(done)
            if len(steps) == 4:
                raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        small.train(training, watch)
    small.train(training, watch)
    assert steps[:6] == [0, 1, 2, 3, 3, 4]
    assert len(list(small.store.folder.glob("models/*/*"))) == 1


@needs_extra
def test_an_encoder_that_is_not_there_is_named(small, cli, tmp_path):
    status, _, error = cli("train", "--fine-tune", "--encoder", tmp_path)
    assert status == 1
    assert f"Cannot load the encoder {tmp_path}" in error
