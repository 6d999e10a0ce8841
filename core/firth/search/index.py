"""All that Firth asks of FAISS: the compressed inner-product index, heaps and dot products.

Matrix products stay with NumPy. FAISS's wheels carry an old OpenBLAS of their own, which does not
know current processors, so nothing here calls the parts of FAISS that use it.
"""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import Any, Self

import faiss
import numpy as np

from firth.arrays import Array, Bytes, Floats, Ids, Mask

_pointer = faiss.swig_ptr
_this_thread = threading.local()


@contextmanager
def one_thread() -> Iterator[None]:
    """Keep FAISS on the calling thread: Firth shares out the work itself."""
    if getattr(_this_thread, "alone", False):  # Each call into FAISS gives the GIL away.
        yield
        return
    before = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(1)
    _this_thread.alone = True
    try:
        yield
    finally:
        _this_thread.alone = False
        faiss.omp_set_num_threads(before)


def cosines(vectors: Floats, queries: Floats, ids: Ids) -> Floats:
    """Score each unit query against its own row of ids, exactly. Id -1 scores -1.

    Every score that a user sees comes from here, so it is the same by whatever route.
    """
    scores = np.empty(ids.shape, np.float32)
    with one_thread():  # Its idle threads would spin, and hold up those of the next matrix product.
        faiss.fvec_inner_products_by_idx(
            *map(_pointer, (scores, queries, vectors, ids)), vectors.shape[1], *ids.shape
        )
    return np.minimum(np.maximum(scores, -1, out=scores), 1, out=scores)


def cosine(a: Floats, b: Floats) -> float:
    """Score one pair, with the routine that `cosines` uses."""
    return max(min(float(faiss.fvec_inner_product(_pointer(a), _pointer(b), len(a))), 1.0), -1.0)


def best_columns(blocks: Iterable[Floats], rows: int, k: int) -> Ids:
    """Return each row's `k` best columns, or -1, given a score matrix from left to right."""
    best = faiss.ResultHeap(rows, k, keep_max=True)
    start = 0
    for block in blocks:
        best.heaps.addn(block.shape[1], _pointer(block), start)
        start += block.shape[1]
    best.finalize()
    columns: Ids = best.I
    return columns


def difficulty(nearest: Floats) -> Floats:
    """A query far from even its nearest centroid has its neighbours spread over more lists."""
    return np.asarray(np.maximum(nearest, 0.05) ** -2 + 1e-4)


class Index:
    """Lists of vectors around centroids, each kept as its residual at four bits a dimension."""

    def __init__(self, index: Any, *owners: object) -> None:
        self._index = index
        index.nprobe = index.nlist  # Each query names its lists, and has -1 for the others.
        self._owners = owners  # FAISS borrows from these without holding them.
        centroids = index.quantizer.reconstruct_n(0, index.nlist)
        lengths = np.linalg.norm(centroids, axis=1)
        self._to_cosine = (1 / np.maximum(lengths, 1e-9)).astype(np.float32)
        self._columns = np.ascontiguousarray(centroids.T)
        levels = faiss.vector_to_array(index.pq.centroids).reshape(index.d, -1)
        self.least_error = float(np.sqrt(np.mean(np.diff(levels).min(axis=1) ** 2) / 12))
        """The deviation of a rough score, if all rounding were to the closest of the levels."""
        self._lists = np.arange(index.nlist)

    @classmethod
    def of(cls, centroids: Floats, levels: Floats, lists: Iterable[tuple[Ids, Bytes]]) -> Self:
        """Build from each list's ids and codes; a code picks one of a dimension's 16 levels."""
        count, dim = centroids.shape
        quantizer = faiss.IndexFlatIP(dim)
        quantizer.add(centroids)
        plain = faiss.IndexIVFPQ(quantizer, dim, count, dim, 4, faiss.METRIC_INNER_PRODUCT)
        faiss.copy_array_to_vector(levels.ravel(), plain.pq.centroids)
        plain.is_trained = True
        for number, (ids, codes) in enumerate(lists):
            packed = codes[:, ::2].copy()
            packed[:, : dim // 2] |= codes[:, 1::2] << 4
            plain.invlists.add_entries(number, len(ids), _pointer(ids), _pointer(packed))
            plain.ntotal += len(ids)
        with one_thread():
            index = faiss.IndexIVFPQFastScan(plain)
        index.orig_invlists = None
        plain.replace_invlists(None)  # Free the unpacked codes, which `index` would keep alive.
        return cls(index, quantizer)

    @classmethod
    def from_bytes(cls, data: Bytes) -> Self:
        position = 0

        def read(size: int) -> bytes:
            nonlocal position
            position += size
            return data[position - size : position].tobytes()

        return cls(faiss.read_index(faiss.PyCallbackIOReader(read)))

    def to_bytes(self) -> Bytes:
        """Serialise by way of a file, so that the index is never in memory twice."""
        with TemporaryFile() as file:
            faiss.write_index(self._index, faiss.PyCallbackIOWriter(file.write))
            file.flush()
            return np.memmap(file, np.uint8, "r")

    def __len__(self) -> int:
        return len(self._lists)

    def candidates(
        self, queries: Floats, count: int, probes: int, allowed: Mask | None = None
    ) -> tuple[Ids, Floats]:
        """Scan `probes` × `difficulty` lists for the best `count` ids and their rough scores.

        An id may come twice, from two lists. Short rows end in -1.
        """
        to_centroids = queries @ self._columns
        closeness = to_centroids * self._to_cosine
        ranked = np.sort(closeness, axis=1)
        wanted = np.minimum(probes * difficulty(ranked[:, -1]), len(self)).astype(np.intp)
        least = ranked[np.arange(len(ranked)), -wanted, None]
        lists = np.where(closeness >= least, self._lists, -1)
        settings = None
        if allowed is not None:
            settings = faiss.IVFSearchParameters()
            settings.nprobe = len(self)
            bits = np.packbits(allowed, bitorder="little")
            settings.sel = selector = faiss.IDSelectorBitmap(bits)  # noqa: F841 (kept alive)
        ids = np.empty((len(queries), count), np.int64)
        scores = np.empty(ids.shape, np.float32)
        arrays: list[Array] = [lists, to_centroids, scores, ids]
        self._index.search_preassigned_c(
            len(queries), _pointer(queries), count, *map(_pointer, arrays), False, settings
        )
        return ids, scores
