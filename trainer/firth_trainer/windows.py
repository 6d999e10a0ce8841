"""Walk a stretch of text, and hand each word's window to a method."""

from collections.abc import Callable
from typing import NamedTuple

from firth.arrays import Array, Floats
from firth_trainer.jit import inlined, template
from firth_trainer.negative_sampling import AHEAD, Workspace, draw_targets, prefetch_row, row_of
from firth_trainer.sampling import random_below, random_bits
from firth_trainer.subwords.kernel import Spelling, prefetch_parts, slide


class Plan(NamedTuple):
    visible: Floats
    """The input vectors as methods see them: the rows themselves, or the ring of composed ones."""
    noise: Array
    window: int
    shrinks: bool
    """Whether each window reaches from 1 to `window` words, at random, which favours near ones."""
    rate: float
    seed: int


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
    return position & (len(spelling.live) - 1)


@template
def walk(
    learn_window: Callable[..., tuple[float, int]],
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
    start = end = -1
    live = (0, 0)
    for position in range(-AHEAD, len(ids) if len(ids) else -AHEAD):
        soon = position + AHEAD
        draw_targets(outputs, noise, _word_near(ids, soon), seed, soon, work)
        upcoming = _word_near(ids, soon + window)
        prefetch_row(inputs, row_of(upcoming, work), work)
        prefetch_parts(inputs, upcoming, work, spelling)
        if position == end:
            start, end = position + 1, _line_end(ids, position + 1)
        if position < max(start, 0):
            continue
        in_reach = max(position - window, start), min(position + window + 1, end)
        live = slide(ids, live, in_reach, inputs, work, spelling)
        reach = 1 + random_below(random_bits(seed, -1 - position), window) if shrinks else window
        low, high = max(position - reach, start), min(position + reach + 1, end)
        if high - low > 1:
            more = learn_window(ids, low, position, high, visible, outputs, rate, work, spelling)
            loss, predictions = loss + more[0], predictions + more[1]
    slide(ids, live, (len(ids), len(ids)), inputs, work, spelling)
    return loss, predictions
