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
from retrievegpt.engine.hdct.passages import Splitter
from retrievegpt.engine.progress import Progress

GENERAL_LAYER = files("retrievegpt.engine.hdct") / "general_layer.json"
_WORDS = 100_000
"""Enough for 385 weights: more words no longer lower the held-out loss."""
_HELD_OUT_EVERY = 10
_PULL = 300.0
_STIFFNESS = (0, 1e3, 1e4, 1e5)


class Fit(NamedTuple):
    layer: list[float]
    held_out_loss: float | None
    constant_loss: float | None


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
    seen, unseen = _moments(rows[: len(training)]), _moments(rows[len(training) :])
    losses: list[float | None] = [None, None]
    if training and held_out:
        constant = np.append(np.zeros(WIDTH), seen[-2, -1] / seen[-2, -2])
        losses = [_loss(unseen, layer) for layer in (_solve(seen, prior), constant)]
    return Fit(_solve(seen + unseen, prior).round(6).tolist(), *losses)


def _moments(rows: Sequence[Array]) -> Array:
    """The sums of products of the vector, a constant 1 and the label."""
    stacked = np.concatenate([np.empty((0, WIDTH + 2), dtype=np.float32), *rows])
    moments: Array = (stacked.T @ stacked).astype(np.float64)
    return moments


def _solve(moments: Array, prior: Array) -> Array:
    """Noisy labels, such as Bengali gives an English encoder, may only rescale the prior.

    How stiffly the layer is held to that is chosen by generalised cross-validation.
    """
    gram, count = moments[:-1, :-1], moments[-2, -2]
    direction = unit_rows(np.append(prior[:-1], 0))
    sideways = np.diag(np.append(np.ones(WIDTH), 0)) - np.outer(direction, direction)
    layers, errors = [], []
    for stiffness in _STIFFNESS:
        inverse = np.linalg.inv(gram + _PULL * np.eye(WIDTH + 1) + stiffness * sideways)
        layers.append(inverse @ (moments[:-1, -1] + _PULL * prior))
        freedom = np.sum(inverse * gram) / max(count, 1)
        errors.append(_loss(moments, layers[-1]) / (1 - freedom) ** 2)
    best: Array = layers[int(np.argmin(errors))]
    return best


def _loss(moments: Array, layer: Array) -> float:
    error = np.append(layer, -1)
    return float(error @ moments @ error / max(moments[-2, -2], 1))
