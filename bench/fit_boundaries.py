"""Fit the model that finds where conversations begin in a stream, and cross-validate it.

    python -m bench.fit_boundaries DATA

The streams are the forum's and the demo's threads, shuffled and laid end to end. Every forum thread
has eleven messages, so they are cut to random lengths: the model must not learn to count.
"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np

from retrievegpt.data.readers import read_messages
from retrievegpt.engine import Library
from retrievegpt.engine.arrays import ranges
from retrievegpt.engine.index.boundaries import boundary_features, find_links
from retrievegpt.engine.index.inference import BOUNDARY_MODEL
from retrievegpt.engine.scorer import Scorer, joined, logistic_loss

SHUFFLES = {"forum": 4, "demo": 12}
random = np.random.default_rng(0)


def stream_of(index, threads, cut):
    conversations, threads = index.conversations, random.permutation(threads)
    sizes = conversations.sizes[threads]
    if cut:
        sizes = np.minimum(sizes, random.integers(2, 16, len(threads)))
    starts = conversations.starts[threads]
    stream = conversations.order[ranges(starts, starts + sizes)]
    links = find_links(index.postings, stream)
    features = boundary_features(links, index.traits, index.postings, stream)
    return features, conversations.depths[stream] == 0


def fit(indexes, chosen):
    streams = [
        stream_of(index, np.arange(len(index.conversations.sizes))[chosen], cut=True)
        for name, index in indexes.items()
        for _ in range(SHUFFLES[name])
    ]
    features = joined([features for features, _ in streams])
    opens = np.concatenate([opens for _, opens in streams])
    return Scorer.untrained(features).fitted(features, logistic_loss(opens), penalty=30)


def main(data):
    with tempfile.TemporaryDirectory() as folder:
        library = Library(folder)
        library.import_messages("forum", read_messages([data / "forum/corpus.jsonl"]))
        indexes = {name: library.collection(name).lexical for name in SHUFFLES}
        halves = [fit(indexes, slice(half, None, 2)) for half in (1, 0)]
        for name, index in indexes.items():
            both = called = real = 0
            for half, model in enumerate(halves):
                threads = np.arange(half, len(index.conversations.sizes), 2)
                features, opens = stream_of(index, threads, cut=False)
                guessed = model.log_odds(features) > 0
                both += (guessed & opens).sum()
                called, real = called + guessed.sum(), real + opens.sum()
            print(
                f"{name}: F1 of the openings of held-out threads {2 * both / (called + real):.2f}"
            )
        model = fit(indexes, slice(None))
    Path(str(BOUNDARY_MODEL)).write_text(json.dumps(model.to_json(), indent=1) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
