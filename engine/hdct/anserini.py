"""HDCT's weights as Anserini's JsonVectorCollection, to be indexed with -impact -pretokenized."""

import json
from typing import TextIO

import numpy as np

from retrievegpt.engine.arrays import offsets_of
from retrievegpt.engine.ranking.retrieval import Indexes


def write_vectors(indexes: Indexes, file: TextIO) -> None:
    lexical = indexes.lexical
    terms, documents, weights = indexes.best.postings.entries()
    by_document = np.argsort(documents, kind="stable")
    starts = offsets_of(np.bincount(documents, minlength=lexical.size))
    for position, name in enumerate(lexical.ids(np.arange(lexical.size))):
        held = by_document[starts[position] : starts[position + 1]]
        pairs = zip(terms[held].tolist(), weights[held].tolist(), strict=True)
        vector = {lexical.words[term]: weight for term, weight in pairs}
        record = {"id": name, "contents": "", "vector": vector}
        file.write(json.dumps(record, ensure_ascii=False) + "\n")
