"""Keep a long job's peak memory near what it really holds."""

import ctypes


def release_freed_memory() -> None:
    """Give freed blocks back to the system: glibc keeps them, where no other thread reuses them."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
