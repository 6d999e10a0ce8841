"""A store's files in a local or mounted folder."""

import errno
import os
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO


@dataclass(frozen=True)
class Folder:
    root: Path

    def __str__(self) -> str:
        return str(self.root)

    def folders(self, path: str) -> list[str]:
        return [entry.name for entry in self._entries(path) if entry.is_dir()]

    def stamps(self, path: str) -> dict[str, str]:
        stamps = {}
        for entry in self._entries(path):
            with suppress(FileNotFoundError):
                if entry.is_file():
                    status = entry.stat()
                    stamps[entry.name] = f"{status.st_ino}-{status.st_ctime_ns}-{status.st_size}"
        return stamps

    def open(self, path: str) -> BinaryIO:
        return (self.root / path).open("rb")

    @contextmanager
    def create(self, path: str) -> Iterator[BinaryIO]:
        target = self.root / path
        new_folders = [folder for folder in target.parents if not folder.exists()]
        partial = target.with_name(f".{target.name}.{secrets.token_hex(4)}")
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with partial.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
        for changed in (target, *new_folders):
            _sync(changed.parent)

    def update(self, path: str, change: Callable[[bytes | None], bytes]) -> None:
        from filelock import FileLock

        target = self.root / path
        with FileLock(target.with_name(".lock"), timeout=60, mode=0o666):
            content = change(target.read_bytes() if target.exists() else None)
            with self.create(path) as file:
                file.write(content)

    def remove(self, path: str) -> None:
        target = self.root / path
        if target.is_dir():
            shutil.rmtree(target)
        else:
            target.unlink(missing_ok=True)
        with suppress(OSError):
            target.parent.rmdir()  # Only if that left it empty.

    def check_writable(self) -> None:
        root = self.root.absolute()
        TemporaryFile(dir=next(path for path in (root, *root.parents) if path.exists())).close()

    def _entries(self, path: str) -> list[os.DirEntry[str]]:
        try:
            with os.scandir(self.root / path) as entries:
                return list(entries)
        except FileNotFoundError:
            return []


def _sync(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # Some network mounts cannot.
            raise
    finally:
        os.close(descriptor)
