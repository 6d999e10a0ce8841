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
AHEAD = 3
"""Negatives are drawn and fetched this many steps early. One less than a power of two."""
REUSES, REUSE_GAP = 4, 32
"""A negative serves this many times, this many steps apart, while its row is in the cache."""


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
    """The rows of the centres and then the negatives, for this step and those AHEAD of it."""
    patterns: Floats
    """For each value in `windows` and each group, m_ij y_j."""
    labels: Floats
    """For each group of n, m_ij y_j in the cell i·n + j."""
    gradients: Floats
    """Likewise, g_ij."""
    changes: Floats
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
            targets=np.zeros((AHEAD + 1, groups * n), np.uint32),
            patterns=patterns,
            labels=padded_zeros(groups, cells),
            gradients=padded_zeros(groups, cells),
            changes=padded_zeros(groups * n, dim),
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
def draw_negatives(outputs: Floats, noise: Array, seed: int, turn: int, work: Workspace) -> None:
    """Choose the negatives for a step, and start to fetch them."""
    n = len(work.each_group) * len(work.each_output)
    for j in range(len(work.each_centre), n):
        draw = (turn + j * REUSE_GAP) & ~((REUSES - 1) * REUSE_GAP)  # They renew in turn.
        row = row_of(draw_negative(noise, random_bits(seed, draw * n + j)), work)
        work.targets[turn & AHEAD, j] = row
        prefetch_row(outputs, row, work)


@inlined
def step(
    inputs: Floats, count: int, outputs: Floats, turn: int, rate: float, work: Workspace
) -> float:
    """Update the first `count` of `work.rows` and the targets, and return their loss before.

    Every change comes from the rows as they were, so a word that stands twice in the window, or is
    drawn twice, gets its true step.
    """
    n, groups = len(work.each_output), len(work.each_group)
    targets = work.targets[turn & AHEAD]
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
        _find_output_changes(inputs, count, group, work)
    for group in range(groups):
        _move_inputs(inputs, count, outputs, targets[group * n :], group, work)
    for j in range(groups * n):
        row = targets[j]
        for column in range(0, len(work.each_vector) * LANES, LANES):
            store(outputs, row, column, load(outputs, row, column) + load(work.changes, j, column))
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
def _find_output_changes(inputs: Floats, count: int, group: int, work: Workspace) -> None:
    """Take two vectors of each row at a time, or the last one twice."""
    n, width = len(work.each_output), len(work.each_vector) * LANES
    for left in range(0, width, 2 * LANES):
        right, sums = min(left + LANES, width - LANES), registers(work.each_output)
        for i in range(count):
            v, w = load(inputs, work.rows[i], left), load(inputs, work.rows[i], right)
            for j in range(n):
                g = spread(work.gradients[group, i * n + j])
                sums[j] += v * g
                sums[n + j] += w * g
        for j in range(n):
            store(work.changes, group * n + j, left, sums[j])
            store(work.changes, group * n + j, right, sums[n + j])


@inlined
def _move_inputs(
    inputs: Floats, count: int, outputs: Floats, targets: Array, group: int, work: Workspace
) -> None:
    n, width = len(work.each_output), len(work.each_vector) * LANES
    for left in range(0, width, 2 * LANES):
        right, u = min(left + LANES, width - LANES), registers(work.each_output)
        for j in range(n):
            u[j], u[n + j] = load(outputs, targets[j], left), load(outputs, targets[j], right)
        for i in range(count):
            row = work.rows[i]
            v, w = load(inputs, row, left), load(inputs, row, right)
            for j in range(n):
                g = spread(work.gradients[group, i * n + j])
                v += u[j] * g
                w += u[n + j] * g
            store(inputs, row, left, v)
            store(inputs, row, right, w)
