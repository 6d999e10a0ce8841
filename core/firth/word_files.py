"""Files with a word on each line."""

import csv
import io
import re
from os import PathLike
from pathlib import Path

from firth.errors import InvalidInputError, quoted
from firth.files import Source
from firth.progress import Progress, silent

WORD_HEADINGS = {"word", "words", "term", "terms", "token", "tokens", "vocab", "vocabulary"}
_LIST_HEADINGS = {*WORD_HEADINGS, "query", "queries", "keyword", "keywords", "item", "sku", "id"}
_NOT_A_WORD = re.compile(r"[\t\0\udc80-\udcff]")


def read_words(path: str | PathLike[str], progress: Progress = silent) -> list[str]:
    """Read UTF-8 lines, without empty ones, the spaces around words, or a spreadsheet's quotes.

    Only a spreadsheet's column may have a heading: in plain text, `word` is a word.
    """
    suffixes = [suffix.lower() for suffix in Path(path).suffixes]
    with Source(Path(path)).open() as stream:
        text = stream.read().decode("utf-8-sig", "surrogateescape")
        if re.fullmatch(r'\s*\[\s*".*"\s*\]\s*', text, re.DOTALL):
            raise InvalidInputError(f"{path} is a JSON list. Save it with one word on each line.")
        lines = io.StringIO(text, newline=None)
        if ".csv" in suffixes:
            delimiter = ";" if text.count(";") > max(text.count(","), text.count("\n") / 2) else ","
            rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
            try:
                cells = [[word for cell in row if (word := cell.strip(" \t"))] for row in rows]
            except csv.Error as error:
                raise InvalidInputError(f"{path} {badly_quoted(rows.line_num, error)}") from None
        else:
            cells = [[unquoted(word)] for line in lines if (word := line.strip(" \t\n"))]
    for row in cells:
        if len(row) > 1 or any(map(_NOT_A_WORD.search, row)):
            raise InvalidInputError(
                f"{path} must be UTF-8 text with one word on each line, but has "
                f"{', '.join(map(quoted, row[:3]))}. Save the words alone, as UTF-8."
            )
    words = [word for row in cells for word in row]
    if {".csv", ".tsv"} & {*suffixes} and words and words[0].lower() in _LIST_HEADINGS:
        progress(f"Took {quoted(words.pop(0))} in {path} for a heading. In a .txt, it is a word.")
    return words


def badly_quoted(line: int, cause: object) -> str:
    return (
        f"is not a well-formed table at line {line:,} ({cause}). A word with a quotation mark "
        'must stand in quotes, with the mark doubled: """".'
    )


def unquoted(word: str) -> str:
    if len(word) > 2 and word[0] == word[-1] == '"':
        return word[1:-1].replace('""', '"')
    return word
