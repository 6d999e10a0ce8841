"""What a store needs from the place that keeps its files."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import BinaryIO, Protocol


class Storage(Protocol):
    """Files under one root, by paths with forward slashes. Every failure is an OSError."""

    def folders(self, path: str) -> list[str]:
        """Name the folders in a folder; a missing folder has none."""

    def stamps(self, path: str) -> dict[str, str]:
        """Map each file in a folder to a value that changes whenever the file does."""

    def open(self, path: str) -> BinaryIO:
        """Open a file to read, or raise FileNotFoundError."""

    def create(self, path: str) -> AbstractContextManager[BinaryIO]:
        """Write a file, which appears whole and durable, or not at all."""

    def update(self, path: str, change: Callable[[bytes | None], bytes]) -> None:
        """Replace a small file with a function of its content, with no other writer in between."""

    def remove(self, path: str) -> None:
        """Delete a file, or a folder with all that it holds."""

    def check_writable(self) -> None:
        """Raise now if writing would fail, and leave nothing behind."""
