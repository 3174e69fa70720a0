"""How long jobs report to whoever is watching."""

from collections.abc import Callable
from typing import TypeAlias

Progress: TypeAlias = Callable[[str, int, int | None], None]
"""Called with the stage, the amount done and the total if known. It may raise to stop the job."""


def quiet(stage: str, done: int, total: int | None) -> None:
    """Reports to no one."""
