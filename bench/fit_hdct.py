"""Fit the general HDCT layer that ships with the package, on titles only: no qrels are read.

python -m bench.fit_hdct DATA
"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np

from retrievegpt.data.readers import read_messages
from retrievegpt.engine import Library
from retrievegpt.engine.hdct import ridge
from retrievegpt.engine.hdct.encoder import WIDTH, load_encoder
from retrievegpt.engine.hdct.labels import Example, Labeller
from retrievegpt.engine.hdct.model import HdctModel
from retrievegpt.engine.progress import quiet


def main(data: Path) -> None:
    encoder = load_encoder()
    training: list[Example] = []
    held_out: list[Example] = []
    with tempfile.TemporaryDirectory() as folder:
        library = Library(folder)
        for name in ("forum", "scifact"):
            collection = library.import_messages(
                name, read_messages([data / name / "corpus.jsonl"])
            )
            model = HdctModel("content", "titles")
            labeller = Labeller(library.store, collection.info.id, collection.lexical, model)
            some, others = ridge.sample(labeller, encoder.splitter)
            training += some
            held_out += others
    fit = ridge.fit_layer(encoder, training, held_out, np.zeros(WIDTH + 1), quiet)
    Path(str(ridge.GENERAL_LAYER)).write_text(json.dumps(fit.layer) + "\n")
    print(f"Held-out loss {fit.held_out_loss:.4f}; a constant's is {fit.constant_loss:.4f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
