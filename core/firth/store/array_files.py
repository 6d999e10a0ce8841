"""Arrays as checksummed .npy files, which are mapped into memory and never unpickled."""

import io
import math
import mmap
from contextlib import nullcontext
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.lib import format as npy
from xxhash import xxh3_128

from firth.arrays import Array, slices
from firth.store.manifest import FileRecord
from firth.store.scratch import ScratchFile

CHUNK = 1 << 20


def write_array(file: BinaryIO, array: Array) -> FileRecord:
    header = io.BytesIO()
    fields = {"descr": array.dtype.str, "fortran_order": False, "shape": array.shape}
    npy.write_array_header_1_0(header, fields)
    digest = xxh3_128(header.getvalue())
    file.write(header.getvalue())
    for rows in slices(len(array), max(CHUNK // max(array[:1].nbytes, 1), 1)):
        chunk = np.ascontiguousarray(array[rows]).data
        digest.update(chunk)
        file.write(chunk)
    return FileRecord(size=header.tell() + array.nbytes, xxh3_128=digest.hexdigest())


def map_array(file: BinaryIO, record: FileRecord, copy_to: Path | None) -> Array | None:
    """Map a file if it matches its record.

    With `copy_to`, or if the file is remote, a private copy is checked and mapped. The copy has
    no name, so nothing can change it, and it is gone when the array is, even after a crash.
    """
    in_place = copy_to is None and isinstance(file, io.BufferedReader)
    with nullcontext() if in_place else ScratchFile(copy_to) as copy:
        digest, size = xxh3_128(), 0
        while size <= record.size and (chunk := file.read(CHUNK)):
            digest.update(chunk)
            size += len(chunk)
            if copy:
                copy.write(chunk)
        if FileRecord(size=size, xxh3_128=digest.hexdigest()) != record:
            return None
        checked = copy.file if copy else file
        checked.seek(0)
        npy.read_magic(checked)
        shape, _, dtype = npy.read_array_header_1_0(checked)
        memory = mmap.mmap(checked.fileno(), 0, access=mmap.ACCESS_READ)
        array: Array = np.frombuffer(memory, dtype, math.prod(shape), checked.tell())
        return array.reshape(shape)
