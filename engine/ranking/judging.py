from dataclasses import replace

import numpy as np

from retrievegpt.engine.arrays import sigmoid


def judged(retrieval, rows, model):
    best = np.nan_to_num(rows.bm25) / max(float(retrieval.bm25.max(initial=0)), 1e-9)
    evidence = (5 * best - 3).astype(np.float32)
    return replace(
        rows, local=sigmoid(evidence), evidence=evidence, coupling=1.0, gpt_weight=1.0
    ).with_sequences()
