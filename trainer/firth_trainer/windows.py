"""Walk a stretch of text, and hand its words' windows to a method, a few at a time."""

from collections.abc import Callable
from typing import NamedTuple

from firth.arrays import Array, Floats
from firth_trainer.jit import inlined, template
from firth_trainer.negative_sampling import (
    AHEAD,
    Workspace,
    draw_negatives,
    prefetch_row,
    row_of,
    slot,
)
from firth_trainer.sampling import random_below, random_bits
from firth_trainer.subwords.kernel import Spelling, live_row, prefetch_parts, slide


class Plan(NamedTuple):
    visible: Floats
    """The input vectors as methods see them: the rows themselves, or the ring of composed ones."""
    noise: Array
    window: int
    shrinks: bool
    """Whether each window reaches from 1 to `window` words, at random, which favours near ones."""
    rate: float
    seed: int


class Span(NamedTuple):
    """The centres are range(first, last), and their windows together range(low, high)."""

    low: int
    first: int
    last: int
    high: int
    reach: int


@inlined
def _line_end(ids: Array, start: int) -> int:
    while start < len(ids) and ids[start] >= 0:
        start += 1
    return start


@inlined
def _word_near(ids: Array, position: int) -> int:
    """Return the word at a position, or any word where there is none."""
    return max(ids[min(position, len(ids) - 1)], 0)


@inlined
def input_row(ids: Array, position: int, work: Workspace, spelling: Spelling | None) -> int:
    """Return the row of a position's input vector, in the matrix that the method was given."""
    if spelling is None:
        return row_of(ids[position], work)
    return live_row(position, spelling)


@template
def walk(
    learn_windows: Callable[..., tuple[float, int]],
    ids: Array,
    inputs: Floats,
    outputs: Floats,
    plan: Plan,
    work: Workspace,
    spelling: Spelling | None,
) -> tuple[float, int]:
    """Return the summed loss, and the number of predictions that it is summed over."""
    visible, noise, window, shrinks, rate, seed = plan
    loss, predictions = 0.0, 0
    position = start = end = turn = 0
    live, centres = (0, 0), len(work.each_centre)
    for early in range(AHEAD):
        draw_negatives(noise, seed, early, work)
    while position < len(ids):
        if position >= end:
            start, end = position, _line_end(ids, position)
            if end - start < 2:
                position = end + 1
                continue
        draw_negatives(noise, seed, turn + AHEAD, work)
        last = min(position + centres, end)
        for j in range(centres):
            work.targets[slot(turn), j] = row_of(ids[min(position + j, last - 1)], work)
            soon = position + j + centres + AHEAD
            work.targets[slot(turn + AHEAD), j] = row_of(_word_near(ids, soon), work)
            prefetch_row(inputs, row_of(_word_near(ids, soon + window), work), work)
            prefetch_parts(inputs, _word_near(ids, last + window + j), work, spelling)
        in_reach = max(position - window, start), min(last + window, end)
        live = slide(ids, live, in_reach, inputs, work, spelling)
        reach = 1 + random_below(random_bits(seed, -1 - turn), window) if shrinks else window
        span = Span(max(position - reach, start), position, last, min(last + reach, end), reach)
        more = learn_windows(ids, span, turn, visible, outputs, rate, work, spelling)
        loss, predictions = loss + more[0], predictions + more[1]
        position, turn = last, turn + 1
    slide(ids, live, (len(ids), len(ids)), inputs, work, spelling)
    return loss, predictions
