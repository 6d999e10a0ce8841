"""What every reader is given, and what it returns."""

import codecs
import io
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO, Literal, TextIO, TypeAlias

import numpy as np
from pydantic import Field

from firth.arrays import Array, Floats, slices
from firth.errors import InvalidInputError, quoted
from firth.files import Encoding, Source
from firth.progress import Progress, Step, silent
from firth.settings import Settings
from firth.subwords import Subwords

BLOCK = 1 << 18
TAIL = 256

ReadFormat: TypeAlias = Literal[
    "word2vec-text",
    "word2vec-binary",
    "glove",
    "fasttext",
    "csv",
    "npy",
    "safetensors",
    "projector",
]


class ImportSettings(Settings):
    format: ReadFormat | None = Field(None, description="the format, if the content leaves doubt")
    encoding: Encoding | None = Field(None, description="the words' encoding (default: utf-8)")
    limit: int | None = Field(None, ge=1, le=2**31, description="read only the first LIMIT words")
    keep_case: bool = Field(False, description="never look a word up in lower case")
    words: Path | None = Field(None, description="a bare matrix's word list or tokenizer.json")
    member: str | None = Field(None, description="the file to read in a zip archive")
    tensor: str | None = Field(None, description="the matrix to read in a safetensors file")
    header: Literal["yes", "no"] | None = Field(None, description="whether a table has a header")
    decimal: Literal["point", "comma"] | None = Field(None, description="a table's decimal mark")


@dataclass
class Rows:
    """A file's content as it stands. A byte that was not text is a lone surrogate in its word."""

    words: list[str]
    vectors: Floats
    dimensions: Sequence[str] | None = None
    subwords: Subwords | None = None


@dataclass(eq=False)
class Incoming(io.RawIOBase):
    """A stream whose first bytes may be looked at before it is read, even if it is a pipe."""

    source: Source
    stream: BinaryIO
    settings: ImportSettings
    progress: Progress = silent
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        raw = getattr(self.stream, "raw", None)
        self._plain = isinstance(raw, io.FileIO) and raw.seekable()
        self.head = self.stream.read(4 * BLOCK)
        self._unread = io.BytesIO(self.head)
        self._tail = self.head[-TAIL:]
        self.encoding = self.settings.encoding or "utf-8"
        self.limit = self.settings.limit or 2**62

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if count := self._unread.readinto(buffer):
            return count
        block = self.stream.read(len(buffer))
        buffer[: len(block)] = block
        self._tail = (self._tail + block[-TAIL:])[-TAIL:]
        return len(block)

    def refusal(self, finding: str) -> InvalidInputError:
        return InvalidInputError(f"{self.source} {finding}")

    def cut_short(self, where: str) -> InvalidInputError:
        return self.refusal(f"is cut short or damaged: it ends in {where}. Get the file again.")

    def take(self, size: int, what: str) -> bytes:
        """Read `size` bytes. Memory grows with the bytes that come, whatever a header claims."""
        taken = bytearray()
        while len(taken) < size:
            if not (block := self.read(min(size - len(taken), BLOCK))):
                raise self.cut_short(what)
            taken += block
        return bytes(taken)

    def skip(self, size: int, what: str) -> None:
        size -= len(self._unread.read(size))
        if self._plain:
            self.stream.seek(size, io.SEEK_CUR)
            return
        for part in slices(size, BLOCK):
            self.take(part.stop - part.start, what)

    def finish(self) -> None:
        """Read a compressed file to its end, where its checksum is."""
        while not (self._plain or self.settings.limit) and self.stream.read(BLOCK):
            pass

    def put_back(self, data: bytes) -> None:
        self._unread = io.BytesIO(data + self._unread.read())

    def floats(self, count: int, width: int, decode: Callable[[bytes], Array]) -> Floats:
        """Read `count` numbers of `width` bytes each, as float32."""
        numbers = bytearray()
        for part in slices(count, BLOCK):
            block = decode(self.take((part.stop - part.start) * width, "its vectors"))
            with np.errstate(over="ignore", invalid="ignore"):
                numbers += block.astype(np.float32, copy=False).data
            self.progress(Step("Reading", part.stop, count))
        return np.frombuffer(numbers, np.float32)

    def decode(self, word: bytes) -> str:
        return word.decode(self.encoding, "surrogateescape")

    def check_encoding(self) -> None:
        marks = codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE
        if self.head.startswith(marks) and self.encoding == "utf-8":
            raise self.refusal("is not UTF-8 text. Name its encoding, as in --encoding utf-16.")

    def head_text(self) -> str:
        return self.head.decode(self.encoding, "replace").removeprefix("\ufeff")

    def text(self, newline: str | None = None) -> TextIO:
        """Decode the stream. A lone CR ends a line only in a file that has no LF."""
        if newline is None:
            newline = "\n" if b"\n" in self.head else "\r"
        encoding = "utf-8-sig" if self.encoding == "utf-8" else self.encoding
        return io.TextIOWrapper(
            io.BufferedReader(self, BLOCK), encoding, "surrogateescape", newline
        )

    def blocks(self) -> Iterator[bytes]:
        return iter(lambda: self.read(BLOCK), b"")

    def check_count(self, claimed: int, found: int) -> None:
        """Hold the number of rows against the header's."""
        if found < min(claimed, self.limit):
            anyway = f", or pass --limit {found} to go on anyway" if found else ""
            raise self.refusal(
                f"is probably cut short: its header promises {claimed:,} words, and it has "
                f"{found:,}. Get the file again{anyway}."
            )
        if found > claimed:
            self.notes.append(f"The header counts {claimed:,} words, but {found:,} were read.")

    def check_last_number(self, rows: int) -> None:
        """Refuse text that stops, with no line end, in a number shorter than all those before."""
        line = self._tail.rpartition(b"\n")[2]
        lengths = [len(number) for number in re.findall(rb"[\d.]+(?:[eE][-+]?\d*)?", line)[1:]]
        stops_in_number = rows < self.limit and re.search(rb"[\d.]\Z", line)
        if stops_in_number and len(lengths) > 5 and lengths[-1] < min(lengths[:-1]):
            raise self.refusal(
                "is probably cut short, inside its last number. Get the file again, or pass "
                f"--limit {rows} to go on anyway."
            )

    def bad_row(self, line: int, word: str, finding: str) -> InvalidInputError:
        return InvalidInputError(
            f"{self.source}, line {line:,}: {quoted(word)} {finding}. Correct or remove the line."
        )


def matrix(numbers: bytearray, dim: int) -> Floats:
    return np.frombuffer(numbers, np.float32).reshape(-1, dim)
