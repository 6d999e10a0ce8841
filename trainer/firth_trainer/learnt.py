"""What every method hands to the pipeline."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from firth.arrays import Arrays, Floats
from firth.subwords import Subwords
from firth_trainer.settings import TrainingSettings


@dataclass(frozen=True)
class Learnt:
    vectors: Floats
    """A row for each of the corpus's words. A word whose row is all zeros is left out."""
    settings: TrainingSettings
    """With the method's defaults filled in."""
    figures: dict[str, Any] = field(default_factory=dict)
    training: Arrays = field(default_factory=dict)
    """For going on: `contexts`, a row for each word, and the `centre` taken off `vectors`."""
    subwords: Subwords | None = None
    dimensions: Sequence[str] | None = None
