"""Skip-gram: each word of a window learns to tell the centre word from noise."""

from firth.arrays import Array, Floats
from firth_trainer.jit import kernel
from firth_trainer.negative_sampling import (
    MOST_INPUTS,
    Workspace,
    draw_targets,
    prefetch_row,
    row_of,
    step,
)
from firth_trainer.windows import line_end, random_window


@kernel
def learn(
    ids: Array,
    inputs: Floats,
    outputs: Floats,
    noise: Array,
    window: int,
    rate: float,
    seed: int,
    work: Workspace,
) -> tuple[float, int]:
    """Train on a stretch of ids, and return the summed loss and the number of pairs."""
    loss, pairs = 0.0, 0
    start = end = -1
    last = len(ids) - 1
    for position in range(-1, len(ids)):
        draw_targets(outputs, noise, max(ids[min(position + 1, last)], 0), seed, position + 1, work)
        prefetch_row(inputs, row_of(max(ids[min(position + window + 1, last)], 0), work), work)
        if position == end:
            start, end = position + 1, line_end(ids, position + 1)
            continue
        low, high = random_window(position, start, end, window, seed)
        for first in range(low, high - 1, MOST_INPUTS):
            count = min(high - 1 - first, MOST_INPUTS)
            for i in range(count):
                work.rows[i] = row_of(ids[first + i + (first + i >= position)], work)
            loss += step(inputs, count, outputs, position, rate, work)
            pairs += count
    return loss, pairs
