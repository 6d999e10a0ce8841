"""Numbers that are written as text."""

import re
import struct
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import starmap
from math import isfinite

import orjson

from firth.errors import quoted
from firth.formats.incoming import Incoming

NUMBER = re.compile(
    r"[-+]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?|nan|inf(?:inity)?)", re.A | re.I
)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(?:([.,'’ \u00a0\u202f])\d{3})(?:\1\d{3})*")


def packed_plain(rows: Sequence[str], dim: int) -> bytes | None:
    """Return rows of `dim` finite numbers, with one space between, as float32. Decline all else.

    They are parsed as JSON, several times as fast as float() could.
    """
    text = "\n".join(rows)
    if not any(mark in text for mark in ",[]tf\t\r"):
        with suppress(ValueError, struct.error, OverflowError):
            parsed = orjson.loads("[[" + text.replace(" ", ",").replace("\n", "],[") + "]]")
            if len(parsed) == len(rows):
                return b"".join(starmap(struct.Struct(f"<{dim}f").pack, parsed))
    return None


def packed(cells: Sequence[str], file: Incoming, line: int, word: str) -> bytes:
    """Return a row's numbers as float32, or refuse the first that is no finite number."""
    text = " ".join(cells)
    if numbers := packed_plain([text], len(cells)):
        return numbers
    with suppress(ValueError, OverflowError):
        row = [*map(float, cells)]
        if isfinite(sum(row)) and "_" not in text:
            return struct.pack(f"<{len(row)}f", *row)
    bad = next((c for c in cells if not (NUMBER.fullmatch(c) and abs(float(c)) < 3.4e38)), "")
    found = quoted(bad) if bad else "an empty cell"
    raise file.bad_row(line, word, f"has {found} where a finite number should be")


def row_reader(
    file: Incoming, sample: Sequence[str], delimiter: str
) -> Callable[[list[str], int, str], bytes]:
    """Settle the decimal mark, and return a function that reads a row's numbers as float32."""
    marked = [cell.strip() for cell in sample if "," in cell or "." in cell]
    telling = next((cell for cell in marked if not _GROUPED.fullmatch(cell)), None)
    if file.settings.decimal:
        comma = file.settings.decimal == "comma"
    elif telling:
        comma = telling.rfind(",") > telling.rfind(".")
    elif millions := next((cell for cell in marked if len(cell) > 8 and cell[-8] in ",."), None):
        comma = millions[-4] == "."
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
                return f"{cell} (name the decimal mark with --decimal)"
            whole = whole.replace(grouped[1], "")
        elif "." in whole or "," in whole:
            return f"{cell} (where --decimal is {'comma' if comma else 'point'})"
        return whole + "." * len(mark) + fraction

    def pack(cells: list[str], line: int, word: str) -> bytes:
        text = " ".join(cells)
        numbers = packed_plain([text.translate(marks) if marks else text], len(cells))
        return numbers or packed([*map(respelt, cells)], file, line, word)

    return pack
