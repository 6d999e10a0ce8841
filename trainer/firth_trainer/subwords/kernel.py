"""Compose each word once as it comes within reach, and pass its change on once as it leaves.

fastText gathers and scatters some twenty rows for every pair. Here the methods see only `live`, a
ring of composed vectors. As in fastText, each of a word's n rows takes the whole change: that is
the true gradient at n times the rate, so the word moves as far as it would without subwords.
"""

from typing import NamedTuple, Self

from firth.arrays import Array, Floats
from firth_trainer.jit import inlined
from firth_trainer.negative_sampling import (
    Workspace,
    add_from_row,
    add_to_row,
    prefetch_row,
    row_of,
)
from firth_trainer.simd import LANES, load, padded_zeros, registers, store


class Spelling(NamedTuple):
    """Word w has the n-gram rows[starts[w] : starts[w + 1]]. The rings are one thread's own."""

    starts: Array
    rows: Array
    live: Floats
    as_composed: Floats

    @classmethod
    def of(cls, starts: Array, rows: Array, in_reach: int, dim: int) -> Self:
        size = 1 << in_reach.bit_length()
        return cls(starts, rows, padded_zeros(size, dim), padded_zeros(size, dim))


@inlined
def live_row(position: int, spelling: Spelling) -> int:
    return position & (len(spelling.live) - 1)


@inlined
def prefetch_parts(inputs: Floats, word: int, work: Workspace, spelling: Spelling | None) -> None:
    if spelling is not None:
        for part in range(spelling.starts[word], spelling.starts[word + 1]):
            prefetch_row(inputs, spelling.rows[part], work)


@inlined
def slide(
    ids: Array,
    old: tuple[int, int],
    new: tuple[int, int],
    inputs: Floats,
    work: Workspace,
    spelling: Spelling | None,
) -> tuple[int, int]:
    """Move the range of live positions forward from `old` to `new`."""
    if spelling is not None:
        live, before = spelling.live, spelling.as_composed
        sums, vectors = registers(work.each_vector), len(work.each_vector)
        for position in range(old[0], min(new[0], old[1])):
            word, slot = ids[position], live_row(position, spelling)
            for i in range(vectors):
                sums[i] = load(live, slot, i * LANES) - load(before, slot, i * LANES)
            add_to_row(inputs, row_of(word, work), sums, work)
            for part in range(spelling.starts[word], spelling.starts[word + 1]):
                add_to_row(inputs, spelling.rows[part], sums, work)
        for position in range(max(old[1], new[0]), new[1]):
            word, slot = ids[position], live_row(position, spelling)
            first, last = spelling.starts[word], spelling.starts[word + 1]
            for i in range(vectors):
                sums[i] = load(inputs, row_of(word, work), i * LANES)
            for part in range(first, last):
                add_from_row(sums, inputs, spelling.rows[part], work)
            for i in range(vectors):
                mean = sums[i] * (1 / (1 + last - first))
                store(live, slot, i * LANES, mean)
                store(before, slot, i * LANES, mean)
    return new
