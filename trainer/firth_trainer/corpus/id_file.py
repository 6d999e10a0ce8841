"""A text as word ids, on disk."""

from collections.abc import Callable

import numpy as np

from firth.arrays import Array, slices
from firth.parallel import ordered_map
from firth_trainer.corpus.runs import END
from firth_trainer.spill import Place, Spill

BLOCK_IDS = 1 << 19
_ID = np.dtype(np.int32)
_LONG_LINE = 1024


class IdFile:
    def __init__(self) -> None:
        self._spill = Spill(f"the encoded corpus ({_ID.itemsize} bytes a word)")

    def __len__(self) -> int:
        return self._spill.size // _ID.itemsize

    def append(self, ids: Array) -> None:
        self._spill.put(ids)

    def read(self, part: slice) -> Array:
        """Read a range of ids, as far as the file goes."""
        return self._spill.get(Place(part.start * _ID.itemsize, part.stop - part.start, _ID))

    def read_lines(self, part: slice) -> Array:
        """Read a range with each of its ends moved on to a line end, if one is near.

        Adjoining ranges still share out the ids exactly, and only a long line is ever cut.
        """
        ids = self.read(slice(part.start, part.stop + _LONG_LINE))

        def line_end(at: int) -> int:
            ends = np.flatnonzero(ids[at : at + _LONG_LINE] == END)
            return at + int(ends[0]) if ends.size else at

        return ids[line_end(0) if part.start else 0 : line_end(part.stop - part.start)]

    def rewrite(self, shorten: Callable[[Array], Array], threads: int) -> None:
        """Replace each block with one that is no longer, in place."""
        parts, last = slices(len(self), BLOCK_IDS), END
        with self._spill.overwriting():
            for block in ordered_map(lambda part: shorten(self.read(part)), parts, threads):
                if block.size:
                    self.append(block[1:] if block[0] == last == END else block)
                    last = block[-1]

    def close(self) -> None:
        self._spill.close()
