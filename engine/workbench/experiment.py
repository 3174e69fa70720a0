"""The paper's experiment: which runs make its table."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from retrievegpt.engine.collection import RANKERS, Collection
from retrievegpt.engine.ranking.scores import Ranker

if TYPE_CHECKING:
    from retrievegpt.engine.gpt import GptJudge

_STEM_LENGTH = 40


class Trial(NamedTuple):
    name: str
    ranker: Ranker
    judge: "GptJudge | None" = None


def trials(collection: Collection, judges: Sequence["GptJudge"]) -> list[Trial]:
    """Each ranker that can run, then the paper's rule with each judge.

    The first judge's scores, being paid for, are also ranked raw and by the chain.
    """
    weighted = collection.state.indexes.weighted is not None
    local = [Trial(ranker, ranker) for ranker in RANKERS if weighted or ranker != "hdct"]
    asked: list[tuple[Ranker, GptJudge]] = [("paper", judge) for judge in judges]
    if judges:
        asked += [("judge", judges[0]), ("chain", judges[0])]
    return local + [Trial(f"{r}-gpt-t{j.settings.temperature}", r, j) for r, j in asked]


def collection_name(corpus: Path) -> str:
    """Named for the contents too, so that two corpora with one file name are never merged."""
    digest = hashlib.sha256()
    for path in sorted(filter(Path.is_file, corpus.rglob("*"))) if corpus.is_dir() else [corpus]:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    stem = "".join(filter(str.isprintable, corpus.resolve().stem))[:_STEM_LENGTH]
    return f"{stem}-{digest.hexdigest()[:6]}"
