"""Fitting HDCT's linear layer over the frozen encoder by ridge regression."""

import json
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from retrievegpt.engine.arrays import Array, unit_rows
from retrievegpt.engine.hdct.encoder import WIDTH, Encoder
from retrievegpt.engine.hdct.labels import Example, Labeller
from retrievegpt.engine.hdct.model import HdctModel
from retrievegpt.engine.hdct.passages import Splitter
from retrievegpt.engine.progress import Progress

GENERAL_LAYER = files("retrievegpt.engine.hdct") / "general_layer.json"
_WORDS = 100_000
"""Enough for 385 weights: more words no longer lower the held-out loss."""
_HELD_OUT_EVERY = 10
_FOLDS = 4
_PULL = 10.0
_STIFFNESS = (1e2, 1e3, 1e4, 1e5)


class Fit(NamedTuple):
    layer: list[float]
    mean_label: float
    held_out_loss: float | None = None
    constant_loss: float | None = None


@cache
def general_layer() -> Array:
    """A layer fitted on public collections, for those that have few labels or none."""
    return np.array(json.loads(GENERAL_LAYER.read_text()))


def sample(
    labeller: Labeller, splitter: Splitter, words: int = _WORDS
) -> tuple[list[Example], list[Example]]:
    """A repeatable draw of labelled passages, split by message into training and held-out."""
    positions = np.random.default_rng(0).permutation(labeller.labelled()).tolist()
    parts: tuple[list[Example], list[Example]] = ([], [])
    for start in range(0, len(positions), 100):
        for example in labeller.examples(positions[start : start + 100], splitter):
            if words > 0 and example.teaches.any():
                parts[example.passage.text % _HELD_OUT_EVERY == 1].append(example)
                words -= len(example.labels)
        if words <= 0:
            break
    return parts


def fit_layer(
    encoder: Encoder,
    training: Sequence[Example],
    held_out: Sequence[Example],
    prior: Array,
    progress: Progress,
) -> Fit:
    """The least-squares layer, drawn towards the prior so that a few labels cannot mislead it."""
    examples = [*training, *held_out]
    rows: list[Array] = [np.empty(0)] * len(examples)
    for done, (index, states) in enumerate(encoder.states([e.passage for e in examples]), 1):
        passage, labels, _ = example = examples[index]
        columns = (states[passage.firsts], np.ones(len(labels)), labels)
        rows[index] = np.column_stack(columns).astype(np.float32)[example.teaches]
        progress("Fitting HDCT", done, len(examples))
    folds = [_moments(rows[fold : len(training) : _FOLDS]) for fold in range(_FOLDS)]
    seen, unseen = np.sum(folds, axis=0), _moments(rows[len(training) :])
    stiffness = min(
        _STIFFNESS, key=lambda s: sum(_loss(fold, _solve(seen - fold, prior, s)) for fold in folds)
    )
    layer = _solve(seen + unseen, prior, stiffness).round(6).tolist()
    mean = float(seen[-2, -1] / seen[-2, -2]) if training else HdctModel.mean_label
    if not (training and held_out):
        return Fit(layer, mean)
    rivals = (_solve(seen, prior, stiffness), np.append(np.zeros(WIDTH), mean))
    return Fit(layer, mean, *(_loss(unseen, rival) for rival in rivals))


def _moments(rows: Sequence[Array]) -> Array:
    """The sums of products of the vector, a constant 1 and the label."""
    stacked = np.concatenate([np.empty((0, WIDTH + 2), dtype=np.float32), *rows])
    moments: Array = (stacked.T @ stacked).astype(np.float64)
    return moments


def _solve(moments: Array, prior: Array, stiffness: float) -> Array:
    """The stiffer, the more the labels may only rescale the prior, as noisy ones should."""
    direction = unit_rows(np.append(prior[:-1], 0))
    sideways = np.diag(np.append(np.ones(WIDTH), 0)) - np.outer(direction, direction)
    gram = moments[:-1, :-1] + _PULL * np.eye(WIDTH + 1) + stiffness * sideways
    return np.linalg.solve(gram, moments[:-1, -1] + _PULL * prior)


def _loss(moments: Array, layer: Array) -> float:
    error = np.append(layer, -1)
    return float(error @ moments @ error / max(moments[-2, -2], 1))
