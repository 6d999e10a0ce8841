"""The words of a bare matrix: one on each line, or in JSON, such as a tokenizer.json."""

import csv
import re
from pathlib import Path
from typing import Any, BinaryIO

import orjson

from firth.arrays import Floats
from firth.errors import InvalidInputError
from firth.files import Source
from firth.formats.incoming import Incoming, Rows
from firth.formats.table_layout import delimiter_of

JSON, METADATA = ".words.json", ".metadata.tsv"
COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst")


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
        delimiter = delimiter_of(file.head_text()) or ","
        table = [row for row in csv.reader(file.text(newline=""), delimiter=delimiter) if row]
        # R and pandas put the rows' numbers first, under an empty heading.
        column = int(len(table) == rows + 1 and table[0][0] == "")
        return ["".join(row[column : column + 1]) for row in table[len(table) == rows + 1 :]]
    lines = [line.removesuffix("\n").removesuffix("\r") for line in file.text()]
    if len(lines) != rows:
        lines = [line for line in lines if line]
    if len(lines) != rows:
        lines = [line for line in lines if line.strip(" \t")]
    if all(line.endswith((" ", "\t")) for line in lines):
        lines = [line.rstrip(" \t") for line in lines]
    if all("\t" in line for line in lines):
        # The Projector's metadata has a header if it has several columns.
        pairs = [line.split("\t")[:2] for line in lines[len(lines) == rows + 1 :]]
    elif suffix != ".tsv" and all(re.fullmatch(r"[^ ]+ \d+", line) for line in lines):
        pairs = [line.split(" ") for line in lines]
    else:
        return lines
    # Beside each word may stand its row, on either side, or else its count or score.
    for at in (1, 0):
        by_row = {pair[at]: pair[1 - at] for pair in pairs}
        if len(by_row) == len(pairs) and all(str(row) in by_row for row in range(len(pairs))):
            return [by_row[str(row)] for row in range(len(pairs))]
    return [pair[0] for pair in pairs]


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
