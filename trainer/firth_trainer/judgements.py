"""Read the files that a model is scored on: analogy questions, and word pairs that people rated."""

import csv
import math
import re
from pathlib import Path

from firth.errors import InvalidInputError, quoted
from firth.files import Source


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
    readings = ([_pair(line, delimiter) for _, line in lines] for delimiter in "\t;|, ")
    pairs = max(readings, key=lambda reading: sum(map(bool, reading)))
    start = next((n for n, pair in enumerate(pairs) if pair), None)  # Past any title and header.
    if start is None:
        raise InvalidInputError(f"{path} has no pairs: lines of two words and a rating.")
    for (number, line), pair in zip(lines[start:], pairs[start:], strict=True):
        if not pair:
            raise _bad_line(path, number, line, "two words and a rating")
    return [pair for pair in pairs if pair]


def _pair(line: str, delimiter: str) -> tuple[str, str, float] | None:
    quote = None if line.count('"') % 2 else '"'
    cut = csv.reader([line[:10_000]], delimiter=delimiter, quotechar=quote, skipinitialspace=True)
    cells = [cell.strip(" ") for cell in next(cut) if cell.strip(" ")]
    # R and pandas number the rows.
    if len(cells) > 3 and cells[0].isdecimal() and _rating(cells[2]) is None:
        del cells[0]
    rating = next((r for r in map(_rating, cells[2:]) if r is not None), None)
    return None if rating is None or not math.isfinite(rating) else (cells[0], cells[1], rating)


def _rating(cell: str) -> float | None:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return None
