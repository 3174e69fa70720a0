"""How far a long job has got, and the way to stop it."""

from time import monotonic
from typing import NamedTuple


class Stopped(Exception):
    """Raised inside a job, by its progress callback."""


class Step(NamedTuple):
    stage: str
    done: int
    total: int | None
    seconds_left: float | None

    def describe(self) -> str:
        if not self.total:
            return f"{self.stage}: {self.done:,}" if self.done else f"{self.stage}…"
        text = f"{self.stage}: {self.done / self.total:.0%}"
        if (left := self.seconds_left) is None:
            return text
        return text + (f", {left:.0f} s left" if left < 100 else f", {left / 60:.0f} min left")


class Tracker:
    """The progress callback of one job in a thread. The screen reads `step` when it paints."""

    def __init__(self, stage: str) -> None:
        self.step = Step(stage, 0, None, None)
        self.stopped = False
        self._firsts: dict[str, tuple[float, int]] = {}

    def __call__(self, stage: str, done: int, total: int | None) -> None:
        if self.stopped:
            raise Stopped
        now = monotonic()
        since, first = self._firsts.setdefault(stage, (now, done))
        left = (now - since) / (done - first) * (total - done) if total and done > first else None
        self.step = Step(stage, done, total, left)
