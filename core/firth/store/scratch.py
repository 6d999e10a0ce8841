"""The local copy of a file that is on its way to or from a store."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile, gettempdir
from typing import Self


class ScratchFile:
    """A nameless file. Its failures name its folder, or else the store would get the blame."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder or gettempdir()

    def __enter__(self) -> Self:
        with self._naming_the_folder():
            self.file = TemporaryFile(dir=self._folder)
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):  # It would only repeat the failure of a write.
            self.file.close()

    def write(self, data: bytes) -> None:
        with self._naming_the_folder():
            self.file.write(data)
            self.file.flush()

    @contextmanager
    def _naming_the_folder(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            cause = f"{error.strerror}, while making a copy in {self._folder}"
            raise OSError(errno.EIO, cause) from error
