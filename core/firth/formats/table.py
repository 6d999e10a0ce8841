"""CSV and TSV tables, as a spreadsheet, R or pandas saves them."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import BinaryIO

import numpy as np

from firth.arrays import Floats
from firth.errors import quoted
from firth.formats.incoming import Incoming, Rows, matrix
from firth.formats.numbers import packed, packed_plain
from firth.formats.outgoing import Outgoing, Writer
from firth.formats.table_layout import SAMPLE, delimiter_of, layout_of
from firth.progress import Step

# A spreadsheet would run a cell such as =1+1, so an apostrophe goes before it. Only this heading
# makes the reader take it off again: in other files, 's and s are two words.
GUARDED = "word (after any first apostrophe)"
FORMULA = re.compile(r"[\t\r\n]|\s*[-=+@－＝＋＠]")
_TOTAL = re.compile(r"(grand )?(totals?|sum|all):?", re.I)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(?:([.,'’ \u00a0\u202f])\d{3})(?:\1\d{3})*")


def read(file: Incoming) -> Rows:
    delimiter = delimiter_of(file.head_text()) or ","
    rows = _numbered(file, delimiter)
    sample = [*islice(rows, SAMPLE)]
    layout = layout_of(file, [row for _, row in sample], GUARDED)
    del sample[: layout.start]
    width = max(layout.word, *layout.numbers) + 1
    columns = slice(layout.numbers[0], layout.numbers[-1] + 1)
    seen = [cell for _, row in sample[:200] for cell in row[columns]]
    pack = _number_reader(file, [cell.strip() for cell in seen], delimiter)
    # Spaces around a word belong to it, unless the numbers are padded too.
    padded = any(cell.strip() not in ("", cell) for cell in seen)
    guarded = layout.header is not None and layout.header[layout.word] == GUARDED

    def text(cell: str) -> str:
        return cell.removeprefix("'") if guarded else cell.strip(" ") if padded else cell

    words: list[str] = []
    numbers = bytearray()
    filled = ((line, row) for line, row in chain(sample, rows) if any(map(str.strip, row)))
    for line, row in islice(filled, file.limit):
        word = text("".join(row[layout.word : layout.word + 1]))
        if len(row) < width or "".join(row[width:]).strip():
            raise file.bad_row(line, word, f"has {len(row)} cells, and should have {width}")
        numbers += pack(row[columns], line, word)
        words.append(word)
        if len(words) % 4096 == 0:
            file.progress(Step("Reading", words=len(words)))
    names = [*map(text, layout.header[columns])] if layout.header else None
    if names == _default_names(len(layout.numbers)):
        names = None
    file.check_last_number(len(words))
    vectors = matrix(numbers, len(layout.numbers))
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
    return np.allclose(rows[-1], rows[:-1].sum(axis=0, dtype=np.float64), rtol=1e-4)


def _numbered(file: Incoming, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(file.text(newline=""), delimiter=delimiter, strict=True)
    try:
        for row in reader:
            yield reader.line_num, row
    except csv.Error as error:
        raise file.refusal(
            f"is not a well-formed table at line {reader.line_num:,} ({error}). A word with a "
            'quotation mark must stand in quotes, with the mark doubled: """".'
        ) from None


def _number_reader(
    file: Incoming, sample: Sequence[str], delimiter: str
) -> Callable[[list[str], int, str], bytes]:
    """Settle the decimal mark, and return a function that reads a row's numbers as float32."""
    marked = [cell for cell in sample if "," in cell or "." in cell]
    telling = next((cell for cell in marked if not _GROUPED.fullmatch(cell)), None)
    if file.settings.decimal:
        comma = file.settings.decimal == "comma"
    elif telling:
        comma = telling.rfind(",") > telling.rfind(".")
    elif doubtful := [cell for cell in marked if "," in cell or delimiter == ";"]:
        raise file.refusal(
            f"has the number {quoted(doubtful[0])}, whose mark may set off decimals or thousands. "
            "Name the decimal mark with --decimal comma or --decimal point."
        )
    else:
        comma = False
    # Swapped, any point that groups thousands is a comma, which the quick way declines.
    marks = str.maketrans(",.", ".,") if comma else None

    def respelt(cell: str) -> str:
        whole, mark, fraction = cell.strip().replace("−", "-").partition("," if comma else ".")
        if grouped := _GROUPED.fullmatch(whole):
            if not (marked or file.settings.decimal) and grouped[1] == ",":
                return cell  # Nothing has settled what this comma means.
            whole = whole.replace(grouped[1], "")
        elif "." in whole:
            return f"{cell} (in a table of decimal commas)"
        return whole + "." * len(mark) + fraction

    def pack(cells: list[str], line: int, word: str) -> bytes:
        text = " ".join(cells)
        numbers = packed_plain([text.translate(marks) if marks else text], len(cells))
        return numbers or packed([*map(respelt, cells)], file, line, word)

    return pack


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
