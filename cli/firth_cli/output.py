"""Results, on standard output, and notices beside them."""

import csv
import sys
from collections.abc import Iterable
from typing import Any

import orjson


def notice(text: object) -> None:
    print(text, file=sys.stderr)


def print_json(value: Any) -> None:
    options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE
    sys.stdout.buffer.write(orjson.dumps(value, option=options))


def shown(value: object) -> str:
    """Format a cell. Control characters are escaped, so that a word cannot steer the terminal."""
    if isinstance(value, float):
        return f"{value:.4f}"
    text = str(value)
    return text if text.isprintable() else "".join(map(_escaped, text))


def _escaped(character: str) -> str:
    keep = character.isprintable() or character in "\u00a0\u200c\u200d"
    return character if keep else character.encode("unicode_escape").decode()


def print_table(rows: Iterable[Iterable[object]]) -> None:
    """Align the columns for a person, or separate them with tabs for a program."""
    cells = [[shown(value) for value in row] for row in rows]
    if not sys.stdout.isatty():
        sys.stdout.writelines("\t".join(row) + "\n" for row in cells)
        return
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print("  ".join(map(str.ljust, row, widths)).rstrip())


def print_csv(rows: Iterable[Iterable[object]]) -> None:
    """A word that a spreadsheet would take for a formula gets an apostrophe before it."""
    from firth.formats.table import FORMULA

    def cell(value: object) -> object:
        return f"'{value}" if isinstance(value, str) and FORMULA.match(value) else value

    csv.writer(sys.stdout).writerows(map(cell, row) for row in rows)
