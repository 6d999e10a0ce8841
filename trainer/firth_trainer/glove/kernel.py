"""Gradient descent on GloVe's loss.

For a word i and a context j that were counted x times, with f = min(1, x / x_max)^0.75,

    e = w_i·c_j + a_i + b_j - log x
    loss = f e² / 2,  g = f e
    w_i -= step_i · g c_j,  a_i -= step_i · g,  and likewise c_j and b_j
    step_i = rate / sqrt(1 + DAMPING · the sum of g² in the earlier steps of i)

This is AdaGrad with one sum for a row, and not one for each number, which halves the memory moved.
"""

import numpy as np

from firth.arrays import Array, Floats
from firth_trainer.jit import kernel
from firth_trainer.sampling import random_bits
from firth_trainer.simd import LANES, LINE, load, padded_zeros, prefetch, registers, store, totals

DAMPING = np.float32(0.01)


def zero_rows(words: int, dim: int) -> Floats:
    """Each row has its vector, then its bias and its sum of g², in cache lines that are its own."""
    return padded_zeros(words, -(-(dim + -dim % LANES + 2) // LINE) * LINE)


@kernel
def thin(pairs: Array, least: float, seed: int) -> int:
    """Keep a lighter pair with the chance f / least, and raise its weight to `least`.

    The expected gradient is the same. Return how many pairs are left, at the front.
    """
    kept = 0
    for n in range(len(pairs)):
        weight = pairs[n].weight
        pairs[kept] = pairs[n]
        pairs[kept].weight = max(weight, least)
        kept += int(np.int64(random_bits(seed, n) >> np.uint64(32)) * least < weight * 2.0**32)
    return kept


@kernel
def learn(
    pairs: Array,
    w: Floats,
    c: Floats,
    rate: np.float32,
    scratch: Floats,
    each_vector: tuple[int, ...],
) -> float:
    """Take a step for each pair, and return the sum of their losses before.

    LANES pairs have their errors found together, since each alone is a long chain of waits.
    """
    width, loss, one = len(each_vector) * LANES, 0.0, np.float32(1)
    bias, squares, last = width, width + 1, len(pairs) - 1
    for first in range(0, len(pairs), LANES):
        dots = registers((0,))
        for lane in range(LANES):
            pair = pairs[min(first + lane, last)]
            dot = load(w, pair.word, 0) * load(c, pair.context, 0)
            for column in range(LANES, width, LANES):
                dot += load(w, pair.word, column) * load(c, pair.context, column)
            dots[lane] = dot
        store(scratch, 0, 0, totals(dots, 0))
        count = min(LANES, len(pairs) - first)
        for lane in range(count):
            pair = pairs[first + lane]
            i, j = pair.word, pair.context
            error = scratch[0, lane] + w[i, bias] + c[j, bias] - pair.target
            g = pair.weight * error
            loss += g * error
            scratch[1, lane] = of_word = g * (rate / np.sqrt(one + DAMPING * w[i, squares]))
            scratch[2, lane] = of_context = g * (rate / np.sqrt(one + DAMPING * c[j, squares]))
            w[i, bias] -= of_word
            c[j, bias] -= of_context
            w[i, squares] += g * g
            c[j, squares] += g * g
        for lane in range(count):
            soon = pairs[min(first + lane + LANES, last)]
            for column in range(0, squares, LINE):
                prefetch(w, soon.word, column)
                prefetch(c, soon.context, column)
            i, j = pairs[first + lane].word, pairs[first + lane].context
            of_word, of_context = scratch[1, lane], scratch[2, lane]
            for column in range(0, width, LANES):
                word, context = load(w, i, column), load(c, j, column)
                store(w, i, column, word - context * of_word)
                store(c, j, column, context - word * of_context)
    return loss / 2
