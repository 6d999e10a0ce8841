"""Numbers that are written as text."""

import re
import struct
from collections.abc import Sequence
from contextlib import suppress
from itertools import starmap
from math import isfinite

import orjson

from firth.errors import quoted
from firth.formats.incoming import Incoming

NUMBER = re.compile(
    r"[-+]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?|nan|inf(?:inity)?)", re.A | re.I
)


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
