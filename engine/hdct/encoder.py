"""The frozen ONNX encoder: a vector for each token of a passage."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import numpy as np

from retrievegpt.data.errors import EncoderError
from retrievegpt.engine.arrays import Array
from retrievegpt.engine.hdct.passages import Passage, Splitter, batches, padded
from retrievegpt.engine.progress import Progress, quiet

MODEL = "Xenova/all-MiniLM-L6-v2"
WIDTH = 384
_FILES = ("tokenizer.json", "onnx/model_quantized.onnx")
_FOLDER_VARIABLE = "RETRIEVEGPT_ENCODER"


class Encoder:
    def __init__(self, tokenizer: Path, model: Path) -> None:
        # ONNX Runtime reports usage to its makers unless told otherwise before it loads.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime
        from tokenizers import Tokenizer

        options = onnxruntime.SessionOptions()
        # Batches side by side use the cores better than threads within one small batch.
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        try:
            self.splitter = Splitter(Tokenizer.from_file(str(tokenizer)))
            self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        except Exception as error:  # Neither library has an error class of its own.
            raise EncoderError(
                f"The encoder's files in {tokenizer.parent} are damaged. Delete that model's "
                "folder to have them downloaded again."
            ) from error

    def states(self, passages: Sequence[Passage]) -> Iterator[tuple[int, Array]]:
        """Each passage's index and token vectors, in no set order."""
        groups = batches(passages, tokens=1024)
        workers = os.cpu_count() or 1
        with ThreadPoolExecutor(workers) as pool:
            # A few batches at a time bound the memory held, and the wait after Ctrl-C.
            for start in range(0, len(groups), 8 * workers):
                some = groups[start : start + 8 * workers]
                outputs = pool.map(self._run, ([passages[i] for i in group] for group in some))
                for group, output in zip(some, outputs, strict=True):
                    for index, states in zip(group, output, strict=True):
                        yield index, states[: len(passages[index].tokens)]

    def read(self, query: str) -> tuple[Passage, Array]:
        """As much of the query as one passage holds, and its token vectors."""
        passage = self.splitter.split([query])[0]
        return passage, self._run([passage])[0]

    def _run(self, passages: Sequence[Passage]) -> Array:
        tokens, mask = padded(passages)
        feed = {"input_ids": tokens, "attention_mask": mask, "token_type_ids": np.zeros_like(mask)}
        states: Array = self._session.run(None, feed)[0]
        return states


def load_encoder(progress: Progress = quiet, download: bool = True) -> Encoder:
    """The encoder, from the folder the user named, the model cache or, once, the model hub."""
    folder = os.environ.get(_FOLDER_VARIABLE)
    if not folder:
        return _opened(*(_fetch(name, progress, download) for name in _FILES))
    paths = [Path(folder, name) for name in _FILES]
    if missing := [path for path in paths if not path.is_file()]:
        raise EncoderError(f"{missing[0]} is missing. Put it there, or unset {_FOLDER_VARIABLE}.")
    return _opened(*paths)


_opened = cache(Encoder)


def _fetch(name: str, progress: Progress, download: bool) -> Path:
    from huggingface_hub import try_to_load_from_cache

    cached = try_to_load_from_cache(MODEL, name)
    if isinstance(cached, str):
        return Path(cached)
    if not download:
        raise EncoderError(f"{MODEL} is not downloaded. `retrievegpt weigh` fetches it (23 MB).")
    from retrievegpt.engine.hdct.download import download_file

    try:
        return download_file(MODEL, name, progress)
    except OSError as error:
        raise EncoderError(
            f"Could not download the encoder {MODEL} (23 MB) from huggingface.co. Connect to the "
            f"internet and try again, or set {_FOLDER_VARIABLE} to a folder with a copy."
        ) from error
