"""One step of gradient descent on the negative-sampling loss.

The windows of a few adjoining centre words overlap, so they may take one step together. Their
input vectors v_i all meet the same output vectors u_j: the centre words (y_j = +1) and one draw
of negatives (y_j = -1), as in Ji et al. (2016). For a centre, m_ij is 1 if i is in its window,
and else 0. For a negative, it is the number of those windows that i is in. With s the sigmoid,

    loss = sum over i, j of  -m_ij log s(y_j v_i·u_j)
    g_ij = rate · m_ij y_j · s(-y_j v_i·u_j)
    v_i += sum over j of g_ij u_j
    u_j += sum over i of g_ij v_i

These are three tiny matrix products, on rows that stay in the first-level cache.
"""

from typing import NamedTuple, Self

import numpy as np

from firth.arrays import Array, Floats
from firth_trainer.jit import inlined
from firth_trainer.logistic import logistic_loss
from firth_trainer.sampling import draw_negative, random_bits
from firth_trainer.simd import (
    LANES,
    LINE,
    Lanes,
    held,
    load,
    maximum,
    padded_zeros,
    prefetch,
    registers,
    spread,
    store,
    total,
    totals,
)

MOST_INPUTS = 16
"""A wider window takes several steps: all of its changes at once would overshoot."""
MOST_IN_GROUP = 6 if LANES == 8 else 12
"""Two vectors for each output of a group take 12 of 16 registers, or 24 of 32."""
AHEAD = 2
"""Rows are chosen and fetched this many steps early."""
REUSES, REUSE_GAP = 4, 32
"""A negative serves this many times, this many steps apart, while its row is in the cache.

Both are powers of two.
"""


class Workspace(NamedTuple):
    """One thread's scratch arrays. The outputs go in groups, each of which fits the registers.

    Numba compiles a kernel for the length of each tuple, so the loops over the first four unroll.
    """

    each_centre: tuple[int, ...]
    each_group: tuple[int, ...]
    each_output: tuple[int, ...]
    """An item for each output in a group."""
    each_vector: tuple[int, ...]
    """An item for each SIMD vector in a row."""
    rows: Array
    """The rows of the window's inputs, with room for one more."""
    windows: Array
    """For each input, a bit for each centre whose window it is in."""
    targets: Array
    """The rows of the centres and then the negatives, for each of REUSE_GAP steps in a ring."""
    patterns: Floats
    """For each value in `windows` and each group, m_ij y_j."""
    labels: Floats
    """For each group of n, m_ij y_j in the cell i·n + j."""
    gradients: Floats
    """Likewise, g_ij."""
    hidden: Floats
    """Two rows for a method's own use."""
    hot_words: int
    own_rows: int
    """Where this thread's own copy of the first `hot_words` rows starts."""

    @classmethod
    def of(
        cls, negatives: int, dim: int, centres: int = 1, hot_words: int = 0, own_rows: int = 0
    ) -> Self:
        groups = -(-(centres + negatives) // MOST_IN_GROUP)
        n = -(-(centres + negatives) // groups)
        inside = np.arange(1 << centres)[:, None] >> np.arange(centres) & 1
        labels = np.zeros((len(inside), groups * n))  # An output that only fills a group has none.
        labels[:, :centres] = inside
        labels[:, centres : centres + negatives] = -inside.sum(axis=1, keepdims=True)
        patterns = padded_zeros(len(inside) * groups, n)
        patterns[:, :n] = labels.reshape(-1, n)
        cells = MOST_INPUTS * n + LANES
        return cls(
            each_centre=(0,) * centres,
            each_group=(0,) * groups,
            each_output=(0,) * n,
            each_vector=(0,) * -(-dim // LANES),
            rows=np.zeros(MOST_INPUTS + 2, np.uint32),
            windows=np.ones(MOST_INPUTS, np.uint32),
            targets=np.zeros((REUSE_GAP, groups * n), np.uint32),
            patterns=patterns,
            labels=padded_zeros(groups, cells),
            gradients=padded_zeros(groups, cells),
            hidden=padded_zeros(2, dim),
            hot_words=hot_words,
            own_rows=own_rows,
        )


@inlined
def row_of(word: int, work: Workspace) -> int:
    return word + (word < work.hot_words) * work.own_rows


@inlined
def prefetch_row(matrix: Floats, row: int, work: Workspace) -> None:
    for column in range(0, len(work.each_vector) * LANES, LINE):
        prefetch(matrix, row, column)


@inlined
def add_to_row(matrix: Floats, row: int, sums: Lanes, work: Workspace) -> None:
    """matrix[row] += sums, which is a row in registers."""
    for i in range(len(work.each_vector)):
        store(matrix, row, i * LANES, load(matrix, row, i * LANES) + sums[i])


@inlined
def add_from_row(sums: Lanes, matrix: Floats, row: int, work: Workspace) -> None:
    for i in range(len(work.each_vector)):
        sums[i] += load(matrix, row, i * LANES)


@inlined
def slot(turn: int) -> int:
    """Return a step's row in `targets`."""
    return turn & (REUSE_GAP - 1)


@inlined
def draw_negatives(noise: Array, seed: int, turn: int, work: Workspace) -> None:
    """Renew those of a step's negatives whose time has come."""
    n, lap = len(work.each_group) * len(work.each_output), turn // REUSE_GAP
    for j in range(len(work.each_centre), n):
        if lap == 0 or (lap + j) & (REUSES - 1) == 0:
            word = draw_negative(noise, random_bits(seed, turn * n + j))
            work.targets[slot(turn), j] = row_of(word, work)


@inlined
def step(
    inputs: Floats, count: int, outputs: Floats, turn: int, rate: float, work: Workspace
) -> float:
    """Update the first `count` of `work.rows` and the targets, and return their loss before.

    Every g_ij comes from the rows as they were. A row that is moved again, as a repeated word's is,
    takes part as it then stands, which differs from the true step only by the rate's square.
    """
    n, groups = len(work.each_output), len(work.each_group)
    targets, coming = work.targets[slot(turn)], work.targets[slot(turn + AHEAD)]
    work.rows[count] = work.rows[0]  # Inputs meet the outputs in pairs; an odd one needs a partner.
    for group in range(groups):
        for i in range(count):
            store(
                work.labels, group, i * n, load(work.patterns, work.windows[i] * groups + group, 0)
            )
        store(work.labels, group, count * n, spread(0.0))
        _find_dots(inputs, count, outputs, targets[group * n :], group, work)
    loss = spread(0.0)
    for group in range(groups):
        for cell in range(0, count * n, LANES):
            label = load(work.labels, group, cell)
            y = maximum(label, -1.0)
            losses, slopes = logistic_loss(y * load(work.gradients, group, cell))
            loss += losses * (label * y)
            store(work.gradients, group, cell, slopes * (label * rate))
    for group in range(groups):
        # A group at a time, since a processor can wait for only a few dozen lines at once.
        for j in range(n):
            prefetch_row(outputs, coming[group * n + j], work)
        _move(inputs, count, outputs, targets[group * n :], group, work)
    summed: float = total(loss)
    return summed


@inlined
def _find_dots(
    inputs: Floats, count: int, outputs: Floats, targets: Array, group: int, work: Workspace
) -> None:
    n = len(work.each_output)
    for i in range(0, count, 2):
        a, b, dots = work.rows[i], work.rows[i + 1], registers(work.each_output)
        for column in range(0, len(work.each_vector) * LANES, LANES):
            first, second = load(inputs, a, column), load(inputs, b, column)
            for j in range(n):
                u = load(outputs, targets[j], column)
                dots[j] += first * u
                dots[n + j] += second * u
        for lane in range(0, 2 * n, LANES):
            store(work.gradients, group, i * n + lane, totals(dots, lane))


@inlined
def _move(
    inputs: Floats, count: int, outputs: Floats, targets: Array, group: int, work: Workspace
) -> None:
    """Take both products in one pass, in which each g_ij is loaded once for the two."""
    n, rows = len(work.each_output), held(targets, work.each_output)
    for column in range(0, len(work.each_vector) * LANES, LANES):
        u, changes = registers(work.each_output), registers(work.each_output)
        for j in range(n):
            u[j] = load(outputs, rows[j], column)
        for i in range(count):
            v = moved = load(inputs, work.rows[i], column)
            for j in range(n):
                g = spread(work.gradients[group, i * n + j])
                changes[j] += v * g
                moved += u[j] * g
            store(inputs, work.rows[i], column, moved)
        for j in range(n):
            store(outputs, rows[j], column, load(outputs, rows[j], column) + changes[j])
