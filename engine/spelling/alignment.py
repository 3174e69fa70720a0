"""The best alignment of many pairs of words at once, given a score for every edit."""

import numpy as np

from retrievegpt.engine.arrays import Array

SUBSTITUTE, DELETE, INSERT = range(3)


def alignment_table(edits: Array) -> Array:
    """The best total for each pair of prefixes: Wagner and Fischer's table, maximising.

    `edits[n, op, i, j, k]` scores reaching cell (i, j) by `op`, for word n and its candidate k.
    """
    count, _, rows, columns, candidates = edits.shape
    table = np.empty((count, rows, columns, candidates), np.float32)
    table[:, 0, 0] = 0
    np.cumsum(edits[:, DELETE, 1:, 0], axis=1, out=table[:, 1:, 0])
    np.cumsum(edits[:, INSERT, 0, 1:], axis=1, out=table[:, 0, 1:])
    cells = table.reshape(count, -1, candidates)
    substitute, delete, insert = edits.reshape(count, 3, -1, candidates).swapaxes(0, 1)
    # An anti-diagonal depends only on earlier ones, and in the flat table it is a plain slice.
    step = columns - 1
    for diagonal in range(2, rows + step):
        first = diagonal + step * max(1, diagonal - step)
        end = diagonal + step * min(rows - 1, diagonal - 1) + 1
        here = slice(first, end, step)
        best = cells[:, first - 1 : end - 1 : step] + insert[:, here]
        above = cells[:, first - columns : end - columns : step] + delete[:, here]
        np.maximum(best, above, out=best)
        corner = cells[:, first - columns - 1 : end - columns - 1 : step] + substitute[:, here]
        np.maximum(best, corner, out=cells[:, here])
    return table


def best_alignments(edits: Array, lengths: Array, candidate_lengths: Array) -> Array:
    """The score of each word's best alignment with each of its candidates."""
    count, candidates = candidate_lengths.shape
    table = alignment_table(edits)
    scores: Array = table[
        np.arange(count)[:, None], lengths[:, None], candidate_lengths, np.arange(candidates)
    ]
    return scores
