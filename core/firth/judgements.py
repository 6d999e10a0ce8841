"""Read the files that a model is scored on: analogy questions, and word pairs that people rated."""

import csv
import math
import re
from collections import Counter
from pathlib import Path

from firth.errors import InvalidInputError, quoted
from firth.files import Source

_DELIMITERS = "\t;|, "
_SPOILT_RATING = re.compile(r"\d\W\d|^(|nan|-?inf|n/?a|#.*)$", re.I)


def _lines(path: Path, encoding: str) -> list[tuple[int, str]]:
    """Return the numbered lines that are neither empty nor comments."""
    with Source(path).open() as stream:
        text = stream.read().decode(encoding).removeprefix("\ufeff")
    lines = (line.strip(" \t") for line in re.split(r"\r\n|\r|\n", text))
    return [(n, line) for n, line in enumerate(lines, 1) if line.strip(',;" \t') and line[0] != "#"]


def _bad_line(path: Path, number: int, line: str, wanted: str) -> InvalidInputError:
    return InvalidInputError(
        f"{path}, line {number:,}: {quoted(line)} is not {wanted}. Correct it, or put # before it."
    )


def read_analogies(path: Path, encoding: str) -> dict[str, list[list[str]]]:
    """Return each section's questions. `a b c d` says that a is to b as c is to d."""
    sections: dict[str, list[list[str]]] = {}
    section = "questions"
    lines = _lines(path, encoding)

    def cut(line: str, delimiter: str) -> list[str]:
        spaced = line.replace("\t", " ") if delimiter == " " else line
        return [cell for cell in _cells(spaced, delimiter) if cell]

    delimiter = max(_DELIMITERS, key=lambda d: sum(len(cut(x, d)) == 4 for _, x in lines[:100]))
    for number, line in lines:
        words = cut(line, delimiter)
        if line.startswith((":", '":')):
            section = line.strip(':,;" \t')
        elif len(words) == 4:
            sections.setdefault(section, []).append(words)
        else:
            raise _bad_line(path, number, line, "four words, or a `: section` line")
    if not sections:
        raise InvalidInputError(f"{path} has no questions: lines of four words.")
    return sections


def read_pairs(path: Path, encoding: str) -> list[tuple[str, str, float]]:
    """Return each pair with its rating, from the columns in which most lines have them."""
    lines = _lines(path, encoding)
    readings = ([_cells(line, delimiter) for _, line in lines] for delimiter in _DELIMITERS)
    rows = max(readings, key=lambda reading: sum(_columns(cells) is not None for cells in reading))
    # Of two lines, the later is the likelier to be data.
    usual = Counter(filter(None, map(_columns, reversed(rows)))).most_common(1)
    if not usual:
        raise InvalidInputError(f"{path} has no pairs: lines of two words and a rating.")
    pairs: list[tuple[str, str, float]] = []
    for (number, line), cells in zip(lines, rows, strict=True):
        one, other, cell = ("".join(cells[n : n + 1]) for n in usual[0][0])
        rating = _rating(cell)
        if not pairs and [*filter(None, cells)][:3] == ["0", "1", "2"]:
            continue  # pandas numbers the columns.
        if one and other and rating is not None:
            pairs.append((one, other, rating))
            continue
        # Above the first pair may stand a title and a header, but no spoilt pair.
        spoilt = other and len(cells) > usual[0][0][2] and _SPOILT_RATING.search(cell)
        shifted = len(cells) != len(rows[-1]) and _columns(cells) and _rating(cells[-1]) is not None
        if pairs or spoilt or shifted or rating is not None:
            raise _bad_line(path, number, line, "two words and a rating")
    return pairs


def _cells(line: str, delimiter: str) -> list[str]:
    quote = None if line.count('"') % 2 else '"'
    cut = csv.reader([line[:10_000]], delimiter=delimiter, quotechar=quote, skipinitialspace=True)
    cells = [cell.strip(" ") for cell in next(cut)]
    return cells + [""] * (len(cells) == 2 and delimiter == "\t")


def _columns(cells: list[str]) -> tuple[int, int, int] | None:
    """Find two words, and the first number that follows them."""
    # R and pandas number the rows.
    numbered = len(cells) > 3 and cells[0].isdecimal() and _rating(cells[2]) is None
    filled = [n for n, cell in enumerate(cells) if cell][numbered:]
    at = next((n for n in filled[2:] if _rating(cells[n]) is not None), None)
    return None if at is None else (filled[0], filled[1], at)


def _rating(cell: str) -> float | None:
    try:
        rating = float(cell.replace(",", "."))
    except ValueError:
        return None
    return rating if math.isfinite(rating) else None
