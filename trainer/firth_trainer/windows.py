"""The words around a position."""

from firth.arrays import Array
from firth_trainer.jit import inlined
from firth_trainer.sampling import random_below, random_bits


@inlined
def line_end(ids: Array, start: int) -> int:
    """Return the position of the next line end, or the length."""
    while start < len(ids) and ids[start] >= 0:
        start += 1
    return start


@inlined
def random_window(position: int, start: int, end: int, window: int, seed: int) -> tuple[int, int]:
    """Return a range within the line that reaches 1 to `window` words to either side.

    So a near word is a context more often than a far one.
    """
    reach = 1 + random_below(random_bits(seed, -1 - position), window)
    return max(position - reach, start), min(position + reach + 1, end)
