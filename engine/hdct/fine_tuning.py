"""Training the whole encoder, as the HDCT paper does. Needs the `train` extra."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from retrievegpt.data.errors import EncoderError, InputError
from retrievegpt.engine.arrays import Array
from retrievegpt.engine.hdct import ridge
from retrievegpt.engine.hdct.labels import Example, Labeller
from retrievegpt.engine.hdct.passages import Passage, Splitter, batches, padded
from retrievegpt.engine.index import folders
from retrievegpt.engine.progress import Progress

try:
    import torch
    import transformers
except ImportError as error:
    raise InputError(
        '--fine-tune needs PyTorch and Transformers. In the checkout, run: pip install ".[train]"'
    ) from error

_WORDS = 5_000_000
"""The most that are trained on, which bounds the memory that the examples take."""
_BATCH_TOKENS = 1024
_LEARNING_RATE = 5e-5
_WARM_UP = 0.1
_CHECKPOINT_STEPS = 200


class TunedEncoder:
    """A BERT-family model with one output for each token."""

    def __init__(self, source: str | Path) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(source)
            self.model = transformers.AutoModelForTokenClassification.from_pretrained(
                source, num_labels=1, ignore_mismatched_sizes=True
            )
        except (OSError, ValueError) as error:
            reason = str(error).partition("\n")[0]
            raise EncoderError(f"Cannot load the encoder {source}: {reason}") from error
        self.device = torch.accelerator.current_accelerator(check_available=True) or "cpu"
        self.model.to(self.device)
        # A multilingual model knows whole Bengali words; an English one at most single letters.
        pieces = self.tokenizer.tokenize("এবং")
        reads_bengali = len(pieces) == 1 and pieces != [self.tokenizer.unk_token]
        self.splitter = Splitter(self.tokenizer.backend_tokenizer, romanized=not reads_bengali)

    def outputs(self, passages: Sequence[Passage]) -> list[Any]:
        """Each passage's tensor of word scores, read at their first subwords."""
        tokens, mask = (torch.from_numpy(array).to(self.device) for array in padded(passages))
        scores = self.model(input_ids=tokens, attention_mask=mask).logits[..., 0]
        return [row[passage.firsts] for row, passage in zip(scores, passages, strict=True)]

    def predict(self, passages: Sequence[Passage]) -> list[Array]:
        found: list[Array] = [np.empty(0)] * len(passages)
        self.model.eval()
        with torch.inference_mode():
            for group in batches(passages, _BATCH_TOKENS):
                for index, scores in zip(
                    group, self.outputs([passages[i] for i in group]), strict=True
                ):
                    found[index] = scores.float().cpu().numpy()
        return found


def fine_tune(
    source: str, folder: Path, labeller: Labeller, epochs: int, progress: Progress
) -> ridge.Fit:
    """Train and save the encoder in the folder."""
    torch.manual_seed(0)
    encoder = TunedEncoder(source)
    training, held_out = ridge.sample(labeller, encoder.splitter, _WORDS)
    if not training:
        raise InputError("The labelled messages hold no words to fine-tune on.")
    groups, random = batches([e.passage for e in training], _BATCH_TOKENS), np.random.default_rng(0)
    steps = [groups[index] for _ in range(epochs) for index in random.permutation(len(groups))]
    checkpoint = folder.with_name(f"{folder.name}-checkpoint")
    _train(encoder, [[training[index] for index in step] for step in steps], checkpoint, progress)
    with folders.replacing(folder) as draft:
        encoder.model.save_pretrained(draft)
        encoder.tokenizer.save_pretrained(draft)
        for path in draft.iterdir():
            path.chmod(0o600)
    mean = float(_labels(training).mean())
    if not held_out:
        return ridge.Fit([], mean)
    scores = encoder.predict([example.passage for example in held_out])
    predicted = np.concatenate([s[e.teaches] for s, e in zip(scores, held_out, strict=True)])
    errors = (guess - _labels(held_out) for guess in (predicted, mean))
    return ridge.Fit([], mean, *(float(np.mean(error**2)) for error in errors))


def _train(
    encoder: TunedEncoder, steps: Sequence[Sequence[Example]], checkpoint: Path, progress: Progress
) -> None:
    model, done = encoder.model, 0
    optimiser = torch.optim.AdamW(model.parameters(), _LEARNING_RATE)
    if checkpoint.is_dir():
        saved = torch.load(checkpoint / "state.pt", map_location="cpu", weights_only=True)
        model.load_state_dict(saved["model"])
        optimiser.load_state_dict(saved["optimiser"])
        done = saved["done"]

    def save() -> None:
        state = {"model": model.state_dict(), "optimiser": optimiser.state_dict(), "done": done}
        with folders.replacing(checkpoint) as draft, folders.create(draft / "state.pt") as file:
            torch.save(state, file)

    model.train()
    try:
        for examples in steps[done:]:
            progress("Fine-tuning", done, len(steps))
            share = (done + 0.5) / len(steps)
            optimiser.param_groups[0]["lr"] = _LEARNING_RATE * min(share / _WARM_UP, 1 - share)
            scores = encoder.outputs([example.passage for example in examples])
            predicted = torch.cat([s[e.teaches] for s, e in zip(scores, examples, strict=True)])
            labels = torch.from_numpy(_labels(examples)).to(predicted)
            optimiser.zero_grad()
            torch.nn.functional.mse_loss(predicted, labels).backward()
            optimiser.step()
            done += 1
            if done % _CHECKPOINT_STEPS == 0:
                save()
    except KeyboardInterrupt:
        save()
        raise


def _labels(examples: Sequence[Example]) -> Array:
    return np.concatenate([example.labels[example.teaches] for example in examples])
