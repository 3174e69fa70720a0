"""Running the fitted models over a pool: the local judge, the chain and the paper's rule."""

import json
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from retrievegpt.engine.arrays import Array, sigmoid
from retrievegpt.engine.ranking.context import Context
from retrievegpt.engine.ranking.features import query_features
from retrievegpt.engine.ranking.prior import AnswerPrior
from retrievegpt.engine.ranking.retrieval import Retrieval
from retrievegpt.engine.ranking.scores import Scores
from retrievegpt.engine.scorer import Scorer

SHIPPED_MODELS = Path(__file__).with_name("models.json")
GPT_WEIGHT = 0.7
"""GPT's share of a judged message's evidence. Set by reason: no hosted GPT has been measured."""


class Evidence(NamedTuple):
    task: str
    """`threads`, `candidates` (threads that another system ranked) or `documents`."""
    senses: str
    """`dense` if sentence vectors are read, else `lexical`; `code-mixed` is lexical too, but its
    probabilities are calibrated for Bengali-English threads."""
    features: dict[str, Array]

    @property
    def model_name(self) -> str:
        return f"{self.task} {self.senses}"


@cache
def shipped() -> dict[str, Any]:
    models: dict[str, Any] = json.loads(SHIPPED_MODELS.read_text())
    return models


def gather(retrieval: Retrieval, rows: Scores, answer_prior: Array | None = None) -> Evidence:
    """The rows' features. `answer_prior`, by position, replaces the shipped one for fitting."""
    lexical, context = retrieval.indexes.lexical, Context(rows, retrieval.vectors)
    senses, features = (
        "dense" if retrieval.vectors else "lexical",
        query_features(retrieval, context),
    )
    if lexical.conversations.layout == "documents":
        return Evidence("documents", senses, features)
    if answer_prior is None:
        features["answer"] = _prior(senses).log_probability(lexical, context, lexical.wording)
    else:
        features["answer"] = answer_prior[rows.positions]
    if "given_rank" in features:
        return Evidence("candidates", senses, features)
    return Evidence("threads", "code-mixed" if lexical.code_mixed else senses, features)


def judged(retrieval: Retrieval, rows: Scores, refits: Mapping[str, Any]) -> Scores:
    """The rows with their local, paper and chain scores. `refits` are the user's chain models."""
    if not len(rows):
        return rows
    evidence = gather(retrieval, rows)
    judge = Scorer.from_json(shipped()["judge"][evidence.model_name])
    return scored(rows, evidence, judge, chain_model(evidence.model_name, refits))


def chain_model(name: str, refits: Mapping[str, Any]) -> Scorer:
    return Scorer.from_json(refits.get(name) or shipped()["chain"][name])


def scored(rows: Scores, evidence: Evidence, judge: Scorer, chain: Scorer) -> Scores:
    return replace(
        rows,
        local=sigmoid(judge.log_odds(evidence.features).astype(np.float64)).astype(np.float32),
        evidence=chain.log_odds(evidence.features),
        coupling=float(chain.extra[0]),
        gpt_weight=GPT_WEIGHT,
    ).with_sequences()


@cache
def _prior(senses: str) -> AnswerPrior:
    stored = shipped()["prior"][senses]
    direction = np.array(stored["direction"]) if stored["direction"] else None
    return AnswerPrior(Scorer.from_json(stored["scorer"]), direction)
