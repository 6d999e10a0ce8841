"""Array types, and the scaling of vectors to unit length."""

from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float32]
Ids: TypeAlias = NDArray[np.int64]
Bytes: TypeAlias = NDArray[np.uint8]
Mask: TypeAlias = NDArray[np.bool_]
Array: TypeAlias = NDArray[Any]
Arrays: TypeAlias = Mapping[str, Array]


def slices(length: int, step: int) -> Iterator[slice]:
    """Cut range(length) into pieces of at most `step`."""
    return (slice(start, min(start + step, length)) for start in range(0, length, step))


def with_room(array: Array, length: int) -> Array:
    """Return the array, or a longer copy that ends in zeros, with room to grow."""
    return array if len(array) >= length else np.pad(array, (0, 2 * length - len(array)))


def normalize(vectors: Floats) -> Floats:
    """Scale the rows to unit length in place, and return their former lengths.

    Rows of zeros stay as they are. Squares are summed in float64, where no float32 overflows.
    """
    norms = np.sqrt(np.einsum("ij,ij->i", vectors, vectors, dtype=np.float64))
    np.divide(vectors, np.where(norms > 0, norms, 1)[:, None], out=vectors, casting="unsafe")
    return np.asarray(norms, np.float32)


def unit(vectors: Array) -> Floats:
    """Return a float32 copy of the rows at unit length."""
    copy = np.array(vectors, np.float32, order="C")
    normalize(copy)
    return copy
