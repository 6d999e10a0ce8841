"""The TensorBoard Projector's two files: lines of numbers, and lines of words."""

import re
from typing import BinaryIO

from firth.formats import matrix_words
from firth.formats.incoming import Incoming, Rows, matrix
from firth.formats.numbers import packed
from firth.formats.outgoing import Outgoing, Writer


def read(file: Incoming) -> Rows:
    numbers, dim = bytearray(), 0
    for number, line in enumerate(file.text(), 1):
        if line := line.replace('"', "").strip():
            # A comma that stands beside another separator is a decimal mark.
            spaced = re.search(r"[\t;]|\d \d", line)
            cells = (
                line.replace(",", ".").replace(";", " ") if spaced else line.replace(",", " ")
            ).split() or [""]
            dim = dim or len(cells)
            if len(cells) != dim:
                raise file.bad_row(number, line, f"has {len(cells)} numbers, and should have {dim}")
            numbers += packed(cells, file, number, line)
    if not dim:
        raise file.refusal("has no rows.")
    vectors = matrix(numbers, dim)
    file.check_last_number(len(vectors))
    metadata = matrix_words.beside(file.source.path, matrix_words.METADATA)
    words = matrix_words.words_for(file, len(vectors), metadata)
    return Rows(words, vectors[: len(words)])


def _write(file: BinaryIO, rows: Outgoing) -> None:
    file.writelines(numbers + b"\n" for _, numbers in rows.lines(b"\t"))


# The Projector passes over a line of white space, which would shift every later word.
PROJECTOR = Writer(_write, (), r"[\t\r\n]|\A\ufeff|\A[\s\ufeff]+\Z", matrix_words.METADATA)
