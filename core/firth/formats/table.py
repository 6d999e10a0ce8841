"""CSV and TSV tables, as a spreadsheet, R or pandas saves them."""

import csv
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from typing import BinaryIO

import numpy as np

from firth.arrays import Floats
from firth.errors import quoted
from firth.formats.incoming import Incoming, Rows, matrix
from firth.formats.numbers import row_reader
from firth.formats.outgoing import Outgoing, Writer
from firth.formats.table_layout import SAMPLE, delimiter_of, layout_of
from firth.progress import Step
from firth.word_files import badly_quoted

# A spreadsheet would run a cell such as =1+1, so an apostrophe goes before it. Only this heading
# makes the reader take it off again: in other files, 's and s are two words.
GUARDED = "word (after any first apostrophe)"
FORMULA = re.compile(r"[\t\r\n]|\s*[-=+@－＝＋＠]")
_TOTAL = re.compile(r"(grand )?(tota+l.*|s[uo]m(me|a)?|all|gesamt.*|итого|合計|[合总]计):?", re.I)


def read(file: Incoming) -> Rows:
    delimiter = delimiter_of(file.head_text()) or ","
    rows = _numbered(file, delimiter)
    sample = [*islice(rows, SAMPLE)]
    layout = layout_of(file, [row for _, row in sample], GUARDED)
    del sample[: layout.start]
    columns = layout.numbers
    width, dim = max(layout.word + 1, columns.stop), columns.stop - columns.start
    seen = [cell for _, row in sample[:200] for cell in row[columns]]
    pack = row_reader(file, seen, delimiter)
    # Spaces around a word belong to it, unless the numbers are padded too.
    padded = any(cell.strip() not in ("", cell) for cell in seen)
    guarded = layout.header is not None and layout.header[layout.word] == GUARDED
    quotes_all = file.head.startswith(b'"word')  # As an export does, whose words may be anything.

    def text(cell: str) -> str:
        return cell.removeprefix("'") if guarded else cell.strip(" ") if padded else cell

    words: list[str] = []
    numbers = bytearray()
    filled = ((line, row) for line, row in chain(sample, rows) if any(map(str.strip, row)))
    for line, row in islice(filled, file.limit):
        word = text("".join(row[layout.word : layout.word + 1]))
        if len(row) < width or "".join(row[width:]).strip():
            raise file.bad_row(line, word, f"has {len(row)} cells, and should have {width}")
        if "\n" in word and not quotes_all and word.partition("\n")[0].count(delimiter) >= dim:
            cause = "a quotation mark has swallowed rows"
            raise file.refusal(badly_quoted(line - word.count("\n"), cause))
        numbers += pack(row[columns], line, word)
        words.append(word)
        if len(words) % 4096 == 0:
            file.progress(Step("Reading", words=len(words)))
    names = [*map(text, layout.header[columns])] if layout.header else None
    if names == _default_names(dim):
        names = None
    file.check_last_number(len(words))
    vectors = matrix(numbers, dim)
    if _ends_in_total(words, vectors):
        file.notes.append(f"Left out the last row, {quoted(words.pop())}: it sums the others.")
        vectors = vectors[:-1]
    if names and _ends_in_total(names, vectors.T):
        file.notes.append(f"Left out the column {quoted(names.pop())}: it sums the others.")
        vectors = vectors[:, :-1].copy()
    return Rows(words, vectors, names)


def _ends_in_total(names: list[str], rows: Floats) -> bool:
    if len(names) < 3 or not _TOTAL.fullmatch(names[-1].strip()):
        return False
    sums = rows[:-1].sum(axis=0, dtype=np.float64)
    # A spreadsheet rounds what it saves, after it has added up.
    return bool(np.linalg.norm(rows[-1] - sums) <= 0.05 * np.linalg.norm(sums))


def _numbered(file: Incoming, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(file.text(newline=""), delimiter=delimiter, strict=True)
    try:
        for row in reader:
            yield reader.line_num, row
    except csv.Error as error:
        raise file.refusal(badly_quoted(reader.line_num, error)) from None


def _default_names(dim: int) -> list[str]:
    return [f"d{column}" for column in range(1, dim + 1)]


def _write(delimiter: bytes, file: BinaryIO, rows: Outgoing) -> None:
    names = rows.embeddings.dimensions or _default_names(rows.embeddings.dim)
    guarded = any(map(FORMULA.match, chain(names, rows.words)))

    def cell(text: str) -> bytes:
        if guarded and (FORMULA.match(text) or text.startswith("'")):
            text = "'" + text
        return b'"%b"' % text.replace('"', '""').encode()

    file.write(delimiter.join(map(cell, [GUARDED if guarded else "word", *names])) + b"\r\n")
    file.writelines(cell(word) + delimiter + row + b"\r\n" for word, row in rows.lines(delimiter))


CSV = Writer(partial(_write, b","), (".csv",))
TSV = Writer(partial(_write, b"\t"), (".tsv",))
