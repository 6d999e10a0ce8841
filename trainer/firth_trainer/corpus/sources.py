"""Turn files, folders and sentences into blocks that end between words."""

import codecs
import io
import os
import re
import stat
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

from firth.errors import InvalidInputError, quoted
from firth.files import STDIN, Source, is_hidden, shown_name, sources_in
from firth.store.names import is_version
from firth.text import TextRules
from firth.word_lists import FOLDER as LISTS_FOLDER

BLOCK_BYTES = 1 << 19

_LIKE_A_PATH = re.compile(r"(\.{0,2}|~)/\S+|\S+\.(txt|text|tok|gz|bz2|xz|zst|zip)", re.IGNORECASE)
_OFFICE_PARTS = ("[Content_Types].xml", "mimetype")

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
        sources = [source for path in items for source in sources_under(Path(path), set())]
        plain = all(s.member is None and s.path.is_file() for s in sources)
        return Input(
            names=[shown_name(source) for source in sources],
            blocks=(b for s in sources for b in read_blocks(s, str(s), rules, encoding)),
            size=sum(source.path.stat().st_size for source in sources) if plain else None,
        )
    if isinstance(first, str):
        return Input(["sentences"], blocks=_joined(items, rules))
    return Input(["sentences"], word_lists=items)


def _names_a_file(item: object) -> bool:
    """Also true of what only looks like a path, so that a slip is not trained on as a sentence."""
    if not isinstance(item, str):
        return False
    return item == "-" or os.path.lexists(item) or _LIKE_A_PATH.fullmatch(item) is not None


def sources_under(path: Path, seen: set[Path]) -> Iterator[Source]:
    """Yield a file's sources, or those of all the text below a folder, through its links too."""
    if path.parts[:1] == ("s3:",):
        raise InvalidInputError("A corpus on S3 is read only with --ray; `--ray local` will do.")
    try:
        is_folder = path != STDIN and stat.S_ISDIR(path.stat().st_mode)
        entries = sorted(path.iterdir()) if is_folder else []
    except FileNotFoundError:
        raise InvalidInputError(f"There is no file or folder {quoted(str(path))}.") from None
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise InvalidInputError(f"Cannot read {quoted(str(path))}: {cause}.") from error
    if not is_folder:
        sources = sources_in(path)
        if any(source.member in _OFFICE_PARTS for source in sources):
            raise InvalidInputError(f"{path} is an office document. Save it as plain text first.")
        yield from sources
    elif path.resolve() not in seen:
        seen.add(path.resolve())
        for name in texts_among(entry.name for entry in entries):
            yield from sources_under(path / name, seen)


def texts_among(names: Iterable[str]) -> list[str]:
    """Keep the paths below a corpus folder that may hold text.

    The folder may hold the store too, as in `firth train .`
    """
    paths = {name: Path(name) for name in names}
    steps = {step for path in paths.values() for step in (path, *path.parents)}
    models = {step.parent for step in steps if is_version(step.name)}
    return [
        name
        for name, path in paths.items()
        if not is_hidden(path)
        and LISTS_FOLDER not in path.parts
        and models.isdisjoint(path.parents)
    ]


def read_blocks(source: Source, name: str, rules: TextRules, encoding: str) -> Iterator[Block]:
    with source.open() as stream:
        yield from blocks_of(name, _utf8_reader(stream, encoding), rules)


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

    return blocks_of("A sentence", read, rules)


def mixed_sentences(sentence: object) -> InvalidInputError:
    return InvalidInputError(
        f"Sentences must be all strings, or all lists of strings, but one is {quoted(sentence)}."
    )


def blocks_of(source: str, read: Callable[[], bytes], rules: TextRules) -> Iterator[Block]:
    inside_words = bytes(b for b in range(256) if b > 127 or not rules.separates(chr(b)))
    rest = b""
    for number, chunk in enumerate(iter(read, b"")):
        if b"\0" in chunk:
            raise InvalidInputError(
                f"{source} has NUL bytes, so it is not plain text. If it is an archive, it is cut "
                "short or needs unpacking. Otherwise, name its encoding, as in --encoding utf-16."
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
