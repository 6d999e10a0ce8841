"""Word ids in a temporary file. It is read, not mapped, so that it takes no memory."""

import os
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np

from firth.arrays import Array, slices
from firth.errors import FirthError
from firth.parallel import ordered_map
from firth_trainer.corpus.runs import END

BLOCK_IDS = 1 << 19
_ID_BYTES = 4
_LONG_LINE = 1024


@dataclass(frozen=True)
class IdFile:
    file: BinaryIO

    def __len__(self) -> int:
        return os.fstat(self.file.fileno()).st_size // _ID_BYTES

    def read(self, part: slice) -> Array:
        """Read a range of ids, as far as the file goes."""
        ids = np.empty(part.stop - part.start, np.int32)
        return ids[: os.preadv(self.file.fileno(), [ids.data], part.start * _ID_BYTES) // _ID_BYTES]

    def read_lines(self, part: slice) -> Array:
        """Read a range with each of its ends moved on to a line end, if one is near.

        Adjoining ranges still share out the ids exactly, and only a long line is ever cut.
        """
        ids = self.read(slice(part.start, part.stop + _LONG_LINE))

        def line_end(at: int) -> int:
            ends = np.flatnonzero(ids[at : at + _LONG_LINE] == END)
            return at + int(ends[0]) if ends.size else at

        return ids[line_end(0) if part.start else 0 : line_end(part.stop - part.start)]

    def append(self, ids: Array) -> None:
        try:
            self.file.write(ids.data)
            self.file.flush()
        except OSError as error:
            raise FirthError(
                f"Cannot write the encoded corpus to {tempfile.gettempdir()}: {error.strerror}. "
                "It takes 4 bytes a word; set TMPDIR to a folder with room."
            ) from error

    def rewrite(self, shorten: Callable[[Array], Array], threads: int) -> None:
        """Replace each block with one that is no longer, in place."""
        parts, last = slices(len(self), BLOCK_IDS), END
        self.file.seek(0)
        for block in ordered_map(lambda part: shorten(self.read(part)), parts, threads):
            if block.size:
                self.append(block[1:] if block[0] == last == END else block)
                last = block[-1]
        self.file.truncate()
