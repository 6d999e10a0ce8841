"""Cut a corpus into shards that any node can read by itself."""

import codecs
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from shutil import copyfileobj
from tempfile import NamedTemporaryFile
from typing import TYPE_CHECKING

from firth.arrays import slices
from firth.errors import InvalidInputError, quoted
from firth.files import Source, reading
from firth.text import TextRules
from firth_trainer.corpus.sources import (
    BLOCK_BYTES,
    Block,
    Text,
    blocks_of,
    read_blocks,
    sources_under,
    texts_among,
)

if TYPE_CHECKING:
    from firth.store.bucket import Bucket

SMALLEST, LARGEST = 1 << 14, 1 << 25
SHARDS_PER_WORKER = 6
_PACKED = re.compile(rb"\x1f\x8b|BZh|\xfd7zXZ|\x28\xb5\x2f\xfd|PK\x03\x04")


@dataclass(frozen=True)
class Piece:
    """A file or an S3 object: all of it, or, if it is plain UTF-8, a range of its bytes."""

    place: Source | str
    size: int
    part: slice | None = None

    def blocks(self, rules: TextRules, encoding: str) -> Iterator[Block]:
        name = str(self.place)
        if self.part is not None:
            pieces = iter([self._text(self.part)])
            yield from blocks_of(name, lambda: next(pieces, b""), rules)
            return
        with self._sources() as sources:
            for source in sources:
                yield from read_blocks(source, name, rules, encoding)

    def read(self, start: int, stop: int) -> bytes:
        with reading(self.place):
            if isinstance(self.place, str):
                bucket, key = _located(self.place)
                return bucket.read_range(key, start, stop)
            with self.place.path.open("rb") as file:
                return os.pread(file.fileno(), stop - start, start)

    def _text(self, part: slice) -> bytes:
        """Move both ends on to a line end, or to a space where lines are long, as neighbours do."""
        text = self.read(part.start, min(part.stop + BLOCK_BYTES, self.size))

        def edge(at: int) -> int:
            ahead = text[at : at + BLOCK_BYTES]
            gap = re.search(rb"[\n\r]", ahead) or re.search(rb"\s", ahead)
            return at + (gap.start() if gap else len(ahead))

        return text[edge(0) if part.start else 0 : edge(part.stop - part.start)]

    @contextmanager
    def _sources(self) -> Iterator[list[Source]]:
        if isinstance(self.place, Source):
            yield [self.place]
            return
        bucket, key = _located(self.place)
        with NamedTemporaryFile() as copy:
            with reading(self.place), bucket.open(key) as remote:
                copyfileobj(remote, copy)
            copy.flush()
            yield [*sources_under(Path(copy.name), set())]


def _located(url: str) -> tuple["Bucket", str]:
    name, _, key = url.removeprefix("s3://").partition("/")
    return _bucket(f"s3://{name}"), key


@cache
def _bucket(url: str) -> "Bucket":
    from firth.store.bucket import Bucket  # boto3 is an extra.

    return Bucket(url)


def cut(text: Text, encoding: str, workers: int) -> list[list[Piece]]:
    """Return shards of about one size: a large file is cut, and small ones go together."""
    paths = [text] if isinstance(text, str | os.PathLike) else text
    if not isinstance(paths, list | tuple) or not all(
        isinstance(p, str | os.PathLike) for p in paths
    ):
        raise _not_shared("sentences in memory")
    files = [file for path in paths for file in _files(os.fspath(path)) if file.size]
    total = sum(file.size for file in files)
    step = min(max(-(-total // (workers * SHARDS_PER_WORKER)), SMALLEST), LARGEST)
    is_utf8 = codecs.lookup(encoding).name == "utf-8"
    shards: list[list[Piece]] = []
    room = 0
    for file in files:
        if is_utf8 and file.size > step and not _PACKED.match(file.read(0, 8)):
            shards += [[replace(file, part=part)] for part in slices(file.size, step)]
            room = 0
        elif file.size <= room:
            shards[-1].append(file)
            room -= file.size
        else:
            shards.append([file])
            room = step - file.size
    return shards


def _files(path: str) -> Iterator[Piece]:
    if path.startswith("s3://"):
        with reading(path):
            sizes = _bucket(path).sizes()
        if not sizes:
            raise InvalidInputError(f"There is nothing at {quoted(path)}.")
        for below in texts_among(sizes):
            yield Piece(f"{path.rstrip('/')}/{below}".removesuffix("/"), sizes[below])
        return
    for source in sources_under(Path(path), set()):
        if not source.path.is_file():
            raise _not_shared(str(source))
        yield Piece(replace(source, path=source.path.absolute()), source.path.stat().st_size)


def _not_shared(what: str) -> InvalidInputError:
    return InvalidInputError(
        f"A cluster cannot read {what}. Save the text in a folder that its nodes share, or on S3."
    )
