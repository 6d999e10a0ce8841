"""How long jobs tell their caller what they are doing."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias


@dataclass(frozen=True)
class Step:
    """How far a stage has come. `done` and `total` share a unit; `total` may be unknown."""

    stage: str
    done: float = 0
    total: float | None = None
    words: int = 0


Progress: TypeAlias = Callable[[Step | str], None]
"""Receives each step, and now and then a sentence worth keeping, such as an epoch's loss."""


def silent(event: Step | str) -> None:
    """Report nothing."""
