"""Positive pointwise mutual information.

With n(w) a row's sum, and contexts smoothed by a power a as in Levy, Goldberg and Dagan (2015),

    P(c) = n(c)^a / sum over c' of n(c')^a
    PPMI(w, c) = max(0, log(n(w, c) / (n(w) P(c))))
"""

from typing import NamedTuple, Self

import numpy as np

from firth.arrays import Array
from firth.errors import InvalidInputError
from firth_trainer.cooccurrence.table import Band
from firth_trainer.jit import kernel


class Margins(NamedTuple):
    """By chance alone, a cell would hold rows[w] * columns[c]."""

    rows: Array
    columns: Array

    @classmethod
    def of(cls, sums: Array, smoothing: float) -> Self:
        """A word is a context as often as it has one, so the rows' sums serve the columns too."""
        return cls(sums, sums**smoothing / (sums**smoothing).sum())

    def transposed(self) -> "Margins":
        return Margins(self.columns, self.rows)


def to_ppmi(band: Band, margins: Margins) -> Band:
    """Turn a band of counts into its positive cells, in place."""
    cells = _keep_ratios_above_one(band, margins)
    values = band.values[:cells]
    return band._replace(columns=band.columns[:cells], values=np.log(values, out=values))


def no_association() -> InvalidInputError:
    return InvalidInputError(
        "No word stands near a context more often than chance would have it, so every PPMI is "
        "zero. Add text, or change --window."
    )


@kernel
def _keep_ratios_above_one(band: Band, margins: Margins) -> int:
    kept, start = 0, 0
    for row, word in enumerate(band.words):
        for cell in range(start, band.starts[row + 1]):
            column = band.columns[cell]
            ratio = np.float32(band.values[cell] / (margins.rows[word] * margins.columns[column]))
            band.columns[kept], band.values[kept] = column, ratio
            kept += int(ratio > 1)
        start, band.starts[row + 1] = band.starts[row + 1], kept
    return kept
