"""Find the rows that a worker changed, and merge several workers' changes row by row.

Averaging dilutes a rare word's update, which only one worker made. Summing overshoots on a
frequent word, which all of them moved the same way. Adasum (Maleki et al., 2021) sums what is
orthogonal and averages what is parallel:

    a ⊕ b = (1 - a·b / 2|a|²) a + (1 - a·b / 2|b|²) b
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from firth.arrays import Floats, Ids
from firth_trainer.jit import kernel
from firth_trainer.simd import LANES, LINE, load, spread, store, total


class Changes(NamedTuple):
    """Ascending rows, and what to add to them: as wide as the padded rows of any processor."""

    rows: Ids
    amounts: Floats

    @classmethod
    def with_room(cls, count: int, width: int) -> "Changes":
        allocate = np.zeros if width % LINE else np.empty
        return cls(np.empty(count, np.int64), allocate((count, width + -width % LINE), np.float32))

    def first(self, count: int) -> "Changes":
        return Changes(self.rows[:count], self.amounts[:count])


def changes_in(live: Floats, base: Floats, share: int, shares: int) -> Changes:
    """Return the changes to the rows whose numbers leave the remainder `share`."""
    changes = Changes.with_room(len(live) // shares + 1, live.shape[1])
    return changes.first(_differences(live, base, share, shares, *changes))


def merge(changes: Sequence[Changes]) -> Changes:
    """Combine pairwise, up a balanced tree."""
    if len(changes) == 1:
        return changes[0]
    a, b = merge(changes[: len(changes) // 2]), merge(changes[len(changes) // 2 :])
    merged = Changes.with_room(len(a.rows) + len(b.rows), a.amounts.shape[1])
    return merged.first(_adasum(*_read_only(a), *_read_only(b), *merged))


def apply(changes: Changes, base: Floats, live: Floats) -> None:
    """Add the changes to `base`, and copy those rows to `live`, which may be the same matrix."""
    _add(*_read_only(changes), base, live)


def _read_only(changes: Changes) -> Changes:
    """As Ray's arrays are, so that one compiled kernel serves all."""
    changes.rows.flags.writeable = changes.amounts.flags.writeable = False
    return changes


@kernel
def _differences(
    live: Floats, base: Floats, first: int, step: int, rows: Ids, amounts: Floats
) -> int:
    found = 0
    for row in range(first, len(live), step):
        size = spread(0.0)
        for column in range(0, live.shape[1], LANES):
            change = load(live, row, column) - load(base, row, column)
            store(amounts, found, column, change)
            size += change * change
        rows[found] = row
        found += total(size) != 0
    return found


@kernel
def _adasum(a_rows: Ids, a: Floats, b_rows: Ids, b: Floats, rows: Ids, amounts: Floats) -> int:
    i = j = found = 0
    while i < len(a) or j < len(b):
        from_a = j == len(b) or (i < len(a) and a_rows[i] <= b_rows[j])
        from_b = i == len(a) or (j < len(b) and b_rows[j] <= a_rows[i])
        rows[found] = a_rows[i] if from_a else b_rows[j]
        if from_a and from_b:
            ab = aa = bb = spread(0.0)
            for column in range(0, a.shape[1], LANES):
                x, y = load(a, i, column), load(b, j, column)
                ab, aa, bb = ab + x * y, aa + x * x, bb + y * y
            of_a = 1 - total(ab) / (2 * total(aa) + 1e-30)
            of_b = 1 - total(ab) / (2 * total(bb) + 1e-30)
            for column in range(0, a.shape[1], LANES):
                store(amounts, found, column, load(a, i, column) * of_a + load(b, j, column) * of_b)
        else:
            for column in range(0, a.shape[1], LANES):
                store(amounts, found, column, load(a, i, column) if from_a else load(b, j, column))
        i, j, found = i + from_a, j + from_b, found + 1
    return found


@kernel
def _add(rows: Ids, amounts: Floats, base: Floats, live: Floats) -> None:
    for i in range(len(rows)):
        for column in range(0, base.shape[1], LANES):
            value = load(base, rows[i], column) + load(amounts, i, column)
            store(base, rows[i], column, value)
            store(live, rows[i], column, value)
