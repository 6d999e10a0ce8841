"""One step of gradient descent on the negative-sampling loss.

A window's input vectors v_i all meet the same output vectors u_j: the centre word (y_0 = +1) and
one draw of negatives (y_j = -1), as in Ji et al. (2016). With s the sigmoid,

    loss = sum over i, j of  -log s(y_j v_i·u_j)
    g_ij = rate · y_j · s(-y_j v_i·u_j)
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
    load,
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


class Workspace(NamedTuple):
    """One thread's scratch arrays. Inputs go in pairs: a row of `gradients` serves two of them.

    Numba compiles a kernel for the length of each tuple, so the loops over the first two unroll.
    """

    each_output: tuple[int, ...]
    each_vector: tuple[int, ...]
    """An item for each SIMD vector in a row."""
    rows: Array
    """The rows of the window's inputs, with room for one more."""
    targets: Array
    """The rows of the outputs, for this step and the next."""
    labels: Floats
    """y for a pair of inputs, and below it for a last input that has no partner."""
    gradients: Floats
    hidden: Floats
    """Two rows for a method's own use."""
    hot_words: int
    own_rows: int
    """Where this thread's own copy of the first `hot_words` rows starts."""

    @classmethod
    def of(cls, negatives: int, dim: int, hot_words: int = 0, own_rows: int = 0) -> Self:
        outputs = negatives + 1
        labels = padded_zeros(2, 2 * outputs)
        labels[:, :outputs] = labels[0, outputs : 2 * outputs] = [1] + [-1] * negatives
        return cls(
            each_output=(0,) * outputs,
            each_vector=(0,) * -(-dim // LANES),
            rows=np.zeros(MOST_INPUTS + 2, np.uint32),
            targets=np.zeros((2, outputs), np.uint32),
            labels=labels,
            gradients=padded_zeros(MOST_INPUTS // 2 + 1, 2 * outputs),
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
def add_row(
    target: Floats, row: int, source: Floats, other: int, factor: float, work: Workspace
) -> None:
    """target[row] += factor * source[other]"""
    for column in range(0, len(work.each_vector) * LANES, LANES):
        store(target, row, column, load(source, other, column) * factor + load(target, row, column))


@inlined
def draw_targets(
    outputs: Floats, noise: Array, word: int, seed: int, position: int, work: Workspace
) -> None:
    """Choose the outputs for a position, and start to fetch them."""
    n = len(work.each_output)
    for j in range(n):
        target = draw_negative(noise, random_bits(seed, position * n + j)) if j else word
        work.targets[position & 1, j] = row = row_of(target, work)
        prefetch_row(outputs, row, work)


@inlined
def step(
    inputs: Floats, count: int, outputs: Floats, position: int, rate: float, work: Workspace
) -> float:
    """Update the first `count` of `work.rows` and the targets, and return their loss before."""
    n, width = len(work.each_output), len(work.each_vector) * LANES
    rows, g, targets = work.rows, work.gradients, work.targets[position & 1]
    rows[count] = rows[0]  # An odd input out gets a partner, whose labels are zero.
    pairs = (count + 1) >> 1
    loss = spread(0.0)

    for pair in range(pairs):
        a, b = rows[2 * pair], rows[2 * pair + 1]
        dots = registers(work.each_output)
        for column in range(0, width, LANES):
            first, second = load(inputs, a, column), load(inputs, b, column)
            for j in range(n):
                u = load(outputs, targets[j], column)
                dots[j] += first * u
                dots[n + j] += second * u
        for lane in range(0, 2 * n, LANES):
            y = load(work.labels, 2 * pair + 1 == count, lane)
            losses, slopes = logistic_loss(y * totals(dots, lane))
            loss += losses * (y * y)
            store(g, pair, lane, slopes * (y * rate))

    # Two vectors of each row at a time, or the last one twice. All reads of a column come before
    # its writes, so a word that stands twice in the window, or is drawn twice, gets its true step.
    for left in range(0, width, 2 * LANES):
        right = min(left + LANES, width - LANES)
        change, old = registers(work.each_output), registers(work.each_output)
        for i in range(count):
            v, w = load(inputs, rows[i], left), load(inputs, rows[i], right)
            for j in range(n):
                g_ij = spread(g[i >> 1, (i & 1) * n + j])
                change[j] += v * g_ij
                change[n + j] += w * g_ij
        for j in range(n):
            old[j], old[n + j] = load(outputs, targets[j], left), load(outputs, targets[j], right)
        for i in range(count):
            row = rows[i]
            v, w = load(inputs, row, left), load(inputs, row, right)
            for j in range(n):
                g_ij = spread(g[i >> 1, (i & 1) * n + j])
                v += old[j] * g_ij
                w += old[n + j] * g_ij
            store(inputs, row, left, v)
            store(inputs, row, right, w)
        for j in range(n):
            row = targets[j]
            v, w = load(outputs, row, left), load(outputs, row, right)
            store(outputs, row, left, v + change[j])
            store(outputs, row, right, w + change[n + j])
    summed: float = total(loss)
    return summed
