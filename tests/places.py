"""A store's files as the world outside Firth treats them. tests/system has the same for S3."""

import os
import resource
from contextlib import contextmanager

import psutil


class FolderPlace:
    def __init__(self, root):
        self.root = root

    def files(self, folder=""):
        below = (self.root / folder).rglob("*")
        return {str(path.relative_to(self.root)) for path in below if path.is_file()}

    def read(self, path):
        return (self.root / path).read_bytes()

    def write(self, path, content):
        """In place, which would crash whoever had the file mapped."""
        (self.root / path).write_bytes(content)

    def restore(self, path, content):
        self.write(f"{path}.restored", content)
        (self.root / f"{path}.restored").replace(self.root / path)

    def remove(self, path):
        (self.root / path).unlink()

    @contextmanager
    def away(self):
        """Leave an empty mount point. Yield a way to the store that still works."""
        elsewhere = self.root.rename(self.root.with_name("elsewhere"))
        self.root.mkdir()
        yield elsewhere
        elsewhere.rename(self.root)

    @contextmanager
    def stalling(self, path):
        """Hold up the reader of a file. Yield a function that waits for one to come."""
        content, pipes = self.read(path), []
        self.remove(path)
        os.mkfifo(self.root / path)
        yield lambda: pipes.append((self.root / path).open("wb"))
        with pipes.pop() as pipe:
            pipe.write(content)


@contextmanager
def little_room(process, size):
    """Let a process write no file past `size`: as near to a full disk as any user can get."""
    limits = psutil.Process(process.pid).rlimit
    before = limits(resource.RLIMIT_FSIZE)
    limits(resource.RLIMIT_FSIZE, (size, before[1]))
    yield
    if process.poll() is None:
        limits(resource.RLIMIT_FSIZE, before)


def flipped(content, at=-1):
    changed = bytearray(content)
    changed[at] ^= 1
    return bytes(changed)
