"""Number the distinct runs of bytes between ASCII separators, without the GIL.

A run is usually one word, but the kernels need not know: the core's text rules split and fold each
distinct run once, in Python. So the rules are written once, and cost nothing for each repeat.
"""

from typing import NamedTuple, Self

import numpy as np

from firth.arrays import Array, Bytes
from firth.text import TextRules
from firth_trainer.jit import inlined, kernel

INSIDE, SEPARATOR, NEW_LINE = 0, 1, 2
END = -1
"""The id of a line end, among runs and among words."""


class Runs(NamedTuple):
    """An open-addressed hash table. Its text holds each distinct run, followed by a line feed."""

    slots: Array
    """A run's number plus one, or zero. Its length is a power of two."""
    starts: Array
    text: Bytes
    size: Array

    @classmethod
    def with_room(cls, runs: int, size: int) -> Self:
        slots = np.zeros(2 << runs.bit_length(), np.uint32)
        starts = np.zeros(runs + 1, np.uint32)
        return cls(slots, starts, np.empty(size, np.uint8), np.zeros(1, np.int64))

    def text_from(self, first: int) -> Bytes:
        return self.text[self.starts[first] : self.starts[self.size[0]]]

    def has_room_for(self, other: "Runs") -> bool:
        length = len(self.text_from(0)) + len(other.text_from(0))
        return bool(self.size[0] + other.size[0] < len(self.starts)) and length <= len(self.text)


def byte_kinds(rules: TextRules) -> Bytes:
    kinds = np.array([b < 128 and rules.separates(chr(b)) for b in range(256)], np.uint8)
    kinds[[ord("\n"), ord("\r")]] = NEW_LINE
    return kinds


@inlined
def _number(text: Bytes, start: int, end: int, digest: np.uint64, runs: Runs) -> int:
    """Return the number of the run text[start:end], adding it if it is new."""
    mask = np.uint64(len(runs.slots) - 1)
    slot = (digest * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(36) & mask
    length = end - start
    while runs.slots[slot]:
        run = runs.slots[slot] - 1
        stored = np.int64(runs.starts[np.uint64(run)])  # Numba compares mixed signs as floats.
        if runs.starts[np.uint64(run + 1)] - stored == length + 1:
            same = 0
            while (
                same < length
                and runs.text[np.uint64(stored + same)] == text[np.uint64(start + same)]
            ):
                same += 1
            if same == length:
                return run  # type: ignore[no-any-return]
        slot = (slot + np.uint64(1)) & mask
    run = runs.size[0]
    stored = np.int64(runs.starts[run])
    for i in range(length):
        runs.text[stored + i] = text[start + i]
    runs.text[stored + length] = 10
    runs.starts[run + 1] = stored + length + 1
    runs.slots[slot] = runs.size[0] = run + 1
    return run  # type: ignore[no-any-return]


@kernel
def number_runs(text: Bytes, kinds: Bytes, runs: Runs, numbers: Array) -> int:
    """Write each run's number, and END for each line end. The text must end in a separator."""
    found = start = 0
    digest = np.uint64(0)
    for position in range(len(text)):
        byte = text[position]
        if kinds[byte] == INSIDE:
            digest = (digest ^ np.uint64(byte)) * np.uint64(0x100000001B3)
            continue
        if position > start:
            numbers[found] = _number(text, start, position, digest, runs)
            found += 1
        if kinds[byte] == NEW_LINE:
            numbers[found] = END
            found += 1
        start, digest = position + 1, np.uint64(0)
    return found


@kernel
def spell_out(numbers: Array, spans: Array, words: Array, ids: Array) -> int:
    """Replace each run with its words, words[spans[run, 0] : spans[run, 1]], as far as they fit.

    Return how many there are in all.
    """
    size = 0
    for run in numbers:
        position, end = spans[run, 0], spans[run, 1]
        while position < end:
            if size < len(ids):
                ids[size] = words[position]
            size += 1
            position += 1
    return size
