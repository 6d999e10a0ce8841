"""Make a band row by row, in a dense row that stays in the cache (Gustavson, 1978)."""

from typing import NamedTuple, Self

import numpy as np

from firth.arrays import Array, Ids
from firth_trainer.cooccurrence.table import Band
from firth_trainer.corpus.runs import END
from firth_trainer.jit import inlined, kernel
from firth_trainer.simd import prefetch

_AHEAD = 8


class Concordance(NamedTuple):
    """A stretch of text, and where each word stands: positions[starts[w] : starts[w + 1]]."""

    text: Array
    """The ids, as a matrix of one row."""
    starts: Ids
    positions: Array

    @classmethod
    def of(cls, ids: Array, margin: int, words: int) -> Self:
        """The ids within `margin` of either end are only contexts."""
        starts, positions = np.zeros(words + 2, np.int64), np.empty(len(ids), np.uint32)
        _sort_positions(ids, margin, starts, positions)
        return cls(ids[None], starts[:-1], positions)


def count_band(concordance: Concordance, words: Ids, weights: Array, width: int) -> Band:
    """Add weights[d - 1] for each context at distance d. The last column takes all later ones."""
    occurrences = concordance.starts[words + 1] - concordance.starts[words]
    band = _empty(words, np.minimum(2 * len(weights) * occurrences, width).sum())
    return _trimmed(band, _count(concordance, weights, np.zeros(width), band))


def add_bands(first: Band, second: Band, width: int) -> Band:
    band = _empty(first.words, len(first.values) + len(second.values))
    return _trimmed(band, _merge((first, second), np.zeros(width), band))


def _empty(words: Ids, cells: int) -> Band:
    starts = np.zeros(len(words) + 1, np.int64)
    return Band(words, starts, np.empty(cells + 1, np.uint32), np.empty(cells, np.float32))


def _trimmed(band: Band, cells: int) -> Band:
    return band._replace(columns=band.columns[:cells], values=band.values[:cells])


@kernel
def _sort_positions(ids: Array, margin: int, starts: Ids, positions: Array) -> None:
    for word in ids[margin:-margin]:
        if word != END:
            starts[word + 2] += 1
    for i in range(1, len(starts)):
        starts[i] += starts[i - 1]
    for position in range(margin, len(ids) - margin):
        word = ids[position]
        if word != END:
            positions[starts[word + 1]] = position
            starts[word + 1] += 1


@inlined
def _add(sums: Array, column: np.uint32, value: float, band: Band, cells: int) -> int:
    """Every column is written down, and only a new one kept: a branch would be guessed wrong."""
    band.columns[np.uint64(cells)] = column
    before = sums[column]
    sums[column] = before + value
    return cells + int(before == 0)


@inlined
def _end_row(sums: Array, band: Band, row: int, cells: int) -> None:
    for cell in range(band.starts[row], cells):
        band.values[cell] = sums[band.columns[cell]]
        sums[band.columns[cell]] = 0
    band.starts[row + 1] = cells


@kernel
def _count(concordance: Concordance, weights: Array, sums: Array, band: Band) -> int:
    text, starts, positions = concordance
    cells, last, window = 0, len(sums) - 1, len(weights)
    for row, word in enumerate(band.words):
        for i in range(starts[word], starts[word + 1]):
            soon = positions[min(i + _AHEAD, starts[-1] - 1)]
            prefetch(text, 0, soon - window)
            prefetch(text, 0, soon + window)
            for side in (-1, 1):
                for distance in range(window):
                    context = text[0, np.uint64(positions[i] + side * (distance + 1))]
                    if context == END:
                        break
                    cells = _add(
                        sums, np.uint32(min(context, last)), weights[distance], band, cells
                    )
        _end_row(sums, band, row, cells)
    return cells


@kernel
def _merge(parts: tuple[Band, Band], sums: Array, band: Band) -> int:
    cells = 0
    for row in range(len(band.words)):
        for part in parts:
            for cell in range(part.starts[row], part.starts[row + 1]):
                cells = _add(sums, part.columns[cell], part.values[cell], band, cells)
        _end_row(sums, band, row, cells)
    return cells
