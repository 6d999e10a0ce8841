"""The largest singular values of a matrix on disk, by subspace iteration (Halko et al., 2011).

Each round takes an orthonormal basis Q to that of (MᵀM - s) Q. With s half of the least eigenvalue
of MᵀM within Q, the eigenvalues below it lie within ±s, and die out sooner than with no shift.
All of Q passes through the matrix at once, so a round reads M and Mᵀ only once.
"""

import numpy as np

from firth.arrays import Array, Floats, slices
from firth.parallel import matrix_map
from firth.progress import Progress, Step
from firth_trainer.cooccurrence.table import Band, Table
from firth_trainer.jit import kernel
from firth_trainer.simd import LANES, LINE, load, padded_zeros, prefetch, registers, spread, store

MOST_ROUNDS = 30
TOLERANCE = 8e-3
"""Stop when a round raises no singular value by more than this share."""
_NOISE = 1e-6
"""What float32 leaves of a zero, beside a one."""
_ROWS = 2048
_AHEAD = 8
_GROUP = (0,) * 8  # The SIMD vectors of a row that one pass sums in registers.


def truncated_svd(
    matrix: Table, transposed: Table, rank: int, seed: int, progress: Progress
) -> tuple[Floats, Array]:
    """Return the left singular vectors and their values; past the matrix's own rank, zeros."""
    threads, group = matrix.threads, len(_GROUP) * LANES
    width = -(-(rank + rank // 4) // group) * group
    basis, image = padded_zeros(matrix.words, width), padded_zeros(matrix.words, width)
    np.random.default_rng(seed).random(dtype=np.float32, out=image)
    image -= 0.5
    shift, before = 0.0, np.zeros(rank)
    for done in range(MOST_ROUNDS):
        progress(Step("Factorising", done))
        _multiply(transposed, image, -shift, basis)
        _rotate(basis, *_principal_axes(basis, threads), threads)
        _multiply(matrix, basis, 0.0, image)
        values, axes = _principal_axes(image, threads)
        if (values[:rank] - before <= TOLERANCE * values[:rank]).all():
            break
        shift, before = values[-1] ** 2 / 2, values[:rank]
    _rotate(image, values, axes, threads)
    return image[:, :rank], values[:rank]


def _principal_axes(tall: Floats, threads: int) -> tuple[Array, Array]:
    """Return a tall matrix's singular values, largest first, and its right singular vectors."""

    def gram(part: slice) -> Array:
        rows = tall[part].astype(np.float64)
        return rows.T @ rows

    total = sum(matrix_map(gram, slices(len(tall), _ROWS), threads))
    [(squares, axes)] = matrix_map(np.linalg.eigh, [np.asarray(total)], 1)
    squares[squares < _NOISE**2 * squares[-1]] = 0
    return np.sqrt(squares[::-1]), axes[:, ::-1]


def _rotate(tall: Floats, values: Array, axes: Array, threads: int) -> None:
    """Turn a tall matrix into its left singular vectors, in place."""
    turn = (axes / np.where(values > 0, values, np.inf)).astype(np.float32)

    def rotate(part: slice) -> None:
        tall[part] = tall[part] @ turn

    list(matrix_map(rotate, slices(len(tall), _ROWS), threads))


def _multiply(sparse: Table, dense: Floats, keep: float, out: Floats) -> None:
    """out = sparse @ dense + keep * out"""
    list(sparse.each(lambda _, band: _multiply_band(band, dense, keep, out, _GROUP)))


@kernel
def _multiply_band(
    band: Band, dense: Floats, keep: float, out: Floats, group: tuple[int, ...]
) -> None:
    last = len(band.columns) - 1
    for left in range(0, dense.shape[1], len(group) * LANES):
        for row, word in enumerate(band.words):
            sums = registers(group)
            for cell in range(band.starts[row], band.starts[row + 1]):
                soon = band.columns[min(cell + _AHEAD, last)]
                for offset in range(0, len(group) * LANES, LINE):
                    prefetch(dense, soon, left + offset)
                column, value = band.columns[cell], spread(band.values[cell])
                for i in range(len(group)):
                    sums[i] += load(dense, column, left + i * LANES) * value
            for i in range(len(group)):
                at = left + i * LANES
                store(out, word, at, load(out, word, at) * keep + sums[i])
