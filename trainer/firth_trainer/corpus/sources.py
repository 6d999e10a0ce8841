"""Turn files, folders and sentences into blocks that end between words."""

import codecs
import io
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

from firth.errors import InvalidInputError, quoted
from firth.files import STDIN, Source, is_hidden, sources_in
from firth.text import TextRules

BLOCK_BYTES = 1 << 19

AnyPath: TypeAlias = str | os.PathLike[str]
Text: TypeAlias = AnyPath | Iterable[AnyPath] | Iterable[Sequence[str]]
"""A path, several paths, or sentences: each a string to split, or a list of words."""


@dataclass(frozen=True)
class Block:
    """Some UTF-8 text, from a source that error messages can name."""

    source: str
    text: bytes


@dataclass(frozen=True)
class Input:
    """A corpus before it is read: blocks of text, or else sentences that are already split."""

    names: list[str]
    blocks: Iterable[Block] = ()
    word_lists: Iterable[Sequence[str]] | None = None
    size: int | None = None


def open_input(text: Text, rules: TextRules, encoding: str) -> Input:
    """Tell paths from sentences. A string is a path if it stands alone, or names a real file."""
    items: Iterator[Any] = iter([text] if isinstance(text, str | os.PathLike) else text)
    first = next(items, "")
    items = chain([first], items)
    if first is text or isinstance(first, os.PathLike) or _names_a_file(first):
        sources = [source for path in items for source in _sources_under(Path(path))]
        plain = all(s.member is None and s.path.is_file() for s in sources)
        return Input(
            names=[Path(str(source)).name for source in sources],
            blocks=(block for source in sources for block in _read(source, rules, encoding)),
            size=sum(source.path.stat().st_size for source in sources) if plain else None,
        )
    if isinstance(first, str):
        return Input(["sentences"], blocks=_joined(items, rules))
    return Input(["sentences"], word_lists=items)


def _names_a_file(item: object) -> bool:
    return isinstance(item, str) and (item == "-" or os.path.exists(item))  # noqa: PTH110 (Path.exists raises on a long sentence)


def _sources_under(path: Path) -> list[Source]:
    if path != STDIN and not path.exists():
        raise InvalidInputError(f"There is no file or folder {quoted(str(path))}.")
    if not path.is_dir():
        return sources_in(path)
    files = (f for f in sorted(path.rglob("*")) if not is_hidden(f.relative_to(path)))
    return [source for file in files if file.is_file() for source in sources_in(file)]


def _read(source: Source, rules: TextRules, encoding: str) -> Iterator[Block]:
    with source.open() as stream:
        yield from _blocks(str(source), _utf8_reader(stream, encoding), rules)


def _utf8_reader(stream: BinaryIO, encoding: str) -> Callable[[], bytes]:
    if codecs.lookup(encoding).name == "utf-8":
        return lambda: stream.read(BLOCK_BYTES)  # The encoder checks each distinct run, once.
    decoded = codecs.getreader(encoding)(stream)
    return lambda: decoded.read(BLOCK_BYTES // 4).encode()


def _joined(sentences: Iterator[Any], rules: TextRules) -> Iterator[Block]:
    def read() -> bytes:
        text = io.StringIO()
        for sentence in sentences:
            if not isinstance(sentence, str):
                raise mixed_sentences(sentence)
            text.write(sentence + "\n")
            if text.tell() >= BLOCK_BYTES // 4:
                break
        return text.getvalue().encode(errors="surrogatepass")

    return _blocks("A sentence", read, rules)


def mixed_sentences(sentence: object) -> InvalidInputError:
    return InvalidInputError(
        f"Sentences must be all strings, or all lists of strings, but one is {quoted(sentence)}."
    )


def _blocks(source: str, read: Callable[[], bytes], rules: TextRules) -> Iterator[Block]:
    inside_words = bytes(b for b in range(256) if b > 127 or not rules.separates(chr(b)))
    rest = b""
    for number, chunk in enumerate(iter(read, b"")):
        if b"\0" in chunk:
            raise InvalidInputError(
                f"{source} has NUL bytes, so it is not plain text. Unpack it if it is an archive, "
                "or name its encoding, as in --encoding utf-16."
            )
        if number == 0:
            chunk = chunk.removeprefix(codecs.BOM_UTF8)
        for start in range(0, len(chunk), BLOCK_BYTES):
            text = rest + chunk[start : start + BLOCK_BYTES]
            whole = text.rstrip(inside_words)
            rest = text[len(whole) :]
            if len(rest) > BLOCK_BYTES // 2:
                raise InvalidInputError(
                    f"{source} runs on for {BLOCK_BYTES // 2048} kB with no space or line end. "
                    "Put spaces between its words first."
                )
            yield Block(source, whole)
    yield Block(source, rest + b"\n")
