"""The one result shape: every stage's score for a query's candidates and their threads."""

import io
import json
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Literal, Self, TypeAlias

import numpy as np

from retrievegpt.engine.arrays import Array, run_starts, sigmoid
from retrievegpt.engine.ranking.chain import Chains
from retrievegpt.engine.ranking.paper import PaperRule

if TYPE_CHECKING:
    from retrievegpt.engine.gpt import Verdict

Ranker: TypeAlias = Literal["baseline", "bm25", "hdct", "judge", "paper", "chain"]

_SUREST_GPT = 0.97
"""Models say 0 and 1 freely; neither is allowed to outweigh everything else."""


@dataclass(frozen=True, eq=False)
class Scores:
    """A row for each message, thread by thread and in order. NaN is a score that is not there."""

    positions: Array
    threads: Array
    """The position of the message that opens the row's thread."""
    depths: Array
    """How many messages come before it there. A very long thread has rows for only some."""
    thread_sizes: Array
    reading: Array
    """Consecutive numbers for messages that the paper's rule reads one after the other."""
    given: Array
    """The score from outside the pipeline: the baseline's, or a run's that was handed in."""
    bm25: Array
    hdct: Array
    local: Array
    gpt: Array
    paper: Array
    chain: Array
    on_path: Array
    """Whether the chain's most likely labelling (Viterbi) calls the message an answer."""
    evidence: Array
    """The chain's log-odds for the message alone, before GPT and its neighbours are heard."""
    exchanges: Array
    """The id of the stored GPT exchange behind the row's score or failure, or 0."""
    coupling: float = 0.0
    gpt_weight: float = 0.0
    rule: PaperRule = field(default_factory=PaperRule)
    failures: dict[int, str] = field(default_factory=dict)
    """Why GPT gave no score, by position."""

    def __len__(self) -> int:
        return len(self.positions)

    @cached_property
    def row_of(self) -> dict[int, int]:
        return {position: row for row, position in enumerate(self.positions.tolist())}

    @cached_property
    def judge(self) -> Literal["local", "gpt"]:
        """Whose scores the paper's rule reads."""
        return "local" if np.isnan(self.gpt).all() else "gpt"

    @property
    def judged(self) -> Array:
        return self.gpt if self.judge == "gpt" else self.local.astype(np.float64)

    @property
    def boosted(self) -> Array:
        """Where the paper's rule added its bonus."""
        added: Array = self.paper > self.judged
        return added

    @property
    def follows(self) -> Array:
        """Where a row's message comes straight after the previous row's, in one thread."""
        follows: Array = ~run_starts(self.threads) & (np.diff(self.depths, prepend=0) == 1)
        return follows

    def thread_rows(self, row: int) -> Array:
        return np.flatnonzero(self.threads == self.threads[row])

    def threads_by(self, rows: Array) -> list[Array]:
        """The rows of each thread that these rows are in, in the order first met."""
        bounds = [*run_starts(self.threads).nonzero()[0].tolist(), len(self)]
        spans = {int(self.threads[start]): (start, stop) for start, stop in pairwise(bounds)}
        return [np.arange(*spans[thread]) for thread in dict.fromkeys(self.threads[rows].tolist())]

    def column(self, ranker: Ranker) -> Array:
        """What a ranker sorts by. Messages that GPT has not scored come after those it has."""
        if ranker in ("judge", "paper"):
            values = self.judged if ranker == "judge" else self.paper
            return np.where(np.isnan(values), self.local - 2, values)
        column: Array = self.given if ranker == "baseline" else getattr(self, ranker)
        return column

    def ranking(self, ranker: Ranker, k: int | None = None) -> Array:
        """The rows that the ranker scored, best first."""
        values = self.column(ranker)
        keys = [self.positions, -self.local] if ranker in ("judge", "paper") else [self.positions]
        return np.lexsort((*keys, -values))[: np.count_nonzero(~np.isnan(values))][:k]

    def take(self, rows: Array) -> Self:
        return replace(self, **{name: column[rows] for name, column in self._columns().items()})

    def with_rule(self, rule: PaperRule) -> Self:
        return replace(self, rule=rule, paper=rule.probabilities(self.judged, self.reading))

    def with_sequences(self) -> Self:
        """Both sequence models, run over the judge's scores as they now stand."""
        sure = self.gpt.clip(1 - _SUREST_GPT, _SUREST_GPT)
        disagreement = np.nan_to_num(np.log(sure / (1 - sure)) - self.evidence)
        evidence = self.evidence + self.gpt_weight * disagreement
        chains = Chains(self.follows)
        chain = sigmoid(chains.log_odds(evidence, self.coupling))
        on_path = chains.best_path(evidence, self.coupling)
        return replace(self, chain=chain, on_path=on_path).with_rule(self.rule)

    def with_verdicts(self, verdicts: Iterable["Verdict"]) -> Self:
        gpt, exchanges, failures = self.gpt.copy(), self.exchanges.copy(), dict(self.failures)
        for position, score, failure, exchange in verdicts:
            row = self.row_of[position]
            gpt[row], exchanges[row] = np.nan if score is None else score, exchange or 0
            failures.pop(position, None)
            if failure:
                failures[position] = failure
        return replace(self, gpt=gpt, exchanges=exchanges, failures=failures).with_sequences()

    def to_bytes(self) -> bytes:
        """Deflated: a line of JSON that names the columns and their types, then each column."""
        columns = self._columns()
        header = {
            "rows": len(self),
            "columns": {name: column.dtype.str for name, column in columns.items()},
            "chain": [self.coupling, self.gpt_weight],
            "rule": self.rule,
            "failures": list(self.failures.items()),
        }
        parts = (column.tobytes() for column in columns.values())
        return zlib.compress(b"".join((json.dumps(header).encode(), b"\n", *parts)), 1)

    @classmethod
    def from_bytes(cls, packed: bytes) -> Self:
        stream = io.BytesIO(zlib.decompress(packed))
        header = json.loads(stream.readline())
        values: dict[str, Any] = {
            name: np.frombuffer(stream.read(header["rows"] * np.dtype(kind).itemsize), kind)
            for name, kind in header["columns"].items()
        }
        values["coupling"], values["gpt_weight"] = header["chain"]
        return cls(**values, rule=PaperRule(*header["rule"]), failures=dict(header["failures"]))

    def _columns(self) -> dict[str, Any]:
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        return {name: value for name, value in values.items() if isinstance(value, np.ndarray)}
