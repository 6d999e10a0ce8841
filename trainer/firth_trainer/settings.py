"""Each training setting, declared once. The CLI and the manifest take them from here."""

import codecs
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import AfterValidator, Field

from firth.arrays import Ids
from firth.parallel import cores
from firth.settings import Settings
from firth.text import TextRules, Tokenizer


def _known_encoding(name: str) -> str:
    try:
        b"a".decode(name, "ignore")
    except LookupError:
        raise ValueError("Python knows no such text encoding") from None
    return codecs.lookup(name).name


Encoding = Annotated[str, AfterValidator(_known_encoding)]


class TrainingSettings(Settings):
    """A setting that is left as None is chosen from the corpus's size."""

    method: Literal["skipgram"] = Field("skipgram", description="how to learn the vectors")
    dim: int = Field(100, ge=1, le=2048, description="numbers in each vector")
    window: int = Field(5, ge=1, le=1000, description="furthest context word, on either side")
    negative: int = Field(5, ge=1, le=100, description="noise words drawn for each window")
    epochs: int | None = Field(
        None, ge=1, le=100_000, description="passes over the corpus (default: by its size)"
    )
    min_count: int = Field(5, ge=1, description="leave out words that occur fewer times")
    sample: float | None = Field(
        None,
        ge=0,
        le=1,
        description="thin out words above this frequency; 0 keeps all (default: by corpus size)",
    )
    learning_rate: float | None = Field(
        None, gt=0, description="first step size; it falls to zero (default: 0.05)"
    )
    threads: int | None = Field(
        None, ge=1, le=1024, description="threads to use (default: one for each usable core)"
    )
    seed: int = Field(1, ge=0, description="with one thread, a seed fixes the model")
    tokenizer: Tokenizer = Field(
        "words", description="runs of letters and digits, or tokens as they stand between spaces"
    )
    keep_case: bool = Field(False, description="do not put words in lower case")
    encoding: Encoding = Field("utf-8", description="the files' text encoding")

    @property
    def rules(self) -> TextRules:
        return TextRules(tokenizer=self.tokenizer, keep_case=self.keep_case)

    @property
    def thread_count(self) -> int:
        return self.threads or cores()

    def fitted_to(self, counts: Ids) -> Self:
        """Fill in what depends on the corpus's size.

        Five epochs suit 17 million words or more. A smaller corpus gains from up to twenty, and
        overfits past that unless it is so tiny that its vectors have barely moved. Subsampling
        leaves alone any word that occurs about a hundred times or fewer. Among a handful of words,
        one step moves the same rows many times over, so the rate is lowered to keep it stable.
        """
        words = int(counts.sum())
        sample = min(max(1e-4, 40 / words), 1) if self.sample is None else self.sample
        kept = np.minimum(counts, np.sqrt(counts * (sample * words))) if sample else counts
        repeats = min(2 * self.window, 16) * (self.negative + 1) * float(kept.max() / kept.sum())
        epochs = max(5, min(20_000 / words**0.5, 20), min(500_000 / words, 200))
        return self.model_copy(
            update={
                "epochs": self.epochs or round(epochs),
                "sample": sample,
                "learning_rate": self.learning_rate or min(0.05, 1 / repeats),
                "threads": self.thread_count,
            }
        )
