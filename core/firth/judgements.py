"""Read the files that a model is scored on: analogy questions, and word pairs that people rated."""

import csv
import math
import re
from pathlib import Path

from firth.errors import InvalidInputError, quoted
from firth.files import Source

_SPOILT_RATING = re.compile(r"\d\W\d|^(|nan|-?inf|n/?a|#.*)$", re.I)


def _lines(path: Path, encoding: str) -> list[tuple[int, str]]:
    """Return the numbered lines that are neither empty nor comments."""
    with Source(path).open() as stream:
        text = stream.read().decode(encoding).removeprefix("\ufeff")
    lines = (line.strip(" \t") for line in re.split(r"\r\n|\r|\n", text))
    return [(n, line) for n, line in enumerate(lines, 1) if line.strip(",;") and line[0] != "#"]


def _bad_line(path: Path, number: int, line: str, wanted: str) -> InvalidInputError:
    return InvalidInputError(
        f"{path}, line {number:,}: {quoted(line)} is not {wanted}. Correct it, or put # before it."
    )


def read_analogies(path: Path, encoding: str) -> dict[str, list[list[str]]]:
    """Return each section's questions. `a b c d` says that a is to b as c is to d."""
    sections: dict[str, list[list[str]]] = {}
    section = "questions"
    for number, line in _lines(path, encoding):
        if line[0] == ":":
            section = line.lstrip(": \t")
            continue
        cuts = (re.split(gap, line) for gap in (r"[ \t]+", r" *\t *", r" *[,;] *"))
        if not (words := next((cut for cut in cuts if len(cut) == 4), None)):
            raise _bad_line(path, number, line, "four words, or a `: section` line")
        sections.setdefault(section, []).append(words)
    if not sections:
        raise InvalidInputError(f"{path} has no questions: lines of four words.")
    return sections


def read_pairs(path: Path, encoding: str) -> list[tuple[str, str, float]]:
    """Return each pair with its rating: the first number that follows two words."""
    lines = _lines(path, encoding)
    readings = ([_cells(line, delimiter) for _, line in lines] for delimiter in "\t;|, ")
    rows = max(readings, key=lambda reading: sum(_pair(cells) is not None for cells in reading))
    if not any(map(_pair, rows)):
        raise InvalidInputError(f"{path} has no pairs: lines of two words and a rating.")
    pairs = []
    for (number, line), cells in zip(lines, rows, strict=True):
        if pair := _pair(cells):
            pairs.append(pair)
        # Above the first pair may stand a title and a header, but no pair with a spoilt rating.
        elif pairs or (len(cells) == 3 and cells[1] and _SPOILT_RATING.search(cells[2])):
            raise _bad_line(path, number, line, "two words and a rating")
    return pairs


def _cells(line: str, delimiter: str) -> list[str]:
    quote = None if line.count('"') % 2 else '"'
    cut = csv.reader([line[:10_000]], delimiter=delimiter, quotechar=quote, skipinitialspace=True)
    cells = [cell.strip(" ") for cell in next(cut)]
    return cells + [""] * (len(cells) == 2 and delimiter == "\t")


def _pair(cells: list[str]) -> tuple[str, str, float] | None:
    # R and pandas number the rows.
    if len(cells) > 3 and cells[0].isdecimal() and _rating(cells[2]) is None:
        cells = cells[1:]
    cells = [cell for cell in cells if cell]
    rating = next((r for r in map(_rating, cells[2:]) if r is not None), None)
    return None if rating is None or not math.isfinite(rating) else (cells[0], cells[1], rating)


def _rating(cell: str) -> float | None:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return None
