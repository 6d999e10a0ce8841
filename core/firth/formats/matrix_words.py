"""The words of a bare matrix: one on each line, or in JSON, such as a tokenizer.json."""

import csv
import re
from itertools import zip_longest
from pathlib import Path
from typing import Any, BinaryIO

import orjson

from firth.arrays import Floats
from firth.errors import InvalidInputError
from firth.files import Source
from firth.formats.incoming import Incoming, Rows
from firth.formats.table_layout import delimiter_of, is_numeric
from firth.word_files import WORD_HEADINGS, unquoted

JSON, METADATA = ".words.json", ".metadata.tsv"
COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst")
# R calls a lone column x, and pandas numbers its columns.
_HEADINGS = {*WORD_HEADINGS, "x", "0", "label", "name"}


def uncompressed(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in COMPRESSIONS else path


def beside(path: Path, suffix: str) -> Path:
    """Name the word list that belongs to a matrix."""
    return path.with_name(uncompressed(path).stem + suffix)


def write(file: BinaryIO, words: list[str], suffix: str) -> None:
    if suffix == JSON:
        file.write(orjson.dumps(words, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))
    else:
        file.writelines(word.encode() + b"\n" for word in words)


def words_for(file: Incoming, rows: int, *candidates: Path) -> list[str]:
    """Return the word of each row to be read, or an empty one for a row that no token uses."""
    path = file.settings.words or next((path for path in candidates if path.is_file()), None)
    if path is None:
        raise file.refusal(
            "is a bare matrix. Name its word list or tokenizer.json with --words FILE."
        )
    source = Source(path)
    with source.open() as stream:
        listing = Incoming(source, stream, file.settings)
        listing.check_encoding()
        if uncompressed(path).suffix.lower() == ".json":
            words = _from_json(listing, rows)
        else:
            words = _from_lines(listing, rows)
    if len(words) != rows:
        raise InvalidInputError(
            f"{file.source} has {rows:,} rows, but {path} has {len(words):,} words. "
            "Name the list that belongs to the matrix with --words FILE."
        )
    return words[: file.limit]


def labelled(words: list[str], numbers: Floats) -> Rows:
    return Rows(words, numbers.reshape(len(words), -1))


def _from_lines(file: Incoming, rows: int) -> list[str]:
    suffix = uncompressed(file.source.path).suffix.lower()
    if suffix == ".csv":
        delimiter = delimiter_of(file.head_text()) or max(",;\t", key=file.head_text().count)
        table = [row for row in csv.reader(file.text(newline=""), delimiter=delimiter) if row]
        if len(table) > rows + 1:
            table = [row for row in table if "".join(row).strip(" \t")]
        return _from_table(file, table, rows)
    lines = [line.removesuffix("\n").removesuffix("\r") for line in file.text()]
    if len(lines) != rows:
        lines = [line for line in lines if line]
    if len(lines) != rows:
        lines = [line for line in lines if line.strip(" \t")]
    if all(line.endswith((" ", "\t")) for line in lines):
        lines = [line.rstrip(" \t") for line in lines]
    body = lines[-rows:]
    if all("\t" in line for line in body):
        table = [line.split("\t") for line in lines]
    elif suffix == ".tsv" and len(lines) == rows:
        return lines  # The Projector's single column has no header and no quoting.
    elif gap := next((gap for gap in " ,;" if _are_numbered(body, gap)), None):
        table = [line.rsplit(gap, 1) for line in lines]
    else:
        table = [[line] for line in lines]
    for column in range(min(map(len, table[-rows:]), default=0)):
        if all(re.fullmatch('".+"', row[column]) for row in table[-rows:]):
            for row in table:
                row[column : column + 1] = map(unquoted, row[column : column + 1])
    return _from_table(file, table, rows)


def _are_numbered(lines: list[str], gap: str) -> bool:
    forms = rf"[^ ]+{gap} ?\d+", rf"\d+{gap}[^ {gap}]+"
    return any(all(re.fullmatch(form, line) for line in lines) for form in forms)


def _from_table(file: Incoming, table: list[list[str]], rows: int) -> list[str]:
    header, body = _under_header(table, rows)
    columns = [[*column] for column in zip_longest(*body, fillvalue="")]
    if len(body) != rows or len(columns) == 1:
        return [row[0] for row in body]
    names = [name.strip().lower() for name in header] + ["?"] * len(columns)
    places = [str(row) for row in range(rows)]
    at = next((n for n in range(len(columns)) if names[n] in WORD_HEADINGS), None)
    if at is None:
        # R and pandas put the rows' numbers first, under an empty heading.
        texts = [not all(is_numeric(cell) for cell in column if cell) for column in columns]
        from_one = texts[1] and columns[0] == [*places[1:], str(rows)]
        numbered = from_one or {*columns[0]} == {*places}
        at = int(not texts[0] and (names[0] == "" or (numbered and {*columns[1]} != {*places})))
        if not texts[at] and any(texts):
            raise file.refusal(
                f"has numbers in column {at + 1}, and text in column {texts.index(True) + 1}. "
                "Head the column that names the rows `word`."
            )
    # Beside each word may stand its row, on either side, or else its count or score.
    for n, column in enumerate(columns[: at + 2]):
        by_row = dict(zip(map(str.strip, column), columns[at], strict=True))
        if n != at and by_row.keys() == {*places}:
            if names[n] == "" and column != places:
                raise file.refusal(
                    f"has row numbers out of order in column {n + 1}. Head it `row` if they are "
                    "the matrix's rows, or else remove it."
                )
            return [by_row[place] for place in places]
    return columns[at]


def _under_header(table: list[list[str]], rows: int) -> tuple[list[str], list[list[str]]]:
    """Part a header from the rest. A list that is merely a word too long has none."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in table]
    while len(table) > rows + 1 and filled[-len(table)] == 1 < filled[-1]:
        table = table[1:]  # A title.
    if len(table) < 2:
        return [], table
    first, *rest = table
    counted = [n for n in range(len(first)) if all(is_numeric("".join(r[n : n + 1])) for r in rest)]
    named = any(cell.strip().lower() in _HEADINGS for cell in first)
    if counted and len(first) > 1 and [*map(str, range(len(first)))] != first:
        is_header = not all(is_numeric(first[n]) for n in counted)
    else:
        is_header = len(rest) == rows and (named or len(first) > 1)
    # R leaves out the heading of its row names.
    return ([""] * (len(rest[0]) - len(first)) + first, rest) if is_header else ([], table)


def _from_json(file: Incoming, rows: int) -> list[str]:
    try:
        content = orjson.loads(file.text().read())
        if isinstance(content, list) and all(isinstance(word, str) for word in content):
            return content
        tokens = _tokens(content)
        if not all(type(i) is int and i >= 0 and isinstance(word, str) for word, i in tokens):
            raise ValueError
    except (ValueError, TypeError, LookupError, AttributeError):
        raise file.refusal(
            "is not a tokenizer.json, a JSON list of words, or a JSON map from words to rows."
        ) from None
    by_row = {row: word for word, row in tokens}
    # A language model pads its matrix to a round size; no model pads it to twice the size.
    if max(by_row, default=0) >= rows or rows > 2 * len(by_row) + 128:
        raise file.refusal(
            f"has {len(by_row):,} tokens, with ids up to {max(by_row, default=0):,}, but the "
            f"matrix has {rows:,} rows. Check --words and --tensor."
        )
    if any(by_row[row] != word for word, row in tokens):
        raise file.refusal("gives two tokens the same id. Get the file again.")
    return [by_row.get(row, "") for row in range(rows)]


def _tokens(content: Any) -> list[tuple[str, int]]:
    if not isinstance(content.get("model"), dict):
        return [(v, int(k)) if isinstance(v, str) else (k, v) for k, v in content.items()]
    vocab = content["model"]["vocab"]
    if isinstance(vocab, list):  # A unigram model lists its pieces in order, with their scores.
        tokens = [(piece, row) for row, (piece, _) in enumerate(vocab)]
    else:
        tokens = list(vocab.items())
    added = {token["id"]: token["content"] for token in content.get("added_tokens") or []}
    return [t for t in tokens if t[1] not in added] + [(w, row) for row, w in added.items()]
