"""Open a user's file, be it plain, compressed, in a zip archive or a pipe."""

import codecs
import os
import sys
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, BinaryIO

from pydantic import AfterValidator
from xopen import xopen

from firth.errors import FirthError, InvalidInputError

STDIN = Path("-")


def _known_encoding(name: str) -> str:
    try:
        b"a".decode(name, "ignore")
    except LookupError:
        raise ValueError("Python knows no such text encoding") from None
    return codecs.lookup(name).name


Encoding = Annotated[str, AfterValidator(_known_encoding)]


@dataclass(frozen=True)
class Source:
    """A file, or one member of a zip archive."""

    path: Path
    member: str | None = None

    def __str__(self) -> str:
        name = "standard input" if self.path == STDIN else str(self.path)
        return f"{name}/{self.member}" if self.member else name

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        """Yield the uncompressed bytes. A failure to read them becomes a message."""
        with ExitStack() as stack, reading(self):
            if self.member is not None:
                raw = stack.enter_context(zipfile.ZipFile(self.path)).open(self.member)
            else:
                raw = sys.stdin.buffer if self.path == STDIN else self.path.open("rb")
            if self.path != STDIN:
                stack.enter_context(raw)
            stream = xopen(raw, "rb", threads=0)
            if stream is not raw:
                stack.enter_context(stream)
            yield stream


@contextmanager
def reading(source: object) -> Iterator[None]:
    """Turn any failure into a message that names the source."""
    try:
        yield
    except (FirthError, MemoryError):
        raise
    except UnicodeError as error:
        raise undecodable(source, error) from error
    except Exception as error:  # Each decompressor has its own error class.
        if isinstance(error, OSError) and error.strerror:
            raise InvalidInputError(f"Cannot read {source}: {error.strerror}.") from error
        raise InvalidInputError(
            f"Cannot read {source}: {error}. If it is damaged or cut short, get it again."
        ) from error


def sources_in(path: Path) -> list[Source]:
    """List a zip archive's members, or else the file itself."""
    source = Source(path)
    if not path.is_file() or not zipfile.is_zipfile(path):
        return [source]
    with reading(source), zipfile.ZipFile(path) as archive:
        names = [member.filename for member in archive.infolist() if not member.is_dir()]
    return [Source(path, name) for name in names if not is_hidden(Path(name))]


def shown_name(source: object) -> str:
    """Name a file in a manifest: without its folder, and in valid Unicode."""
    return os.fsencode(Path(str(source)).name).decode(errors="replace")


def is_hidden(path: Path) -> bool:
    """Say whether a relative path is a tool's by-product, such as .git/HEAD or .DS_Store."""
    return any(part.startswith(".") or part == "__MACOSX" for part in path.parts)


def undecodable(source: object, error: UnicodeError) -> InvalidInputError:
    encoding = getattr(error, "encoding", "such")
    return InvalidInputError(
        f"{source} is not {encoding} text ({getattr(error, 'reason', error)}). "
        "Name its encoding, as in --encoding latin-1 or --encoding utf-16."
    )
