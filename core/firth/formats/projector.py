"""The TensorBoard Projector's two files: lines of numbers, and lines of words."""

import re
from typing import BinaryIO

from firth.formats import matrix_words
from firth.formats.incoming import Incoming, Rows, matrix
from firth.formats.numbers import row_reader
from firth.formats.outgoing import Outgoing, Writer


def read(file: Incoming) -> Rows:
    numbers, dim = bytearray(), 0
    sample = [line.strip() for line in file.head_text().splitlines()[:200]]
    # A comma that stands beside another separator is part of a number.
    marks = {"\t": "\t", ";": ";", " ": r'[\d"] +[-+"\d]'}
    delimiter = next((d for d, mark in marks.items() if re.search(mark, "\n".join(sample))), ",")

    def cells_of(line: str) -> list[str]:
        line = line.replace('"', "").strip().rstrip(delimiter)
        return line.split() if delimiter == " " or not line else line.split(delimiter)

    pack = row_reader(file, [cell for line in sample for cell in cells_of(line)], delimiter)
    for number, line in enumerate(file.text(), 1):
        if cells := cells_of(line):
            dim = dim or len(cells)
            if len(cells) != dim:
                finding = f"has {len(cells)} numbers, and should have {dim}"
                raise file.bad_row(number, line.strip(), finding)
            numbers += pack(cells, number, line.strip())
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
