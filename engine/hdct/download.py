"""Fetching a model's file from the Hugging Face hub, with progress."""

import io
import logging
import threading
from pathlib import Path
from typing import Any

from huggingface_hub import constants, get_hf_file_metadata, hf_hub_download, hf_hub_url
from huggingface_hub.utils import httpx  # type: ignore[attr-defined]  # exported lazily
from tqdm import tqdm

from retrievegpt.engine.progress import Progress

_CONNECT_SECONDS = 10


def download_file(model: str, name: str, progress: Progress) -> Path:
    class Bar(tqdm):  # type: ignore[misc]
        def __init__(self, **options: Any) -> None:
            super().__init__(**{**options, "file": io.StringIO(), "disable": False})

        def update(self, n: float = 1) -> None:
            super().update(n)
            progress("Downloading the encoder", int(self.n), self.total)

    # tqdm's own lock starts a helper process, which fails once Textual has taken over stderr.
    Bar.set_lock(threading.RLock())
    constants.HF_HUB_DISABLE_TELEMETRY = True
    logging.getLogger("huggingface_hub").setLevel(logging.CRITICAL)
    progress("Downloading the encoder", 0, None)
    try:
        # One try first: with no network, the download itself retries for half a minute.
        get_hf_file_metadata(hf_hub_url(model, name), token=False, timeout=_CONNECT_SECONDS)
        return Path(hf_hub_download(model, name, tqdm_class=Bar, token=False))
    except httpx.HTTPError as error:
        raise ConnectionError(str(error)) from error
