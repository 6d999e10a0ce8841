"""What every writer is given, and how a format says which words it can hold."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np
import orjson

from firth.arrays import Floats, Ids, slices
from firth.embeddings import Embeddings
from firth.progress import Progress, Step


@dataclass(frozen=True)
class Outgoing:
    """The words to write, and their ids in the model."""

    embeddings: Embeddings
    words: list[str]
    ids: Ids
    progress: Progress

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.words), self.embeddings.dim

    def blocks(self) -> Iterator[tuple[list[str], Floats]]:
        """Yield some words at a time, with their vectors at their original length."""
        for part in slices(len(self.ids), max(250_000 // self.embeddings.dim, 1)):
            ids = self.ids[part]
            vectors = self.embeddings.vectors[ids] * self.embeddings.norms[ids, None]
            # Scaling there and back can turn a count of 3 into 3.0000002.
            whole = np.rint(vectors)
            counts = (np.abs(vectors - whole) <= 2.0**-22 * np.abs(whole)).all(axis=1)
            vectors[counts] = whole[counts]
            yield self.words[part], vectors.astype("<f4", copy=False)
            self.progress(Step("Writing", part.stop, len(self.ids)))

    def lines(self, separator: bytes) -> Iterator[tuple[str, bytes]]:
        """Yield each word, with its numbers in the fewest digits that read back the same."""
        for words, vectors in self.blocks():
            text = orjson.dumps(vectors, option=orjson.OPT_SERIALIZE_NUMPY)[2:-2]
            rows = text.replace(b",", separator).split(b"]" + separator + b"[")
            yield from zip(words, rows, strict=True)


@dataclass(frozen=True)
class Writer:
    """How to export one format."""

    write: Callable[[BinaryIO, Outgoing], None]
    suffixes: tuple[str, ...] = ()
    """The file names that imply this format."""
    unfit: str | None = None
    """A pattern that finds the words which would read back as something else."""
    word_list: str | None = None
    """The suffix of a second file, for a format that holds numbers only."""
