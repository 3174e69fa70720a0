"""The spelling network on PyTorch tensors, for fitting."""

import numpy as np
import torch

from retrievegpt.engine.arrays import Array
from retrievegpt.engine.spelling.alignment import DELETE, INSERT, SUBSTITUTE, alignment_table
from retrievegpt.engine.spelling.letters import ALPHABET
from retrievegpt.engine.spelling.network import EDIT_SIZE, WINDOW, Network, Tensor
from retrievegpt.engine.text.romanize import romanize

_LETTER_SIZE = 16
_STATE_SIZE = 96
_HIDDEN_SIZE = 64
_VECTOR_SIZE = 32
_EDIT_SETS = 2
_PLAIN_FEATURES = 16


def initial_weights() -> dict[str, Tensor]:
    """Random weights under which like letters already align, in either script."""
    letters = torch.randn(len(ALPHABET), _LETTER_SIZE)
    for code, letter in enumerate(ALPHABET):
        roman = romanize(letter)[0]
        if roman != letter and roman in ALPHABET:
            letters[code] = letters[ALPHABET.index(roman)] + 0.3 * letters[code]
    weights = {"letters": letters}
    layers = {
        "context": (WINDOW * _LETTER_SIZE, _STATE_SIZE, 0.3),
        "word": (_STATE_SIZE, _HIDDEN_SIZE, 0.3),
        "vector": (_HIDDEN_SIZE, _VECTOR_SIZE, 1),
        "edits": (_STATE_SIZE, _EDIT_SETS * 3 * EDIT_SIZE, 0.12),
        "pair": (_EDIT_SETS + 1 + _PLAIN_FEATURES, _HIDDEN_SIZE, 1),
        "verdict": (_HIDDEN_SIZE, 1, 0.1),
    }
    for name, (inputs, outputs, gain) in layers.items():
        weights[name] = torch.randn(inputs, outputs) * gain / inputs**0.5
        weights[f"{name}_bias"] = torch.zeros(outputs)
    weights["context"].view(WINDOW, _LETTER_SIZE, -1)[WINDOW // 2] *= 7
    weights["edits"].view(_STATE_SIZE, _EDIT_SETS, 3, -1)[:, :, SUBSTITUTE] *= 3
    return {name: weight.requires_grad_() for name, weight in weights.items()}


def _best_paths(edits: Array, lengths: Array, candidate_lengths: Array) -> tuple[Array, Array]:
    """Every edit on a best alignment: the pair it belongs to, and its flat place in `edits`."""
    table = alignment_table(edits)
    _, operations, rows, columns, candidates = edits.shape
    plane = rows * columns * candidates
    back = np.array([[columns + 1], [columns], [1]]) * candidates
    pair = np.arange(candidate_lengths.size)
    row, column = lengths[pair // candidates], candidate_lengths.ravel()
    pairs, places = [], []
    while (going := (row > 0) | (column > 0)).any():
        pair, row, column = pair[going], row[going], column[going]
        word, candidate = np.divmod(pair, candidates)
        cell = (row * columns + column) * candidates + candidate
        options = (word * operations + np.arange(operations)[:, None]) * plane + cell
        totals = table.take(word * plane + cell - back, mode="clip") + edits.take(options)
        totals[SUBSTITUTE, (row == 0) | (column == 0)] = -np.inf
        totals[DELETE, row == 0] = totals[INSERT, column == 0] = -np.inf
        best = totals.argmax(axis=0)
        pairs.append(pair)
        places.append(options[0] + best * plane)
        row, column = row - (best != INSERT), column - (best != DELETE)
    return np.concatenate(pairs), np.concatenate(places)


class TorchNetwork(Network):
    @staticmethod
    def rows(table: Tensor, index: Array) -> Tensor:
        flat = torch.from_numpy(index.astype(np.int64).ravel())
        return table.index_select(0, flat).reshape(*index.shape, -1)

    @staticmethod
    def relu(values: Tensor) -> Tensor:
        return torch.relu(values)

    @staticmethod
    def join(parts: list[Tensor], axis: int) -> Tensor:
        return torch.cat([torch.as_tensor(part, dtype=torch.float32) for part in parts], axis)

    @staticmethod
    def align(edits: Tensor, lengths: Array, candidate_lengths: Array) -> Tensor:
        """The sum of the edits on the best path, which is all that the gradient flows through."""
        pairs, places = _best_paths(edits.detach().numpy(), lengths, candidate_lengths)
        on_path = edits.reshape(-1).index_select(0, torch.from_numpy(places))
        scores = torch.zeros(candidate_lengths.size).index_add(0, torch.from_numpy(pairs), on_path)
        return scores.reshape(candidate_lengths.shape)

    def frozen(self) -> Network:
        return Network({name: each.detach().numpy().copy() for name, each in self.weights.items()})
