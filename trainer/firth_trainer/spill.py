"""Arrays in a temporary file. They are read, not mapped, so that they take no memory."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock
from typing import Any, NamedTuple

import numpy as np

from firth.arrays import Array
from firth.errors import FirthError


class Place(NamedTuple):
    offset: int
    length: int
    dtype: np.dtype[Any]


class Spill:
    """Any thread may put and get. The file has no name, and goes when it is closed."""

    def __init__(self, content: str) -> None:
        """`content` says what the file holds, for the message if the disk is full."""
        self._content = content
        self._lock = Lock()
        self.size = 0
        with self._explaining():
            self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115

    def put(self, array: Array) -> Place:
        with self._lock:
            place = Place(self.size, len(array), array.dtype)
            self.size += array.nbytes
        left = array.view(np.uint8)
        with self._explaining():
            while left.size:
                offset = place.offset + array.nbytes - left.size
                left = left[os.pwrite(self._file.fileno(), left.data, offset) :]
        return place

    def get(self, place: Place) -> Array:
        """Read an array, or as much of it as the file has."""
        array = np.empty(place.length, place.dtype)
        room, size = array.view(np.uint8), 0
        # One call moves at most 2 GB.
        while size < len(room) and (
            got := os.preadv(self._file.fileno(), [room[size:].data], place.offset + size)
        ):
            size += got
        return array[: size // array.itemsize]

    @contextmanager
    def overwriting(self) -> Iterator[None]:
        """Put from the start again. What lies further on can be got until the block ends."""
        self.size = 0
        yield
        self._file.truncate(self.size)

    def close(self) -> None:
        self._file.close()

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise FirthError(
                f"Cannot write {self._content} to {tempfile.gettempdir()}: {error.strerror}. "
                "Set TMPDIR to a folder with room."
            ) from error
