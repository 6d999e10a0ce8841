"""A word and its numbers on each line: GloVe, or, under a header, word2vec and fastText .vec."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import BinaryIO

from firth.formats.incoming import BLOCK, Incoming, Rows, matrix
from firth.formats.numbers import NUMBER, packed, packed_plain
from firth.formats.outgoing import Outgoing, Writer
from firth.progress import Step

HEADER = re.compile(r"\s*(\d{1,18})[ \t]+(\d{1,18})\s*", re.ASCII)
_FIELD = re.compile(r"[^ \t]+")  # Other spaces, such as U+00A0 and U+0085, are parts of words.
_BLANK = " \t\r\n"


def numbers_at_end(line: str) -> int:
    """Count the numbers that end a line. A word must be left, even if it looks like one."""
    fields = _FIELD.findall(line.rstrip(_BLANK))[:0:-1]
    return next((n for n, field in enumerate(fields) if not NUMBER.fullmatch(field)), len(fields))


def usual_dim(lines: Sequence[str]) -> int:
    """Go by most lines, since a word such as `route 66` can end in a number."""
    counts = Counter(numbers_at_end(line) for line in lines[:50] if line.strip(_BLANK))
    return counts.most_common(1)[0][0] if counts else 0


def read_glove(file: Incoming) -> Rows:
    return _read(file, has_header=False)


def read_word2vec(file: Incoming) -> Rows:
    return _read(file, has_header=True)


def _read(file: Incoming, has_header: bool) -> Rows:
    text = file.text()
    start = text.readlines(4 * BLOCK)
    done = next((n for n, line in enumerate(start) if line.strip(_BLANK)), 0)
    header = HEADER.fullmatch(start[done]) if start and has_header else None
    if has_header and not header:
        raise file.refusal("lacks word2vec's header of two numbers. Try --format glove.")
    done += has_header
    start = start[done:]
    claimed = int(header[1]) if header else None
    dim = usual_dim(start)
    if header and dim not in (0, int(header[2])):
        raise file.refusal(
            f"is damaged or cut short: its header promises {header[2]} dimensions, and its first "
            f"rows have {dim}. If the first line is a word's vector, pass --format glove."
        )
    if not dim:
        raise file.refusal("has no lines of a word and its numbers. Check the file and --format.")
    # pandas heads its columns 0, 1, 2. Above fractions, such a line is no word's vector.
    counts_up = dim > 1 and start[0].split()[-dim:] == [*map(str, range(dim))]
    if counts_up and not header and "." in "".join(line.partition(" ")[2] for line in start[1:3]):
        file.notes.append(f"Took line {done + 1} for a header: it numbers the columns.")
        start, done = start[1:], done + 1
    indented = all(line[0] in _BLANK for line in start)
    words: list[str] = []
    numbers = bytearray()
    for lines in chain([start], iter(lambda: text.readlines(BLOCK), [])):
        room = file.limit - len(words)
        if plain := _read_plain(lines[:room], dim):
            words += plain[0]
            numbers += plain[1]
        else:
            for number, line in enumerate(lines, done + 1):
                if line.strip(_BLANK) and len(words) < file.limit:
                    word, row = _read_line(
                        file, number, line.lstrip(" \t") if indented else line, dim
                    )
                    words.append(word)
                    numbers += row
        done += len(lines)
        file.progress(Step("Reading", len(words), claimed, len(words)))
        if len(words) >= file.limit:
            break
    file.check_last_number(len(words))
    if claimed is not None:
        file.check_count(claimed, len(words))
    return Rows(words, matrix(numbers, dim))


def _read_plain(lines: Sequence[str], dim: int) -> tuple[Sequence[str], bytes] | None:
    """Read many lines at once, unless one of them is out of the ordinary."""
    parted = [line.rstrip(_BLANK).partition(" ") for line in lines]
    words = [word for word, _, _ in parted]
    if "" in words or "\t" in "".join(words):
        return None
    numbers = packed_plain([rest for _, _, rest in parted], dim)
    return (words, numbers) if numbers else None


def _read_line(file: Incoming, number: int, line: str, dim: int) -> tuple[str, bytes]:
    line = line.rstrip(_BLANK)
    fields = [*_FIELD.finditer(line)]
    cells = [field[0] for field in fields]
    if len(cells) == dim and line[0] in _BLANK and NUMBER.fullmatch(cells[0]):
        word = line[: fields[0].start() - 1]  # The word is white space, or empty.
    elif len(cells) <= dim:
        raise file.bad_row(number, cells[0], f"has {len(cells) - 1} numbers, and should have {dim}")
    else:
        word = line[: fields[-dim - 1].end()]
        spilt = any("." in cell and NUMBER.fullmatch(cell) for cell in cells[1:-dim])
        if spilt and not (line[len(word)] == "\t" and "\t" not in word):
            finding = (
                f"has more than {dim} numbers (if some are part of the word, end it with a tab)"
            )
            raise file.bad_row(number, cells[0], finding)
    return word, packed(cells[-dim:], file, number, word)


def _write_glove(file: BinaryIO, rows: Outgoing) -> None:
    file.writelines(b"%b %b\n" % (word.encode(), numbers) for word, numbers in rows.lines(b" "))


def _write_word2vec(file: BinaryIO, rows: Outgoing) -> None:
    file.write(b"%d %d\n" % rows.shape)
    _write_glove(file, rows)


GLOVE = Writer(_write_glove, (), unfit=r"[ \t\r\n]|\A\ufeff")
WORD2VEC = Writer(_write_word2vec, (".vec", ".txt"), unfit=r"[ \t\r\n]")
