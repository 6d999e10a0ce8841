"""NumPy's .npy: a matrix of any real type and either memory order, with a word list beside it."""

import warnings
from functools import partial
from typing import BinaryIO

import numpy as np
from numpy.lib import format as npy

from firth.formats import matrix_words
from firth.formats.incoming import Incoming, Rows
from firth.formats.outgoing import Outgoing, Writer


def read(file: Incoming) -> Rows:
    length = file.head[8:10] if file.head[6:7] == b"\1" else file.head[8:12]
    if int.from_bytes(length, "little") > len(file.head):
        raise file.cut_short("its header")
    with warnings.catch_warnings(action="ignore"):  # NumPy warns of headers from Python 2.
        major, _ = npy.read_magic(file)
        read_header = npy.read_array_header_1_0 if major == 1 else npy.read_array_header_2_0
        shape, by_column, dtype = read_header(file)
    if dtype.hasobject:
        raise file.refusal(
            "holds pickled Python objects, which can run code. If you trust it, convert it: "
            "numpy.save('vectors.npy', numpy.stack(numpy.load(FILE, allow_pickle=True)))"
        )
    if dtype.kind not in "fiub" or len(shape) != 2 or min(shape) < 1:
        raise file.refusal(
            f"holds {dtype} in the shape {shape}. Save real numbers, a row for each word."
        )
    rows, dim = shape
    words = matrix_words.words_for(
        file, rows, matrix_words.beside(file.source.path, matrix_words.JSON)
    )
    decode = partial(np.frombuffer, dtype=dtype)
    if not by_column:
        return matrix_words.labelled(words, file.floats(len(words) * dim, dtype.itemsize, decode))
    columns = file.floats(rows * dim, dtype.itemsize, decode).reshape(dim, rows)
    return Rows(words, np.ascontiguousarray(columns[:, : len(words)].T))


def _write(file: BinaryIO, rows: Outgoing) -> None:
    npy.write_array_header_1_0(file, {"descr": "<f4", "fortran_order": False, "shape": rows.shape})
    file.writelines(vectors.tobytes() for _, vectors in rows.blocks())


NPY = Writer(_write, (".npy",), word_list=matrix_words.JSON)
