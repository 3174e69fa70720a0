"""For a relevant message that a run did not put near the top: the stage that lost it."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from retrievegpt.data.store.collections import positions_of
from retrievegpt.engine.ranking.scores import Ranker
from retrievegpt.engine.workbench.drafts import JUDGED_RANKERS, ranked_rows
from retrievegpt.engine.workbench.stored import IMPORTED, TOP, StoredRun, TopicResult

_PIPELINES: dict[Ranker, tuple[Ranker, ...]] = {
    "baseline": ("baseline",),
    "bm25": ("bm25",),
    "hdct": ("bm25", "hdct"),
    "judge": ("bm25", "hdct", "judge"),
    "paper": ("bm25", "hdct", "judge", "paper"),
    "chain": ("bm25", "hdct", "judge", "chain"),
}
_NAMES = {
    "baseline": "baseline",
    "bm25": "BM25",
    "hdct": "HDCT",
    "local": "local judge",
    "gpt": "GPT",
    "paper": "paper's rule",
    "chain": "chain",
}


class Miss(NamedTuple):
    stage: str
    why: str


def miss_text(miss: Miss | None) -> str | None:
    return f"{miss.stage}: {miss.why}" if miss else None


def misses(run: StoredRun, topic: str, grades: Mapping[str, int]) -> dict[str, Miss]:
    """By message id. A message is lost by the stage after the last that had it near the top."""
    ids = run.ids(topic)
    missed = [name for name, grade in grades.items() if grade > 0 and name not in ids[:TOP]]
    if topic not in run.topics:
        return dict.fromkeys(missed, Miss("topics", "the run was not asked this topic"))
    positions, result = positions_of(run.store, run.info.collection_id, missed), run.result(topic)
    stages, found = _stage_ranks(run, result), {}
    for name in missed:
        row = result.scores.row_of.get(positions.get(name, -1))
        if name not in positions:
            found[name] = Miss("import", "it is not in the collection")
        elif run.info.ranker == IMPORTED:
            why = f"it ranks {ids.index(name) + 1}" if name in ids else "it is not in the file"
            found[name] = Miss("imported run", why)
        elif run.settings["reranked"] and (row is None or np.isnan(result.scores.given[row])):
            found[name] = Miss("candidates", "it was not handed in")
        elif row is None and run.ranker in JUDGED_RANKERS:
            found[name] = Miss("retrieval", "neither it nor its thread was a candidate")
        else:
            ranks = {
                stage: ranks.get(-1 if row is None else row) for stage, ranks in stages.items()
            }
            found[name] = _lost(
                ranks, unranked=len(ids) if len(ids) == run.settings["depth"] else 0
            )
            if (
                row is not None
                and result.scores.judge == "gpt"
                and np.isnan(result.scores.gpt[row])
            ):
                failed = positions[name] in result.scores.failures
                unscored = (
                    "GPT gave it no score" if failed else "it was not among those sent to GPT"
                )
                found[name] = found[name]._replace(why=f"{found[name].why}; {unscored}")
    return found


def _stage_ranks(run: StoredRun, result: TopicResult) -> dict[str, dict[int, int]]:
    """Each stage's rank for each row that it scored, in the pipeline's order."""
    scores, found = result.scores, {}
    for stage in _PIPELINES[run.ranker]:
        if stage != "hdct" or run.settings.get("hdct"):
            rows = ranked_rows(scores, stage, len(scores))
            rows = rows[~np.isnan(scores.column(stage)[rows])]
            name = _NAMES[scores.judge if stage == "judge" else stage]
            found[name] = {row: rank for rank, row in enumerate(rows.tolist(), 1)}
    return found


def _lost(ranks: dict[str, int | None], unranked: int) -> Miss:
    stages = list(ranks)
    if len(stages) == 1 and (rank := ranks[stages[0]]):
        return Miss(stages[0], f"it ranks {rank:,}")
    if not any(ranks.values()):
        below = f", or ranks below {unranked:,}" if unranked else ""
        return Miss(stages[-1], f"it matches no word of the query{below}")
    near = [index for index, rank in enumerate(ranks.values()) if rank and rank <= TOP]
    trail = " → ".join(f"{name} {rank or '–'}" for name, rank in ranks.items())
    return Miss(stages[min(near[-1] + 1, len(stages) - 1)] if near else "every stage", trail)
