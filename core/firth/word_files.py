"""Files with a word on each line."""

import io
from os import PathLike
from pathlib import Path

from firth.errors import InvalidInputError, quoted
from firth.files import Source


def read_words(path: str | PathLike[str]) -> list[str]:
    """Read UTF-8 lines, without empty ones, the spaces around words, or a spreadsheet's quotes."""
    with Source(Path(path)).open() as stream:
        lines = io.StringIO(stream.read().decode("utf-8-sig"), newline=None)
    words = [word for line in lines if (word := line.strip(" \t\n"))]
    for word in words:
        if "\t" in word or "\0" in word:
            raise InvalidInputError(
                f"{path} must be UTF-8 text with one word on each line, but has {quoted(word)}."
            )
    return [_unquoted(word) for word in words]


def _unquoted(word: str) -> str:
    if len(word) > 2 and word[0] == word[-1] == '"':
        return word[1:-1].replace('""', '"')
    return word
