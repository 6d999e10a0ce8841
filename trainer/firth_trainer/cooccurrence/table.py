"""A sparse matrix with a row for each word, kept on disk and worked on a band at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self, TypeVar

import numpy as np

from firth.arrays import Array, Floats, Ids
from firth.parallel import ordered_map
from firth_trainer.spill import Place, Spill

T = TypeVar("T")


class Band(NamedTuple):
    """Some rows. Row words[i] has the cells from starts[i] to starts[i + 1], in no order."""

    words: Ids
    starts: Ids
    columns: Array
    values: Floats

    def cell_rows(self) -> Array:
        return np.repeat(self.words.astype(np.uint32), np.diff(self.starts))


@dataclass(frozen=True)
class Table:
    """Of n bands, each has every nth word. Words go by frequency, so the bands are of one size."""

    spill: Spill
    places: list[list[Place]]
    words: int
    threads: int

    @classmethod
    def of(cls, make: Callable[[int], Band], bands: int, words: int, threads: int) -> Self:
        """Make each band from its number. A thread holds only the band that it is making."""
        spill = Spill("the counts of pairs (fewer at a lower --window)")
        try:
            places = ordered_map(lambda i: [*map(spill.put, make(i))], range(bands), threads)
            return cls(spill, list(places), words, threads)
        except BaseException:
            spill.close()
            raise

    def band(self, number: int) -> Band:
        return Band(*map(self.spill.get, self.places[number]))

    def each(self, work: Callable[[int, Band], T]) -> Iterator[T]:
        """Work on each band and its number, on all threads."""
        return ordered_map(lambda i: work(i, self.band(i)), range(len(self.places)), self.threads)

    def changed(self, change: Callable[[int, Band], Band]) -> Self:
        """Return a new table, which the caller must close."""
        return self.of(
            lambda i: change(i, self.band(i)), len(self.places), self.words, self.threads
        )

    def row_sums(self) -> Array:
        sums = np.zeros(self.words)

        def add_up(_: int, band: Band) -> tuple[Ids, Array]:
            filled = np.flatnonzero(np.diff(band.starts))
            return band.words[filled], np.add.reduceat(band.values, band.starts[filled], 0, float)

        for words, values in self.each(add_up):
            sums[words] = values
        return sums

    @property
    def cells(self) -> int:
        return sum(places[-1].length for places in self.places)

    def close(self) -> None:
        self.spill.close()
